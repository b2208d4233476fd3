#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Signature.h"

namespace irscope {

/// What a program gave a dispatch.
struct KeptCall {
  std::string callee;
  /// For each binding, the number of its contents in KeptCalls::buffers.
  std::vector<size_t> bindings;
  std::vector<int32_t> scalars;
};

/// The first call of each dispatch. A run that keeps any gives them as one more result, its last.
struct KeptCalls {
  std::vector<KeptCall> calls;
  /// No two are equal: most calls bind the same weights.
  std::vector<std::string> buffers;
};

/// Host code tells of a call piece by piece: each letter of the callee's name and each scalar as an
/// i32, each binding as a `memref<?xi8>` of any layout, and then that it is complete.
inline constexpr std::string_view keepLetterName = "_irscope_keep_letter";
inline constexpr std::string_view keepScalarName = "_irscope_keep_scalar";
inline constexpr std::string_view keepBindingName = "_irscope_keep_binding";
inline constexpr std::string_view keepCallName = "_irscope_keep_call";

/// How a dispatch that runs alone takes the arguments of one call.
struct CallLayout {
  /// Its suggested values are the call's sizes and scalars.
  Signature signature;
  /// For each binding, where its argument starts in it.
  std::vector<uint64_t> byteOffsets;
};

std::string encodeKeptCalls(const KeptCalls &kept);
Array asResult(const KeptCalls &kept);
std::string encodeCallLayout(const CallLayout &layout);

/// Both fail with BadInput.
Result<KeptCalls> decodeKeptCalls(std::string_view bytes);
Result<CallLayout> decodeCallLayout(std::string_view bytes);

} // namespace irscope
