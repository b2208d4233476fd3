#pragma once

#include <string>
#include <vector>

namespace irscope {

/// The files and folders whose contents decide what a stage compiles to: this program, its
/// libraries, libdevice, and what each front end names.
std::vector<std::string> compilerDependencies();

} // namespace irscope
