#pragma once

#include "core/ir/SourceName.h"

#include <string>
#include <vector>

namespace irscope {

/// The plainest value of `--entry` that picks it among `entries`, and needs no quoting.
std::string plainestNameOf(const std::string &entry, const std::vector<std::string> &entries);

} // namespace irscope
