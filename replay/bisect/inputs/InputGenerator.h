#pragma once

#include "replay/bisect/inputs/InputSpace.h"
#include "replay/bisect/inputs/ValuePicker.h"

namespace irscope::bisection {

/// A size in an input: a dynamic dimension, or with none an integer scalar.
struct SizeSlot {
  size_t argument = 0;
  std::optional<size_t> dimension;
};

std::vector<SizeSlot> sizeSlotsOf(const InputSpace &space, const TestInput &input);
int64_t sizeAt(const TestInput &input, const SizeSlot &slot);
void setSize(const InputSpace &space, TestInput &input, const SizeSlot &slot, int64_t size);

/// The positive sizes of all arrays but raw pointers, static or chosen.
std::vector<int64_t> dimensionsOf(const InputSpace &space, const TestInput &input);

/// The integer array with random values that can index a dimension of that size.
ArrayRecipe indicesBelow(const ArrayRecipe &array, int64_t size);

struct Mutant {
  TestInput input;
  /// The kind of value that each changed argument got.
  std::vector<std::pair<size_t, ValueKind>> changes;
};

/// Varies inputs, and learns which kinds of value each argument can take: a size or an index makes
/// the reference fault or run long on most of them.
class InputGenerator {
public:
  /// `space` must outlive it.
  InputGenerator(const InputSpace &space, IrConstants constants);

  Mutant vary(TestInput parent);
  /// With other random values, and nothing else changed.
  TestInput reseed(TestInput parent);
  void learn(const Mutant &mutant, bool wasUsable);
  ValuePicker &picker() { return picker_; }

private:
  struct Tally {
    uint64_t tried = 0;
    uint64_t usable = 0;
  };

  ValueKind kindFor(size_t argument);
  void varyValues(Mutant &mutant, size_t argument);
  void resize(TestInput &input);
  void relaunch(TestInput &input);

  const InputSpace &space_;
  ValuePicker picker_;
  std::map<std::pair<size_t, ValueKind>, Tally> tallies_;
  uint64_t seedCount_ = 0;
};

} // namespace irscope::bisection
