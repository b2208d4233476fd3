#pragma once

#include "replay/bundle/Bundle.h"

namespace irscope::bisection {

/// What a stage lets later passes do to its floats. It is told from words in the text, and errs
/// towards freedom.
struct FloatRules {
  /// Some operation may have a fast-math flag, or be free to fuse.
  bool hasFastMath = false;
  /// Among that is leave to fuse a multiply and an add.
  bool allowsContraction = false;
  /// Its operations and their order settle every bit, even the sign of a zero: it is host code with
  /// no flag, minimum, maximum or reduction, and no array whose loops passes may split.
  bool isStrict = false;
  /// A kernel may have a reduction that compares floats, as an argmax does.
  bool reducesByComparing = false;
  /// The narrowest type that a kernel may reduce in. Another order then errs by that type's
  /// rounding, however wide the outputs are.
  ElementType sumType = ElementType::F64;
};

FloatRules floatRulesOf(std::string_view text, const Bundle &bundle);

/// Whether the PTX of some kernel has one of the words.
bool kernelsMention(const Bundle &bundle, std::initializer_list<std::string_view> words);

} // namespace irscope::bisection
