#include "replay/bisect/DispatchEntries.h"

#include "core/producers/Producer.h"
#include "core/trace/ShippedStage.h"
#include "replay/driver/StageCompiler.h"

namespace irscope::bisection {
namespace {

using Names = std::set<std::string>;

Names exportsIn(const UnitPtr &root) {
  Names names;
  forEachUnit(root, {}, [&](const UnitPtr &unit, const UnitPath &) {
    for (const Producer &producer : producers())
      if (unit->operation == producer.runnableExport && !unit->symbol.empty())
        names.insert(unit->symbol);
  });
  return names;
}

/// What a stage may have changed, once the program has dispatches.
struct Reach {
  /// The dispatches.
  Names exports;
  /// It ran on one top-level operation of the program.
  bool isNested = false;
};

/// By stage. The first is that of the first dump of the program that shows an export.
Result<std::map<int, Reach>> reachesOf(const Trace &trace, const StageSpan &compilation) {
  std::map<int, Reach> reaches;
  // The exports of each top-level operation, as of the program's last dump.
  std::vector<Names> tops;
  for (const auto &[index, scope] : *compilation.scopes) {
    const StageRecord record = TRY(trace.stageRecord(index));
    if (!record.after || isShipped(record.stage) || scope.shownAt != index)
      continue;
    const DumpRecord dump = TRY(trace.dump(record.after->dump));
    Reach reach{.isNested = scope.part != nullptr};
    if (!reach.isNested && dump.unit) {
      tops.clear();
      for (const UnitPtr &child : dump.unit->children)
        reach.exports.merge(Names(tops.emplace_back(exportsIn(child))));
    } else if (dump.path.size() > 1 && dump.path[1] < tops.size()) {
      reach.exports = tops[dump.path[1]];
    }
    if (!reaches.empty() || !reach.exports.empty())
      reaches[index] = std::move(reach);
  }
  return reaches;
}

DispatchEntry dispatchOf(const StageSpan &compilation, const std::map<int, Reach> &reaches,
                         Signature signature) {
  const int first = reaches.begin()->first;
  const std::string name = signature.entry;
  DispatchEntry dispatch{{.signature = std::move(signature),
                          .firstStage = first,
                          .definedAt = first,
                          .isPiece = true}};
  int last = first;
  for (const Stage *stage : compilation.stages) {
    const auto reach = reaches.find(stage->index);
    if (reach == reaches.end()) {
      last = isShipped(*stage) ? stage->index : last;
    } else if (reach->second.exports.contains(name)) {
      last = stage->index;
      if (reach->second.isNested)
        dispatch.ownStages.push_back(last);
    } else if (reach->second.isNested) {
      dispatch.entry.foreignStages.insert(stage->index);
    }
  }
  dispatch.span = compilation.upTo(last);
  return dispatch;
}

} // namespace

Result<DispatchEntries> findDispatchEntries(const CachedExecutor &executor,
                                            const StageSpan &compilation) {
  const std::map<int, Reach> reaches = TRY(reachesOf(executor.trace(), compilation));
  if (reaches.empty())
    return {};
  const auto &[stage, reach] = *reaches.begin();
  const CompileRequest request = executor.compileRequest(stage, Side::After);
  const Result<std::vector<Signature>> signatures =
      StageCompiler(executor.trace(), request).entriesAsShown();
  if (!signatures && signatures.error().kind == ErrorKind::Cancelled)
    return tl::unexpected(signatures.error());

  DispatchEntries found{stage};
  const auto family = std::make_shared<Names>();
  for (Signature &signature : callable(signatures.value_or(std::vector<Signature>()))) {
    if (!reach.exports.contains(signature.entry) || !family->insert(signature.entry).second)
      continue;
    DispatchEntry dispatch = dispatchOf(compilation, reaches, std::move(signature));
    dispatch.entry.family = family;
    if (!dispatch.span.stages.empty())
      found.all.push_back(std::move(dispatch));
  }
  return found;
}

} // namespace irscope::bisection
