#pragma once

#include "core/support/Result.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace irscope {

/// The first release of CUDA whose driver compiles this version of PTX: `12.8` for 87.
std::string cudaReleaseFor(int ptxVersion);

/// Runs `ptxas`, and gives the cubin for `architecture`, such as `sm_90a`. Fails with Unsupported,
/// quoting its first complaint.
Result<std::string> assemble(const std::filesystem::path &ptxas, std::string_view ptx,
                             const std::string &architecture);

} // namespace irscope
