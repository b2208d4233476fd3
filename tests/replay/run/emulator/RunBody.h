#pragma once

#include "tests/replay/run/support/Kernels.h"
#include "tests/replay/run/support/Outcomes.h"

#include <numeric>

namespace irscope::test {

using testing::AllOf;

/// Runs `body`, as for kernelAround, with one word of `in` and `out` for each thread: in[i] = i and
/// out[i] = 0.
inline Job jobAround(std::string_view body, const LaunchShape &shape,
                     std::string_view declarations = {}) {
  std::vector<int32_t> in(shape.blocks * shape.threads);
  std::iota(in.begin(), in.end(), 0);
  return kernelJob(kernelAround(body, declarations), shape, ints(in),
                   ints(std::vector<int32_t>(in.size())));
}

inline std::vector<double> outputOf(Job job) {
  return valuesOf(runWell(std::move(job)).arguments.at(1).value());
}

} // namespace irscope::test
