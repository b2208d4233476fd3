#include "core/ir/mlir/MlirBody.h"

#include "core/ir/LineShapes.h"
#include "core/ir/mlir/Definitions.h"
#include "core/support/Text.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

bool definesAlias(std::string_view line) {
  MlirLexer lexer(line);
  const TokenKind first = lexer.next().kind;
  return (first == TokenKind::Attribute || first == TokenKind::Type) && lexer.next().is("=");
}

/// Whether an operation lacks the location that its parts have, or the type that generic form
/// needs.
bool endsEarly(std::span<const Token> tokens) {
  const auto count = [&](std::string_view text) {
    return std::ranges::count(tokens, text, &Token::text);
  };
  const auto lastLine = std::ranges::find_if(tokens.rbegin(), tokens.rend(), &Token::startsLine);
  const bool hasLocations = count("loc") > 0;
  const bool generic = tokens.front().kind == TokenKind::String;
  tokens = tokens.last(lastLine - tokens.rbegin() + 1);
  return tokens.front().is("}") &&
         ((hasLocations && count("loc") == 0) || (generic && count("->") == 0));
}

bool isResourceEntry(std::string_view line) {
  const std::string_view entry = trim(line);
  return entry.find(": \"") != std::string_view::npos || entry.ends_with(',') ||
         (line.starts_with(' ') && entry.find(": ") + 1 == entry.rfind(' '));
}

/// As isProse(), which knows no operations.
bool isOtherOutput(std::string_view line) {
  if (startsOperation(line))
    return false;
  return isProse(line) ||
         (line.find_first_of("\"%") == std::string_view::npos && marksExcerpt(line));
}

} // namespace

int braceBalance(std::string_view line) {
  const auto count = [&](char wanted) {
    int found = 0;
    for (size_t at = line.find(wanted); at != std::string_view::npos;
         at = line.find(wanted, at + 1))
      ++found;
    return found;
  };
  const int opening = count('{');
  const int closing = count('}');
  // Only strings, comments and `{-#` take lexing.
  const auto lacks = [&](auto text) { return line.find(text) == std::string_view::npos; };
  if (opening + closing == 0 || (lacks('"') && lacks("//") && lacks("-#") && lacks("-}")))
    return opening - closing;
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
  if (part_ == Part::Operation && !isTyped_ && !fitsOperation(line))
    return false;
  if (part_ == Part::Operation && openBraces_ > 0) {
    openBraces_ += braceBalance(line);
    if (openBraces_ <= 0 && endsOperation(line))
      part_ = Part::Epilogue;
    return true;
  }
  const std::string_view text = trim(line);
  if ((part_ == Part::Prologue || part_ == Part::Epilogue) && acceptsInAlias(line))
    return true;
  switch (part_) {
  case Part::Prologue:
    if (text.empty() || text.starts_with("//"))
      return true;
    // `setup.py install` is no operation.
    if (!startsOperation(line) || (text.find_first_of("{(") == std::string_view::npos &&
                                   text.find(' ') != std::string_view::npos && isProse(text)))
      return false;
    inList_ = hasLists_ = text.find_last_of("([<,=") == text.size() - 1;
    part_ = Part::Operation;
    [[fallthrough]];
  case Part::Operation:
    trackBrackets(line);
    if (openBraces_ <= 0 && endsOperation(line))
      part_ = Part::Epilogue;
    endedDeclaration_ = part_ == Part::Epilogue && !text.ends_with('}');
    return true;
  case Part::Epilogue:
    endedDeclaration_ &= !text.empty();
    if (text == "{-#")
      part_ = Part::Resources;
    return text.empty() || part_ == Part::Resources;
  case Part::Resources:
    if (text == "#-}")
      part_ = Part::Epilogue;
    return isTyped_ || isResourceEntry(line) || !isProse(line);
  }
  return false;
}

