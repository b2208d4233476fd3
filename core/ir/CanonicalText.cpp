#include "core/ir/CanonicalText.h"

#include "core/ir/Elements.h"
#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmMeanings.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {

Result<std::unique_ptr<CanonicalText>> CanonicalText::prepare(std::string_view text, DiffMode mode,
                                                              Language language) {
  auto side = std::make_unique<CanonicalText>();
  side->lines_ = splitLines(text);
  if (mode == DiffMode::Structural && language == Language::Mlir)
    TRY(side->prepareMlir(text));
  else if (mode == DiffMode::Structural && language == Language::Llvm)
    side->prepareLlvm(text);
  else
    side->prepareLines(language, mode == DiffMode::Structural && language == Language::Machine);
  return side;
}

void CanonicalText::prepareLines(Language language, bool dropsSlotIndexes) {
  std::vector<CodeLine> all(lines_.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string_view compared = dropsSlotIndexes ? withoutSlotIndex(lines_[i]) : lines_[i];
    all[i] = {.number = i, .shape = hashText(compared)};
    if (language == Language::Llvm || language == Language::Machine)
      appendTokens<LlvmLexer>(compared, Comments::Keep, outline_.tokens);
    else
      appendTokens<MlirLexer>(compared, Comments::Keep, outline_.tokens);
  }
  definitions_.emplace(outline_);
  addPlainAtoms({0, outline_.tokens.size()});
  groupByLine();
  for (const CodeLine &line : code_)
    all[line.number].atoms = line.atoms;
  code_ = std::move(all);
}

Result<void> CanonicalText::prepareMlir(std::string_view text) {
  outline_ = TRY(outlineMlir(text));
  definitions_.emplace(outline_);
  atoms_ = TRY(canonicalAtoms(outline_, *definitions_));
  addPlainAtoms(outline_.resources);
  groupByLine();
  describeRegion(outline_.operations, 0, 0);
  traceValues();
  return {};
}

void CanonicalText::prepareLlvm(std::string_view text) {
  outline_.tokens = lexLlvm(text);
  definitions_.emplace(outline_);
  atoms_ = llvmAtoms(outline_.tokens);
  if (!text.starts_with(splicedNote))
    addMeanings(outline_.tokens, atoms_);
  groupByLine();
  uint64_t scope = 0;
  for (CodeLine &line : code_) {
    const std::span<const Atom> atoms = line.atoms;
    const bool isLabel = outline_.tokens[atoms.front().token].kind == TokenKind::Block;
    const size_t name = atoms.size() > 2 && atoms[1].text == "=" ? 2 : 0;
    // `tail call` is a `call`.
    const bool isTail = atoms[name].text.ends_with("tail") && name + 1 < atoms.size();
    line.operation = isLabel ? "^" : atoms[name + (isTail ? 1 : 0)].text;
    const auto symbol =
        std::ranges::find(atoms, '@', [](const Atom &atom) { return atom.text[0]; });
    if (line.operation == "define" && symbol != atoms.end())
      scope = symbol->hash;
    line.parent = line.scope = scope;
  }
  traceValues();
  // Definitions of one shape are best matched by what they hold.
  for (CodeLine &line : code_)
    for (const Atom &atom : line.atoms)
      line.users += atom.meaning;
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

void CanonicalText::groupByLine() {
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

void CanonicalText::describeRegion(const std::vector<Operation> &operations, uint64_t parent,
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
    // Closing braces look alike and have no users, so their operation tells them apart.
    if (!op.regions.empty())
      code_[codeLineOf_[next]].users += hashText(name);
  }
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
