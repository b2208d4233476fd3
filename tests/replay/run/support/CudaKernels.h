#pragma once

#include "tests/replay/run/support/KernelCases.h"

namespace irscope::test {

enum class CudaCompiler { Nvcc, Clang, ClangUnoptimized };

/// The PTX of kernels/NAME.cu. It needs the toolkit.
std::string compileCuda(std::string_view name, CudaCompiler compiler,
                        const std::string &target = "sm_80");

/// A case for each kernel of Correct.cu, whose PTX is given.
std::vector<KernelCase> cudaCases(const std::string &ptx);

} // namespace irscope::test
