#pragma once

#include "core/support/Result.h"
#include "replay/bundle/SuppliedConstants.h"

#include <filesystem>
#include <string>
#include <vector>

namespace irscope {

/// The file that a `--parameters [SCOPE=]FILE` names.
std::filesystem::path fileOfParameters(const std::string &option);

/// Reads the index of each such file, which is an IREE parameter archive or holds safetensors. The
/// data stays in the files. Fails with BadInput where one is damaged, or a name repeats.
Result<std::vector<SuppliedConstant>> readParameterFiles(const std::vector<std::string> &options);

} // namespace irscope
