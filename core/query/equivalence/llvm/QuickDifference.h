#pragma once

#include <string_view>

namespace irscope {

enum class QuickDifference {
  /// LlvmForm::code differs.
  Code,
  /// Only LlvmForm::numbers does, and perhaps those of locations.
  Numbers,
  /// Only LlvmForm::locationNumbers does.
  LocationNumbers,
  Unclear,
};

/// Says how two texts of LLVM IR differ where that takes little lexing, as it nearly always does.
QuickDifference findQuickDifference(std::string_view before, std::string_view after);

} // namespace irscope
