#include "replay/debug/StageCode.h"

#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t useLimit = 16;

} // namespace

Result<std::unique_ptr<StageCode>> StageCode::of(const Trace &trace, const CompileRequest &request,
                                                 const std::string &entry) {
  auto code = std::make_unique<StageCode>(TRY(StageWording::of(trace, request, entry)));
  const std::string &text = code->lines().moduleText();
  code->texts_ = splitLines(text);
  code->outline_ = TRY(irLanguage(code->lines().language()).outline(text));
  return code;
}

uint32_t StageCode::lineOf(const Token &token) const {
  return std::ranges::upper_bound(texts_, token.text.data(), {}, &std::string_view::data) -
         texts_.begin();
}

std::span<const Token> StageCode::tokensOn(uint32_t line) const {
  return std::ranges::equal_range(outline_.tokens, line, {},
                                  [&](const Token &token) { return lineOf(token); });
}

const StageCode::Value &StageCode::valueOf(const Token &name) const {
  if (const auto known = values_.find(&name); known != values_.end())
    return *known->second;
  const auto value = std::make_shared<Value>();
  values_[&name] = value;
  for (const auto &[token, defines] :
       irLanguage(lines().language()).findLocalMentions(outline_, &name - outline_.tokens.data())) {
    const Token &mention = outline_.tokens[token];
    values_[&mention] = value;
    if (!defines)
      value->users.insert(lineOf(mention));
    else if (value->definition == nullptr)
      value->definition = &mention;
  }
  return *value;
}

std::vector<StageCode::Use> StageCode::usesOn(uint32_t line) const {
  std::vector<Use> uses;
  for (const Token &token : tokensOn(line)) {
    if (token.kind != TokenKind::Value || uses.size() == useLimit)
      continue;
    // In LLVM IR a label is spelled as a value.
    if (const Token *definition = valueOf(token).definition;
        definition != &token && (definition == nullptr || definition->kind == TokenKind::Value))
      uses.push_back({std::string(token.text), definition != nullptr ? lineOf(*definition) : 0});
  }
  return uses;
}

std::set<uint32_t> StageCode::usersOf(uint32_t line) const {
  std::set<uint32_t> users;
  for (const Token &token : tokensOn(line))
    if (token.kind == TokenKind::Value && valueOf(token).definition == &token)
      users.insert(valueOf(token).users.begin(), valueOf(token).users.end());
  return users;
}

std::vector<StageCode::Definition> StageCode::definitionsOn(uint32_t line) const {
  std::vector<Definition> definitions;
  for (const Token &token : tokensOn(line))
    if (token.kind == TokenKind::Value && valueOf(token).definition == &token)
      definitions.push_back({token.text, !valueOf(token).users.empty()});
  return definitions;
}

std::string StageCode::nameOn(uint32_t line) const {
  const std::vector<Definition> definitions = definitionsOn(line);
  return definitions.empty() ? "" : std::string(definitions.front().name);
}

bool StageCode::isOperation(uint32_t line) const {
  const std::span tokens = tokensOn(line);
  const auto has = [&](TokenKind kind) {
    return std::ranges::count(tokens, kind, &Token::kind) != 0;
  };
  return has(TokenKind::Value) && tokens.front().kind != TokenKind::Block &&
         (tokens.front().kind == TokenKind::Value || !has(TokenKind::Symbol) || !opensRegion(line));
}

bool StageCode::opensRegion(uint32_t line) const {
  const std::span tokens = tokensOn(line);
  return !tokens.empty() && tokens.back().is("{");
}

std::vector<std::string> StageCode::constantsOn(uint32_t line) const {
  const std::span tokens = tokensOn(line);
  auto token = std::ranges::find_if(tokens, [](const Token &each) {
    return each.text.ends_with(".constant") || each.text.ends_with(".constant\"");
  });
  std::vector<std::string> numbers;
  for (; token != tokens.end() && !token->is(":"); ++token)
    if (token->kind == TokenKind::Number || token->is("true") || token->is("false"))
      numbers.push_back((token[-1].is("-") ? "-" : "") + std::string(token->text));
  return numbers;
}

std::string StageCode::constantOn(uint32_t line) const {
  const std::vector<std::string> numbers = constantsOn(line);
  return numbers.size() == 1 ? numbers.front() : "";
}

std::vector<std::string_view> StageCode::lastTypesOn(uint32_t line) const {
  const std::span tokens = tokensOn(line);
  const Token *const end = outline_.tokens.data() + outline_.tokens.size();
  const Token *first = nullptr;
  const Token *last = tokens.empty() ? end : tokens.data();
  // Its regions may go on for further lines.
  for (int depth = 0; last != end && (depth > 0 || last == tokens.data() ||
                                      !(last->startsLine || last->is("loc")));
       ++last) {
    depth += last->nesting();
    if (depth == 0 && (last->is(":") || last->is("->") || last->is("to")))
      first = last + 1;
  }
  std::vector<std::string_view> types;
  int depth = 0;
  for (const Token *token = first; first != nullptr && token != last; ++token) {
    depth += token->nesting() + (token->is("<") ? 1 : token->is(">") ? -1 : 0);
    if (token >= first && (token + 1 == last || (depth == 0 && token[1].is(",")))) {
      types.emplace_back(first->text.begin(), token->text.end());
      first = token + 1 == last ? last : token + 2;
    }
  }
  return types;
}

Execution StageCode::operationOn(uint32_t line) const {
  const StageOperation operation = wording_.operationAt(line).value_or(StageOperation());
  return {static_cast<int>(operation.line), operation.text,
          operation.source ? operation.source->fileAndLine() : ""};
}

} // namespace irscope
