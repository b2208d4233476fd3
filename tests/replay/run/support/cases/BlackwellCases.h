#pragma once

#include "tests/replay/run/support/KernelCases.h"

namespace irscope::test {

/// Ten blocks of one thread. Each adds 1, and `weight` times its own number, to the word of every
/// tile that it works on, and asks for up to `attempts` more tiles.
Job launchControlJob(int attempts, int weight);

} // namespace irscope::test
