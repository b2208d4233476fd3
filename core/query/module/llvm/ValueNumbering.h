#pragma once

#include "core/query/module/llvm/LlvmBlock.h"

#include <optional>

namespace irscope {

/// Knows the values of some blocks by how they are computed, and not by their names, so that one
/// can be found again after a pass has moved it.
class ValueNumbering {
public:
  /// `outside` renames the values of other blocks, so that both sides spell them alike.
  ValueNumbering(const std::vector<LlvmBlock> &blocks, const Renaming &outside);

  /// The name in `other` of the value `name`, unless there is any doubt. It looks first in the
  /// block `label`, which stands for the value's own.
  std::optional<std::string> find(const std::string &name, const ValueNumbering &other,
                                  const std::string &label) const;

private:
  struct Value {
    std::string block;
    /// A `phi` with one operand only hands that out of a loop.
    std::string handsOn;
    size_t hash = 0;
  };

  std::map<std::string, Value> values_;
  /// Values with one hash are in the order of the code.
  std::multimap<size_t, std::string> byHash_;
};

} // namespace irscope
