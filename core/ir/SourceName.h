#pragma once

#include <string>

/// What people call a function whose symbol C++ has mangled.
namespace irscope {

/// `space::saxpy<float>`, without the types of the function; any other symbol as it is.
std::string sourceNameOf(const std::string &symbol);

/// `space::saxpy`, of `space::saxpy<float>`.
std::string withoutTemplateArguments(const std::string &name);

/// Whether `name` is a mangled symbol's name in C++: `sum`, `sum<float>` or `space::sum`.
bool hasSourceName(const std::string &symbol, const std::string &name);

} // namespace irscope
