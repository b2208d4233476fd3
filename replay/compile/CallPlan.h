#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Signature.h"

#include <string>
#include <vector>

namespace irscope {

/// What an entry takes and gives in the stage at hand.
struct EntryType {
  std::vector<Parameter> arguments;
  /// A returned LLVM structure counts as its Pointer and Scalar members.
  std::vector<Parameter> results;
  /// The function is in the LLVM dialect, where `index` has whatever width the lowering chose.
  bool lowered = false;

  bool returnsPointers() const;
  /// The signature of an entry that has this type at its earliest stage. Results that hold pointers
  /// are left out.
  Signature signatureNamed(std::string entry) const;
};

/// Where the stage leaves one result of the signature.
struct ResultSource {
  enum class Kind : uint8_t { Returned, OutParameter, Argument };

  Kind kind = Kind::Returned;
  /// For Argument: the argument whose buffer holds the result.
  size_t argument = 0;
};

/// How to call a stage's entry with the data of the signature. The arguments go in their order, and
/// the out-parameters follow.
struct CallPlan {
  /// An array travels as its address alone, rather than as a memref descriptor.
  bool barePointers = false;
  /// One for each result of the signature.
  std::vector<ResultSource> results;
  std::vector<std::string> warnings;
};

/// Fails with Unsupported unless there is exactly one way in which passes can have turned
/// `signature` into `type`.
Result<CallPlan> planCall(const Signature &signature, const EntryType &type);

/// Whether this is a Tensor or a Buffer.
bool isArray(const Parameter &parameter);

} // namespace irscope
