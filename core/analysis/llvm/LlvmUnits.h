#pragma once

#include "core/analysis/Stages.h"
#include "core/store/TraceWriter.h"

namespace irscope {

/// The `operation` of each kind of LLVM unit, beside `module`. Traces store them.
namespace llvm_unit {
inline constexpr std::string_view function = "function";
inline constexpr std::string_view declaration = "declaration";
/// Several functions with no module around them.
inline constexpr std::string_view scc = "scc";
inline constexpr std::string_view loop = "loop";
inline constexpr std::string_view machineFunction = "machine function";
/// What `-print-changed=diff` prints: lines with a column of ` `, `-` and `+`.
inline constexpr std::string_view changes = "changes";
} // namespace llvm_unit

/// The problem of a dump whose pass had nothing to run on.
inline constexpr std::string_view noFunction =
    "the pass ran on the call graph's node for outside callers, which has no IR";

/// Cuts LLVM IR or Machine IR into units and stores them. The text decides the kind, since headers
/// do not. Fails with BadInput where it holds no IR.
Result<SplitDump> splitLlvm(std::string_view text, TraceWriter &writer, bool asModule = false);

/// The functions that a dumped unit shows in full.
std::span<const UnitPtr> functionsOf(const UnitPtr &unit);

/// A module's path is empty, and no other dump's is.
const UnitPath &llvmPathOf(const LoggedDump &dump);

} // namespace irscope
