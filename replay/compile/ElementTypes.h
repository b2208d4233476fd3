#pragma once

#include "replay/bundle/Array.h"

#include <llvm/IR/Type.h>

namespace irscope {

/// None for any but an integer or a float that an array can hold.
inline std::optional<ElementType> elementTypeOf(const llvm::Type &type) {
  if (!type.isIntegerTy() && !type.isFloatingPointTy())
    return std::nullopt;
  const char *prefix = type.isBFloatTy() ? "bf" : type.isFloatingPointTy() ? "f" : "i";
  return parseElementType(prefix + std::to_string(type.getScalarSizeInBits()));
}

} // namespace irscope
