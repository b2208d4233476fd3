#include "core/analysis/Verdicts.h"

#include "core/analysis/ProgramState.h"
#include "core/analysis/UnitComparer.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

void setVerdict(Stage &stage, Verdict verdict, std::string reason = {}) {
  stage.verdict = verdict;
  stage.reason = std::move(reason);
  stage.cosmetic = false;
}

class Judge {
public:
  Judge(std::span<StageRecord> stages, std::span<const LoggedDump> dumps,
        std::span<const Placement> placements, const PieceStore &pieces)
      : dumps_(dumps), placements_(placements), comparer_(pieces), stageOf_(dumps.size() + 1) {
    for (StageRecord &record : stages)
      stageOf_[record.beforeDump] = stageOf_[record.afterDump] = &record;
  }

  Result<void> take(int number) {
    const LoggedDump &dump = dumps_[number - 1];
    const UnitPath &path = placements_[number - 1].path;
    StageRecord &record = *stageOf_[number];
    if (!dump.body.unit) {
      setVerdict(record.stage, Verdict::Unknown, dump.body.problem);
      unreadLine_ = dump.line;
      seenSinceUnread_.clear();
      awaiting_.clear();
      return {};
    }

    const PrintedUnit printed{dump.body.unit, path.empty() ? dump.body.margins : state_.margins()};
    TRY(settleAwaiting(number, printed));
    if (number == record.afterDump) {
      record.after = Snapshot{number, path};
      TRY(judgeAfter(record, printed));
    } else {
      record.before = Snapshot{number, path};
      inputs_[number] = printed;
      if (record.afterDump == 0)
        await(record);
    }

    state_.splice({dump.body.margins, dump.body.unit, path});
    sawFailure_ |= dump.header.failed;
    if (unreadLine_ != 0)
      seenSinceUnread_.insert(path);
    return {};
  }

private:
  /// A stage with only a Before dump.
  struct Awaiting {
    StageRecord *record = nullptr;
    bool nestedDumpsFollow = false;
  };

  Result<void> judgeAfter(StageRecord &record, const PrintedUnit &result) {
    const int number = record.afterDump;
    const Placement &placement = placements_[number - 1];
    Stage &stage = record.stage;
    if (const auto input = inputs_.extract(record.beforeDump))
      return judge(stage, input.mapped(), result);

    if (dumps_[number - 1].header.phase == Phase::Alone) {
      setVerdict(stage, Verdict::Unknown, "the file is IR alone, with no pass to judge");
    } else if (!placement.certain) {
      setVerdict(stage, Verdict::Unknown,
                 "several operations have this name, and the log does not tell which one this is; "
                 "add --mlir-disable-threading");
    } else if (const UnitPtr input = state_.at(placement.path)) {
      record.before = Snapshot{number - 1, placement.path};
      TRY(judge(stage, {input, state_.margins()}, result));
      if (stage.verdict == Verdict::Changed && missedDumpOf(placement.path))
        setVerdict(stage, Verdict::Unknown,
                   fmt::format("the IR differs, but that may be the work of the pass whose dump at "
                               "line {} cannot be read",
                               unreadLine_));
    } else if (placement.path.empty() && TRY(changesLooseUnits(result))) {
      record.before = Snapshot{number - 1, {}};
      setVerdict(stage, Verdict::Changed,
                 "earlier dumps show only parts of the module, so its diff also lists the rest");
    } else {
      setVerdict(stage, Verdict::Unknown,
                 "no earlier dump shows this operation; add --mlir-print-ir-before-all");
    }
    return {};
  }

  Result<void> judge(Stage &stage, const PrintedUnit &input, const PrintedUnit &result) {
    const Result<Likeness> likeness = comparer_.compare(input, result);
    if (!likeness && likeness.error().kind != ErrorKind::BadInput)
      return tl::unexpected(likeness.error());
    if (!likeness) {
      setVerdict(stage, Verdict::Unknown, likeness.error().message);
    } else if (*likeness == Likeness::FormsDiffer) {
      // Since headers have had arguments, the printer falls back to generic form only on invalid
      // IR.
      if (result.unit->has(Unit::Generic) && !stage.argument.empty() && !sawFailure_)
        setVerdict(stage, Verdict::Changed, "the IR no longer verifies, so it is in generic form");
      else
        setVerdict(stage, Verdict::Unknown,
                   "only one side is in generic form; add --mlir-print-op-generic");
    } else if (*likeness != Likeness::Different && result.unit->has(Unit::SkipsRegions)) {
      setVerdict(stage, Verdict::Unknown,
                 "regions are not printed; drop --mlir-print-skip-regions");
    } else if (*likeness != Likeness::Same) {
      setVerdict(stage, Verdict::Changed);
      stage.cosmetic = *likeness == Likeness::LocationsDiffer;
    } else {
      setVerdict(stage, Verdict::NoOp,
                 result.unit->has(Unit::ElidesConstants) ? "elided constants are not compared"
                                                         : "");
    }
    return {};
  }

