#pragma once

#include "replay/driver/Replay.h"

namespace irscope {

/// Each writes all that is known of a replay to standard output, however far it got.
void printReplayText(const Replay &replay, int stage);
void printReplayJson(const Replay &replay, int stage);

} // namespace irscope
