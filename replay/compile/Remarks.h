#pragma once

#include "core/support/Caveat.h"

namespace irscope {

/// What the translation of a stage adds to its bundle, under the same names.
struct Remarks {
  std::vector<std::string> warnings;
  Caveats caveats;
};

} // namespace irscope
