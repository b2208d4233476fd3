#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

// A dispatch takes buffers and scalars. Until the host has allocated its results, it also takes a
// new buffer for each of them, or a copy of the operand to which the result is tied.

inline constexpr std::string_view callPattern = "%callee(%operands) : (%types) -> %outputs";
/// For `flow.dispatch`, `stream.tensor.dispatch` and `stream.async.dispatch`.
Result<std::string> rewriteCall(Match &match);

inline constexpr std::string_view inlineCallPattern =
    "%workload(%operands) : (%types) -> %outputs = (%arguments) %count";
/// For `flow.dispatch.workgroups`, which holds its code.
Result<std::string> rewriteInlineCall(Match &match);

/// For `stream.cmd.dispatch`: `%callee`, `%operands`, `%types` and `%resources`.
Result<std::string> rewriteCommand(Match &match);

/// Code that gives `name` a new resource with the bytes of `source`.
std::string copyResource(std::string_view name, std::string_view source);

/// Code that gives `name` the `length` bytes of `source` from `offset` on.
std::string viewResource(std::string_view name, std::string_view source, std::string_view offset,
                         std::string_view length);

} // namespace irscope::iree
