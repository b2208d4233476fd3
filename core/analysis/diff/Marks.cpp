#include "core/analysis/diff/Marks.h"

#include <algorithm>

namespace irscope {
namespace {

void addMark(DiffLine &line, size_t begin) {
  // Marks that only spaces part read better as one.
  const bool joins =
      !line.marks.empty() && line.text.find_first_not_of(' ', line.marks.back().end) >= begin;
  if (joins)
    line.marks.back().end = line.text.size();
  else
    line.marks.push_back({begin, line.text.size()});
}

struct MarkedLine {
  const DiffSide &side;
  const CodeLine &code;
  std::vector<bool> changed;

  std::string_view tokenText(const Atom &atom) const {
    return side.outline().tokens[atom.token].text;
  }

  bool usesAlias(std::string_view name) const {
    return std::ranges::any_of(
        code.atoms, [&](const Atom &atom) { return atom.fromAlias && tokenText(atom) == name; });
  }

  DiffLine render(const MarkedLine &other) const {
    const std::string_view source = side.lines()[code.number];
    DiffLine line{.number = static_cast<int>(code.number) + 1};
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
      if (atom.fromAlias && other.usesAlias(spelled)) {
        appendExpansion(line, i, end);
      } else {
        const size_t markBegin = line.text.size();
        line.text += source.substr(begin, copied - begin);
        addMark(line, markBegin);
      }
    }
    line.text += source.substr(copied);
    return line;
  }

  void appendExpansion(DiffLine &line, size_t first, size_t end) const {
    for (size_t i = first; i < end; ++i) {
      line.text += i > first && code.atoms[i].spaceBefore ? " " : "";
      const size_t markBegin = line.text.size();
      line.text += code.atoms[i].text;
      if (changed[i])
        addMark(line, markBegin);
    }
  }
};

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
  return {RowKind::Modified, before.render(after), after.render(before)};
}

} // namespace irscope
