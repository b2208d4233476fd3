#pragma once

#include "core/ir/Outline.h"

namespace irscope::iree {

/// The part of a stage that `iree-opt` gets: its module, without the data of large resources.
std::string inputForOpt(const Outline &stage);

/// The stage with `printed`, which `iree-opt` made of that part, in its place.
std::string withOutputOfOpt(const Outline &stage, std::string_view printed);

} // namespace irscope::iree
