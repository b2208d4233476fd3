#pragma once

#include "replay/bundle/Bundle.h"

#include <functional>

namespace irscope {

/// What a bundle's PTX calls the text that it was compiled from. `.loc 1 LINE 0` gives a line of
/// that text only in PTX that has this as its `.file 1`, since a compiler's own PTX names its
/// source.
inline constexpr std::string_view stageFileName = "irscope-stage";

/// Reduces the debug information of PTX that LLVM has emitted to those directives. Lines of any
/// other file than `stageFile` become 0.
std::string withStageLines(std::string_view ptx, std::string_view stageFile = stageFileName);

/// Marks PTX as the text of a stage, so that each of its lines stands for itself.
std::string withOwnLines(std::string_view ptx);
std::string withoutOwnLines(std::string ptx);

/// For each line of `ptx`, from its first, the line of the stage that its code comes from, or 0.
std::vector<uint32_t> stageLinesOf(std::string_view ptx);

/// Both leave a compiler's own directives alone.
std::string withoutLines(std::string_view ptx);
Bundle withoutLines(Bundle bundle);

/// Puts `lineFor(LINE)` in the place of each line other than 0.
Bundle renumbered(Bundle bundle, const std::function<uint32_t(uint32_t)> &lineFor);

} // namespace irscope
