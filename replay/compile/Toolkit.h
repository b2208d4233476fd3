#pragma once

#include <filesystem>
#include <optional>

namespace irscope {

// Both look under CUDA_ROOT alone where that is set. Otherwise they try CUDA_HOME, CUDA_PATH, the
// toolkit of the `ptxas` on PATH, and /usr/local/cuda.

/// The CUDA Toolkit's math library for kernels.
std::optional<std::filesystem::path> findLibdevice();

std::optional<std::filesystem::path> findPtxas();

} // namespace irscope
