#include "replay/debug/LineValues.h"

#include "core/support/Text.h"

#include <charconv>

namespace irscope {
namespace {

using Tokens = std::span<const Token>;

constexpr size_t mostResults = 1 << 16;

std::vector<Token> codeOf(const IrLanguage &language, std::string_view line) {
  std::vector<Token> tokens = language.lex(line);
  std::erase_if(tokens, [](const Token &token) { return token.kind == TokenKind::Comment; });
  return tokens;
}

bool isLabel(Tokens tokens) {
  return !tokens.empty() && tokens[0].kind == TokenKind::Block;
}

bool isOperation(Tokens tokens) {
  return !tokens.empty() &&
         (tokens[0].kind == TokenKind::Value || tokens[0].kind == TokenKind::Word ||
          tokens[0].kind == TokenKind::String);
}

/// Leaves `tokens` at the operation's name.
std::vector<std::string> takeResults(Tokens &tokens) {
  const size_t end = std::ranges::find(tokens, "=", &Token::text) - tokens.begin();
  if (tokens[0].kind != TokenKind::Value || end == tokens.size())
    return {};
  std::vector<std::string> names;
  for (size_t i = 0; i < end; ++i) {
    if (tokens[i].kind != TokenKind::Value)
      continue;
    size_t count = 0;
    if (i + 2 < end && tokens[i + 1].is(":"))
      std::from_chars(tokens[i + 2].text.begin(), tokens[i + 2].text.end(), count);
    if (count == 0)
      names.emplace_back(tokens[i].text);
    for (size_t number = 0; number < std::min(count, mostResults); ++number)
      names.push_back(fmt::format("{}#{}", tokens[i].text, number));
  }
  tokens = tokens.subspan(end + 1);
  return names;
}

/// As in `scf.for %i = ... iter_args(%sum = ...)` and `scf.forall (%i, %j) in ...`.
std::vector<std::string> loopArgumentsIn(Tokens tokens) {
  const size_t listEnd = tokens.size() > 1 && tokens[1].is("(")
                             ? std::ranges::find(tokens, ")", &Token::text) - tokens.begin()
                             : 0;
  const bool declaresList =
      listEnd + 1 < tokens.size() && isAnyOf(tokens[listEnd + 1].text, {"=", "in"});
  std::vector<std::string> names;
  for (size_t i = 0; i + 1 < tokens.size(); ++i)
    if (tokens[i].kind == TokenKind::Value &&
        (tokens[i + 1].is("=") || (declaresList && i < listEnd)))
      names.emplace_back(tokens[i].text);
  return names;
}

/// LLVM spells the name of a structure like that of a value, but never last in a parameter.
std::vector<std::string> parametersIn(Tokens tokens) {
  std::vector<std::string> names;
  int depth = 0;
  for (size_t i = 0; i + 1 < tokens.size(); depth += tokens[i++].nesting())
    if (depth == 1 && tokens[i].kind == TokenKind::Value &&
        isAnyOf(tokens[i + 1].text, {":", ",", ")"}))
      names.emplace_back(tokens[i].text);
  return names;
}

} // namespace

Result<LineValues> readLineValues(const IrLanguage &language, std::string_view text, int line) {
  const std::vector<std::string_view> lines = splitLines(text);
  if (line < 1 || line > std::ssize(lines))
    return fail(ErrorKind::BadInput, "there is no line {}: the stage has {}", line, lines.size());
  const std::string_view own = lines[line - 1];
  const std::vector<Token> code = codeOf(language, own);
  LineValues values{std::string(trim(own)), {.line = static_cast<uint32_t>(line)}};
  if (!isLabel(code) && !language.opensFunction(own)) {
    if (!isOperation(code))
      return fail(ErrorKind::BadInput, "no operation begins on line {}", line);
    Tokens rest = code;
    values.results = takeResults(rest);
    values.arguments = loopArgumentsIn(rest);
    return values;
  }

  values.arguments = parametersIn(code);
  if (values.arguments.empty())
    return fail(ErrorKind::BadInput, "line {} has no value: its {} takes no arguments", line,
                isLabel(code) ? "block" : "function");
  values.probe.kind = ProbeRequest::Kind::Arguments;
  while (++values.probe.line < lines.size() &&
         !isOperation(codeOf(language, lines[values.probe.line - 1]))) {
  }
  return values;
}

std::string nameOf(const ProbeSite &site, const LineValues &line) {
  const auto among = [&](const std::vector<std::string> &names, std::string_view kind) {
    return site.number < names.size() ? names[site.number]
                                      : fmt::format("{} {}", kind, site.number);
  };
  switch (site.role) {
  case ProbeRole::Result:
    return among(line.results, "result") + site.member;
  case ProbeRole::Argument:
    return among(line.arguments, "argument") + site.member;
  case ProbeRole::Stored:
    return "the value stored" + site.member;
  case ProbeRole::Written:
    return fmt::format("written buffer {}", site.number);
  default:
    return fmt::format("operand {}{}", site.number, site.member);
  }
}

} // namespace irscope
