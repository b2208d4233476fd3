#pragma once

#include "replay/driver/constants/ModuleConstants.h"

#include <optional>
#include <span>

namespace irscope {

/// Which constant of the module before a pass has become one after it.
struct ConstantMatch {
  /// None for a new one.
  std::optional<size_t> earlier;
  /// Otherwise it is only the likeliest, or the pass may have folded it.
  bool isCertain = false;
  /// Only its uses tell which it is, so a pass that mixed up two constants would look the same.
  bool isReordered = false;
};

/// One match for each of `after`. Names decide first, and then the order of definitions or of uses,
/// where the pass is seen to keep that. `mayMatch` leaves out those of `before` that cannot have
/// become an unnamed constant.
std::vector<ConstantMatch> matchConstants(std::span<const ModuleConstant> before,
                                          const std::vector<bool> &mayMatch,
                                          std::span<const ModuleConstant> after);

/// What a printer calls every constant that it elides.
inline constexpr std::string_view elidedResource = "__elided__";

} // namespace irscope
