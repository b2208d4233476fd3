#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace irscope {

// All look under CUDA_ROOT alone where that is set. Otherwise they try CUDA_HOME, CUDA_PATH, the
// toolkit of each `ptxas` on PATH, /usr/local/cuda, and last the parts of a toolkit that NVIDIA's
// wheels and Triton have put in irscope's own Python environment.

/// The CUDA Toolkit's math library for kernels.
std::optional<std::filesystem::path> findLibdevice();

std::optional<std::filesystem::path> findPtxas();
/// In that order.
std::vector<std::filesystem::path> findEveryPtxas();

} // namespace irscope
