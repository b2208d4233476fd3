#pragma once

#include "replay/bisect/Bisect.h"
#include "replay/driver/EntryNames.h"

#include <cctype>

namespace irscope::bisection {

/// `@saxpy<float>`, without the types of a C++ function.
inline std::string spell(const std::string &entry) {
  return fmt::format("@{}", sourceNameOf(entry));
}

/// `stage 3`, or `the input`.
inline std::string stageName(int index) {
  return index == 0 ? "the input" : fmt::format("stage {}", index);
}

/// `stage 3`, or `stages 3 to 5`.
inline std::string rangeName(const StageRange &range) {
  return range.first == range.last ? stageName(range.first)
                                   : fmt::format("stages {} to {}", range.first, range.last);
}

inline std::string sentenceOf(std::string clause) {
  clause.front() = static_cast<char>(std::toupper(clause.front()));
  return clause + '.';
}

} // namespace irscope::bisection
