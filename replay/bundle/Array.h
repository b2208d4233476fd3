#pragma once

#include "core/Result.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// `index` is I64. An I1 takes a byte.
enum class ElementType : uint8_t { I1, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64 };

size_t sizeInBytes(ElementType type);
bool isFloat(ElementType type);
/// MLIR's spelling: `i32`, `ui8`, `bf16`.
std::string_view nameOf(ElementType type);
/// Takes MLIR's spellings, `index` and `si32` among them.
std::optional<ElementType> parseElementType(std::string_view name);

/// Dense, row-major, little-endian data. A scalar has an empty shape.
struct Array {
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  std::vector<std::byte> bytes;

  size_t elementCount() const { return bytes.size() / sizeInBytes(type); }
  /// The element at a row-major position, converted.
  double at(size_t position) const;
};

/// `64x32xf16`, with `?` for a size below zero.
std::string formatShape(const std::vector<int64_t> &shape, ElementType type);

/// Fresh memory is filled with this byte: NaN in every float type, -1 in every integer type.
inline constexpr std::byte poisonByte{0xFF};

} // namespace irscope
