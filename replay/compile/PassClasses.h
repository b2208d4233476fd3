#pragma once

#include <string>
#include <string_view>

namespace irscope {

/// For each line with the class of an LLVM pass, a line with its name in `opt -passes`, or a blank.
std::string namePasses(std::string_view classes);

} // namespace irscope
