#include "replay/bisect/StageSpan.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/ShippedStage.h"

#include <algorithm>
#include <ranges>
#include <span>

namespace irscope::bisection {

namespace {

Result<void> findNested(const Trace &trace, StageSpan &compilation) {
  // Backwards, since the last stage of each tells its first.
  std::vector<StageSpan> &nested = compilation.nested;
  for (const Stage *stage : compilation.stages | std::views::reverse) {
    if (nested.empty() || stage->index < nested.back().nestedStart) {
      const int start = TRY(startOfNestedCompile(trace, stage->index));
      if (start == 0)
        continue;
      nested.push_back(
          {.number = compilation.number,
           .startsAtResult =
               compilation.startsAtResult && compilation.stages.front()->index >= start,
           .scopes = std::make_shared<PassScopes>(TRY(nestedScopesOf(trace, start, stage->index))),
           .nestedStart = start});
    }
    nested.back().stages.insert(nested.back().stages.begin(), stage);
  }
  std::ranges::reverse(nested);
  return {};
}

} // namespace

Result<std::vector<StageSpan>> compilationsOf(const Trace &trace, std::optional<int> from,
                                              std::optional<int> to) {
  for (const std::optional<int> limit : {from, to})
    if (limit.value_or(0) != 0)
      TRY(trace.stage(*limit));
  std::map<int, StageSpan> found;
  std::set<int> begun;
  for (const Stage &stage : trace.stages()) {
    const bool isFirst = begun.insert(stage.compilation).second;
    if (stage.index < from.value_or(0) || stage.index > to.value_or(stage.index))
      continue;
    StageSpan &compilation = found[stage.compilation];
    compilation.number = stage.compilation;
    compilation.stages.push_back(&stage);
    compilation.startsAtResult |= from == stage.index;
    if (!isFirst || from == stage.index)
      continue;
    // A wrapper starts before the passes that it runs, and is numbered after them.
    Stage outermost = stage;
    while (outermost.parent > outermost.index)
      outermost = TRY(trace.stage(outermost.parent));
    if (stage.index == 1 && trace.stage(0))
      compilation.input = {0, Side::After};
    else if (TRY(trace.stageRecord(outermost.index)).before)
      compilation.input = {outermost.index, Side::Before};
  }
  if (found.empty())
    return fail(ErrorKind::BadInput, "{}: there is no stage to bisect{}", trace.sourceName(),
                from || to ? " between --from and --to" : "");
  std::vector<StageSpan> compilations;
  compilations.reserve(found.size());
  for (auto &[number, compilation] : found) {
    compilation.scopes = std::make_shared<PassScopes>(
        TRY(passScopesOf(trace, number, compilation.stages.back()->index)));
    TRY(findNested(trace, compilation));
    compilations.push_back(std::move(compilation));
  }
  return compilations;
}

StageSpan StageSpan::from(int stage) const {
  StageSpan rest{.number = number,
                 .stages = stages,
                 .startsAtResult = true,
                 .scopes = scopes,
                 .launches = launches,
                 .nestedStart = nestedStart,
                 .nested = nested};
  std::erase_if(rest.stages, [&](const Stage *each) { return each->index < stage; });
  return rest;
}

StageSpan StageSpan::upTo(int stage) const {
  StageSpan start = *this;
  std::erase_if(start.stages, [&](const Stage *each) { return each->index > stage; });
  return start;
}

bool mayChange(const Stage &stage, const Entry &entry) {
  // A container may bear the name of an entry.
  const bool isElsewhere = entry.family && entry.family->contains(stage.symbol) &&
                           stage.symbol != entry.signature.entry &&
                           !stage.operation.ends_with("module");
  return stage.verdict != Verdict::NoOp && !stage.cosmetic && !isElsewhere &&
         !entry.foreignStages.contains(stage.index);
}

std::vector<ProbePoint> pointsOf(const StageSpan &compilation, const Entry &entry) {
  std::vector<ProbePoint> points;
  if (compilation.input && entry.firstStage <= compilation.stages.front()->index)
    points.push_back(*compilation.input);
  bool followsShipped = false;
  for (const Stage *stage : compilation.stages) {
    if (!irLanguage(stage->language).isRunnable || stage->index < entry.firstStage)
      continue;
    const bool leavesPtx = std::exchange(followsShipped, isShipped(*stage));
    const bool isAside = std::ranges::any_of(compilation.nested, [&](const StageSpan &nested) {
      return stage->index >= nested.nestedStart && stage->index <= nested.stages.back()->index;
    });
    points.push_back({stage->index, Side::After,
                      (mayChange(*stage, entry) && !isAside) || points.empty() || leavesPtx});
    if (const auto known = entry.priorities.find(stage->index); known != entry.priorities.end())
      points.back().priority = known->second;
  }
  return points;
}

Result<bool> showsWholeProgram(const Trace &trace, int stage) {
  return stage == 0 || TRY(trace.dump(TRY(trace.stageRecord(stage)).ownDump())).path.empty() ||
         TRY(startOfNestedCompile(trace, stage)) == stage;
}

Result<bool> mayStartAnotherProgram(const Trace &trace, const Stage &stage) {
  std::vector<std::string_view> before;
  std::vector<std::string_view> after;
  // A pipeline that only moves on to the next function has not started over.
  bool ranOnSameUnit = false;
  for (const Stage &each : trace.stages()) {
    if (each.compilation != stage.compilation)
      continue;
    std::vector<std::string_view> &passes = each.index < stage.index ? before : after;
    if (std::ranges::count(passes, each.pass) == 0)
      passes.emplace_back(each.pass);
    ranOnSameUnit |=
        each.index < stage.index && each.pass == stage.pass && each.symbol == stage.symbol;
  }
  return ranOnSameUnit && before == after && TRY(trace.stageRecord(stage.index)).beforeDump == 0;
}

Result<int> likelyWrapperOf(const Trace &trace, const Stage &stage) {
  const StageRecord own = TRY(trace.stageRecord(stage.index));
  if (!irLanguage(stage.language).nestsOperations() || own.beforeDump != 0 || !own.after)
    return 0;
  // A wrapper prints last, after an unbroken row of passes within its unit.
  std::vector<UnitPath> row{own.after->path};
  for (const Stage &later : std::span(trace.stages()).subspan(stage.index)) {
    const std::optional<Snapshot> result = TRY(trace.stageRecord(later.index)).after;
    if (later.compilation != stage.compilation || !result || row.back().empty())
      break;
    if (later.wrapper &&
        std::ranges::all_of(row, [&](const UnitPath &path) { return covers(result->path, path); }))
      return later.index;
    row.push_back(result->path);
  }
  return 0;
}

} // namespace irscope::bisection
