#pragma once

#include "core/support/Result.h"

namespace irscope {

/// Answers the requests of replay/bundle/Session.h on the standard streams, until its input ends.
/// The jobs run in a child, which keeps its CUDA context until one of them fails.
Result<void> serveSession();

} // namespace irscope
