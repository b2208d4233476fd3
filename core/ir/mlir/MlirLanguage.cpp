#include "core/ir/mlir/MlirLanguage.h"

#include "core/ir/BuiltinTypes.h"
#include "core/ir/mlir/Brackets.h"
#include "core/ir/mlir/LongAttributes.h"
#include "core/ir/mlir/MlirBody.h"
#include "core/ir/mlir/MlirCanonical.h"
#include "core/ir/mlir/MlirCanonicalText.h"
#include "core/ir/mlir/MlirFlow.h"
#include "core/ir/mlir/MlirLocations.h"
#include "core/ir/mlir/OperationNames.h"
#include "core/support/Indent.h"

namespace irscope {
namespace {

constexpr LanguageTraits traits{
    .id = Language::Mlir,
    .title = "MLIR",
    .fileExtension = "mlir",
    .commentStart = "//",
    .moduleOperation = "builtin.module",
    .scope = DumpScope::NestedOperation,
    .passManager = {.printBefore = "--mlir-print-ir-before-all",
                    .printAfter = "--mlir-print-ir-after-all",
                    .oneWriter =
                        "--mlir-disable-threading, and make -j1 or a log for each compiler",
                    .smallerDumps = "--mlir-elide-elementsattrs-if-larger=16",
                    .optTool = "mlir-opt",
                    .printsUnderLock = true,
                    .endsDumpsInBlankLine = true},
    .hasOptTool = true,
    .isRunnable = true};

bool startsWithOperation(std::string_view text) {
  const Result<Outline> outline = outlineMlir(text);
  if (!outline)
    return true;
  if (outline->operations.empty())
    return false;
  const Operation &first = outline->operations.front();
  return startsOperation(outline->textOf(first.tokens)) &&
         (!first.regions.empty() ||
          (first.name.ends_with("module") && outline->textOf(first.tokens).ends_with('}')) ||
          !first.symbol.empty() || first.generic);
}

class MlirLanguage : public LexedBy<MlirLexer> {
public:
  MlirLanguage() : LexedBy(traits) {}

  bool recognizes(std::string_view start) const override {
    // Only a long run of aliases keeps the first operation out of the first part.
    constexpr size_t firstPartBytes = 64 << 10;
    return startsWithOperation(start.substr(0, firstPartBytes)) || startsWithOperation(start);
  }

  std::unique_ptr<DumpBody> startDump(size_t /*units*/, bool isTyped) const override {
    return std::make_unique<MlirBody>(isTyped);
  }

  std::vector<SyntaxProblem> findProblems(std::string_view text) const override {
    return findUnbalancedBrackets(text);
  }

  WordRole roleOf(const Token &word, const Token &last, char previous) const override {
    return isBuiltinType(word.text) ? WordRole::Type : LexedBy::roleOf(word, last, previous);
  }

  bool isAlias(const Token &token, const Token &next) const override {
    return looksLikeAlias(token, next);
  }

  Result<Outline> outline(std::string_view text) const override { return outlineMlir(text); }

  Result<std::vector<SymbolEntry>> listSymbols(std::string_view text) const override {
    return listMlirSymbols(text, TRY(outlineMlir(text)));
  }

  Result<OperationCounts> countOperations(std::string_view text) const override {
    return countMlirOperations(TRY(outlineMlir(text)));
  }

  std::string_view dialectOf(std::string_view operation) const override {
    return operation.substr(0, operation.find('.'));
  }

  std::vector<LocalMention> findLocalMentions(const Outline &outline,
                                              size_t wanted) const override {
    const std::vector<uint32_t> definitions = resolveNames(outline);
    std::vector<LocalMention> mentions;
    for (size_t token = 0; token < outline.tokens.size(); ++token)
      if (definitions[token] == definitions[wanted] &&
          outline.tokens[token].is(outline.tokens[wanted].text))
        mentions.push_back({token, definitions[token] == token});
    return mentions;
  }

  bool opensFunction(std::string_view line) const override {
    if (!line.ends_with('{'))
      return false;
    const Token name = MlirLexer(line).next();
    return name.text.ends_with(".func") || name.text.ends_with(".func\"");
  }

  bool continuesFunction(std::string_view line, size_t indent) const override {
    const size_t own = indentOf(line);
    return own > indent || own == line.size() || line[own] == '^';
  }

  Result<TextLocations> findLocations(std::string_view text) const override {
    return findMlirLocations(text);
  }

  Result<std::vector<FlowGraph>> findControlFlow(std::string_view text) const override {
    return findMlirControlFlow(text);
  }

  Result<std::unique_ptr<CanonicalText>> canonicalize(std::string_view text) const override {
    return canonicalizeMlir(text);
  }

  void alignLineBreaks(std::string &before, std::string &after) const override {
    joinLongAttributes(before, after);
  }

private:
  Result<std::optional<bool>> compareCode(std::string_view a, std::string_view b) const override {
    const Outline first = TRY(outlineMlir(a));
    const Outline second = TRY(outlineMlir(b));
    if (!first.operations.empty() && !second.operations.empty() &&
        first.operations.front().generic != second.operations.front().generic)
      return std::nullopt;
    return TRY(compareOperations(a, Definitions(first), b, Definitions(second))) !=
           Equivalence::Different;
  }
};

} // namespace

const IrLanguage &mlirLanguage() {
  static const MlirLanguage language;
  return language;
}

} // namespace irscope
