#pragma once

#include <string>
#include <vector>

/// What people call an entry whose symbol C++ has mangled.
namespace irscope {

/// `space::saxpy<float>`, without the types of the function; any other symbol as it is.
std::string sourceNameOf(const std::string &entry);

/// Whether `name` is a mangled entry's name in C++: `sum`, `sum<float>` or `space::sum`.
bool hasSourceName(const std::string &entry, const std::string &name);

/// The plainest value of `--entry` that picks it among `entries`, and needs no quoting.
std::string plainestNameOf(const std::string &entry, const std::vector<std::string> &entries);

} // namespace irscope
