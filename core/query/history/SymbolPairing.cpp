#include "core/query/history/SymbolPairing.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/Align.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace irscope {
namespace {

using Ids = std::vector<SymbolId>;

/// `main_dispatch`, 3 and `_matmul_8x8x8_f32`.
struct NumberedName {
  std::string_view stem;
  uint64_t number = 0;
  std::string_view rest;
};

/// At its first word that starts with a digit.
std::optional<NumberedName> splitAtNumber(std::string_view name) {
  for (size_t i = 1; i < name.size(); ++i)
    if (isDigit(name[i]) && (name[i - 1] == '_' || name[i - 1] == '.' || name[i - 1] == '$')) {
      NumberedName split{name.substr(0, i - 1)};
      const char *end = name.data() + name.size();
      split.rest = {std::from_chars(&name[i], end, split.number).ptr, end};
      return split;
    }
  return std::nullopt;
}

/// Of `matmul`, in `_matmul_8x8x8_f32`.
uint64_t hashOfPlainWords(std::string_view name) {
  uint64_t hash = 0;
  for (; !name.empty(); takePrefix(name, "_")) {
    const std::string_view word = name.substr(0, name.find('_'));
    if (std::ranges::none_of(word, isDigit))
      hash = mixHash(hash, hashText(word));
    name.remove_prefix(word.size());
  }
  return hash;
}

/// What may tell a renamed symbol from its siblings, strongest first: its first text, what its
/// names say after the number, and the same without shapes and types.
using Clues = std::array<uint64_t, 3>;

class Pairer {
public:
  Pairer(const Compile &a, const Compile &b) : compiles_{a, b} {
    for (size_t side = 0; side < 2; ++side) {
      const size_t count = compiles_[side].history.symbols().size();
      partners_[side].assign(count, noSymbol);
      children_[side].resize(count);
      for (SymbolId id = 0; id < count; ++id) {
        const TrackedSymbol &tracked = symbolOf(side, id);
        if (tracked.versions.front().cause == Cause::FirstSight)
          inputNames_[side].emplace(tracked.compilation, tracked.symbol);
        if (tracked.isRoot || tracked.parent == noSymbol || symbolOf(side, tracked.parent).isRoot)
          topLevel_[{tracked.compilation, tracked.isRoot}][side].push_back(id);
        else
          children_[side][tracked.parent].push_back(id);
      }
    }
  }

  Result<SymbolPairing> run() && {
    for (const auto &[place, symbols] : topLevel_) {
      if (place.second)
        pairInOrder(symbols);
      else
        TRY(pairSiblings(symbols));
    }
    TRY(descend());
    pairStrays();
    TRY(descend());
    return std::move(partners_);
  }

private:
  const TrackedSymbol &symbolOf(size_t side, SymbolId id) const {
    return compiles_[side].history.symbols()[id];
  }
  bool isPaired(size_t side, SymbolId id) const { return partners_[side][id] != noSymbol; }

  void pair(SymbolId a, SymbolId b) {
    partners_[0][a] = b;
    partners_[1][b] = a;
    pending_.push_back(a);
  }

  void pairInOrder(const Both<Ids> &symbols) {
    for (size_t i = 0; i < std::min(symbols[0].size(), symbols[1].size()); ++i)
      pair(symbols[0][i], symbols[1][i]);
  }

  /// Those not yet paired, by `keyOf(side, id)`; an empty key leaves a symbol out.
  template <typename KeyOf>
  std::map<std::string, Both<Ids>> group(const Both<Ids> &symbols, const KeyOf &keyOf) const {
    std::map<std::string, Both<Ids>> groups;
    for (size_t side = 0; side < 2; ++side)
      for (const SymbolId id : symbols[side])
        if (!isPaired(side, id))
          groups[keyOf(side, id)][side].push_back(id);
    groups.erase("");
    return groups;
  }

  Result<void> descend() {
    while (!pending_.empty())
      for (const SymbolId a : std::exchange(pending_, {}))
        TRY(pairSiblings({children_[0][a], children_[1][partners_[0][a]]}));
    return {};
  }

