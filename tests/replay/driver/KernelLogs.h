#pragma once

#include "parser/OpenTrace.h"
#include "replay/driver/Replay.h"
#include "tests/replay/driver/Support.h"

namespace irscope::test {

/// A log with one dump for each text.
inline std::string logOf(const std::vector<std::string> &dumps) {
  std::string log;
  for (const std::string &dump : dumps)
    log += "// -----// IR Dump After Canonicalizer (canonicalize) //----- //\n" + dump + "\n\n";
  return log;
}

/// A module whose entry takes `%out: memref<4xi32>` and runs `body` in each of four threads `%x`.
inline std::string kernelModule(const std::string &body) {
  return R"(module {
  func.func @entry(%out: memref<4xi32>) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      %value = arith.index_cast %x : index to i32
)" + body +
         R"(
      gpu.terminator
    }
    return
  }
})";
}

/// Runs on the emulator, with the programs of this build.
inline ReplayRequest requestFor(int stage) {
  return {.compile = {.stage = stage, .programFolder = buildPath("bin")},
          .device = "cpu",
          .measureResources = false};
}

} // namespace irscope::test
