#include "core/analysis/Analysis.h"

#include "core/analysis/Attribution.h"
#include "core/analysis/Stages.h"
#include "core/analysis/llvm/LlvmCompilations.h"
#include "core/analysis/llvm/LlvmUnits.h"
#include "core/analysis/llvm/LlvmVerdicts.h"
#include "core/analysis/mlir/Compilations.h"
#include "core/analysis/mlir/Placement.h"
#include "core/analysis/mlir/Roots.h"
#include "core/analysis/mlir/Verdicts.h"

#include <algorithm>

namespace irscope {
namespace {

/// Some of a log's dumps. They are analysed as if they were a log of their own.
struct Selection {
  std::vector<LoggedDump> dumps;
  /// Their numbers in the log.
  std::vector<int> numbers;

  bool isMlir() const { return dumps.front().header.language == Language::Mlir; }

  void take(Selection &from, size_t index) {
    dumps.push_back(std::move(from.dumps[index]));
    numbers.push_back(from.numbers[index]);
  }
};

/// An MLIR compiler may run LLVM in the middle of its pipeline, so each kind is cut up apart.
Result<std::vector<Selection>> splitIntoCompilations(std::vector<LoggedDump> dumps,
                                                     const PieceStore &pieces) {
  std::array<Selection, 2> kinds;
  for (int number = 1; LoggedDump &dump : dumps) {
    Selection &kind = kinds[dump.header.language == Language::Mlir ? 0 : 1];
    kind.dumps.push_back(std::move(dump));
    kind.numbers.push_back(number++);
  }
  std::vector<Selection> compilations;
  for (Selection &kind : kinds) {
    if (kind.dumps.empty())
      continue;
    if (kind.isMlir())
      markRoots(kind.dumps);
    const std::vector<size_t> starts =
        TRY(kind.isMlir() ? findCompilations(kind.dumps, pieces)
                          : findLlvmCompilations(kind.dumps, pieces));
    for (size_t i = 0; i < kind.dumps.size(); ++i) {
      if (std::ranges::binary_search(starts, i))
        compilations.emplace_back();
      compilations.back().take(kind, i);
    }
  }
  std::ranges::sort(compilations, {}, [](const Selection &each) { return each.numbers.front(); });
  return compilations;
}

/// Makes a record's dump numbers those of the log.
void renumber(StageRecord &record, const std::vector<int> &numbers) {
  const auto translate = [&](int &dump) { dump = dump == 0 ? 0 : numbers[dump - 1]; };
  translate(record.beforeDump);
  translate(record.afterDump);
  translate(record.stage.parent);
  for (std::optional<Snapshot> *snapshot : {&record.before, &record.after})
    if (*snapshot)
      translate((*snapshot)->dump);
}

Result<void> analyzeCompilation(const Selection &compilation, int number,
                                const WrapperTable &wrappers, TraceWriter &writer,
                                const std::stop_token &stop, TraceContents &contents) {
  const std::vector<LoggedDump> &dumps = compilation.dumps;
  const std::vector<Placement> placements =
      compilation.isMlir() ? TRY(placeDumps(dumps, writer.pieces())) : placeLlvmDumps(dumps);
  std::vector<StageRecord> stages = formStages(dumps, placements, wrappers);
  TRY(compilation.isMlir() ? judgeStages(stages, dumps, placements, writer, stop)
                           : judgeLlvmStages(stages, dumps, writer.pieces(), stop));

  for (size_t i = 0; i < dumps.size(); ++i)
    contents.dumps[compilation.numbers[i] - 1] = {dumps[i].body.margins, dumps[i].body.unit,
                                                  placements[i].path, number};
  for (StageRecord &record : stages) {
    const LoggedDump &own = dumps[record.ownDump() - 1];
    renumber(record, compilation.numbers);
    record.stage.compilation = number;
    // Only the first compilation's input can be stage 0.
    if (own.header.phase != Phase::Input)
      record.stage.index = 1;
    if (own.header.phase != Phase::Input || record.ownDump() == 1)
      contents.stages.push_back(std::move(record));
  }
  return {};
}

/// Puts the stages in log order, and turns each parent from a dump's number into a stage's.
void numberStages(std::vector<StageRecord> &stages) {
  std::ranges::sort(stages, {}, &StageRecord::ownDump);
  for (int index = stages.empty() ? 1 : stages.front().stage.index; StageRecord &record : stages)
    record.stage.index = index++;
  for (StageRecord &record : stages)
    if (int &parent = record.stage.parent; parent != 0)
      parent = std::ranges::lower_bound(stages, parent, {}, &StageRecord::ownDump)->stage.index;
}

} // namespace

Result<void> analyzeLog(std::vector<LoggedDump> dumps, const WrapperTable &wrappers,
                        TraceWriter &writer, const std::stop_token &stop, TraceContents &contents) {
  TRY(writer.pieces().flush());
  contents.dumps.resize(dumps.size());
  int number = 0;
  for (const Selection &compilation : TRY(splitIntoCompilations(std::move(dumps), writer.pieces())))
    TRY(analyzeCompilation(compilation, ++number, wrappers, writer, stop, contents));
  numberStages(contents.stages);
  attributeSegments(contents);
  return {};
}

} // namespace irscope
