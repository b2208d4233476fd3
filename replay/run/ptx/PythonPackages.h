#pragma once

#include <filesystem>
#include <vector>

namespace irscope {

/// The folders of packages in the Python environment that pip installed irscope into, which its
/// launcher gives in IRSCOPE_PACKAGES. Empty for any other installation.
std::vector<std::filesystem::path> ownPythonPackages();

/// The absolute folders in a variable such as PATH. A relative one would be beside the log.
std::vector<std::filesystem::path> foldersIn(const char *variable);

} // namespace irscope
