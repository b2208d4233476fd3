#include "core/ir/mlir/Brackets.h"

#include "core/ir/mlir/MlirLexer.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {
namespace {

constexpr std::string_view openers = "([{<";
constexpr std::string_view closers = ")]}>";
constexpr size_t maxProblems = 8;

} // namespace

std::vector<SyntaxProblem> findUnbalancedBrackets(std::string_view text) {
  std::vector<size_t> open;
  std::vector<size_t> unbalanced;
  MlirLexer lexer(text);
  for (Token token = lexer.nextCode();
       token.kind != TokenKind::End && unbalanced.size() < maxProblems; token = lexer.nextCode()) {
    const size_t offset = offsetIn(text, token.text);
    if (token.kind != TokenKind::Punctuation || token.text.size() != 1 ||
        isComparison(text, offset))
      continue;
    const size_t closed = std::ranges::find(closers, token.text[0]) - closers.begin();
    if (std::ranges::count(openers, token.text[0]) > 0)
      open.push_back(offset);
    if (closed == closers.size())
      continue;
    // A brace closes whatever is left open within it; any other bracket looks only past angles.
    auto partner = open.rbegin();
    while (partner != open.rend() && text[*partner] != openers[closed] &&
           (token.is("}") || text[*partner] == '<'))
      ++partner;
    if (partner == open.rend() || text[*partner] != openers[closed]) {
      unbalanced.push_back(offset);
      continue;
    }
    unbalanced.insert(unbalanced.end(), partner.base(), open.end());
    open.erase(partner.base() - 1, open.end());
  }
  if (unbalanced.size() < maxProblems)
    unbalanced.insert(unbalanced.end(), open.begin(), open.end());
  std::ranges::sort(unbalanced);
  unbalanced.resize(std::min(unbalanced.size(), maxProblems));

  std::vector<SyntaxProblem> problems;
  for (const size_t offset : unbalanced) {
    const std::string_view before = text.substr(0, offset);
    const bool opens = openers.find(text[offset]) != std::string_view::npos;
    problems.push_back({std::ranges::count(before, '\n') + 1,
                        fmt::format("unbalanced bracket: the `{}` in column {} {}", text[offset],
                                    offset - (before.rfind('\n') + 1) + 1,
                                    opens ? "is never closed" : "closes nothing")});
  }
  return problems;
}

} // namespace irscope
