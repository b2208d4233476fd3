#pragma once

#include <string>
#include <vector>

namespace irscope {

/// The files and folders whose contents decide what a stage compiles to: this program, its
/// libraries, libdevice, older MLIR tools and Triton. An entry that is no path counts by its text
/// alone, as does the digest of Triton's settings.
std::vector<std::string> compilerDependencies();

} // namespace irscope
