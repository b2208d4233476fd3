#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

// MLIR cannot read the custom syntax of a dialect that it lacks. Where upstream has no counterpart
// of one of IREE's operations, one of these stands in for it until the text has been parsed.

/// A push constant, with the attribute `number`.
inline constexpr std::string_view constantOp = "iree.constant";
/// A subspan of the binding `number`. Its operands are a byte offset, if any, and the dynamic
/// sizes.
inline constexpr std::string_view subspanOp = "iree.subspan";
/// The identity. `row` may hold the least value, the greatest and a divisor of each operand in one
/// call, `bounds` those in all calls, `rows` those in each call by operand, and `workload` the
/// operand's place in the dispatch's workload.
inline constexpr std::string_view assumeOp = "iree.assume";
/// A part of the workload that no push constant is known to hold.
inline constexpr std::string_view workloadOp = "iree.workload";
/// The grid's sizes from x on; missing ones are 1.
inline constexpr std::string_view countsOp = "iree.counts";
/// The identity. It waits for the whole workgroup if it stands in one thread's code.
inline constexpr std::string_view barrierOp = "iree.barrier";

/// The identity.
inline constexpr std::string_view sameOp = "iree.same";
/// Marks the `scf.execute_region` operations that only give names a scope.
inline constexpr std::string_view scopeAttribute = "iree.scope";
/// Marks the `bufferization.alloc_tensor` that keeps what a load saw from later stores.
inline constexpr std::string_view snapshotAttribute = "iree.snapshot";
/// Marks the `bufferization.alloc_tensor` that copies an output of which each iteration of an
/// `scf.forall` may write a part. There the output itself must be written.
inline constexpr std::string_view sharedOutputAttribute = "iree.shared_output";

/// Between a buffer view and its tensor.
inline constexpr std::string_view importOp = "iree.import";
inline constexpr std::string_view exportOp = "iree.export";
/// The size `number` of a buffer view.
inline constexpr std::string_view dimOp = "iree.dim";
/// The operation `name` states that the first operand has the sizes that follow, or those dynamic
/// ones.
inline constexpr std::string_view shapeOp = "iree.shape";
/// Accesses to the global `name`.
inline constexpr std::string_view loadOp = "iree.load";
inline constexpr std::string_view storeOp = "iree.store";
/// Marks a function that runs before the entry.
inline constexpr std::string_view initializerAttribute = "iree.initializer";
/// Runs the dispatch `callee`. Its buffers are in order, and so are its scalars. The last
/// `workload` operands are its workload.
inline constexpr std::string_view dispatchOp = "iree.dispatch";

/// Code that gives `%results` the values of `operands`, whose types are `types`.
std::string forward(std::string_view operands, std::string_view types);

/// Code that runs `%body` after `prologue`, with names of its own, and gives it `results`.
std::string inScope(std::string_view types, std::string_view prologue,
                    std::string_view results = "%results");

/// Text that names the arguments in `%a: type, ...` and gives them `values`.
std::string bindArguments(Tokens arguments, const std::vector<std::string> &values);

} // namespace irscope::iree
