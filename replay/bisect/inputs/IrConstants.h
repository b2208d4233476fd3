#pragma once

#include "core/ir/Language.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace irscope::bisection {

template <typename Number> struct ConstantPool {
  /// Those that a comparison uses, or that only one of the stages has.
  std::vector<Number> telling;
  std::vector<Number> all;
};

/// The numbers in the text of two stages. A branch or a fold turns on values near them.
struct IrConstants {
  ConstantPool<int64_t> integers;
  ConstantPool<double> floats;
};

struct IrText {
  Language language = Language::Plain;
  std::string_view text;
};

IrConstants constantsOf(const IrText &earlier, const IrText &later);

} // namespace irscope::bisection
