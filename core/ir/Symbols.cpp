#include "core/ir/Symbols.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/support/Text.h"

#include <algorithm>
#include <optional>

namespace irscope {
namespace {

class MlirLister {
public:
  MlirLister(std::string_view text, const Outline &outline) : text_(text), outline_(outline) {}

  std::vector<SymbolEntry> list() && {
    add(outline_.operations, 0);
    return std::move(entries_);
  }

private:
  static bool definesSymbol(const Operation &op) {
    return op.name.ends_with("module") || (!op.symbol.empty() && !op.hasResults());
  }

  void add(const std::vector<Operation> &operations, int depth) {
    for (const Operation &op : operations) {
      if (!definesSymbol(op))
        continue;
      const size_t offset = offsetIn(text_, outline_.tokens[op.tokens.begin].text);
      line_ += std::count(text_.begin() + counted_, text_.begin() + offset, '\n');
      counted_ = offset;
      entries_.push_back({line_, depth, std::string(op.name), op.symbol});
      // In a function, `call @g` only looks like a declaration.
      for (const Region &region : op.regions)
        if (op.name.ends_with("module") ||
            std::ranges::any_of(region.operations, [](const Operation &inner) {
              return definesSymbol(inner) && !inner.regions.empty();
            }))
          add(region.operations, depth + 1);
    }
  }

  std::string_view text_;
  const Outline &outline_;
  std::vector<SymbolEntry> entries_;
  size_t counted_ = 0;
  int line_ = 1;
};

std::optional<SymbolEntry> llvmSymbolIn(std::string_view line) {
  if (const std::string_view name = machineFunctionName(line); !name.empty())
    return SymbolEntry{.operation = "machine function", .symbol = std::string(name)};
  if (!line.starts_with('@') && !line.starts_with("define ") && !line.starts_with("declare "))
    return std::nullopt;
  const std::vector<Token> tokens = lexLlvm(line);
  const auto name = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
  if (name == tokens.end())
    return std::nullopt;
  return SymbolEntry{.operation = name == tokens.begin() ? "global" : std::string(tokens[0].text),
                     .symbol = unquote(name->text)};
}

/// `.visible .entry name(` or `.func (.param .b32 result) name(`
std::optional<SymbolEntry> ptxSymbolIn(std::string_view line) {
  const std::vector<Token> tokens = line.starts_with('.') ? lexMlir(line) : std::vector<Token>();
  auto kind = std::ranges::find_if(
      tokens, [](const Token &token) { return token.is("entry") || token.is("func"); });
  int depth = 0;
  for (auto name = kind; name != tokens.end() && ++name != tokens.end(); depth += name->nesting())
    if (depth == 0 && name->kind == TokenKind::Word)
      return SymbolEntry{.operation = '.' + std::string(kind->text),
                         .symbol = std::string(name->text)};
  return std::nullopt;
}

} // namespace

Result<std::vector<SymbolEntry>> listSymbols(std::string_view text, Language language) {
  if (language == Language::Mlir)
    return MlirLister(text, TRY(outlineMlir(text))).list();
  std::vector<SymbolEntry> entries;
  for (int number = 0; const std::string_view line : splitLines(text)) {
    ++number;
    if (auto entry = language == Language::Ptx ? ptxSymbolIn(line) : llvmSymbolIn(line))
      entries.emplace_back(std::move(*entry)).line = number;
  }
  return entries;
}

} // namespace irscope
