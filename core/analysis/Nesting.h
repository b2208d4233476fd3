#pragma once

#include "core/analysis/Runs.h"
#include "core/store/PieceStore.h"

#include <set>

namespace irscope {

/// A log with one kind of dump shows no nesting. A wrapper's dump then repeats its last child's,
/// and its own edits show under a child. This finds the wrappers that leave a sign, and mends the
/// verdicts of all wrappers and their children. `marks` are from findWrapperMarks().
Result<void> accountForWrappers(const Runs &runs, const WrapperTable &wrappers,
                                const std::set<int> &marks, const PieceStore &pieces,
                                TraceContents &contents);

/// The After dumps where a wrapper has just set or removed an attribute that a container bears only
/// while the wrapper runs. Such a mark is no change to the program.
std::set<int> findWrapperMarks(const Runs &runs);

} // namespace irscope
