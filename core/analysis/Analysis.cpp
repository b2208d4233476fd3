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

/// They are analysed as if they were a log of their own.
using Compilation = std::span<const LoggedDump>;

bool isMlir(const LoggedDump &dump) {
  return dump.header.language == Language::Mlir;
}

/// An MLIR compiler may run LLVM in the middle of its pipeline, so each kind is cut up apart.
Result<std::vector<Compilation>> splitIntoCompilations(std::span<LoggedDump> dumps,
                                                       const PieceStore &pieces) {
  if (!std::ranges::is_partitioned(dumps, isMlir))
    std::ranges::sort(dumps, {},
                      [](const LoggedDump &dump) { return std::pair(!isMlir(dump), dump.number); });
  const std::span mlir(dumps.begin(), std::ranges::partition_point(dumps, isMlir));
  markRoots(mlir);
  std::vector<Compilation> compilations;
  const auto cut = [&](Compilation kind, const std::vector<size_t> &starts) {
    for (size_t i = 0; i < starts.size(); ++i)
      compilations.push_back(
          kind.first(i + 1 < starts.size() ? starts[i + 1] : kind.size()).subspan(starts[i]));
  };
  cut(mlir, TRY(findCompilations(mlir, pieces)));
  cut(dumps.subspan(mlir.size()), TRY(findLlvmCompilations(dumps.subspan(mlir.size()), pieces)));
  std::ranges::sort(compilations, {}, [](Compilation each) { return each.front().number; });
  return compilations;
}

/// Makes a stage's dump numbers those of the log.
void renumber(StageDraft &stage, Compilation dumps) {
  for (int *dump :
       {&stage.beforeDump, &stage.afterDump, &stage.parent, &stage.before.dump, &stage.after.dump})
    *dump = *dump == 0 ? 0 : dumps[*dump - 1].number;
}

Result<void> analyzeCompilation(Compilation dumps, int number, const WrapperTable &wrappers,
                                TraceWriter &writer, const std::stop_token &stop,
                                TraceContents &contents) {
  std::vector<Placement> placements;
  if (isMlir(dumps.front()))
    placements = TRY(placeDumps(dumps, writer.pieces()));
  const PathOf pathOf = [&](int dump) -> const UnitPath & {
    return placements.empty() ? llvmPathOf(dumps[dump - 1]) : placements[dump - 1].path;
  };
  const std::span<StageDraft> stages = addStages(dumps, pathOf, wrappers, contents);
  TRY(isMlir(dumps.front()) ? judgeStages(stages, dumps, placements, writer, contents, stop)
                            : judgeLlvmStages(stages, dumps, writer.pieces(), contents, stop));

  for (int place = 1; const LoggedDump &dump : dumps) {
    DumpDraft &draft = contents.dumps[dump.number - 1];
    draft.margins = dump.body->margins;
    draft.unit = dump.body->unit ? dump.body->unit->id : 0;
    draft.path = contents.lists.add(pathOf(place++));
    draft.compilation = number;
  }
  for (StageDraft &stage : stages) {
    stage.index = dumps[stage.ownDump() - 1].header.phase == Phase::Input ? 0 : 1;
    renumber(stage, dumps);
  }
  return {};
}

/// Puts the stages in log order, and turns each parent from a dump's number into a stage's.
void numberStages(std::vector<StageDraft> &stages) {
  // Only the first compilation's input can be stage 0.
  std::erase_if(stages,
                [](const StageDraft &stage) { return stage.index == 0 && stage.ownDump() != 1; });
  if (!std::ranges::is_sorted(stages, {}, &StageDraft::ownDump))
    std::ranges::sort(stages, {}, &StageDraft::ownDump);
  for (int index = stages.front().index; StageDraft &stage : stages)
    stage.index = index++;
  for (StageDraft &stage : stages)
    if (stage.parent != 0)
      stage.parent =
          std::ranges::lower_bound(stages, stage.parent, {}, &StageDraft::ownDump)->index;
}

} // namespace

Result<void> analyzeLog(std::vector<LoggedDump> dumps, const WrapperTable &wrappers,
                        TraceWriter &writer, const std::stop_token &stop, TraceContents &contents) {
  TRY(writer.pieces().flush());
  // Only the analysis of MLIR stores further units.
  if (std::ranges::none_of(dumps, isMlir))
    writer.seal();
  contents.stages.reserve(dumps.size());
  int number = 0;
  for (const Compilation compilation : TRY(splitIntoCompilations(dumps, writer.pieces())))
    TRY(analyzeCompilation(compilation, ++number, wrappers, writer, stop, contents));
  numberStages(contents.stages);
  attributeSegments(contents);
  return {};
}

} // namespace irscope
