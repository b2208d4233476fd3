#include "parser/infer/llvm/Respelling.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/Text.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace irscope {
namespace {

using Words = std::set<std::string_view>;

void forget(Words &words, std::string_view text) {
  LlvmLexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End && !words.empty();
       token = lexer.next())
    if (token.kind == TokenKind::Word)
      words.erase(token.text);
}

Words wordsOf(std::string_view module, bool ofFunctionsOnly) {
  Words words;
  for (const std::string_view line : splitLines(module))
    if (!ofFunctionsOnly || line.starts_with(' ') || line.starts_with("define "))
      for (const Token &token : lexLlvm(line))
        if (token.kind == TokenKind::Word)
          words.insert(token.text);
  return words;
}

} // namespace

Result<bool> isSpelledOtherwise(std::string_view source, std::string_view reprinted,
                                std::span<const LoggedDump> dumps, const PieceStore &pieces) {
  const bool showsModule = std::ranges::any_of(
      dumps, [](const LoggedDump &dump) { return dump.body->unit && dump.body->unit->isModule(); });
  Words added = wordsOf(reprinted, !showsModule);
  forget(added, source);
  // Every release adds this, and the first pass may remove all that bears it.
  added.erase("align");
  std::unordered_set<const Unit *> seen;
  for (const LoggedDump &dump : dumps)
    if (!added.empty() && dump.body->unit && seen.insert(dump.body->unit.get()).second)
      forget(added, TRY(pieces.read(*dump.body->unit)));
  return !added.empty();
}

} // namespace irscope
