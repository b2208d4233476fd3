#pragma once

#include "replay/compile/iree/Dispatch.h"

#include <string>
#include <string_view>

namespace irscope::iree {

// MLIR cannot read the custom syntax of a dialect that it lacks. These generic operations stand in
// for IREE's, whatever their spelling in the stage.

/// A push constant, with the attribute `number`.
inline constexpr std::string_view constantOp = "iree.constant";
/// A subspan of the binding `number`. Its operands are a byte offset, if any, and the dynamic
/// sizes.
inline constexpr std::string_view subspanOp = "iree.subspan";
/// The identity. `row` may hold the least value, the greatest and a divisor of each operand.
inline constexpr std::string_view assumeOp = "iree.assume";
/// An argument of the export's region.
inline constexpr std::string_view workloadOp = "iree.workload";
/// The export's three workgroup counts.
inline constexpr std::string_view countsOp = "iree.counts";

/// A module whose first operation is the dispatch's function, followed by what that refers to.
/// Workgroup ids and mappings become those of `gpu` blocks. Fails at the first operation that has
/// no upstream counterpart.
Result<std::string> rewriteDispatch(const StageTokens &stage, const Dispatch &dispatch);

/// The code of an export's region, ending in countsOp.
Result<std::string> rewriteWorkgroupCounts(const StageTokens &stage, const Operation &exportOp);

} // namespace irscope::iree
