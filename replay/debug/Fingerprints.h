#pragma once

#include "replay/bundle/Slice.h"

#include <array>

namespace irscope {

/// Whether the step computes with it, and is not merely let run by it.
constexpr bool isValue(const Slice::Operand &operand) {
  return operand.role <= Slice::Operand::Role::Guard;
}

/// Equal for equal numbers of any width, and for equal offsets in any temporary buffer.
uint64_t keyOf(const Slice::Value &value);

/// Whether it is unlikely to occur in two runs by chance, as a random float is.
bool isDistinctive(const Slice::Value &value);

/// Hashes by which the steps of two slices are compared. None depends on a name or a line.
class Fingerprints {
public:
  static constexpr size_t shapeDepths = 3;
  /// For what the slice does not show.
  static constexpr uint64_t unknown = 0;

  /// `slice` must outlive it.
  explicit Fingerprints(const Slice &slice);

  /// The operand that it comes from through moves, calls and memory; else itself.
  const Slice::Operand &originOf(const Slice::Operand &operand) const;
  /// Whether the step only passes one value on.
  bool isCopy(uint32_t step) const { return origins_[step] != nullptr; }

  /// Of the values of its operands, in any order.
  uint64_t operandsOf(uint32_t step) const { return steps_[step].operands; }
  /// Of those and its result.
  uint64_t outcomeOf(uint32_t step) const { return steps_[step].outcome; }
  /// Of its operation and literals, and those of its operands down to a depth.
  uint64_t shapeOf(uint32_t step, size_t depth) const { return steps_[step].shapes[depth]; }
  /// Of its operation, without what a change of width or of address space changes.
  uint64_t operationOf(uint32_t step) const { return operations_[slice_.steps[step].statement]; }

private:
  struct Hashes {
    uint64_t operands = 0;
    uint64_t outcome = 0;
    std::array<uint64_t, shapeDepths> shapes{};
  };

  const Slice::Operand *copiedBy(const Slice::Step &step) const;
  uint64_t hashShape(uint32_t number, size_t depth) const;

  const Slice &slice_;
  std::vector<uint64_t> operations_;
  std::vector<bool> commutes_;
  std::vector<const Slice::Operand *> origins_;
  std::vector<Hashes> steps_;
};

} // namespace irscope
