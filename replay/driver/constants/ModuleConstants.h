#pragma once

#include "core/ir/Outline.h"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// The static type of a tensor, vector or memref.
struct ConstantType {
  /// An integer type has no sign here, since lowering drops it.
  std::string element;
  /// Without sizes of 1.
  std::vector<int64_t> shape;

  int64_t count() const;
  bool operator==(const ConstantType &) const = default;
};

/// The type that `text` starts with, such as `tensor<4x8xf32>`; no element for any other.
ConstantType readConstantType(std::string_view text);

/// Where a constant, or what is computed from constants alone, meets a value of the run.
struct ConstantUse {
  /// Rises through the module.
  size_t order = 0;
  /// A hash of the operation, and of the next few that its result passes through.
  uint64_t context = 0;
  /// Where its result first meets what other constants went into: a number that rises through the
  /// module, and the operand. Passes move parallel branches past each other, and keep this.
  std::pair<size_t, size_t> join;
};

/// A `dense_resource`, or a `dense` literal with several elements, and how its module uses it.
struct ModuleConstant {
  /// Where `dense_resource<...>` or `dense<...>` stands in the text.
  size_t offset = 0;
  size_t size = 0;
  /// Empty for a literal.
  std::string resource;
  ConstantType type;
  /// The global that holds it; may be empty.
  std::string symbol;
  /// A hash of the function or global that defines it, and of its place there.
  uint64_t place = 0;
  /// That function's name, and those of the functions that call it.
  std::string function;
  std::set<std::string> callers;
  std::vector<ConstantUse> uses;
  /// By number, the constants that the other operands of its first use depend on.
  std::vector<bool> follows;
  /// The shapes that reshapes give it.
  std::vector<std::vector<int64_t>> views;
  /// The shapes of the other values that are computed from it and further constants alone. A pass
  /// could fold these.
  std::vector<std::vector<int64_t>> foldable;
};

/// In the order of their definitions. `outline` is that of `text`, which is MLIR of any dialect.
std::vector<ModuleConstant> findConstants(std::string_view text, const Outline &outline,
                                          bool withLiterals);

} // namespace irscope
