#pragma once

#include <filesystem>

namespace irscope::test {

/// The `bin` folder of the CUDA Toolkit that the build found; empty without one.
std::filesystem::path toolkitPrograms();

inline constexpr const char *noToolkit = "built without the CUDA Toolkit";

} // namespace irscope::test
