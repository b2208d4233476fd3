#include "core/query/history/SymbolMap.h"

#include "core/ir/IrLanguage.h"
#include "core/query/history/StageScope.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

bool isInName(unsigned char c) {
  return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$' || c == '-';
}

} // namespace

SymbolMap::SymbolMap(const Compile &a, const Compile &b, const SymbolPairing &pairing)
    : history_(b.history) {
  const std::vector<TrackedSymbol> &symbolsOfA = a.history.symbols();
  const std::vector<TrackedSymbol> &symbolsOfB = b.history.symbols();
  std::set<Both<std::string_view>> listed;
  std::set<std::string_view> taken;
  for (SymbolId id = 0; id < symbolsOfA.size(); ++id) {
    const TrackedSymbol &tracked = symbolsOfA[id];
    if (pairing[0][id] == noSymbol || tracked.isRoot)
      continue;
    const std::string &symbol = symbolsOfB[pairing[0][id]].symbol;
    if (symbol != tracked.symbol && listed.insert({tracked.symbol, symbol}).second) {
      renames_.push_back({tracked.versions.front().unit->operation, {tracked.symbol, symbol}});
      taken.insert(tracked.symbol);
    }
  }
  // A name that stands for several symbols in turn goes by one that has a counterpart.
  for (const bool paired : {true, false})
    for (SymbolId id = 0; id < symbolsOfB.size() && !renames_.empty(); ++id) {
      const TrackedSymbol &tracked = symbolsOfB[id];
      if (tracked.isRoot || tracked.symbol.empty() || paired != (pairing[1][id] != noSymbol))
        continue;
      // What only B has must not pass for the symbol of A that has its name.
      const std::string name = paired                           ? symbolsOfA[pairing[1][id]].symbol
                               : taken.contains(tracked.symbol) ? tracked.symbol + "$only_in_b"
                                                                : tracked.symbol;
      local_[topLevelOf(history_, id)].try_emplace(tracked.symbol, name);
      global_[tracked.compilation].try_emplace(tracked.symbol, name);
    }
}

std::string_view SymbolMap::nameInA(std::string_view symbol, SymbolId tracked) const {
  const auto lookUp = [&](const auto &scopes, auto scope) -> const std::string * {
    const auto names = scopes.find(scope);
    if (names == scopes.end())
      return nullptr;
    const auto found = names->second.find(symbol);
    return found == names->second.end() ? nullptr : &found->second;
  };
  const std::string *name = lookUp(local_, topLevelOf(history_, tracked));
  if (name == nullptr)
    name = lookUp(global_, history_.symbols()[tracked].compilation);
  return name == nullptr ? symbol : *name;
}

std::string SymbolMap::apply(std::string_view text, SymbolId tracked) const {
  std::string renamed;
  size_t copied = 0;
  for (const Token &token : irLanguage(history_.symbols()[tracked].language).lex(text)) {
    // Generic form, tables of exports and error messages have names in strings.
    if (token.kind != TokenKind::Symbol && token.kind != TokenKind::String)
      continue;
    for (std::string_view rest = token.text; !rest.empty();) {
      const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, isInName));
      if (const std::string_view name = word.empty() ? word : nameInA(word, tracked);
          name != word) {
        renamed.append(text.substr(copied, offsetIn(text, word) - copied)).append(name);
        copied = offsetIn(text, word) + word.size();
      }
      rest.remove_prefix(std::max<size_t>(word.size(), 1));
    }
  }
  return renamed.append(text.substr(copied));
}

} // namespace irscope
