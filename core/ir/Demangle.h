#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// A C++ or Rust symbol as its source spells it; any other as it is. Takes the `f, g` of a call
/// graph component too.
std::string demangle(std::string_view symbols);

} // namespace irscope
