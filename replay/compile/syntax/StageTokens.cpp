#include "replay/compile/syntax/StageTokens.h"

#include <charconv>

namespace irscope::syntax {
namespace {

constexpr int maxAliasDepth = 64;
constexpr size_t maxExpandedTokens = size_t{1} << 22;

/// One past the bracket that closes the one at `open`.
size_t skipBrackets(Tokens tokens, size_t open) {
  int depth = 0;
  do
    depth += tokens[open++].nesting();
  while (depth > 0 && open < tokens.size());
  return open;
}

} // namespace

Result<StageTokens> StageTokens::read(std::string_view text) {
  StageTokens stage;
  stage.outline_ = TRY(outlineMlir(text));
  stage.lines_ = TextLines(text);
  for (const AliasDefinition &alias : stage.outline_.aliases)
    stage.aliases_[alias.name] = alias.value;
  return stage;
}

Result<std::vector<Token>> StageTokens::expand(TokenRange range) const {
  std::vector<Token> tokens;
  TRY(append(range, 0, tokens));
  return tokens;
}

Result<std::vector<Token>> StageTokens::headerOf(const Operation &op) const {
  std::vector<Token> tokens;
  size_t begin = op.nameToken + 1;
  for (const Region &region : op.regions) {
    TRY(append({begin, region.tokens.begin}, 0, tokens));
    begin = region.tokens.end;
  }
  TRY(append({begin, op.tokens.end}, 0, tokens));
  return tokens;
}

std::vector<std::string> StageTokens::locationNamesOf(const Operation &function) const {
  std::vector<std::string> names;
  for (const Tokens parameter :
       parametersIn(outline_.tokensOf({function.nameToken + 1, function.tokens.end}))) {
    Tokens location = parameter.subspan(findOutsideBrackets(parameter, "loc"));
    if (location.size() > 2)
      if (const auto alias = aliases_.find(location[2].text); alias != aliases_.end())
        location = outline_.tokensOf(alias->second);
    // A file's name has a line after it.
    const bool isName =
        location.size() > 3 && location[2].kind == TokenKind::String && !location[3].is(":");
    names.push_back(isName ? unquote(location[2].text) : "");
  }
  return names;
}

Result<void> StageTokens::append(TokenRange range, int aliasDepth, std::vector<Token> &out) const {
  if (aliasDepth > maxAliasDepth || (aliasDepth > 0 && out.size() > maxExpandedTokens))
    return fail(ErrorKind::Unsupported,
                "the stage's aliases are circular, or expand to more than {} tokens",
                maxExpandedTokens);
  const Tokens tokens = outline_.tokensOf(range);
  for (size_t i = 0; i < tokens.size();) {
    if (tokens[i].is("loc") && i + 1 < tokens.size() && tokens[i + 1].is("(")) {
      i = skipBrackets(tokens, i + 1);
      continue;
    }
    const Token &token = tokens[i++];
    if (const auto alias = aliases_.find(token.text); alias != aliases_.end())
      TRY(append(alias->second, aliasDepth + 1, out));
    else
      out.push_back(token);
  }
  return {};
}

std::string_view dialectOf(std::string_view name) {
  if (name.starts_with('#') || name.starts_with('!') || name.starts_with('"'))
    name.remove_prefix(1);
  const size_t dot = name.find('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(0, dot);
}

std::string spell(Tokens tokens) {
  std::string text;
  const char *previousEnd = nullptr;
  for (const Token &token : tokens) {
    if (previousEnd && token.text.data() != previousEnd)
      text += ' ';
    text += token.text;
    previousEnd = token.text.data() + token.text.size();
  }
  return text;
}

size_t findOutsideBrackets(Tokens tokens, std::string_view spelling) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].is(spelling))
      return i;
    const bool closesAngle = tokens[i].is(">") && (i == 0 || !tokens[i - 1].is("="));
    depth += tokens[i].is("<") ? 1 : closesAngle ? -1 : tokens[i].nesting();
  }
  return tokens.size();
}

std::vector<Tokens> splitAtCommas(Tokens tokens) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const size_t comma = findOutsideBrackets(tokens, ",");
    parts.push_back(tokens.first(comma));
    tokens = tokens.subspan(std::min(comma + 1, tokens.size()));
  }
  return parts;
}

std::vector<Tokens> parametersIn(Tokens header) {
  header = header.subspan(std::min(findOutsideBrackets(header, "(") + 1, header.size()));
  return splitAtCommas(header.first(findOutsideBrackets(header, ")")));
}

std::vector<std::string> valuesIn(Tokens tokens) {
  std::vector<std::string> values;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != TokenKind::Value)
      continue;
    const bool numbered = i + 1 < tokens.size() && tokens[i + 1].kind == TokenKind::Attribute;
    values.push_back(spell(tokens.subspan(i, numbered ? 2 : 1)));
  }
  return values;
}

std::string commaSeparated(const std::vector<std::string> &items) {
  std::string text;
  for (const std::string &item : items)
    text += (text.empty() ? "" : ", ") + item;
  return text;
}

std::string repeated(std::string_view item, size_t count) {
  return commaSeparated(std::vector(count, std::string(item)));
}

std::string symbolIn(Tokens tokens) {
  std::string_view symbol;
  for (const Token &token : tokens.first(findOutsideBrackets(tokens, "<"))) {
    if (token.kind == TokenKind::Symbol)
      symbol = token.text;
  }
  return std::string(symbol);
}

std::optional<int64_t> numberOf(const Token &token) {
  if (token.kind != TokenKind::Number)
    return std::nullopt;
  int64_t number = INT64_MAX;
  std::from_chars(token.text.data(), token.text.data() + token.text.size(), number);
  return number;
}

std::optional<int64_t> numberAfter(Tokens tokens, std::string_view key) {
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].is(key) && (tokens[i + 1].is("(") || tokens[i + 1].is("=")))
      return numberOf(tokens[i + 2]);
  }
  return std::nullopt;
}

} // namespace irscope::syntax