  /// Whether the first dump of the root lacks, or differs in, a symbol that was dumped alone.
  Result<bool> changesLooseUnits(const PrintedUnit &root) {
    std::unordered_multimap<std::string, UnitPtr> shown;
    forEachUnit(root.unit, {},
                [&](const UnitPtr &unit, const UnitPath &) { shown.emplace(unit->key(), unit); });
    for (const UnitPtr &loose : state_.looseUnits()) {
      bool survives = loose->symbol.empty() || root.unit->has(Unit::SkipsRegions);
      for (auto [same, end] = shown.equal_range(loose->key()); same != end && !survives; ++same) {
        const Result<Likeness> likeness =
            comparer_.compare({loose, {}}, {same->second, root.margins});
        survives = !likeness || *likeness != Likeness::Different;
      }
      if (!survives && unreadLine_ == 0)
        return true;
    }
    return false;
  }

  /// Whether an unreadable dump may have been the last to show this unit.
  bool missedDumpOf(UnitPath path) const {
    for (; !path.empty(); path.pop_back())
      if (seenSinceUnread_.contains(path))
        return false;
    return unreadLine_ != 0 && !seenSinceUnread_.contains({});
  }

  void await(StageRecord &record) {
    setVerdict(record.stage, Verdict::Unknown,
               "no later dump shows this operation; add --mlir-print-ir-after-all");
    awaiting_[record.before->path] = {&record};
  }

  /// Gives the stages that have only a Before dump their result, where this dump shows it.
  Result<void> settleAwaiting(int number, const PrintedUnit &printed) {
    const UnitPath &path = placements_[number - 1].path;
    for (UnitPath outer = path; !outer.empty() && !awaiting_.empty();) {
      outer.pop_back();
      if (const auto found = awaiting_.find(outer); found != awaiting_.end())
        found->second.nestedDumpsFollow = true;
    }
    auto next = awaiting_.lower_bound(path);
    for (; next != awaiting_.end() && covers(path, next->first); next = awaiting_.erase(next)) {
      StageRecord &record = *next->second.record;
      const PrintedUnit input = inputs_.extract(record.beforeDump).mapped();
      const std::optional<UnitPath> resultPath = follow(next->first, path, printed.unit);
      if (!resultPath)
        continue;
      UnitPtr result = printed.unit;
      for (size_t level = std::max<size_t>(path.size(), 1); level < resultPath->size(); ++level)
        result = result->children[(*resultPath)[level]];
      TRY(judge(record.stage, input, {result, printed.margins}));
      const bool shared = next->second.nestedDumpsFollow || stageOf_[number]->afterDump == number;
      if (shared && record.stage.verdict == Verdict::Changed)
        setVerdict(record.stage, Verdict::Unknown,
                   "other passes ran before the next dump of this operation; add "
                   "--mlir-print-ir-after-all");
      else
        record.after = Snapshot{number, *resultPath};
    }
    return {};
  }

  /// Where the unit now at `inner` will be, once `unit` replaces the one at `outer`.
  std::optional<UnitPath> follow(const UnitPath &inner, const UnitPath &outer, UnitPtr unit) const {
    if (inner == outer)
      return outer;
    UnitPath moved = outer.empty() ? UnitPath{0} : outer;
    const bool loose = outer.empty() && (!state_.hasRoot() || inner.front() != 0);
    for (size_t level = loose ? 0 : moved.size(); level < inner.size(); ++level) {
      const UnitPtr old = state_.at({inner.begin(), inner.begin() + level + 1});
      const auto isOld = [&](const UnitPtr &child) { return old && child->key() == old->key(); };
      if (std::ranges::count_if(unit->children, isOld) != 1)
        return std::nullopt;
      moved.push_back(std::ranges::find_if(unit->children, isOld) - unit->children.begin());
      unit = unit->children[moved.back()];
    }
    return moved;
  }

  std::span<const LoggedDump> dumps_;
  std::span<const Placement> placements_;
  UnitComparer comparer_;
  std::vector<StageRecord *> stageOf_;
  ProgramState state_;
  /// The Before dumps whose stages have no verdict yet.
  std::unordered_map<int, PrintedUnit> inputs_;
  std::map<UnitPath, Awaiting> awaiting_;
  bool sawFailure_ = false;
  int64_t unreadLine_ = 0;
  std::set<UnitPath> seenSinceUnread_;
};

} // namespace

Result<void> judgeStages(std::span<StageRecord> stages, std::span<const LoggedDump> dumps,
                         std::span<const Placement> placements, const PieceStore &pieces,
                         const std::stop_token &stop) {
  Judge judge(stages, dumps, placements, pieces);
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    TRY(judge.take(number));
  }
  return {};
}

} // namespace irscope
