#include "core/ir/llvm/LlvmCanonical.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/FlatMap.h"
#include "core/support/Reserve.h"

#include <charconv>

namespace irscope {
namespace {

bool isName(const Token &token) {
  return token.kind == TokenKind::Value || token.kind == TokenKind::Block;
}

/// A label is defined as `name:` and used as `%name`.
std::string_view bareName(const Token &token) {
  return token.text.substr(token.kind == TokenKind::Value ? 1 : 0);
}

/// Tells `#3` from `!3`.
uint32_t identityOf(const Token &numbered) {
  uint32_t number = 0;
  std::from_chars(numbered.text.begin() + 1, numbered.text.end(), number);
  return number * 2 + (numbered.text[0] == '#' ? 1 : 0);
}

/// Resolves the names of one function, which starts at `begin`, and gives its end.
size_t resolveFunction(std::span<const Token> tokens, size_t begin,
                       std::vector<uint32_t> &definitions) {
  const auto is = [&](size_t i, std::string_view text) {
    return i < tokens.size() && tokens[i].is(text);
  };
  FlatMap<std::string_view, uint32_t> scope;
  bool inSignature = is(begin, "define");
  int depth = 0;
  size_t end = begin;
  for (; end < tokens.size(); ++end) {
    const Token &token = tokens[end];
    if (end > begin && token.startsLine && (token.is("define") || token.is("declare")))
      break;
    inSignature = inSignature && (end == begin || !token.startsLine);
    depth += token.nesting();
    const bool isParameter = inSignature && depth == 1 && (is(end + 1, ",") || is(end + 1, ")"));
    const bool isResult = token.startsLine && is(end + 1, "=") && !is(end + 2, "type");
    if (token.kind == TokenKind::Block ||
        (token.kind == TokenKind::Value && (isParameter || isResult)))
      scope.emplace(bareName(token), end);
  }
  for (size_t i = begin; i < end; ++i)
    if (const auto found = isName(tokens[i]) ? scope.find(bareName(tokens[i])) : scope.end();
        found != scope.end())
      definitions[i] = found->second;
  return end;
}

uint64_t hashTokens(std::string_view text, bool withNames) {
  uint64_t hash = 0;
  LlvmLexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind == TokenKind::Comment)
      continue;
    const bool forgotten = isNumbered(token) || (!withNames && isName(token));
    hash = mixHash(hash, forgotten ? static_cast<uint64_t>(token.kind) : hashText(token.text));
  }
  return hash;
}

} // namespace

std::vector<Atom> llvmAtoms(std::span<const Token> tokens) {
  std::vector<uint32_t> definitions(tokens.size(), noDefinition);
  for (size_t begin = 0; begin < tokens.size();)
    begin = resolveFunction(tokens, begin, definitions);

  std::vector<Atom> atoms;
  reserveAtOnce(atoms, tokens.size());
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token &token = tokens[i];
    Atom &atom = atoms.emplace_back(Atom{.text = token.text, .token = static_cast<uint32_t>(i)});
    const size_t number = i + (token.is(",") ? 2 : 1);
    if (number < tokens.size() && tokens[number - 1].is("!dbg") && isNumbered(tokens[number]) &&
        !tokens[number].startsLine && !tokens[number - 1].startsLine) {
      atom.kind = AtomKind::Location;
      atom.text = {token.text.data(), tokens[number].text.data() + tokens[number].text.size()};
      atom.identity = identityOf(tokens[number]);
      i = number;
    } else if (isNumbered(token)) {
      atom.kind = AtomKind::Distinct;
      atom.identity = identityOf(token);
      atom.hash = hashText(token.text.substr(0, 1));
    } else if (definitions[i] != noDefinition) {
      atom.kind = definitions[i] == i ? AtomKind::Definition : AtomKind::Use;
      atom.identity = definitions[i];
      atom.hash = mixHash('%', static_cast<uint64_t>(atom.kind));
    } else {
      atom.hash = hashText(token.text);
    }
  }
  return atoms;
}

LlvmForm LlvmForm::of(std::string_view text) {
  LlvmForm form;
  Numbering identities;
  Numbering locations;
  size_t position = 0;
  for (const Atom &atom : llvmAtoms(lexLlvm(text))) {
    if (atom.kind == AtomKind::Location) {
      form.locations = mixHash(mixHash(form.locations, position), locations.of(atom));
      form.locationNumbers = mixHash(form.locationNumbers, atom.identity);
      continue;
    }
    ++position;
    form.code = mixHash(form.code, atom.hash);
    if (atom.kind != AtomKind::Plain)
      form.code = mixHash(form.code, identities.of(atom));
    if (atom.kind == AtomKind::Definition)
      form.names = mixHash(form.names, hashText(atom.text));
    else if (atom.kind == AtomKind::Distinct)
      form.numbers = mixHash(form.numbers, atom.identity);
  }
  return form;
}

uint64_t spellingOf(std::string_view text) {
  return hashTokens(text, true);
}

uint64_t shapeOf(std::string_view text) {
  return hashTokens(text, false);
}

} // namespace irscope
