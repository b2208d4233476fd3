#pragma once

#include "tests/replay/run/support/HostPtx.h"

namespace irscope::test {

/// What a module's `.target` and `.version` say. The GPU kit skips a case whose target the card or
/// its driver cannot run, so name the lowest that has the instructions.
struct PtxTarget {
  std::string_view name = "sm_80";
  std::string_view version = "8.0";
};

/// A module with `kernel(in, out)` around `body`, which finds these registers set:
///   %in, %out       the two buffers
///   %t              the thread's number in the grid
///   %mine, %result  the addresses of word %t of `in` and of `out`
/// It may use %r0.. (32 bits), %d0.. (64 bits), %h0.. (16 bits) and %p0.. (predicates).
std::string kernelAround(std::string_view body, std::string_view declarations = {},
                         PtxTarget target = {});

/// A job that launches a kernel with the two buffers.
Job kernelJob(const std::string &ptx, const LaunchShape &shape, Array in, Array out,
              int launches = 1);

} // namespace irscope::test
