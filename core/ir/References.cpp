#include "core/ir/References.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

class ReferenceFinder {
public:
  ReferenceFinder(std::string_view text, Language language)
      : text_(text), language_(irLanguage(language)), lines_(splitLines(text)) {}

  Result<References> find(Mention place) {
    if (place.line < 1 || place.line > std::ssize(lines_))
      return References();
    outline_ = TRY(language_.outline(text_));

    const size_t offset = offsetIn(text_, lines_[place.line - 1]) + place.column;
    const auto found = std::ranges::upper_bound(tokens(), offset, {}, [&](const Token &token) {
      return offsetIn(text_, token.text) + token.text.size();
    });
    if (found == tokens().end() || offsetIn(text_, found->text) > offset)
      return References();
    const size_t wanted = found - tokens().begin();
    if (found->isLocalName())
      for (const auto &[token, defines] : language_.findLocalMentions(outline_, wanted))
        add(tokens()[token], defines);
    else if (found->kind == TokenKind::Symbol || language_.isAlias(*found, following(wanted)))
      TRY(addGlobal(*found));
    if (!references_.mentions.empty())
      references_.name = found->text;
    return std::move(references_);
  }

private:
  const std::vector<Token> &tokens() const { return outline_.tokens; }
  Token following(size_t token) const {
    return token + 1 < tokens().size() ? tokens()[token + 1] : Token();
  }

  Mention mentionOf(const Token &token) const {
    const auto line =
        std::ranges::upper_bound(lines_, token.text.data(), {}, &std::string_view::data) - 1;
    return {static_cast<int>(line - lines_.begin()) + 1, offsetIn(*line, token.text)};
  }

  void add(const Token &token, bool defines) {
    if (defines && !references_.definition)
      references_.definition = references_.mentions.size();
    references_.mentions.push_back(mentionOf(token));
  }

  Result<void> addGlobal(const Token &name) {
    std::vector<SymbolEntry> symbols;
    if (name.kind == TokenKind::Symbol)
      symbols = TRY(language_.listSymbols(text_));
    const auto entry = std::ranges::find(symbols, unquote(name.text), &SymbolEntry::symbol);
    for (size_t token = 0; token < tokens().size(); ++token) {
      const Token &at = tokens()[token];
      if (at.is(name.text))
        add(at,
            entry != symbols.end() ? mentionOf(at).line == entry->line : following(token).is("="));
    }
    return {};
  }

  std::string_view text_;
  const IrLanguage &language_;
  std::vector<std::string_view> lines_;
  Outline outline_;
  References references_;
};

} // namespace

Result<References> findReferences(std::string_view text, Language language, Mention place) {
  if (language == Language::Plain)
    return References();
  return ReferenceFinder(text, language).find(place);
}

} // namespace irscope
