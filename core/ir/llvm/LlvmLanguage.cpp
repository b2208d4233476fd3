#include "core/ir/llvm/LlvmLanguage.h"

#include "core/ir/BuiltinTypes.h"
#include "core/ir/FunctionLocals.h"
#include "core/ir/llvm/LlvmBody.h"
#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmCanonicalText.h"
#include "core/ir/llvm/LlvmFlow.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmLocations.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <algorithm>

namespace irscope {
namespace {

constexpr PassManager llvmPassManager{
    .printBefore = "-print-before-all",
    .printAfter = "-print-after-all",
    .oneWriter = "make -j1 or a log for each compiler; -C codegen-units=1 for rustc",
    .smallerDumps = "-filter-print-funcs",
    .optTool = "opt"};

bool isDefine(const Token &token) {
  return token.startsLine && token.is("define");
}

/// Whether the name at `token` is a parameter, or stands first on a line that assigns it.
bool isDefinition(std::span<const Token> tokens, size_t token) {
  // Machine IR puts a register class between the name and the `=`.
  if (tokens[token].startsLine)
    return token + 1 < tokens.size() && isAnyOf(tokens[token + 1].text, {"=", ":"});
  while (token > 0 && !tokens[token].startsLine)
    --token;
  return isDefine(tokens[token]);
}

/// A module's target, types, globals and attribute groups, in any order. Its metadata is left out,
/// since that names the source file and the compiler's version.
uint64_t digestOfModule(std::string_view text) {
  uint64_t digest = 0;
  for (const std::string_view line : splitLines(text))
    if (!line.starts_with('!') && !line.starts_with("source_filename"))
      digest += spellingOf(line);
  return digest;
}

/// What LLVM IR and Machine IR have in common.
class LlvmSyntax : public LexedBy<LlvmLexer> {
public:
  using LexedBy::LexedBy;

  std::unique_ptr<DumpBody> startDump(size_t units, bool isTyped) const override {
    return std::make_unique<LlvmBody>(units, isTyped);
  }

  WordRole roleOf(const Token &word, const Token &last, char /*previous*/) const override {
    if (word.text.starts_with('$'))
      return WordRole::Value;
    if (isBuiltinType(word.text) ||
        isAnyOf(word.text, {"ptr", "void", "half", "bfloat", "float", "double", "label"}))
      return WordRole::Type;
    return word.startsLine || last.is("=") || last.is("tail") ? WordRole::Operation
                                                              : WordRole::Other;
  }

  bool isAlias(const Token &token, const Token & /*next*/) const override {
    return token.text.size() > 1 && isNumbered(token);
  }

  std::vector<LocalMention> findLocalMentions(const Outline &outline, size_t token) const override {
    std::vector<LocalMention> mentions = mentionsWithinFunction(outline.tokens, token, isDefine);
    for (LocalMention &mention : mentions)
      mention.defines = isDefinition(outline.tokens, mention.token);
    return mentions;
  }

  uint64_t shapeOfLine(std::string_view line) const override { return shapeOf(line); }

  uint64_t shapeOfDefinition(std::string_view text) const override {
    return shapeOf(text.substr(std::min(text.find('('), text.size())));
  }

private:
  std::optional<SymbolEntry> symbolIn(std::string_view line) const override {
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
};

class LlvmLanguage : public LlvmSyntax {
public:
  LlvmLanguage()
      : LlvmSyntax({.id = Language::Llvm,
                    .title = "LLVM IR",
                    .fileExtension = "ll",
                    .commentStart = ";",
                    .moduleOperation = "module",
                    .scope = DumpScope::Function,
                    .passManager = llvmPassManager,
                    .hasOptTool = true,
                    .isRunnable = true}) {}

  bool recognizes(std::string_view start) const override {
    return someLeadingLine(start, [](std::string_view line) {
      // `%0 = ` and `!alias = ` can start MLIR too.
      const bool ambiguous =
          line.starts_with('!') ||
          (line.starts_with('%') && line.find(" = type ") == std::string_view::npos);
      return isLlvmEntity(line) && !ambiguous;
    });
  }

  bool opensFunction(std::string_view line) const override {
    return line.ends_with('{') && line.starts_with("define ");
  }

  bool continuesFunction(std::string_view line, size_t /*indent*/) const override {
    return !line.starts_with('}') && !line.starts_with("define ");
  }

  Result<TextLocations> findLocations(std::string_view text) const override {
    return findLlvmLocations(text);
  }

  Result<std::vector<FlowGraph>> findControlFlow(std::string_view text) const override {
    return findLlvmControlFlow(text);
  }

  Result<std::unique_ptr<CanonicalText>> canonicalize(std::string_view text) const override {
    return canonicalizeLlvm(text);
  }

private:
  Result<std::optional<bool>> compareCode(std::string_view a, std::string_view b) const override {
    return startsLlvmModule(a) ? digestOfModule(a) == digestOfModule(b)
                               : LlvmForm::of(a).code == LlvmForm::of(b).code;
  }

  /// Of `%1 = tail call …`; empty for a line that is no instruction, such as a case of a switch.
  std::string_view opcodeIn(std::string_view line) const override {
    if (!line.starts_with("  ") || line.starts_with("   "))
      return {};
    LlvmLexer lexer(line);
    Token token = lexer.next();
    while (token.kind == TokenKind::Value || token.is("=") || token.text.ends_with("tail"))
      token = lexer.next();
    return token.kind == TokenKind::Word ? token.text : std::string_view();
  }
};

class MachineLanguage : public LlvmSyntax {
public:
  MachineLanguage()
      : LlvmSyntax({.id = Language::Machine,
                    .title = "Machine IR",
                    .fileExtension = "mir",
                    .commentStart = ";",
                    .moduleOperation = "module",
                    .moduleLanguage = Language::Llvm,
                    .scope = DumpScope::Function,
                    .passManager = llvmPassManager}) {}

  bool recognizes(std::string_view start) const override {
    return !machineFunctionName(start).empty();
  }

  Result<TextLocations> findLocations(std::string_view text) const override {
    return findMachineLocations(text);
  }

private:
  std::string_view codeIn(std::string_view line) const override { return withoutSlotIndex(line); }

  /// Of `%1:gr32 = nsw ADD32rr …`: flags are in lower case, and an opcode has a capital.
  std::string_view opcodeIn(std::string_view line) const override {
    line = withoutSlotIndex(line);
    if (!line.starts_with("  "))
      return {};
    const size_t equals = line.find(" = ");
    LlvmLexer lexer(equals < line.find("::") ? line.substr(equals) : line);
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.is(":") || token.is("#") || token.kind == TokenKind::Comment)
        break;
      if (token.kind == TokenKind::Word && !token.text.starts_with('$') &&
          std::ranges::any_of(token.text, [](char c) { return c >= 'A' && c <= 'Z'; }))
        return token.text;
    }
    return {};
  }
};

} // namespace

const IrLanguage &llvmLanguage() {
  static const LlvmLanguage language;
  return language;
}

const IrLanguage &machineLanguage() {
  static const MachineLanguage language;
  return language;
}

} // namespace irscope
