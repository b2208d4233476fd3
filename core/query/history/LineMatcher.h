#pragma once

#include "core/query/history/TextSearch.h"
#include "core/query/history/TrackedText.h"

#include <map>
#include <set>

namespace re2 {
class RE2;
}

namespace irscope {

/// Finds the lines of a trace's symbols that match a pattern.
class LineMatcher {
public:
  /// Searches every piece of text once, on all cores. `pieces` must outlive the matcher.
  static Result<LineMatcher> create(const PieceStore &pieces, const Pattern &pattern,
                                    const std::stop_token &stop);

  std::vector<std::string_view> linesIn(std::string_view text) const;

  /// Both are of the version's own text. The first seldom has to read it.
  Result<int> countIn(const Version &version);
  Result<std::vector<std::string>> linesIn(const Version &version);

private:
  using Names = std::set<std::string, std::less<>>;

  explicit LineMatcher(const PieceStore &pieces) : text_(pieces) {}
  Result<const Names *> matchingAliases(const Version &version);

  TrackedText text_;
  std::shared_ptr<const re2::RE2> expression_;
  /// For each piece.
  std::vector<int> counts_;
  std::map<std::pair<PieceId, PieceId>, Names> aliases_;
};

} // namespace irscope
