#pragma once

#include "core/analysis/LoggedDump.h"

#include <map>
#include <span>

namespace irscope {

/// Tells apart the dumps of units that share an operation and a symbol, such as `@kernel` in two
/// GPU modules, between two dumps of the root. Units are numbered in program order.
class Namesakes {
public:
  struct Choice {
    /// At or past the number of known units for one that no dump has shown yet.
    size_t ordinal = 0;
    bool certain = true;
  };

  /// `dumps` are all that have the name, `known` the units shown so far and `count` how many exist.
  static Result<Namesakes> plan(std::span<const LoggedDump *const> dumps,
                                std::span<const UnitPtr> known, size_t count,
                                const PieceStore &pieces);

  /// Takes the dumps in order. `known` holds the units as they now stand.
  Result<Choice> choose(const LoggedDump &dump, std::span<const UnitPtr> known,
                        const PieceStore &pieces);

private:
  /// Filled where the dumps show one unit's passes after another's.
  std::unordered_map<const LoggedDump *, size_t> ordinals_;
  std::vector<UnitPtr> initial_;
  size_t count_ = 0;
  std::map<std::tuple<size_t, Phase, std::string>, int> runs_;
};

} // namespace irscope