  Result<void> pairSiblings(const Both<Ids> &symbols) {
    if (symbols[0].empty() || symbols[1].empty())
      return {};
    if (std::ranges::equal(symbols[0], symbols[1],
                           [&](SymbolId a, SymbolId b) { return haveSameNames(a, b); })) {
      pairInOrder(symbols);
      return {};
    }
    const auto pairByName = [&](const auto &takes) {
      for (const auto &[key, sameNamed] : group(symbols, [&](size_t side, SymbolId id) {
             return takes(side, id) ? symbolOf(side, id).key : "";
           }))
        pairInOrder(sameNamed);
    };
    pairByName([&](size_t side, SymbolId id) { return !mayBeReused(side, id); });
    for (const auto &[name, family] :
         group(symbols, [&](size_t side, SymbolId id) { return familyOf(side, id); }))
      TRY(pairFamily(family));
    pairByName([](size_t, SymbolId) { return true; });
    return {};
  }

  /// Those of a dispatch's functions count too, since they say more than its own.
  bool haveSameNames(SymbolId a, SymbolId b) const {
    return symbolOf(0, a).key == symbolOf(1, b).key && namesWithin(0, a) == namesWithin(1, b);
  }

  /// What the names in a numbered symbol that have its stem say after their numbers.
  std::set<std::string_view> namesWithin(size_t side, SymbolId id) const {
    std::set<std::string_view> rests;
    const std::optional<NumberedName> own = splitAtNumber(symbolOf(side, id).symbol);
    for (Ids left{id}; own && !left.empty();) {
      const SymbolId inner = left.back();
      left.pop_back();
      if (const auto name = splitAtNumber(symbolOf(side, inner).symbol);
          name && name->stem == own->stem && !name->rest.empty())
        rests.insert(name->rest);
      left.insert(left.end(), children_[side][inner].begin(), children_[side][inner].end());
    }
    return rests;
  }

  /// A pass that lowers a function of the input makes a new symbol, but no new name.
  bool isNamedByAPass(size_t side, SymbolId id) const {
    return !inputNames_[side].contains({symbolOf(side, id).compilation, symbolOf(side, id).symbol});
  }

  /// Whether the same name may stand for something else in the other compile. A function of the
  /// input is the one that its author called so.
  bool mayBeReused(size_t side, SymbolId id) const {
    return splitAtNumber(symbolOf(side, id).symbol) &&
           (isNamedByAPass(side, id) || !children_[side][id].empty());
  }

  /// Equal for symbols that may be one under two names; empty where the name must stay.
  std::string familyOf(size_t side, SymbolId id) const {
    const TrackedSymbol &tracked = symbolOf(side, id);
    const std::string_view kind = std::string_view(tracked.key).substr(0, tracked.key.find('@'));
    if (const std::optional<NumberedName> name = splitAtNumber(tracked.symbol))
      return fmt::format("{}@{}", kind, name->stem);
    const int maker = tracked.versions.front().stage;
    return tracked.symbol.empty() || !isNamedByAPass(side, id) || maker == 0
               ? ""
               : fmt::format("{} by {}", kind, compiles_[side].trace.stages()[maker - 1].pass);
  }

  /// None for what may be defined elsewhere, under just that name.
  Result<std::optional<Clues>> cluesOf(size_t side, SymbolId id) const {
    const TrackedSymbol &tracked = symbolOf(side, id);
    const Unit &unit = *tracked.versions.front().unit;
    const std::string text = TRY(compiles_[side].trace.pieces().read(unit));
    const bool hasBody =
        unit.operation != llvm_unit::declaration && std::ranges::count(trim(text), '\n') >= 2;
    if (!hasBody && (!splitAtNumber(tracked.symbol) || tracked.key.starts_with("func") ||
                     text.find(tracked.symbol + '(') != std::string::npos))
      return std::nullopt;
    Clues clues{irLanguage(tracked.language).shapeOfDefinition(text)};
    for (const std::string_view rest : namesWithin(side, id)) {
      clues[1] += hashText(rest);
      clues[2] += hashOfPlainWords(rest);
    }
    return clues;
  }

