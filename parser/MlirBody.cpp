#include "parser/MlirBody.h"

#include "core/Text.h"
#include "core/ir/MlirLexer.h"

namespace irscope {
namespace {

bool definesAlias(std::string_view line) {
  MlirLexer lexer(line);
  const TokenKind first = lexer.next().kind;
  return (first == TokenKind::Attribute || first == TokenKind::Type) && lexer.next().is("=");
}

} // namespace

int braceBalance(std::string_view line) {
  // Most lines have no brace, and need no lexing.
  if (line.find('{') == std::string_view::npos && line.find('}') == std::string_view::npos)
    return 0;
  int balance = 0;
  MlirLexer lexer(line);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    balance += token.is("{") ? 1 : token.is("}") ? -1 : 0;
  return balance;
}

bool startsOperation(std::string_view line) {
  MlirLexer lexer(line);
  const Token first = lexer.next();
  const Token second = lexer.next();
  switch (first.kind) {
  case TokenKind::Value:
    return second.is("=") || second.is(":") || second.is(",");
  case TokenKind::String:
    return second.is("(");
  case TokenKind::Word:
    // `file.mlir:3:1: error` is a diagnostic.
    return first.is("module") || first.is("func") ||
           (first.text.find('.') < first.text.size() - 1 && !second.is(":"));
  default:
    return false;
  }
}

bool MlirBody::accepts(std::string_view line) {
  const std::string_view text = trim(line);
  switch (part_) {
  case Part::Prologue:
    if (text.empty() || text.starts_with("//") || definesAlias(line))
      return true;
    if (!startsOperation(line))
      return false;
    part_ = Part::Operation;
    [[fallthrough]];
  case Part::Operation:
    trackBrackets(line);
    // A last line with no line end may have been cut anywhere, unless it closes a region.
    if (openBraces_ <= 0 && (text.starts_with('}') || (openBrackets_ <= 0 && line.ends_with('\n'))))
      part_ = Part::Epilogue;
    return true;
  case Part::Epilogue:
    if (text == "{-#")
      part_ = Part::Resources;
    return text.empty() || part_ == Part::Resources || definesAlias(line);
  case Part::Resources:
    if (text == "#-}")
      part_ = Part::Epilogue;
    return true;
  }
  return false;
}

void MlirBody::trackBrackets(std::string_view line) {
  // Outside all regions, an open parenthesis carries a signature on to the next line.
  if (openBraces_ == 0)
    for (const Token &token : lexMlir(line))
      openBrackets_ += token.nesting();
  openBraces_ += braceBalance(line);
}

} // namespace irscope
