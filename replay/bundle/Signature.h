#pragma once

#include "replay/bundle/Array.h"

#include <optional>
#include <string>
#include <vector>

namespace irscope {

enum class ParameterKind : uint8_t {
  Scalar,
  Tensor,  ///< An input only: bufferization may overwrite it, so it is never read back.
  Buffer,  ///< A memref or an IREE binding: an input and an output.
  Pointer, ///< A buffer whose shape the IR does not show, so the user must.
};

inline constexpr int64_t dynamicSize = -1;

/// An argument or a result of an entry.
struct Parameter {
  ParameterKind kind = ParameterKind::Scalar;
  /// None for a Pointer.
  std::optional<ElementType> type;
  /// Sizes, or dynamicSize. Empty for a Scalar, and for a Pointer but that of a tensor descriptor.
  std::vector<int64_t> shape;
  /// A value that the IR itself suggests, spelled as for `--arg`; else empty.
  std::string suggestedValue;
  /// Its part in the entry, for people: `binding 1`, `push constant 0`; may be empty.
  std::string role;
  /// The IR promises that an integer Scalar is a multiple of this, or the last size of a Pointer.
  uint64_t multipleOf = 1;
  /// It promises that the bits of an integer Scalar lie in this range, which may wrap around.
  uint64_t least = 0;
  uint64_t greatest = UINT64_MAX;
  /// It promises that a Pointer is not null, and that this many bytes follow one that is not.
  bool nonNull = false;
  uint64_t dereferenceableBytes = 0;
  /// What the IR calls it, without a sigil; empty where it has only a number.
  std::string name;
  /// Of a Pointer without a type: what the code mostly loads and stores through it.
  std::optional<ElementType> accessedType;

  bool operator==(const Parameter &) const = default;
};

/// The bytes in which a Scalar or Pointer travels.
inline size_t passedBytesOf(const Parameter &value) {
  return value.kind == ParameterKind::Scalar ? sizeInBytes(*value.type) : sizeof(uint64_t);
}

/// What an entry takes and gives. It comes from the earliest stage that shows the entry, so that
/// every stage gets the same data under the same numbers.
struct Signature {
  /// The function, kernel or dispatch, without the `@`.
  std::string entry;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
  /// Why a replay cannot call it; empty where it can. Such an entry is listed with its name alone,
  /// so that a bisection knows what it has left out.
  std::string refusal;

  bool operator==(const Signature &) const = default;
};

/// JSON, as `irscope-compile` prints and reads it.
std::string encodeSignatures(const std::vector<Signature> &signatures);
Result<std::vector<Signature>> decodeSignatures(std::string_view json);

} // namespace irscope
