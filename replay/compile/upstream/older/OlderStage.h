#pragma once

#include "replay/compile/FrontEnd.h"
#include "replay/compile/upstream/older/OlderTools.h"

namespace irscope::older {

/// Takes the stage as far as LLVM IR with its own release's tools, and from there as any other.
/// Parallel loops that the stage has not yet launched run on the host.
Result<Bundle> compile(const Tools &tools, const CompileOptions &options);

} // namespace irscope::older
