#pragma once

#include "core/trace/LlvmUnits.h"
#include "core/trace/TraceWriter.h"
#include "parser/split/LoggedDump.h"

namespace irscope {

/// The problem of a dump whose pass had nothing to run on.
inline constexpr std::string_view noFunction =
    "the pass ran on the call graph's node for outside callers, which has no IR";

/// Cuts LLVM IR or Machine IR into units and stores them. The text decides the kind, since headers
/// do not. Fails with BadInput where it holds no IR.
Result<SplitDump> splitLlvm(std::string_view text, TraceWriter &writer, bool asModule = false);

/// A module's path is empty, and no other dump's is.
const UnitPath &llvmPathOf(const LoggedDump &dump);

} // namespace irscope
