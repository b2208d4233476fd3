#pragma once

#include "replay/bundle/Bundle.h"

namespace irscope::bisection {

/// The same code, for the emulator alone, in which RunControl::jitterSeed moves the result of each
/// float sum by its last bit.
Bundle withJitteredSums(Bundle bundle);

} // namespace irscope::bisection
