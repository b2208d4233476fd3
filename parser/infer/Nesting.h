#pragma once

#include "core/trace/PieceStore.h"
#include "parser/infer/RunSequence.h"

namespace irscope {

/// A log with one kind of dump shows no nesting. A wrapper's dump then repeats its last child's,
/// and its own edits show under a child. This finds the wrappers that leave a sign, and qualifies
/// the verdicts of all wrappers and their children.
Result<void> accountForWrappers(const RunSequence &runs, const WrapperTable &wrappers,
                                const PieceStore &pieces, NamePool &names);

} // namespace irscope
