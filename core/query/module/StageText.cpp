#include "core/query/module/StageText.h"

#include "core/producers/Producer.h"
#include "core/query/module/ModuleReader.h"
#include "core/query/module/ShippedSources.h"
#include "core/support/Text.h"
#include "core/trace/ShippedStage.h"

#include <ranges>

namespace irscope {
namespace {

/// Asks the reader of the stage's language. The input of a translation is in another language, and
/// is read as the result of the stage before.
template <typename Value, typename... Parameters, typename... Arguments>
Result<Value> read(Result<Value> (ModuleReader::*question)(const StageSide &, Parameters...) const,
                   const Trace &trace, int stage, Side side, const Arguments &...arguments) {
  if (side == Side::Before && TRY(translates(trace, stage)))
    return read(question, trace, stage - 1, Side::After, arguments...);
  const StageRecord record = TRY(trace.stageRecord(stage));
  if (!(side == Side::Before ? record.before : record.after)) {
    const std::string &reason = record.stage.reason;
    return fail(ErrorKind::Unsupported, "{}: the log does not show the {} of stage {}{}{}",
                trace.sourceName(), side == Side::Before ? "input" : "result", record.stage.index,
                reason.empty() ? "" : ": ", reason);
  }
  const ModuleReader &reader = moduleReaderFor(irLanguage(record.stage.language).scope);
  return (reader.*question)({trace, record, side}, arguments...);
}

} // namespace

Result<bool> translates(const Trace &trace, int stage) {
  if (stage <= 1)
    return false;
  const std::optional<Snapshot> input = TRY(trace.stageRecord(stage)).before;
  const auto languageOf = [&](int index) {
    return irLanguage(trace.stages()[index - 1].language).moduleLanguage;
  };
  return input && languageOf(stage) != languageOf(stage - 1) &&
         input->dump == TRY(trace.dumpsOf(stage - 1)).after;
}

Result<Language> languageOfSide(const Trace &trace, int stage, Side side) {
  const bool isEarlier = side == Side::Before && TRY(translates(trace, stage));
  return TRY(trace.stage(isEarlier ? stage - 1 : stage)).language;
}

Result<std::string> stageText(const Trace &trace, int stage, Side side, Extent extent) {
  return read(&ModuleReader::stageText, trace, stage, side, extent);
}

Result<std::string> comparableText(const Trace &trace, int stage, Side side, Extent extent) {
  return read(&ModuleReader::comparableText, trace, stage, side, extent);
}

Result<std::string> symbolText(const Trace &trace, int stage, const Stage &named) {
  return read(&ModuleReader::symbolText, trace, stage, Side::After, named);
}

Result<ReplayModule> replayModule(const Trace &trace, int stage, Side side,
                                  const std::string &entry) {
  if (side == Side::Before && isShipped(TRY(trace.stage(stage)))) {
    const std::vector<IrSource> sources = TRY(sourcesOfShipped(trace, stage));
    if (sources.empty())
      return fail(ErrorKind::Unsupported, "{}: the log does not show the input of stage {}",
                  trace.sourceName(), stage);
    return replayModule(trace, sources.front().stage, sources.front().side, entry);
  }
  return read(&ModuleReader::replayModule, trace, stage, side, entry);
}

Result<ReplayModule> passInput(const Trace &trace, int stage) {
  return read(&ModuleReader::passInput, trace, stage, Side::Before);
}

Result<std::string> dumpedText(const Trace &trace, int stage, Side side) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const int dump = side == Side::Before ? record.beforeDump : record.afterDump;
  std::string text = dump == 0 ? "" : TRY(trace.bodyOf(TRY(trace.dump(dump))));
  if (trim(text).empty() || (record.after && isShipped(record.stage)))
    return stageText(trace, stage, side, Extent::Unit);
  // The blank lines at the end only part one dump from the next.
  const size_t lastLineEnd = text.find('\n', text.find_last_not_of(" \t\r\n"));
  if (lastLineEnd != std::string::npos)
    text.resize(lastLineEnd + 1);
  return text;
}

Result<int> firstStageDefining(const Trace &trace, const std::string &symbol, int from) {
  int exported = 0;
  std::string_view awaited;
  for (const Stage &stage : trace.stages() | std::views::drop(std::max(from - 1, 0))) {
    const std::optional<Snapshot> result = TRY(trace.stageRecord(stage.index)).after;
    const UnitPtr unit = result ? TRY(trace.dump(result->dump)).unit : nullptr;
    std::string definer;
    if (unit)
      forEachUnit(unit, {}, [&](const UnitPtr &inner, const UnitPath &) {
        if (definer.empty() && inner->symbol == symbol)
          definer = inner->operation;
      });
    for (const Producer &producer : producers())
      if (exported == 0 && std::ranges::count(producer.earlyExports, definer) > 0) {
        exported = stage.index;
        awaited = producer.runnableExport;
      }
    if (exported == 0 ? !definer.empty() : definer == awaited)
      return stage.index;
  }
  return exported;
}

Result<int> startOfNestedCompile(const Trace &trace, int stage) {
  int start = 0;
  for (int index = stage; index >= 1; --index) {
    const StageRecord record = TRY(trace.stageRecord(index));
    const std::optional<Snapshot> &shown = record.after ? record.after : record.before;
    if (!irLanguage(record.stage.language).nestsOperations() || !shown || shown->path.empty() ||
        shown->path.front() == 0)
      break;
    if (shown->path.size() == 1 && record.stage.parent != 0)
      if (const UnitPtr unit = TRY(trace.dump(shown->dump)).unit; unit && unit->isModule())
        start = index;
  }
  if (start == 0)
    return 0;
  // Before the program's first dump, every unit stands alone.
  const std::vector<DumpRecord> dumps =
      TRY(trace.dumpsInForce(TRY(trace.stageRecord(start)).ownDump()));
  return !dumps.empty() && dumps.front().path.empty() ? start : 0;
}

} // namespace irscope
