#pragma once

#include "core/query/history/History.h"
#include "core/trace/UnitText.h"

namespace irscope {

/// A symbol's own text, under the definitions of the aliases that it needs.
struct AliasedText {
  std::string text;
  /// How many lines those take.
  int aliasLines = 0;
};

/// Reads the versions of symbols. Not thread-safe.
class TrackedText {
public:
  /// `pieces` must outlive the reader.
  explicit TrackedText(const PieceStore &pieces) : pieces_(pieces) {}

  /// The unit's head and tail.
  Result<std::string> own(const Unit &unit) const;
  /// Empty for a symbol that has gone.
  Result<AliasedText> withAliases(const Version &version);
  Result<std::shared_ptr<const MarginDefinitions>> definitions(const PrologueEpilogue &margins);

  /// Whether the aliases in the unit's own text stand for the same under both.
  Result<bool> aliasesAgree(const Unit &unit, const PrologueEpilogue &a, const PrologueEpilogue &b);

private:
  const PieceStore &pieces_;
  /// The names of the aliases in each unit, as a text.
  std::unordered_map<uint32_t, std::string> aliasNames_;
};

} // namespace irscope
