#include "replay/bisect/PassEdits.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/query/diff/StageDiff.h"
#include "core/support/Text.h"
#include "core/trace/ShippedStage.h"
#include "replay/driver/constants/Weights.h"

#include <set>

namespace irscope::bisection {
namespace {

bool namesData(std::string_view text) {
  return text.find("dense_resource") != std::string_view::npos || mentionsParameter(text);
}

/// Follows elided constants through MLIR text, line by line: into globals, and into the values that
/// are computed from them alone, which a pass could fold.
class ElidedValues {
public:
  /// The globals of `module` that hold such data.
  explicit ElidedValues(std::string_view module) {
    for (const std::string_view line : splitLines(module))
      if (namesData(line)) {
        const std::vector<Token> tokens = lexMlir(line);
        if (const auto name = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
            name != tokens.end())
          names_.emplace(name->text);
      }
  }

  /// Takes the next line, and says whether it defines or uses one.
  bool read(std::string_view line) {
    const std::vector<Token> tokens = lexMlir(line);
    const bool defines = !tokens.empty() && tokens.front().kind == TokenKind::Value;
    bool usesOne = namesData(line);
    bool usesOther = false;
    for (size_t i = defines ? 1 : 0; i < tokens.size(); ++i) {
      const bool isOne = names_.contains(tokens[i].text);
      usesOne |= isOne;
      usesOther |= !isOne && tokens[i].kind == TokenKind::Value;
    }
    if (defines && usesOne && !usesOther)
      names_.emplace(tokens.front().text);
    else if (defines)
      names_.erase(std::string(tokens.front().text));
    return usesOne;
  }

private:
  std::set<std::string, std::less<>> names_;
};

Result<bool> changesElidedValues(const Trace &trace, int stage) {
  const Diff diff = TRY(diffStage(trace, stage, Extent::Unit, DiffMode::Structural));
  ElidedValues before(TRY(replayModule(trace, stage, Side::Before)).text);
  ElidedValues after(TRY(replayModule(trace, stage, Side::After)).text);
  for (const DiffRow &row : diff.rows) {
    const bool usedOne = before.read(row.before.text);
    const bool usesOne = after.read(row.after.text);
    if (row.kind != RowKind::Same && (usedOne || usesOne))
      return true;
  }
  return false;
}

Result<std::string> changedLinesOf(const Trace &trace, int stage) {
  std::string lines;
  for (const DiffRow &row : TRY(diffStage(trace, stage, Extent::Unit, DiffMode::Structural)).rows)
    if (row.kind != RowKind::Same)
      lines += row.before.text + '\n' + row.after.text + '\n';
  return lines;
}

} // namespace

bool isNamed(const Stage &stage, std::string_view name) {
  return name == stage.argument || name == stage.pass;
}

const Caveat *PassEdits::hiddenBy(const Stage &stage, const Caveats &caveats) {
  const bool changes = stage.verdict != Verdict::NoOp;
  for (const Caveat &caveat : caveats) {
    if (caveat.kind == CaveatKind::MadeUpConstants && isShipped(stage))
      return &caveat;
    if (caveat.kind != CaveatKind::Dropped && caveat.kind != CaveatKind::Redone)
      continue;
    for (const std::string &subject : caveat.subjects)
      if (isNamed(stage, subject) || (changes && changesLineWith(stage, subject)))
        return &caveat;
  }
  return nullptr;
}

bool PassEdits::hasElidedConstants(const Stage &stage) {
  return constants_.hidesData(stage.index).value_or(true);
}

bool PassEdits::rearrangesElidedConstants(const Stage &stage) {
  return constants_.rearranges(stage.index).value_or(true);
}

bool PassEdits::touchesElidedConstants(const Stage &stage) {
  const auto [known, isNew] = byConstants_.try_emplace(stage.index);
  if (isNew)
    known->second = isShipped(stage) || rearrangesElidedConstants(stage) ||
                    changesElidedValues(trace_, stage.index).value_or(true);
  return known->second;
}

bool PassEdits::changesLineWith(const Stage &stage, const std::string &word) {
  const auto [known, isNew] = byWord_.try_emplace({stage.index, word});
  if (!isNew)
    return known->second;
  auto &[owner, lines] = changedLines_;
  if (std::exchange(owner, stage.index) != stage.index) {
    Result<std::string> found = changedLinesOf(trace_, stage.index);
    lines = found ? std::optional(std::move(*found)) : std::nullopt;
  }
  return known->second = !lines || lines->find(word) != std::string::npos;
}

} // namespace irscope::bisection