/// Dialects print what they like, but they indent it. So a line is doubted only where it stands
/// too far left, or starts as no operation does.
bool MlirBody::fitsOperation(std::string_view line) {
  constexpr size_t levelColumns = 2;
  const std::string_view code = trim(line);
  if (code.empty())
    return true;
  const size_t columns = offsetIn(line, code);
  const char first = code.front();
  const bool isIndented = columns >= levelColumns || line.starts_with('\t');
  const bool isUsual = std::string_view("%\"{}(<#@!:^").find(first) != std::string_view::npos
                           ? !code.starts_with("^~") && code != "^" && !code.starts_with("# ")
                           : first >= 'a' && first <= 'z' &&
                                 columns >= levelColumns * openBraces_ && !isSentence(code);
  const bool isElement = inList_ && (columns >= levelColumns * openBraces_ || code.ends_with(','));
  // Python quotes a line of source under a warning, two columns in: `warnings.warn(`.
  const bool isStrayCall = indentation_ == Indentation::Kept && columns == levelColumns &&
                           first >= 'a' && columns < levelColumns * openBraces_ && first != '}' &&
                           first != '{' && code.find('(') < code.find_first_of(" %@<");
  if (isIndented ? !isUsual && !isElement && (isStrayCall || isOtherOutput(line))
                 : !fitsUnindented(line, code))
    return false;
  if (indentation_ == Indentation::Unknown && first != '^' && first != '}' && !inList_)
    indentation_ = isIndented ? Indentation::Kept : Indentation::Lost;
  const char last = code.back();
  inList_ = last == ',' || last == '[' || last == '(' || last == '<';
  hasLists_ |= inList_;
  wasIndented_ = isIndented;
  return true;
}

bool MlirBody::fitsUnindented(std::string_view line, std::string_view code) const {
  if (code.starts_with('}') || code.starts_with("^bb") || code.starts_with("//") ||
      (code.starts_with('^') && code.ends_with(':')) ||
      (hasLists_ && code.find_first_of("])>") == 0))
    return true;
  if (inList_ &&
      (code.ends_with(',') || (!wasIndented_ && code.find(' ') == std::string_view::npos)))
    return true;
  // A dump that was edited by hand may have a whole operation at the margin.
  const bool opensRegion = code.ends_with(" {") && code.find('.') < code.find_first_of(" :<(");
  const bool usesValues = startsOperation(line) &&
                          code.find(code.starts_with('%') ? " = " : "%") != std::string_view::npos;
  if (code == "return" || code.starts_with("return %") || opensRegion ||
      (usesValues && !isProse(line)))
    return true;
  if (inList_ || indentation_ == Indentation::Lost)
    return !isOtherOutput(line);
  return indentation_ == Indentation::Unknown && !isSentence(line) &&
         (startsOperation(line) || code.starts_with("return") || code.starts_with("call "));
}

bool MlirBody::isExtendedBy(std::string_view /*text*/, std::string_view line) const {
  return trim(line) == "{-#";
}

/// A signature that is broken before its brace leaves what looks like a declaration.
bool MlirBody::isBrokenBy(std::string_view line) const {
  return endedDeclaration_ && braceBalance(line) > 0 && !startsOperation(line) && !isProse(line);
}

/// A last line with no line end may have been cut anywhere, unless it closes a region.
bool MlirBody::endsOperation(std::string_view line) const {
  return trim(line).starts_with('}') || (openBrackets_ <= 0 && line.ends_with('\n'));
}

bool MlirBody::acceptsInAlias(std::string_view line) {
  // An attribute's printer may spread a list over lines.
  const bool continues = openInAlias_ > 0 && line.find_first_of(" ])}>") == 0;
  if (!continues && !definesAlias(line))
    return false;
  const std::string_view text = trim(line);
  openInAlias_ = continues ? openInAlias_ : 0;
  if (continues || text.find_last_of("[({,") == text.size() - 1)
    for (const Token &token : lexMlir(line))
      openInAlias_ += token.nesting();
  return true;
}

bool MlirBody::lacksItsEnd(std::string_view text) const {
  // The printer ends every dump with a blank line.
  if (text.ends_with("\n\n"))
    return false;
  const std::vector<Token> tokens = lexMlir(text);
  std::set<std::string_view> used;
  std::set<std::string_view> defined;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    const Token next = i + 1 < tokens.size() ? tokens[i + 1] : Token();
    if (tokens[i].text.starts_with("#loc") && looksLikeAlias(tokens[i], next))
      (next.is("=") ? defined : used).insert(tokens[i].text);
  }
  // An editor may have dropped the last line end.
  const bool endsWell = text.ends_with('\n') || (tokens.back().nesting() < 0 && !endsEarly(tokens));
  return depth != 0 || !endsWell || !std::ranges::includes(defined, used);
}

void MlirBody::trackBrackets(std::string_view line) {
  // Outside all regions, an open parenthesis carries a signature on to the next line.
  if (openBraces_ == 0)
    for (const Token &token : lexMlir(line))
      openBrackets_ += token.nesting();
  openBraces_ += braceBalance(line);
}

} // namespace irscope
