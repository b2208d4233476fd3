#pragma once

#include "replay/driver/Comparison.h"

namespace irscope {

/// Each writes all that is known of a replay to standard output, however far it got. `edit`
/// compares an edited stage with the original.
void printReplayText(const Replay &replay, int stage, const std::optional<Comparison> &edit);
void printReplayJson(const Replay &replay, int stage, const std::optional<Comparison> &edit);

} // namespace irscope
