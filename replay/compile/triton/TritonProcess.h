#pragma once

#include "core/Result.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace irscope::triton {

struct CompiledStage {
  std::string ptx;
  uint32_t sharedBytes = 0;
};

/// Runs compile_stage.py in the Python that TRITON_PYTHON names, or else in `python3`. The stage
/// reaches it only as a file. Fails with Unsupported where Triton is missing, refuses the stage or
/// crashes on it, and with Environment where TRITON_PYTHON is wrong.
Result<CompiledStage> compileWithTriton(std::string_view stage, std::string_view level,
                                        int64_t capability, int64_t warps);

/// The folder of the Triton that this would use; empty where there is none.
std::string findPackage();

} // namespace irscope::triton
