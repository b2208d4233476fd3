#pragma once

#include "replay/debug/Fingerprints.h"
#include "replay/debug/StageCode.h"

namespace irscope {

/// Reads the instructions of a slice as the operations of a stage. One operation may have become
/// several instructions, and a constant none.
class SliceReader {
public:
  /// Both must outlive it.
  SliceReader(const Slice &slice, const StageCode &code) : slice_(slice), code_(code) {}

  uint32_t lineOf(uint32_t step) const { return slice_.statementOf(slice_.steps[step]).line; }
  /// What enters the operation of a step from outside it.
  std::vector<const Slice::Operand *> inputsOf(uint32_t step) const;
  /// The step of the operation that made a value, past what only moved it or has no line; else
  /// none.
  uint32_t makerOf(const Slice::Operand &operand) const;
  /// The step that made the predicate of a branch or a guarded step; none where it has none.
  uint32_t conditionOf(uint32_t step) const;
  /// The condition by which a thread did not store the criterion, though it had its address.
  uint32_t guardOfCriterion() const;

  Execution executionOf(uint32_t step) const;
  /// As a result of the operation of that step; empty where it cannot be told.
  std::string spell(Slice::Value value, uint32_t step) const;
  /// Whether its value serves only its own line, as an index within a change of layout does. It is
  /// then no result of that operation. It reads the whole slice.
  bool staysWithinLine(uint32_t step) const;

private:
  bool comesFrom(const Slice::Operand &operand, uint32_t line) const;
  /// Of a step that only passes a value on; else null.
  const Slice::Operand *passedBy(uint32_t step) const;
  std::optional<bool> isInverted(uint32_t comparison) const;

  const Slice &slice_;
  const StageCode &code_;
};

} // namespace irscope
