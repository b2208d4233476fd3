#pragma once

#include "replay/bundle/KeptCalls.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Makes the program keep the first call of a dispatch, which is about to take place at `op`. It
/// does nothing unless the bindings are bytes and the scalars are push constants.
void keepCall(mlir::Operation *op, const std::string &callee,
              const std::vector<mlir::Value> &bindings, const std::vector<mlir::Value> &scalars);

/// See FrontEnd.
Result<CallLayout> layOutCall(std::string_view text, const KeptCall &call);

} // namespace irscope::iree
