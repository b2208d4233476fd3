#include "core/analysis/llvm/QuickDifference.h"

#include "core/ir/LlvmLexer.h"

#include <algorithm>

namespace irscope {
namespace {

/// Leaves out all that the code's hash does, and the commas, which go with a location.
Token nextPlain(LlvmLexer &lexer) {
  while (true) {
    const Token token = lexer.next();
    if (token.kind == TokenKind::Value || token.kind == TokenKind::Block)
      return {TokenKind::Value, false, "%"};
    if (token.kind != TokenKind::Comment && !isNumbered(token) && !token.is(",") &&
        !token.is("!dbg"))
      return token;
  }
}

} // namespace

bool differPlainly(std::string_view before, std::string_view after) {
  const size_t common = std::ranges::mismatch(before, after).in1 - before.begin();
  const size_t lineStart = before.substr(0, common).rfind('\n') + 1;
  LlvmLexer a(before.substr(lineStart));
  LlvmLexer b(after.substr(lineStart));
  while (true) {
    const Token token = nextPlain(a);
    if (token.text != nextPlain(b).text)
      return true;
    if (token.kind == TokenKind::End)
      return false;
  }
}

} // namespace irscope
