#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/Remarks.h"
#include "replay/compile/iree/CodeOptions.h"
#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/HostFunction.h"
#include "replay/compile/iree/Parsing.h"

namespace irscope::iree {

/// Of a compiled dispatch, it knows only how many bindings and push constants there are.
Result<Signature> readSignature(MlirSession &session, const StageTokens &stage,
                                const Dispatch &dispatch,
                                std::span<const int32_t> pushConstants = {});

/// The dispatch in MLIR's own dialects: a host function of its name, and what that uses.
/// `grid` is the user's, for a dispatch whose export does not show one.
Result<Module> translateDispatch(MlirSession &session, const StageTokens &stage,
                                 const Dispatch &dispatch, const Interface &interface,
                                 std::optional<Dim3> grid, CodeOptions code, Remarks &remarks);

} // namespace irscope::iree
