#pragma once

#include "replay/bundle/Signature.h"

#include <map>

namespace irscope {

/// Where an integer takes its value from: `size(I,AXIS)` or `stride(I,AXIS)` of the array of
/// argument I, or `value(I)`.
struct ArgumentLink {
  enum class Kind : uint8_t { Size, Stride, Value };

  Kind kind = Kind::Value;
  size_t argument = 0;
  size_t axis = 0;
};

/// By the number of the argument that follows.
using ArgumentLinks = std::map<size_t, ArgumentLink>;

/// None for any other text.
std::optional<ArgumentLink> parseLink(std::string_view text);

/// Gives each argument that follows another its value, in order. Fails with BadInput where the
/// other has no such value, or the value breaks a promise of the IR's.
Result<void> followLinks(const Signature &signature, const ArgumentLinks &links,
                         std::vector<Array> &values);

} // namespace irscope
