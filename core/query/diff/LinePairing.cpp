#include "core/query/diff/LinePairing.h"

#include "core/ir/mlir/MlirCanonical.h"
#include "core/support/Hash.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>

namespace irscope {
namespace {

/// Past this many pairs of lines, a changed stretch is shown as removed and then added.
constexpr size_t maxSimilarityPairs = 250'000;

template <typename MakeItem>
std::vector<AlignItem> itemsOf(const auto &elements, const MakeItem &makeItem) {
  std::vector<AlignItem> items;
  items.reserve(elements.size());
  for (const auto &element : elements)
    items.push_back(makeItem(element));
  return items;
}

/// A line's distinct words and numbers, sorted. Any two lines share punctuation and names.
std::vector<uint64_t> vocabularyOf(const CodeLine &line) {
  std::vector<uint64_t> words;
  for (const Atom &atom : line.atoms)
    if (atom.kind == AtomKind::Plain &&
        (atom.text.size() > 1 || std::isalnum(static_cast<unsigned char>(atom.text[0])) != 0))
      words.push_back(atom.hash);
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

int percentShared(const std::vector<uint64_t> &a, const std::vector<uint64_t> &b) {
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const uint64_t least = std::min(a[i], b[j]);
    shared += a[i] == b[j] ? 1 : 0;
    i += a[i] == least ? 1 : 0;
    j += b[j] == least ? 1 : 0;
  }
  return shared == 0 ? 0 : static_cast<int>(200 * shared / (a.size() + b.size()));
}

} // namespace

LinePairing::LinePairing(const CanonicalText &before, const CanonicalText &after)
    : before_(before.code()), after_(after.code()),
      counterparts_(after.outline().tokens.size(), noDefinition) {
  const auto byContext = [](const CodeLine &line) {
    return AlignItem{line.shape, {line.origin, line.users, line.parent}};
  };
  pairUp(align(itemsOf(before_, byContext), itemsOf(after_, byContext), {3, {3, 1, 1}}));

  // Lines of one shape can still be matched to the wrong twin. Now that most values are known, a
  // second round prefers the twin with the same operands.
  const auto usesOtherValues = [&](Match pair) {
    const CodeLine &a = before_[pair.before];
    const CodeLine &b = after_[pair.after];
    return a.shape == b.shape && operandsOf(a, false) != operandsOf(b, true);
  };
  if (std::ranges::none_of(pairs_, usesOtherValues))
    return;
  const auto byOperands = [&](bool isAfter) {
    return [this, isAfter](const CodeLine &line) {
      return AlignItem{line.shape, {operandsOf(line, isAfter), line.users, line.parent}};
    };
  };
  pairUp(align(itemsOf(before_, byOperands(false)), itemsOf(after_, byOperands(true)),
               {2, {8, 1, 1}}));
}

uint32_t LinePairing::counterpart(const Atom &after) const {
  return counterparts_[after.identity];
}

uint64_t LinePairing::operandsOf(const CodeLine &line, bool isAfter) const {
  uint64_t hash = 0;
  for (const Atom &atom : line.atoms)
    if (atom.kind == AtomKind::Use)
      hash = mixHash(hash, isAfter ? counterpart(atom) : atom.identity);
  return hash;
}

bool LinePairing::same(const Atom &before, const Atom &after) const {
  return sameSpelling(before, after) &&
         (before.kind != AtomKind::Use || before.identity == counterpart(after));
}

std::vector<Match> LinePairing::alignAtoms(const CodeLine &before, const CodeLine &after) const {
  const auto toItem = [this](bool isAfter) {
    return [this, isAfter](const Atom &atom) {
      const uint32_t identity = isAfter && atom.isName() ? counterpart(atom) : atom.identity;
      return AlignItem{atom.hash, {atom.kind == AtomKind::Use ? identity : 0, hashText(atom.text)}};
    };
  };
  return align(itemsOf(before.atoms, toItem(false)), itemsOf(after.atoms, toItem(true)),
               {2, {3, 1}})
      .matches;
}

void LinePairing::pairUp(const Alignment &alignment) {
  coarse_ = alignment.coarse;
  std::ranges::fill(counterparts_, noDefinition);
  std::vector<bool> takenBefore(before_.size());
  std::vector<bool> takenAfter(after_.size());
  for (const Match match : alignment.matches) {
    takenBefore[match.before] = takenAfter[match.after] = true;
    linkDefinitions(before_[match.before], after_[match.after]);
  }
  linkMovedLines(takenBefore, takenAfter);

  pairs_.clear();
  Match next;
  const auto pairUpTo = [&](Match end) {
    std::vector<size_t> removed;
    std::vector<size_t> added;
    for (; next.before < end.before; ++next.before)
      if (!takenBefore[next.before])
        removed.push_back(next.before);
    for (; next.after < end.after; ++next.after)
      if (!takenAfter[next.after])
        added.push_back(next.after);
    pairSimilarLines(removed, added);
  };
  for (const Match match : alignment.matches) {
    pairUpTo(match);
    pairs_.push_back(match);
  }
  pairUpTo({before_.size(), after_.size()});
}

/// An operation that only moved shows as removed and added, but its users have not changed.
void LinePairing::linkMovedLines(std::vector<bool> &takenBefore, std::vector<bool> &takenAfter) {
  std::unordered_map<uint64_t, std::vector<size_t>> removed;
  for (size_t i = before_.size(); i-- > 0;)
    if (!takenBefore[i] && before_[i].origin != 0)
      removed[before_[i].origin].push_back(i);
  for (size_t j = 0; j < after_.size(); ++j) {
    const auto twins = takenAfter[j] ? removed.end() : removed.find(after_[j].origin);
    if (twins == removed.end() || twins->second.empty())
      continue;
    takenBefore[twins->second.back()] = takenAfter[j] = true;
    linkDefinitions(before_[twins->second.back()], after_[j]);
    twins->second.pop_back();
  }
}

void LinePairing::pairSimilarLines(std::span<const size_t> before, std::span<const size_t> after) {
  if (before.empty() || after.empty() || before.size() * after.size() > maxSimilarityPairs)
    return;
  std::vector<std::vector<uint64_t>> wordsBefore;
  std::vector<std::vector<uint64_t>> wordsAfter;
  for (const size_t i : before)
    wordsBefore.push_back(vocabularyOf(before_[i]));
  for (const size_t j : after)
    wordsAfter.push_back(vocabularyOf(after_[j]));

  const auto sameOperation = [&](size_t i, size_t j) {
    return before_[before[i]].operation == after_[after[j]].operation;
  };
  const auto score = [&](size_t i, size_t j) {
    const bool known = !before_[before[i]].operation.empty();
    const int percent =
        percentShared(wordsBefore[i], wordsAfter[j]) + (known && sameOperation(i, j) ? 40 : 0);
    return percent >= 50 ? percent : 0;
  };
  for (const auto [i, j] : bestMatches(before.size(), after.size(), score)) {
    pairs_.push_back({before[i], after[j]});
    // An edited operation still defines its values. Another in its place defines other ones.
    if (sameOperation(i, j))
      linkDefinitions(before_[before[i]], after_[after[j]]);
  }
}

void LinePairing::linkDefinitions(const CodeLine &before, const CodeLine &after) {
  const auto isDefinition = [](const Atom &atom) { return atom.kind == AtomKind::Definition; };
  if (before.shape != after.shape) {
    for (const auto [i, j] : alignAtoms(before, after))
      if (isDefinition(after.atoms[j]))
        counterparts_[after.atoms[j].identity] = before.atoms[i].identity;
    return;
  }
  auto partner = before.atoms.begin();
  for (const Atom &atom : after.atoms) {
    if (!isDefinition(atom))
      continue;
    partner = std::find_if(partner, before.atoms.end(), isDefinition);
    if (partner != before.atoms.end())
      counterparts_[atom.identity] = partner++->identity;
  }
}

} // namespace irscope
