#pragma once

#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gtest/gtest.h>

namespace irscope::test {

/// Within the build folder, the folder of the stand-in libcuda.so.1.
inline constexpr const char *standInFolder = "tests/stand-in";

/// Runs a program that finds the stand-in for its driver. `command` may start with NAME=VALUE.
inline Finished runWithStandIn(std::vector<std::string> command, std::string_view input = {}) {
  command.insert(command.begin(), {"env", "LD_LIBRARY_PATH=" + buildPath(standInFolder).string()});
  return runProgram(command, input);
}

/// A test of the cuda device, skipped where the build leaves that out.
class NeedsCuda : public testing::Test {
protected:
  void SetUp() override {
#ifndef IRSCOPE_HAVE_CUDA
    GTEST_SKIP() << "built without the CUDA Toolkit, and so without the cuda device";
#endif
  }
};

} // namespace irscope::test
