#include "core/ir/ptx/PtxLanguage.h"

#include "core/ir/FunctionLocals.h"
#include "core/ir/llvm/LlvmLanguage.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/ir/ptx/PtxLocations.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

bool isFunctionKeyword(const Token &token) {
  return token.is("entry") || token.is("func");
}

/// PTX has MLIR's comments and strings, and its registers look like MLIR's values.
class PtxLanguage : public LexedBy<MlirLexer> {
public:
  PtxLanguage()
      : LexedBy({.id = Language::Ptx,
                 .title = "PTX",
                 .fileExtension = "ptx",
                 .commentStart = "//",
                 .moduleOperation = "module",
                 .passManager = llvmLanguage().passManager,
                 .isRunnable = true}) {}

  bool recognizes(std::string_view start) const override {
    return someLeadingLine(start,
                           [](std::string_view line) { return line.starts_with(".version "); });
  }

  WordRole roleOf(const Token &word, const Token &last, char previous) const override {
    if (previous == '.' || previous == '$')
      return previous == '.' ? WordRole::Type : WordRole::Symbol;
    return LexedBy::roleOf(word, last, previous);
  }

  /// A register is assigned many times, so it has no definition.
  std::vector<LocalMention> findLocalMentions(const Outline &outline, size_t token) const override {
    return mentionsWithinFunction(outline.tokens, token, isFunctionKeyword);
  }

  Result<TextLocations> findLocations(std::string_view text) const override {
    return findPtxLocations(text);
  }

private:
  /// Of `@%p1 ld.global.f32 …;`
  std::string_view opcodeIn(std::string_view line) const override {
    line = trim(line);
    if (line.starts_with('@'))
      line = trim(line.substr(std::min(line.find_first_of(" \t"), line.size())));
    const bool isInstruction = line.ends_with(';') && line[0] >= 'a' && line[0] <= 'z';
    return isInstruction ? line.substr(0, line.find_first_of(". \t;")) : std::string_view();
  }

  /// `.visible .entry name(` or `.func (.param .b32 result) name(`
  std::optional<SymbolEntry> symbolIn(std::string_view line) const override {
    const std::vector<Token> tokens = line.starts_with('.') ? lexMlir(line) : std::vector<Token>();
    auto kind = std::ranges::find_if(tokens, isFunctionKeyword);
    int depth = 0;
    for (auto name = kind; name != tokens.end() && ++name != tokens.end(); depth += name->nesting())
      if (depth == 0 && name->kind == TokenKind::Word)
        return SymbolEntry{.operation = '.' + std::string(kind->text),
                           .symbol = std::string(name->text)};
    return std::nullopt;
  }
};

} // namespace

const IrLanguage &ptxLanguage() {
  static const PtxLanguage language;
  return language;
}

} // namespace irscope
