#pragma once

#include <string_view>

namespace irscope {

/// Whether a word is a scalar or shaped type, as MLIR and LLVM IR spell them.
inline bool isBuiltinType(std::string_view word) {
  for (const std::string_view name : {"index", "memref", "tensor", "vector", "complex", "tuple"}) {
    if (word == name)
      return true;
  }
  // `x` begins the rest of a shape, as in `4x8xf32`.
  for (const std::string_view prefix : {"i", "si", "ui", "f", "bf", "tf", "x", "xi", "xf", "xbf"}) {
    if (word.size() > prefix.size() && word.starts_with(prefix) && word[prefix.size()] >= '0' &&
        word[prefix.size()] <= '9')
      return true;
  }
  return word == "xindex";
}

} // namespace irscope
