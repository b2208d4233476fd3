#pragma once

#include "core/trace/Records.h"

#include <span>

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

/// The functions that a dumped unit shows in full.
inline std::span<const UnitPtr> functionsOf(const UnitPtr &unit) {
  if (unit->operation == llvm_unit::function || unit->operation == llvm_unit::declaration)
    return {&unit, 1};
  return unit->children;
}

} // namespace irscope
