#include "core/analysis/diff/DiffSide.h"

#include "core/Text.h"
#include "core/ir/Hash.h"

#include <algorithm>

namespace irscope {

Result<std::unique_ptr<DiffSide>> DiffSide::prepare(std::string_view text, DiffMode mode) {
  auto side = std::make_unique<DiffSide>();
  side->lines_ = splitLines(text);
  if (mode == DiffMode::Text) {
    MlirLexer lexer(text);
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
      side->outline_.tokens.push_back(token);
    side->definitions_.emplace(side->outline_);
    side->addPlainAtoms({0, side->outline_.tokens.size()});
    side->groupByLine();
    std::vector<CodeLine> all(side->lines_.size());
    for (const CodeLine &line : side->code_)
      all[line.number].atoms = line.atoms;
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = {.number = i, .atoms = all[i].atoms, .shape = hashText(side->lines_[i])};
    side->code_ = std::move(all);
    return side;
  }

  side->outline_ = TRY(outlineMlir(text));
  side->definitions_.emplace(side->outline_);
  side->atoms_ = TRY(canonicalAtoms(side->outline_, *side->definitions_));
  side->addPlainAtoms(side->outline_.resources);
  side->groupByLine();
  side->describeRegion(side->outline_.operations, 0, 0);
  side->traceValues();
  return side;
}

size_t DiffSide::lineOf(std::string_view part) const {
  const auto next = std::ranges::upper_bound(lines_, part.data(), std::less(),
                                             [](std::string_view line) { return line.data(); });
  return next - lines_.begin() - 1;
}

/// Adds tokens as they are, keeping the atoms in the order of the text.
void DiffSide::addPlainAtoms(TokenRange range) {
  std::vector<Atom> plain;
  for (size_t i = range.begin; i < range.end; ++i) {
    const std::string_view text = trim(outline_.tokens[i].text);
    plain.push_back({.hash = hashText(text), .text = text, .token = static_cast<uint32_t>(i)});
  }
  atoms_.insert(std::ranges::lower_bound(atoms_, range.begin, {}, &Atom::token), plain.begin(),
                plain.end());
}

void DiffSide::groupByLine() {
  codeLineOf_.resize(outline_.tokens.size());
  size_t nextToken = 0;
  for (const Atom &atom : atoms_) {
    const Token &token = outline_.tokens[atom.token];
    const size_t number = code_.empty() || token.startsLine || atom.token > nextToken
                              ? lineOf(token.text)
                              : code_.back().number;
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

void DiffSide::describeRegion(const std::vector<Operation> &operations, uint64_t parent,
                              uint64_t scope) {
  for (const Operation &op : operations) {
    const bool definesSymbol = !op.symbol.empty() && !op.regions.empty();
    const uint64_t innerScope = definesSymbol ? mixHash(scope, hashText(op.symbol)) : scope;
    const uint64_t ownShape = code_[codeLineOf_[op.tokens.begin]].shape;
    // Lowering `func.func` to `llvm.func` keeps the function, and so its arguments.
    const std::string_view name = definesSymbol ? op.name.substr(op.name.rfind('.') + 1) : op.name;
    const auto describe = [&](TokenRange range, std::string_view operation, uint64_t outer) {
      for (size_t line = codeLineOf_[range.begin]; line <= codeLineOf_[range.end - 1]; ++line) {
        code_[line].operation = operation;
        code_[line].parent = outer;
        code_[line].scope = innerScope;
      }
    };
    size_t next = op.tokens.begin;
    for (const Region &region : op.regions) {
      describe({next, region.tokens.begin + 1}, name, next == op.tokens.begin ? parent : ownShape);
      for (const TokenRange label : region.labels)
        describe(label, "^", ownShape);
      describeRegion(region.operations, ownShape, innerScope);
      next = region.tokens.end - 1;
    }
    describe({next, op.tokens.end}, name, op.regions.empty() ? parent : ownShape);
  }
}

void DiffSide::traceValues() {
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
