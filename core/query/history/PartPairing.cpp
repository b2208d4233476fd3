#include "core/query/history/PartPairing.h"

#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/mlir/MlirLexer.h"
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

using Ids = std::vector<PartId>;

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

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

/// Forgets all that a compiler numbers: values, blocks, symbols and aliases.
uint64_t outlineHashOf(std::string_view text, Language language) {
  uint64_t hash = 0;
  if (language != Language::Mlir)
    return shapeOf(text.substr(std::min(text.find('('), text.size())));
  MlirLexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode())
    if (token.kind == TokenKind::Word || token.kind == TokenKind::Number)
      hash = mixHash(hash, hashText(token.text));
  return hash;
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

/// What may tell a renamed part from its siblings, strongest first: its first text, what its names
/// say after the number, and the same without shapes and types.
using Clues = std::array<uint64_t, 3>;

class Pairer {
public:
  Pairer(const Compile &a, const Compile &b) : compiles_{a, b} {
    for (size_t side = 0; side < 2; ++side) {
      const size_t count = compiles_[side].history.parts().size();
      partners_[side].assign(count, noPart);
      children_[side].resize(count);
      for (PartId id = 0; id < count; ++id) {
        const Part &part = partOf(side, id);
        if (part.versions.front().cause == Cause::FirstSight)
          inputNames_[side].emplace(part.compilation, part.symbol);
        if (part.isRoot || part.parent == noPart || partOf(side, part.parent).isRoot)
          topLevel_[{part.compilation, part.isRoot}][side].push_back(id);
        else
          children_[side][part.parent].push_back(id);
      }
    }
  }

  Result<PartPairing> run() && {
    for (const auto &[place, parts] : topLevel_) {
      if (place.second)
        pairInOrder(parts);
      else
        TRY(pairSiblings(parts));
    }
    TRY(descend());
    pairStrays();
    TRY(descend());
    return std::move(partners_);
  }

private:
  const Part &partOf(size_t side, PartId id) const { return compiles_[side].history.parts()[id]; }
  bool isPaired(size_t side, PartId id) const { return partners_[side][id] != noPart; }

  void pair(PartId a, PartId b) {
    partners_[0][a] = b;
    partners_[1][b] = a;
    pending_.push_back(a);
  }

  void pairInOrder(const Both<Ids> &parts) {
    for (size_t i = 0; i < std::min(parts[0].size(), parts[1].size()); ++i)
      pair(parts[0][i], parts[1][i]);
  }

  /// Those not yet paired, by `keyOf(side, id)`; an empty key leaves a part out.
  template <typename KeyOf>
  std::map<std::string, Both<Ids>> group(const Both<Ids> &parts, const KeyOf &keyOf) const {
    std::map<std::string, Both<Ids>> groups;
    for (size_t side = 0; side < 2; ++side)
      for (const PartId id : parts[side])
        if (!isPaired(side, id))
          groups[keyOf(side, id)][side].push_back(id);
    groups.erase("");
    return groups;
  }

  Result<void> descend() {
    while (!pending_.empty())
      for (const PartId a : std::exchange(pending_, {}))
        TRY(pairSiblings({children_[0][a], children_[1][partners_[0][a]]}));
    return {};
  }

  Result<void> pairSiblings(const Both<Ids> &parts) {
    if (parts[0].empty() || parts[1].empty())
      return {};
    if (std::ranges::equal(parts[0], parts[1],
                           [&](PartId a, PartId b) { return haveSameNames(a, b); })) {
      pairInOrder(parts);
      return {};
    }
    const auto pairByName = [&](const auto &takes) {
      for (const auto &[key, namesakes] : group(parts, [&](size_t side, PartId id) {
             return takes(side, id) ? partOf(side, id).key : "";
           }))
        pairInOrder(namesakes);
    };
    pairByName([&](size_t side, PartId id) { return !mayBeReused(side, id); });
    for (const auto &[name, family] :
         group(parts, [&](size_t side, PartId id) { return familyOf(side, id); }))
      TRY(pairFamily(family));
    pairByName([](size_t, PartId) { return true; });
    return {};
  }

  /// Those of a dispatch's functions count too, since they say more than its own.
  bool haveSameNames(PartId a, PartId b) const {
    return partOf(0, a).key == partOf(1, b).key && namesWithin(0, a) == namesWithin(1, b);
  }

  /// What the names in a numbered part that have its stem say after their numbers.
  std::set<std::string_view> namesWithin(size_t side, PartId id) const {
    std::set<std::string_view> rests;
    const std::optional<NumberedName> own = splitAtNumber(partOf(side, id).symbol);
    for (Ids left{id}; own && !left.empty();) {
      const PartId inner = left.back();
      left.pop_back();
      if (const auto name = splitAtNumber(partOf(side, inner).symbol);
          name && name->stem == own->stem && !name->rest.empty())
        rests.insert(name->rest);
      left.insert(left.end(), children_[side][inner].begin(), children_[side][inner].end());
    }
    return rests;
  }

  /// A pass that lowers a function of the input makes a new part, but no new name.
  bool isNamedByAPass(size_t side, PartId id) const {
    return !inputNames_[side].contains({partOf(side, id).compilation, partOf(side, id).symbol});
  }

