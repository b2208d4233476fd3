#pragma once

#include "core/ir/SourceLocation.h"
#include "core/query/diff/Diff.h"

namespace irscope {

/// For a diff of texts without their spellings: gives each line its source, and takes the tables of
/// locations out of the changes. With `compares`, a line whose location differs is Modified.
void foldLocations(Diff &diff, const TextLocations &before, const TextLocations &after,
                   bool compares);

/// One text without its spellings, as the `after` side of rows that are all Same.
Diff foldedText(std::string_view text, Language language, const TextLocations &locations,
                bool inFull);

/// What follows a line's text where people read it: `  // kernel.py:12:8`; empty without a source.
std::string sourceComment(const Diff &diff, const DiffLine &line);

/// Appends that to each line, marked where it is what changed.
void appendSourceComments(Diff &diff);

} // namespace irscope
