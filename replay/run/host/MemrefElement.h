#pragma once

#include "replay/bundle/Array.h"

#include <array>

namespace irscope {

/// The element of a function of MLIR's runner library, which is named by the suffix.
struct MemrefElement {
  std::string_view suffix;
  ElementType type;
  /// Two for a complex number.
  size_t parts = 1;

  size_t bytes() const { return sizeInBytes(type) * parts; }
};

inline constexpr std::array<MemrefElement, 11> memrefElements{{{"I8", ElementType::I8},
                                                               {"I16", ElementType::I16},
                                                               {"I32", ElementType::I32},
                                                               {"I64", ElementType::I64},
                                                               {"Ind", ElementType::U64},
                                                               {"F16", ElementType::F16},
                                                               {"BF16", ElementType::BF16},
                                                               {"F32", ElementType::F32},
                                                               {"F64", ElementType::F64},
                                                               {"C32", ElementType::F32, 2},
                                                               {"C64", ElementType::F64, 2}}};

} // namespace irscope
