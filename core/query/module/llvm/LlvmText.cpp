#include "core/query/module/llvm/LlvmText.h"

#include "core/ir/Token.h"
#include "core/ir/llvm/LlvmMeanings.h"
#include "core/query/module/llvm/LlvmModule.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>

namespace irscope {
namespace {

std::string sideOfChanges(std::string_view changes, Side side) {
  std::string text;
  for (const std::string_view line : splitLines(changes))
    if (!line.starts_with(side == Side::Before ? '+' : '-'))
      text.append(line.substr(line.empty() || line.starts_with("***") ? 0 : 1)) += '\n';
  return text;
}

/// One after the other, with a blank line between.
Result<std::string> join(const PieceStore &pieces, std::span<const UnitPtr> units, Side side) {
  std::string joined;
  for (const UnitPtr &unit : units) {
    const std::string text = TRY(pieces.read(*unit));
    const std::string shown =
        unit->operation == llvm_unit::changes ? sideOfChanges(text, side) : text;
    const std::string_view code = trim(shown);
    // The first line keeps its indentation.
    const size_t lineStart = code.empty() ? 0 : shown.rfind('\n', offsetIn(shown, code)) + 1;
    const size_t end = code.empty() ? 0 : offsetIn(shown, code) + code.size();
    joined += (joined.empty() ? "" : "\n") + shown.substr(lineStart, end - lineStart) + '\n';
  }
  return joined;
}

} // namespace

Result<std::string> llvmText(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                             Side side, Extent extent, bool forDiff) {
  const PieceStore &pieces = trace.pieces();
  if (extent == Extent::Unit && !snapshot.path.empty())
    return join(pieces, snapshot.units, side);
  const LlvmProgram program = TRY(LlvmProgram::at(trace, snapshot));
  if (stage.language == Language::Machine)
    return join(pieces, program.machineFunctions, side);

  const Result<void> upToDate = checkUpToDate(pieces, program, !forDiff);
  if (!upToDate && upToDate.error().kind != ErrorKind::Unsupported)
    return tl::unexpected(upToDate.error());
  const std::string caveat = upToDate ? "" : "; Out of date: " + upToDate.error().message + '\n';
  if (!forDiff)
    return caveat + TRY(assembleModule(trace, program, snapshot.dump)).text;
  std::vector<UnitPtr> functions;
  functions.reserve(program.functions.size());
  for (const LlvmProgram::Function &function : program.functions)
    functions.push_back(function.unit);
  const Unit margins = program.module ? *program.module : Unit();
  const bool spliced = functions != margins.children;
  return std::string(spliced ? splicedNote : "") + caveat + TRY(pieces.read(margins.head)) +
         TRY(join(pieces, functions, side)) + '\n' + TRY(pieces.read(margins.tail));
}

} // namespace irscope
