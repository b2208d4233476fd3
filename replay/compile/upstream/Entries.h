#pragma once

#include "core/Result.h"
#include "replay/bundle/Signature.h"
#include "replay/compile/CallPlan.h"

#include <mlir/IR/BuiltinOps.h>

#include <string_view>
#include <vector>

namespace irscope {

/// The host functions that nothing else calls; where some of those are public, only they. One whose
/// type no signature can describe is left out. Fails with Unsupported where none remains.
Result<std::vector<Signature>> findEntries(mlir::ModuleOp stage);

/// The host function of that name, in the stage or in a module nested in it.
Result<mlir::Operation *> findEntry(mlir::ModuleOp stage, std::string_view name);

/// Fails with Unsupported on a type that irscope has no data for.
Result<EntryType> typeOfEntry(mlir::Operation *op);

} // namespace irscope
