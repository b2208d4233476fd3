#pragma once

#include <string_view>

namespace irscope::iree {

/// Goes before the names of `amdgpu` and `rocdl` operations, which are read as IREE's own are. Our
/// MLIR has those dialects, and would hold a newer one's operations to its own definitions.
inline constexpr std::string_view amdPrefix = "iree_amd.";

inline bool isAmdDialect(std::string_view dialect) {
  return dialect == "amdgpu" || dialect == "rocdl";
}

} // namespace irscope::iree
