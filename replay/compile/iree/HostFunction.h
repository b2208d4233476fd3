#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirOperations.h"

#include <array>

namespace irscope::iree {

/// How a dispatch is called.
struct Interface {
  Signature signature;
  /// Each argument holds all the bytes of its binding, as when the program calls the dispatch,
  /// rather than the array that the dispatch views.
  bool wholeBindings = false;
  /// The last three arguments are the grid, as when HAL code calls the dispatch.
  bool takesGrid = false;
};

using WorkgroupCounts = std::array<mlir::Value, 3>;

struct HostFunction {
  func::FuncOp function;
  /// The grid that the dispatch states, where it follows from the arguments.
  std::optional<WorkgroupCounts> counts;
};

/// Makes a function with this interface beside `dispatch`. It computes the push constants and the
/// subspans from its arguments, and `dispatch` then uses those values in place of IREE's
/// operations, which leaves the module invalid until `dispatch` is erased.
Result<HostFunction> makeHostFunction(func::FuncOp dispatch, const Interface &interface,
                                      Instrumentation instrumentation,
                                      std::vector<std::string> &warnings);

} // namespace irscope::iree
