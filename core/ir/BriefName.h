#pragma once

#include <string>

namespace irscope {

/// A mangled C++ function as `Class::method`, without the types that would crowd those out of a
/// list. Any other symbol is only demangled.
std::string briefName(const std::string &symbol);

} // namespace irscope
