#pragma once

#include "replay/bundle/Array.h"

#include <map>

namespace irscope {

/// What an access through a pointer says about the data behind it, from the weakest up.
enum class Evidence : uint8_t {
  /// A type that only address arithmetic or a copy of bytes shows.
  Layout,
  Integer,
  /// Random floats do no harm as integers that are only computed with.
  Float,
  /// An integer that ends up in an address, and so must be small.
  Index,
};

/// Picks the element type of a pointer's data from the accesses through it.
class AccessTally {
public:
  void add(ElementType type, Evidence evidence) { ++counts_[{evidence, type}]; }
  /// An access of a float or an integer.
  void add(ElementType type) { add(type, isFloat(type) ? Evidence::Float : Evidence::Integer); }

  /// The commonest type of the strongest evidence, and the widest of equals; I32 without any.
  ElementType best() const;

private:
  std::map<std::pair<Evidence, ElementType>, size_t> counts_;
};

/// The widest integer whose size divides `bits`, rounded up to bytes.
ElementType integerOfWidth(uint64_t bits);

} // namespace irscope
