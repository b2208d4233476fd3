#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// Whether a file with no dump header is MLIR itself.
bool isBareMlir(std::string_view text);

/// Says what a file with neither dumps nor MLIR seems to be, and how to make a log.
std::string explainHeaderless(std::string_view text);

} // namespace irscope
