#pragma once

#include "replay/bisect/inputs/InputSpace.h"

namespace irscope::bisection {

/// Whether the input still shows the fault. It may fit the input's pointers. None ends the work.
using ShowsFault = std::function<Result<std::optional<bool>>(TestInput &)>;

/// Makes an input that shows a fault plainer, step by step, for as long as it still does: the
/// values that a replay infers, smaller sizes and numbers, zeros, and fewer blocks.
Result<TestInput> shrink(const InputSpace &space, TestInput input, const ShowsFault &showsFault);

} // namespace irscope::bisection