  /// Whether the same name may stand for something else in the other compile. A function of the
  /// input is the one that its author called so.
  bool mayBeReused(size_t side, PartId id) const {
    return splitAtNumber(partOf(side, id).symbol) &&
           (isNamedByAPass(side, id) || !children_[side][id].empty());
  }

  /// Equal for parts that may be one under two names; empty where the name must stay.
  std::string familyOf(size_t side, PartId id) const {
    const Part &part = partOf(side, id);
    const std::string_view kind = std::string_view(part.key).substr(0, part.key.find('@'));
    if (const std::optional<NumberedName> name = splitAtNumber(part.symbol))
      return fmt::format("{}@{}", kind, name->stem);
    const int maker = part.versions.front().stage;
    return part.symbol.empty() || !isNamedByAPass(side, id) || maker == 0
               ? ""
               : fmt::format("{} by {}", kind, compiles_[side].trace.stages()[maker - 1].pass);
  }

  /// None for what may be defined elsewhere, under just that name.
  Result<std::optional<Clues>> cluesOf(size_t side, PartId id) const {
    const Part &part = partOf(side, id);
    const Unit &unit = *part.versions.front().unit;
    const std::string text = TRY(compiles_[side].trace.pieces().read(unit));
    const bool hasBody =
        unit.operation != llvm_unit::declaration && std::ranges::count(trim(text), '\n') >= 2;
    if (!hasBody && (!splitAtNumber(part.symbol) || part.key.starts_with("func") ||
                     text.find(part.symbol + '(') != std::string::npos))
      return std::nullopt;
    Clues clues{outlineHashOf(text, part.language)};
    for (const std::string_view rest : namesWithin(side, id)) {
      clues[1] += hashText(rest);
      clues[2] += hashOfPlainWords(rest);
    }
    return clues;
  }

  /// The pass after which the part has gone; empty where it stays.
  std::string_view removerOf(size_t side, PartId id) const {
    const Version &last = partOf(side, id).versions.back();
    if (last.unit || last.stage == 0)
      return {};
    return compiles_[side].trace.stages()[last.stage - 1].pass;
  }

  Result<void> pairFamily(Both<Ids> family) {
    if (family[0].empty() || family[1].empty())
      return {};
    Both<std::map<PartId, Clues>> clues;
    for (size_t side = 0; side < 2; ++side) {
      for (const PartId id : family[side])
        if (const std::optional<Clues> found = TRY(cluesOf(side, id)))
          clues[side][id] = *found;
      std::erase_if(family[side], [&](PartId id) { return !clues[side].contains(id); });
      // With threads, the log may first show them in any order.
      std::ranges::sort(family[side], {}, [&](PartId id) {
        return std::pair(splitAtNumber(partOf(side, id).symbol).value_or(NumberedName()).number,
                         id);
      });
    }
    // A clue that only one of each compile has holds wherever the two stand. Of several alike, a
    // compiler may keep one and drop the rest, and those that it keeps belong together.
    for (const bool withFate : {false, true})
      for (const size_t clue : {1, 0})
        for (const auto &[value, alike] : group(family, [&](size_t side, PartId id) {
               const uint64_t own = clues[side][id][clue];
               return own == 0 ? ""
                               : fmt::format("{} {}", own, withFate ? removerOf(side, id) : "");
             }))
          if (alike[0].size() == 1 && alike[1].size() == 1)
            pairInOrder(alike);

    Both<std::vector<AlignItem>> items;
    for (size_t side = 0; side < 2; ++side)
      for (const PartId id : family[side]) {
        const PartId inA = side == 0 ? id : partners_[1][id];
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
    std::map<std::pair<int, std::string_view>, Both<Ids>> namesakes;
    for (size_t side = 0; side < 2; ++side)
      for (PartId id = 0; id < partners_[side].size(); ++id)
        if (const Part &part = partOf(side, id); !part.isRoot)
          namesakes[{part.compilation, part.key}][side].push_back(id);
    for (auto &[name, parts] : namesakes) {
      bool belong = parts[0].size() == 1 && parts[1].size() == 1;
      for (size_t side = 0; side < 2; ++side) {
        std::erase_if(parts[side], [&](PartId id) { return isPaired(side, id); });
        belong |= std::ranges::any_of(parts[side], [&](PartId id) { return !isPlaced(side, id); });
      }
      if (belong)
        pairInOrder(parts);
    }
  }

  bool isPlaced(size_t side, PartId id) const {
    while (partOf(side, id).parent != noPart)
      id = partOf(side, id).parent;
    return partOf(side, id).isRoot;
  }

  Both<Compile> compiles_;
  /// By compilation, and by whether they are its whole program.
  std::map<std::pair<int, bool>, Both<Ids>> topLevel_;
  Both<std::vector<Ids>> children_;
  /// With their compilations.
  Both<std::set<std::pair<int, std::string_view>>> inputNames_;
  PartPairing partners_;
  /// Parts of A whose children are still to be paired.
  Ids pending_;
};

} // namespace

Result<PartPairing> pairParts(const Compile &a, const Compile &b) {
  return Pairer(a, b).run();
}

} // namespace irscope
