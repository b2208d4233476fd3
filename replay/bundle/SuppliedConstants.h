#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// The data of a `dense_resource` that a stage only names, on its way to irscope-compile. One of
/// `bytes`, `file`, `literal` and `madeUpType` is set.
struct SuppliedConstant {
  std::string name;
  /// With `bytes` or `file`.
  uint64_t byteCount = 0;
  /// Repeated where they are fewer.
  std::shared_ptr<const std::string> bytes;
  std::string file;
  uint64_t fileOffset = 0;
  /// Changes with the file, so that no cache outlives its data.
  std::string fileStamp;
  /// An attribute as MLIR spells it, with its type.
  std::string literal;
  /// The data is unknown. This is the type under which it was first seen, as in `16x4xf32`.
  std::string madeUpType;
};

inline constexpr std::string_view parameterPrefix = "parameter:";

/// The resource that stands for a parameter. `NAME@OFFSET` stands for its bytes from there on.
std::string parameterName(std::string_view scope, std::string_view key);

std::string encodeConstants(const std::vector<SuppliedConstant> &constants);

/// Fails with BadInput.
Result<std::vector<SuppliedConstant>> decodeConstants(std::string_view bytes);

} // namespace irscope
