#pragma once

#include "core/ir/Outline.h"
#include "replay/compile/TextLines.h"

namespace irscope::iree {

/// The part of a stage that `iree-opt` gets: its module, without the data of large resources.
std::string inputForOpt(const Outline &stage, const TextLines &lines);

/// The stage with `printed`, which `iree-opt` made of that part, in its place.
std::string withOutputOfOpt(const Outline &stage, const TextLines &lines, std::string_view printed);

} // namespace irscope::iree
