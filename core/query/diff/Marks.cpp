#include "core/query/diff/Marks.h"

#include "core/ir/Elements.h"
#include "core/query/diff/ChangedElements.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace irscope {
namespace {

void addMark(DiffLine &line, ByteRange mark) {
  // Marks that only spaces part read better as one.
  const bool joins =
      !line.marks.empty() && line.text.find_first_not_of(' ', line.marks.back().end) >= mark.begin;
  if (joins)
    line.marks.back().end = mark.end;
  else
    line.marks.push_back(mark);
}

struct MarkedLine {
  const CanonicalText &side;
  const CodeLine &code;
  std::vector<bool> changed;
  /// The changed elements within the atom of a joined list.
  std::map<size_t, std::vector<ByteRange>> changedParts;

  std::string_view tokenText(const Atom &atom) const {
    return side.outline().tokens[atom.token].text;
  }

  std::set<std::string_view> aliases() const {
    std::set<std::string_view> names;
    for (const Atom &atom : code.atoms)
      if (atom.opensAlias)
        names.insert(tokenText(atom));
    return names;
  }

  bool isList(const Atom &atom) const {
    if (!atom.fromAlias)
      return side.outline().tokens[atom.token].kind == TokenKind::Elements;
    return atom.kind == AtomKind::Plain && atom.text.size() > fewestJoinedLiterals &&
           !atom.text.starts_with('"');
  }

  /// The text of the atoms from `begin` to `end`, if they are a joined list or could be a short
  /// one.
  std::string_view listIn(size_t begin, size_t end) const {
    const std::span<const Atom> atoms = code.atoms.subspan(begin, end - begin);
    if (atoms.size() == 1 && isList(atoms.front()))
      return atoms.front().text;
    const bool isPlain = !atoms.empty() && std::ranges::all_of(atoms, [&](const Atom &atom) {
      return atom.kind == AtomKind::Plain && !atom.fromAlias && !isList(atom);
    });
    return isPlain ? std::string_view(atoms.front().text.begin(), atoms.back().text.end()) : "";
  }

  /// Narrows the change in those atoms to the elements that `other` lacks.
  void compareList(size_t begin, size_t end, std::string_view other) {
    const std::string_view own = listIn(begin, end);
    std::vector<ByteRange> elements = changedElements(own, other);
    if (isList(code.atoms[begin])) {
      changedParts[begin] = std::move(elements);
      return;
    }
    for (size_t i = begin; i < end; ++i) {
      const size_t offset = offsetIn(own, code.atoms[i].text);
      const auto element = std::ranges::upper_bound(elements, offset, {}, &ByteRange::end);
      changed[i] = element != elements.end() && element->begin <= offset;
    }
  }

  void appendChanged(DiffLine &line, size_t atom, std::string_view text) const {
    const size_t begin = line.text.size();
    line.text += text;
    const auto parts = changedParts.find(atom);
    if (parts == changedParts.end() || text.data() != code.atoms[atom].text.data())
      return addMark(line, {begin, line.text.size()});
    for (const ByteRange element : parts->second)
      addMark(line, {begin + element.begin, begin + element.end});
  }

  DiffLine render(const MarkedLine &other) const {
    const std::string_view source = side.lines()[code.number];
    DiffLine line{.number = static_cast<int>(code.number) + 1};
    line.text.reserve(source.size());
    const std::set<std::string_view> otherAliases = other.aliases();
    size_t copied = 0;
    for (size_t i = 0, end = 0; i < code.atoms.size(); i = end) {
      const Atom &atom = code.atoms[i];
      bool anyChanged = false;
      for (end = i; end < code.atoms.size() && code.atoms[end].token == atom.token; ++end)
        anyChanged = anyChanged || changed[end];
      if (!anyChanged)
        continue;

      const std::string_view spelled = atom.fromAlias ? tokenText(atom) : atom.text;
      const size_t begin = offsetIn(source, spelled);
      line.text += source.substr(copied, begin - copied);
      copied = std::min(begin + spelled.size(), source.size());
      // The same name on both lines would hide the change.
      if (atom.fromAlias && otherAliases.contains(spelled))
        appendExpansion(line, i, end);
      else
        appendChanged(line, i, source.substr(begin, copied - begin));
    }
    line.text += source.substr(copied);
    return line;
  }

  void appendExpansion(DiffLine &line, size_t first, size_t end) const {
    for (size_t i = first; i < end; ++i) {
      line.text += i > first && code.atoms[i].spaceBefore ? " " : "";
      if (changed[i])
        appendChanged(line, i, code.atoms[i].text);
      else
        line.text += code.atoms[i].text;
    }
  }
};

/// For atoms that stand in each other's place, between two that are matched.
void compareLists(MarkedLine &before, MarkedLine &after, Match begin, Match end) {
  const std::string_view left = before.listIn(begin.before, end.before);
  const std::string_view right = after.listIn(begin.after, end.after);
  if (left.empty() || right.empty() ||
      !(before.isList(before.code.atoms[begin.before]) ||
        after.isList(after.code.atoms[begin.after])))
    return;
  before.compareList(begin.before, end.before, right);
  after.compareList(begin.after, end.after, left);
}

} // namespace

DiffRow comparePair(const CanonicalText &beforeSide, const CanonicalText &afterSide,
                    const LinePairing &pairing, Match pair) {
  const CodeLine &a = beforeSide.code()[pair.before];
  const CodeLine &b = afterSide.code()[pair.after];
  const bool same =
      a.shape == b.shape && std::ranges::equal(a.atoms, b.atoms, [&](const Atom &x, const Atom &y) {
        return pairing.same(x, y);
      });
  if (same)
    return {RowKind::Same,
            {static_cast<int>(a.number) + 1, std::string(beforeSide.lines()[a.number])},
            {static_cast<int>(b.number) + 1, std::string(afterSide.lines()[b.number])}};
  MarkedLine before{beforeSide, a, std::vector<bool>(a.atoms.size(), true)};
  MarkedLine after{afterSide, b, std::vector<bool>(b.atoms.size(), true)};
  Match next;
  for (const auto [i, j] : pairing.alignAtoms(a, b)) {
    before.changed[i] = after.changed[j] = !pairing.same(a.atoms[i], b.atoms[j]);
    compareLists(before, after, std::exchange(next, {i + 1, j + 1}), {i, j});
  }
  compareLists(before, after, next, {a.atoms.size(), b.atoms.size()});
  return {RowKind::Modified, before.render(after), after.render(before)};
}

} // namespace irscope
