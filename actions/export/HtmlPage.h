#pragma once

#include "core/query/diff/Diff.h"

// What irscope's pages share. They need no other file, and run no script.

namespace irscope {

/// Makes any text plain HTML.
std::string escapedHtml(std::string_view text);

/// The hunks. Past about 256 KiB it leaves out the rest, and says so. `wrongLine` is a line of the
/// later side to point at, or 0.
std::string diffToHtml(Diff diff, int wrongLine = 0);

/// `title` is plain text. The page's body holds its own styles, which touch nothing else, so a
/// notebook can show that alone.
std::string htmlPageOf(std::string_view title, std::string_view content);

} // namespace irscope
