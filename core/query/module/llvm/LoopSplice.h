#pragma once

#include <optional>
#include <span>
#include <string>

namespace irscope {

/// The text of a function after the loop passes whose dumps are `loops`, in order. All the texts
/// are as withoutNumbers() gives them.
///
/// Such a dump shows a loop, its preheader and its exit blocks. The other blocks are taken to be
/// as they were, but for the test that loop rotation puts before a loop. Gives nothing unless the
/// numbering of the values, the edges between the blocks and each use of a value bear that out, in
/// only one way.
std::optional<std::string> spliceLoops(std::string_view function,
                                       std::span<const std::string> loops);

} // namespace irscope
