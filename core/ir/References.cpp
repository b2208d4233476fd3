#include "core/ir/References.h"

#include "core/ir/Symbols.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/Definitions.h"
#include "core/ir/mlir/ValueNames.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

bool isLocal(const Token &token) {
  return token.kind == TokenKind::Value || token.kind == TokenKind::Block;
}

/// LLVM defines a block as `exit:` and uses it as `%exit`.
std::string_view bareName(const Token &token) {
  return token.text.substr(token.text.starts_with('%') ? 1 : 0);
}

class ReferenceFinder {
public:
  ReferenceFinder(std::string_view text, Language language)
      : text_(text), language_(language), lines_(splitLines(text)) {}

  Result<References> find(Mention place) {
    if (place.line < 1 || place.line > std::ssize(lines_))
      return References();
    if (language_ == Language::Mlir)
      outline_ = TRY(outlineMlir(text_));
    else
      outline_.tokens = language_ == Language::Ptx ? lexMlir(text_) : lexLlvm(text_);

    const size_t offset = offsetIn(text_, lines_[place.line - 1]) + place.column;
    const auto found = std::ranges::upper_bound(tokens(), offset, {}, [&](const Token &token) {
      return offsetIn(text_, token.text) + token.text.size();
    });
    if (found == tokens().end() || offsetIn(text_, found->text) > offset)
      return References();
    const size_t wanted = found - tokens().begin();
    if (isLocal(*found) && language_ == Language::Mlir)
      addScoped(wanted);
    else if (isLocal(*found))
      addWithinFunction(wanted);
    else if (found->kind == TokenKind::Symbol || isNumbered(*found, language_) ||
             looksLikeAlias(*found, following(wanted)))
      TRY(addGlobal(*found));
    if (!references_.mentions.empty())
      references_.name = found->text;
    return std::move(references_);
  }

private:
  static bool isNumbered(const Token &token, Language language) {
    return language != Language::Mlir && token.text.size() > 1 && irscope::isNumbered(token);
  }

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

  void addScoped(size_t wanted) {
    const std::vector<uint32_t> definitions = resolveNames(outline_);
    for (size_t token = 0; token < tokens().size(); ++token)
      if (definitions[token] == definitions[wanted] && tokens()[token].is(tokens()[wanted].text))
        add(tokens()[token], definitions[token] == token);
  }

  /// Outside MLIR, a name holds for a whole function. PTX assigns its registers many times, so they
  /// have no definition.
  void addWithinFunction(size_t wanted) {
    const auto opensFunction = [&](const Token &token) {
      return language_ == Language::Ptx ? token.is("entry") || token.is("func")
                                        : token.startsLine && token.is("define");
    };
    size_t token = wanted;
    while (token > 0 && !opensFunction(tokens()[token]))
      --token;
    bool inSignature = language_ == Language::Llvm && opensFunction(tokens()[token]);
    do {
      const Token &at = tokens()[token];
      if (isLocal(at) && bareName(at) == bareName(tokens()[wanted])) {
        // Machine IR puts a register class between the name and the `=`.
        const bool assigned = following(token).is("=") || following(token).is(":");
        add(at, language_ != Language::Ptx && (inSignature || (at.startsLine && assigned)));
      }
      inSignature = inSignature && !following(token).startsLine;
    } while (++token < tokens().size() && !opensFunction(tokens()[token]));
  }

  Result<void> addGlobal(const Token &name) {
    std::vector<SymbolEntry> symbols;
    if (name.kind == TokenKind::Symbol)
      symbols = TRY(listSymbols(text_, language_));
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
  Language language_;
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
