#pragma once

#include "core/trace/UnitText.h"

#include <unordered_map>

namespace irscope {

/// Measures how alike two units are, whichever way each was printed.
class Similarity {
public:
  /// `pieces` must outlive it.
  explicit Similarity(const PieceStore &pieces) : pieces_(pieces) {}

  /// The share of their pairs of neighbouring tokens that they have in common, from 0 to 1.
  Result<double> between(const PrintedUnit &a, const PrintedUnit &b);

private:
  using Profile = std::shared_ptr<const std::vector<uint64_t>>;

  Result<Profile> profileOf(const PrintedUnit &printed);

  const PieceStore &pieces_;
  std::unordered_map<uint64_t, Profile> profiles_;
};

/// Whether two texts have the same operations, leaving out all that an author may spell otherwise
/// than the printer does: dialect prefixes, modules and terminators.
Result<bool> haveSameOperations(std::string_view a, std::string_view b);

} // namespace irscope
