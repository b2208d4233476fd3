#pragma once

#include "actions/Status.h"
#include "replay/driver/Comparison.h"

// How irscope speaks of a compiled stage and its run.

namespace irscope {

/// Its warnings, and then why it is approximate.
Caveats caveatsOf(const Bundle &bundle);

/// `exact` or `approximate`.
std::string_view fidelityOf(const Caveats &caveats);

/// `sm_80`; empty for a bundle with no kernel.
std::string architectureOf(const Bundle &bundle);

/// `@f(tensor<4xf32>, i32)`.
std::string describeSignature(const Signature &signature);

/// `[1, 0, 1, ...]`.
std::string listElements(const Array &array, size_t limit);

/// `cpu (PTX emulator, 2 threads)`.
std::string describeDevice(const std::string &device, const std::string &description);

/// Whether the times that the device gives are GPU time.
bool isGpu(std::string_view device);

/// `identical`, `close`, `different` or `inconclusive`.
std::string_view outcomeOf(const Comparison &comparison);

} // namespace irscope
