#pragma once

#include "replay/bisect/Bisect.h"

#include <set>

namespace irscope::bisection {

/// One choice of all that the user and the IR leave open.
struct TestInput {
  /// By argument number.
  std::map<size_t, ArrayRecipe> recipes;
  uint64_t seed = 0;
  LaunchOptions launch;
};

/// The inputs that an entry can get. What the user gave or the IR states is the same in all.
class InputSpace {
public:
  /// Fails as makeInputs() does, but not for missing values. `signature` must outlive it.
  static Result<InputSpace> of(const Signature &signature, const GivenArguments &given,
                               uint64_t seed);

  /// The inputs that keep a recorded launch's sizes, strides, scalars and grid. An input has a
  /// recipe for each tensor that the trace lacks, and for any other that it replaces. Fails as
  /// readInputs() does. `signature` and `launch` must outlive it.
  static Result<InputSpace> of(const Signature &signature, const GivenArguments &given,
                               const ReplayRequest &request, const Trace &trace,
                               const RecordedLaunch &launch);

  /// Null where there is none.
  const RecordedLaunch *launch() const { return launch_; }
  /// The numbers of its tensors that hold the user's real data, and of which one may be replaced.
  const std::set<size_t> &realTensors() const { return real_; }
  bool hasMadeUpTensors() const { return launch_ != nullptr && inferred_.size() > real_.size(); }
  /// With the usual random elements for one of those.
  TestInput withRandom(TestInput input, size_t number) const;
  /// The same for all that hold floats. Integers stay, since they may be sizes or indices.
  TestInput withRandomFloats(TestInput input) const;

  const Parameter &parameter(size_t number) const { return signature_->arguments[number]; }
  const Signature &signature() const { return *signature_; }

  /// Whether a replay would ask for an argument or a size of the launch.
  bool needsGuesses() const { return openLaunch_ != OpenLaunch() || lacksValues(); }
  bool hasChoices() const { return inferred_.size() > real_.size() || openLaunch_ != OpenLaunch(); }
  uint64_t firstSeed() const { return seed_; }
  /// Another seed would change a random value that the user gave.
  bool keepsSeed() const { return keepsSeed_; }

  /// From now on the floats, and so the seed, stay those of the first input.
  void keepFloats() { keepsFloats_ = keepsSeed_ = true; }
  bool keepsFloats() const { return keepsFloats_; }

  /// What a replay infers, with `size` for each dynamic size and each integer beside raw pointers.
  /// A pointer without a shape has one element.
  TestInput guess(int64_t size) const;
  /// The sizes of the argument that are the input's to choose.
  std::vector<size_t> dynamicDimensionsOf(size_t number) const;
  /// The scalar with the nearest value that keeps the IR's promises.
  ArrayRecipe scalar(size_t number, uint64_t bits) const;
  /// The nearest shape that a pointer with sizes, such as a tensor descriptor, can have.
  std::vector<int64_t> fitShape(size_t number, std::vector<int64_t> shape) const;
  /// The fewest elements that hold `bytes`, and all that the IR promises of the pointer.
  int64_t lengthFor(size_t number, ElementType type, uint64_t bytes) const;

  /// About what a replay infers.
  const std::vector<std::string> &warnings() const { return fixed_.warnings; }

  Inputs make(const TestInput &input) const;
  /// Without an entry.
  ReplayInput describe(const TestInput &input) const;
  /// The same for inputs that give the same values, and otherwise not.
  std::string keyOf(const TestInput &input) const;
  /// Fails with BadInput, saying which options a replay would ask for.
  Result<void> requireNoGuesses() const;

  /// Takes note of the compiled reference.
  void fitTo(const Bundle &reference);
  const OpenLaunch &openLaunch() const { return openLaunch_; }

private:
  bool lacksValues() const;
  /// Whether a replay must be told of the recipe.
  bool needsOption(size_t number, const ArrayRecipe &recipe) const;

  const RecordedLaunch *launch_ = nullptr;
  std::set<size_t> real_;
  OpenLaunch openLaunch_;
  /// An i64 may be an `index`, which a pipeline for GPUs is free to make 32 bits wide.
  bool mayNarrowIndices_ = false;
  const Signature *signature_ = nullptr;
  std::map<int, std::string> given_;
  uint64_t seed_ = 0;
  bool keepsSeed_ = false;
  bool keepsFloats_ = false;
  /// For each argument to choose, what a replay infers; none where it asks.
  std::map<size_t, std::optional<ArrayRecipe>> inferred_;
  /// The values of the others.
  Inputs fixed_;
};

/// The bits that an element has.
uint64_t maskOf(ElementType type);
/// The value of a scalar that is not random, extended by its sign.
int64_t integerOf(const ArrayRecipe &scalar);
/// An array of the same type and shape whose elements repeat these bits.
ArrayRecipe filledWith(const ArrayRecipe &recipe, ElementList bits);

} // namespace irscope::bisection
