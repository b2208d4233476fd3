#pragma once

#include "core/ir/llvm/LlvmCanonical.h"
#include "core/support/FlatMap.h"
#include "core/trace/PieceStore.h"
#include "core/trace/Records.h"

#include <span>
#include <stop_token>

namespace irscope {

/// The weightiest way in which two texts of LLVM differ.
enum class LlvmDifference : uint8_t {
  None,
  Code,
  /// Names of values and blocks, or which instructions have a location.
  Names,
  /// The numbers in `#3` and `!3`.
  Numbers,
  LocationNumbers,
  /// In Machine IR, what the analyses for register allocation edit.
  Liveness,
};

/// Works out how two units differ, and remembers it. Not thread-safe.
class LlvmDifferences {
public:
  /// `pieces` must outlive this.
  explicit LlvmDifferences(const PieceStore &pieces) : pieces_(pieces) {}

  /// Compares each function's dump with its next on all cores, since a verdict will ask for that.
  Result<void> workAhead(std::span<const UnitPtr> dumps, const std::stop_token &stop);

  Result<LlvmDifference> between(const Unit &before, const Unit &after);
  Result<LlvmForm> formOf(PieceId piece);

private:
  Result<LlvmDifference> ofCode(PieceId before, PieceId after);

  const PieceStore &pieces_;
  FlatMap<PieceId, LlvmForm> forms_;
  /// By the two pieces.
  FlatMap<uint64_t, LlvmDifference> known_;
};

} // namespace irscope
