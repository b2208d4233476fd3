#pragma once

#include "replay/bundle/Job.h"

#include <optional>
#include <string>

namespace irscope {

/// Whether `actual` departs from `expected`, the emulator's outcome of `job`, only as a sound card
/// may: by the tensor cores of a later GPU than the PTX names, or within the bounds of `.approx`.
/// If so it gives the reason, as words to follow "ok". It runs the job on the emulator.
std::optional<std::string> explainByRounding(const Job &job, const Outcome &expected,
                                             const Outcome &actual);

} // namespace irscope