  /// The pass after which the symbol has gone; empty where it stays.
  std::string_view removerOf(size_t side, SymbolId id) const {
    const Version &last = symbolOf(side, id).versions.back();
    if (last.unit || last.stage == 0)
      return {};
    return compiles_[side].trace.stages()[last.stage - 1].pass;
  }

  Result<void> pairFamily(Both<Ids> family) {
    if (family[0].empty() || family[1].empty())
      return {};
    Both<std::map<SymbolId, Clues>> clues;
    for (size_t side = 0; side < 2; ++side) {
      for (const SymbolId id : family[side])
        if (const std::optional<Clues> found = TRY(cluesOf(side, id)))
          clues[side][id] = *found;
      std::erase_if(family[side], [&](SymbolId id) { return !clues[side].contains(id); });
      // With threads, the log may first show them in any order.
      std::ranges::sort(family[side], {}, [&](SymbolId id) {
        return std::pair(splitAtNumber(symbolOf(side, id).symbol).value_or(NumberedName()).number,
                         id);
      });
    }
    // A clue that only one of each compile has holds wherever the two stand. Of several alike, a
    // compiler may keep one and drop the rest, and those that it keeps belong together.
    for (const bool withFate : {false, true})
      for (const size_t clue : {1, 0})
        for (const auto &[value, alike] : group(family, [&](size_t side, SymbolId id) {
               const uint64_t own = clues[side][id][clue];
               return own == 0 ? ""
                               : fmt::format("{} {}", own, withFate ? removerOf(side, id) : "");
             }))
          if (alike[0].size() == 1 && alike[1].size() == 1)
            pairInOrder(alike);

    Both<std::vector<AlignItem>> items;
    for (size_t side = 0; side < 2; ++side)
      for (const SymbolId id : family[side]) {
        const SymbolId inA = side == 0 ? id : partners_[1][id];
        items[side].push_back(isPaired(side, id) ? AlignItem{inA + uint64_t{1}}
                                                 : AlignItem{0, clues[side][id]});
      }
    for (const Match match : align(items[0], items[1], {1, {4, 4, 4}}).matches)
      if (items[0][match.before].key == 0)
        pair(family[0][match.before], family[1][match.after]);
    return {};
  }

  /// What has one name in both, but not one holder: it has moved, or a log does not show where it
  /// is.
  void pairStrays() {
    std::map<std::pair<int, std::string_view>, Both<Ids>> sameNamed;
    for (size_t side = 0; side < 2; ++side)
      for (SymbolId id = 0; id < partners_[side].size(); ++id)
        if (const TrackedSymbol &tracked = symbolOf(side, id); !tracked.isRoot)
          sameNamed[{tracked.compilation, tracked.key}][side].push_back(id);
    for (auto &[name, symbols] : sameNamed) {
      bool belong = symbols[0].size() == 1 && symbols[1].size() == 1;
      for (size_t side = 0; side < 2; ++side) {
        std::erase_if(symbols[side], [&](SymbolId id) { return isPaired(side, id); });
        belong |=
            std::ranges::any_of(symbols[side], [&](SymbolId id) { return !isPlaced(side, id); });
      }
      if (belong)
        pairInOrder(symbols);
    }
  }

  bool isPlaced(size_t side, SymbolId id) const {
    while (symbolOf(side, id).parent != noSymbol)
      id = symbolOf(side, id).parent;
    return symbolOf(side, id).isRoot;
  }

  Both<Compile> compiles_;
  /// By compilation, and by whether they are its whole program.
  std::map<std::pair<int, bool>, Both<Ids>> topLevel_;
  Both<std::vector<Ids>> children_;
  /// With their compilations.
  Both<std::set<std::pair<int, std::string_view>>> inputNames_;
  SymbolPairing partners_;
  /// Symbols of A whose children are still to be paired.
  Ids pending_;
};

} // namespace

Result<SymbolPairing> pairSymbols(const Compile &a, const Compile &b) {
  return Pairer(a, b).run();
}

} // namespace irscope
