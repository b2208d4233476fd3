#pragma once

#include <string_view>

namespace irscope {

/// How the message of a fault begins that names an operation of the IR, and so needs no PTX beside
/// it.
inline constexpr std::string_view undefinedBehaviour = "undefined behaviour: ";

} // namespace irscope
