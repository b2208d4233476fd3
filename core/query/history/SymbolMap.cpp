#include "core/query/history/SymbolMap.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/query/history/StageScope.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

bool isInName(unsigned char c) {
  return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$' || c == '-';
}

} // namespace

SymbolMap::SymbolMap(const Compile &a, const Compile &b, const PartPairing &pairing)
    : history_(b.history) {
  const std::vector<Part> &partsOfA = a.history.parts();
  const std::vector<Part> &partsOfB = b.history.parts();
  std::set<Both<std::string_view>> listed;
  std::set<std::string_view> taken;
  for (PartId id = 0; id < partsOfA.size(); ++id) {
    const Part &part = partsOfA[id];
    if (pairing[0][id] == noPart || part.isRoot)
      continue;
    const std::string &symbol = partsOfB[pairing[0][id]].symbol;
    if (symbol != part.symbol && listed.insert({part.symbol, symbol}).second) {
      renames_.push_back({part.versions.front().unit->operation, {part.symbol, symbol}});
      taken.insert(part.symbol);
    }
  }
  // A name that stands for several parts in turn goes by one that has a counterpart.
  for (const bool paired : {true, false})
    for (PartId id = 0; id < partsOfB.size() && !renames_.empty(); ++id) {
      const Part &part = partsOfB[id];
      if (part.isRoot || part.symbol.empty() || paired != (pairing[1][id] != noPart))
        continue;
      // What only B has must not pass for the part of A that has its name.
      const std::string name = paired                        ? partsOfA[pairing[1][id]].symbol
                               : taken.contains(part.symbol) ? part.symbol + "$only_in_b"
                                                             : part.symbol;
      local_[topLevelOf(history_, id)].try_emplace(part.symbol, name);
      global_[part.compilation].try_emplace(part.symbol, name);
    }
}

std::string_view SymbolMap::nameInA(std::string_view symbol, PartId part) const {
  const auto lookUp = [&](const auto &scopes, auto scope) -> const std::string * {
    const auto names = scopes.find(scope);
    if (names == scopes.end())
      return nullptr;
    const auto found = names->second.find(symbol);
    return found == names->second.end() ? nullptr : &found->second;
  };
  const std::string *name = lookUp(local_, topLevelOf(history_, part));
  if (name == nullptr)
    name = lookUp(global_, history_.parts()[part].compilation);
  return name == nullptr ? symbol : *name;
}

std::string SymbolMap::apply(std::string_view text, PartId part) const {
  std::string renamed;
  size_t copied = 0;
  for (const Token &token :
       history_.parts()[part].language == Language::Mlir ? lexMlir(text) : lexLlvm(text)) {
    // Generic form, tables of exports and error messages have names in strings.
    if (token.kind != TokenKind::Symbol && token.kind != TokenKind::String)
      continue;
    for (std::string_view rest = token.text; !rest.empty();) {
      const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, isInName));
      if (const std::string_view name = word.empty() ? word : nameInA(word, part); name != word) {
        renamed.append(text.substr(copied, offsetIn(text, word) - copied)).append(name);
        copied = offsetIn(text, word) + word.size();
      }
      rest.remove_prefix(std::max<size_t>(word.size(), 1));
    }
  }
  return renamed.append(text.substr(copied));
}

} // namespace irscope
