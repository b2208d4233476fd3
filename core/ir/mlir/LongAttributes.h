#pragma once

#include <string>

namespace irscope {

/// An attribute that prints on several lines takes one line as an alias, so a diff by lines would
/// see a change. Where either text of MLIR defines such an alias, this puts each attribute like it
/// on one line. Blank lines keep the numbers of all others.
void joinLongAttributes(std::string &before, std::string &after);

} // namespace irscope
