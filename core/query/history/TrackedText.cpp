#include "core/query/history/TrackedText.h"

#include <algorithm>

namespace irscope {

Result<std::string> TrackedText::own(const Unit &unit) const {
  return TRY(pieces_.read(unit.head)) + TRY(pieces_.read(unit.tail));
}

Result<AliasedText> TrackedText::withAliases(const Version &version) {
  if (!version.unit)
    return AliasedText();
  std::string text = TRY(own(*version.unit));
  if (!version.unit->has(Unit::UsesAliases))
    return AliasedText{std::move(text)};
  const std::string aliases = TRY(definitions(version.margins))->get().aliasesNeededBy(text);
  return AliasedText{aliases + text, static_cast<int>(std::ranges::count(aliases, '\n'))};
}

Result<std::shared_ptr<const MarginDefinitions>>
TrackedText::definitions(const PrologueEpilogue &margins) {
  return MarginDefinitions::read(pieces_, margins);
}

Result<bool> TrackedText::aliasesAgree(const Unit &unit, const PrologueEpilogue &a,
                                       const PrologueEpilogue &b) {
  const auto [entry, isNew] = aliasNames_.try_emplace(unit.id);
  std::string &names = entry->second;
  if (isNew) {
    const std::string text = TRY(own(unit));
    const std::vector<Token> tokens = lexMlir(text);
    for (size_t i = 0; i < tokens.size(); ++i)
      if (looksLikeAlias(tokens[i], i + 1 < tokens.size() ? tokens[i + 1] : Token()))
        names.append(tokens[i].text) += ' ';
  }
  return names.empty() || TRY(definitions(a))->get().aliasesNeededBy(names) ==
                              TRY(definitions(b))->get().aliasesNeededBy(names);
}

} // namespace irscope
