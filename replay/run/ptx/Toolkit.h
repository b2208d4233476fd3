#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace irscope {

// All look under CUDA_ROOT alone where that is set. Otherwise they try CUDA_HOME, CUDA_PATH, the
// toolkit of each `ptxas` on PATH, and /usr/local/cuda.

/// The CUDA Toolkit's math library for kernels.
std::optional<std::filesystem::path> findLibdevice();

std::optional<std::filesystem::path> findPtxas();
/// In that order.
std::vector<std::filesystem::path> findEveryPtxas();

} // namespace irscope
