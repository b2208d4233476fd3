#include "core/ir/CanonicalText.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {

CanonicalText::CanonicalText(std::string_view text, Outline outline)
    : lines_(splitLines(text)), outline_(std::move(outline)) {}

std::unique_ptr<CanonicalText>
CanonicalText::ofLines(std::string_view text, const IrLanguage &language, const CodeIn &codeIn) {
  auto own = std::make_unique<CanonicalText>(text, Outline());
  std::vector<CodeLine> all(own->lines_.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string_view code = codeIn(own->lines_[i]);
    all[i] = {.number = i, .shape = hashText(code)};
    language.lex(code, Comments::Keep, own->outline_.tokens);
  }
  own->groupByLine({}, {0, own->outline_.tokens.size()});
  for (const CodeLine &line : own->code_)
    all[line.number].atoms = line.atoms;
  own->code_ = std::move(all);
  return own;
}

size_t CanonicalText::lineOf(std::string_view part) const {
  const auto next = std::ranges::upper_bound(lines_, part.data(), std::less(),
                                             [](std::string_view line) { return line.data(); });
  return next - lines_.begin() - 1;
}

/// Adds tokens as they are, keeping the atoms in the order of the text.
void CanonicalText::addPlainAtoms(TokenRange range) {
  std::vector<Atom> plain;
  for (size_t i = range.begin; i < range.end; ++i) {
    const std::string_view text = trim(outline_.tokens[i].text);
    plain.push_back({.hash = hashText(text), .text = text, .token = static_cast<uint32_t>(i)});
  }
  atoms_.insert(std::ranges::lower_bound(atoms_, range.begin, {}, &Atom::token), plain.begin(),
                plain.end());
}

void CanonicalText::groupByLine(std::vector<Atom> atoms, TokenRange verbatim) {
  atoms_ = std::move(atoms);
  addPlainAtoms(verbatim);
  codeLineOf_.resize(outline_.tokens.size());
  code_.reserve(lines_.size());
  size_t nextToken = 0;
  size_t number = 0;
  for (const Atom &atom : atoms_) {
    const Token &token = outline_.tokens[atom.token];
    while (number + 1 < lines_.size() && lines_[number + 1].data() <= token.text.data())
      ++number;
    // A prefix's bracket and a location's parts are tokens with no atom of their own.
    for (; nextToken < atom.token; ++nextToken)
      codeLineOf_[nextToken] = code_.empty() ? 0 : code_.size() - 1;
    if (code_.empty() || code_.back().number != number)
      code_.push_back({.number = number, .atoms = {&atom, 0}});
    CodeLine &line = code_.back();
    line.atoms = {line.atoms.data(), line.atoms.size() + 1};
    if (atom.kind != AtomKind::Location)
      line.shape = mixHash(line.shape, atom.hash);
    codeLineOf_[atom.token] = code_.size() - 1;
    nextToken = atom.token + 1;
  }
  for (; nextToken < codeLineOf_.size(); ++nextToken)
    codeLineOf_[nextToken] = code_.empty() ? 0 : code_.size() - 1;
}

void CanonicalText::traceValues() {
  for (CodeLine &line : code_) {
    uint64_t origin = mixHash(line.shape, line.scope);
    for (const Atom &atom : line.atoms) {
      if (atom.kind != AtomKind::Use)
        continue;
      CodeLine &definer = code_[codeLineOf_[atom.identity]];
      // A line may define several names, such as a block's arguments.
      const uint64_t position = atom.identity - definer.atoms.front().token;
      origin =
          mixHash(mixHash(origin, &definer < &line ? definer.origin : definer.shape), position);
      definer.users += mixHash(line.shape, position);
    }
    line.origin = origin;
  }
}

} // namespace irscope
