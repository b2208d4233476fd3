#pragma once

#include "replay/driver/Workers.h"

namespace irscope {

/// What an export needs to name LLVM's passes: see PassNamer.
inline auto llvmPassNamer(const std::filesystem::path &programFolder) {
  return [programFolder](const std::vector<std::string> &classes) {
    constexpr double timeoutSeconds = 60;
    return Workers(programFolder, {timeoutSeconds}).passNames(classes);
  };
}

} // namespace irscope
