#include "core/analysis/diff/Marks.h"

#include "core/analysis/diff/ChangedElements.h"
#include "core/ir/Elements.h"

#include <algorithm>
#include <map>
#include <set>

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
  const DiffSide &side;
  const CodeLine &code;
  std::vector<bool> changed;
  /// For the atom of a changed list of constants, the other side's list.
  std::map<size_t, std::string_view> otherLists;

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

  std::vector<size_t> changedLists() const {
    std::vector<size_t> lists;
    for (size_t i = 0; i < code.atoms.size(); ++i)
      if (changed[i] && isList(code.atoms[i]))
        lists.push_back(i);
    return lists;
  }

  void appendChanged(DiffLine &line, size_t atom, std::string_view text) const {
    const size_t begin = line.text.size();
    line.text += text;
    const auto other = otherLists.find(atom);
    if (other == otherLists.end() || text.data() != code.atoms[atom].text.data())
      return addMark(line, {begin, line.text.size()});
    for (const ByteRange element : changedElements(text, other->second))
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

void pairLists(MarkedLine &before, MarkedLine &after) {
  const std::vector<size_t> left = before.changedLists();
  const std::vector<size_t> right = after.changedLists();
  for (size_t i = 0; i < left.size() && left.size() == right.size(); ++i) {
    const Atom &a = before.code.atoms[left[i]];
    const Atom &b = after.code.atoms[right[i]];
    // A list that has only moved is marked whole.
    if (a.hash == b.hash)
      continue;
    before.otherLists[left[i]] = b.text;
    after.otherLists[right[i]] = a.text;
  }
}

} // namespace

DiffRow comparePair(const DiffSide &beforeSide, const DiffSide &afterSide,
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
  for (const auto [i, j] : pairing.alignAtoms(a, b))
    before.changed[i] = after.changed[j] = !pairing.same(a.atoms[i], b.atoms[j]);
  pairLists(before, after);
  return {RowKind::Modified, before.render(after), after.render(before)};
}

} // namespace irscope
