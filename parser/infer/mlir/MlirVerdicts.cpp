#include "parser/infer/mlir/MlirVerdicts.h"

#include "core/query/equivalence/mlir/MlirComparer.h"
#include "parser/infer/Advice.h"
#include "parser/infer/mlir/NestedDumpUndo.h"
#include "parser/infer/mlir/Similarity.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

constexpr const char *skippedRegions = "regions are not printed; drop --mlir-print-skip-regions";

/// The units that have been dumped since some event.
class DumpedSince {
public:
  void restart() { paths_.emplace(); }
  void note(const UnitPath &path) {
    if (paths_)
      paths_->insert(path);
  }

  /// Whether the event has happened, and no dump has shown all of this unit since.
  bool lacks(UnitPath path) const {
    for (; paths_ && !path.empty(); path.pop_back())
      if (paths_->contains(path))
        return false;
    return paths_ && !paths_->contains({});
  }

private:
  std::optional<std::set<UnitPath>> paths_;
};

class MlirChangeDetector {
public:
  MlirChangeDetector(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                     std::span<const Placement> placements, TraceWriter &writer,
                     TraceContents &contents)
      : dumps_(dumps), placements_(placements), writer_(writer), contents_(contents),
        comparer_(writer.pieces()), advice_(dumps), stageOf_(dumps.size() + 1) {
    for (StageDraft &stage : stages)
      stageOf_[stage.beforeDump] = stageOf_[stage.afterDump] = &stage;
  }

  Result<void> take(int number) {
    const LoggedDump &dump = dumps_[number - 1];
    const UnitPath &path = placements_[number - 1].path;
    StageDraft &stage = *stageOf_[number];
    if (!dump.body->unit) {
      VerdictDraft::unknown(dump.body->problem).applyTo(stage, contents_.names);
      unreadLine_ = dump.line;
      sinceUnread_.restart();
      awaiting_.clear();
      return {};
    }

    const PrintedUnit printed{dump.body->unit,
                              path.empty() ? dump.body->margins : state_.margins()};
    TRY(settleAwaiting(number, printed));
    if (number == stage.afterDump) {
      stage.after = contents_.pack({number, path});
      TRY(verdictOfAfter(stage, printed)).applyTo(stage, contents_.names);
    } else {
      stage.before = contents_.pack({number, path});
      inputs_[number] = printed;
    }

    state_.splice({dump.body->margins, dump.body->unit, path});
    noteNestedDump(path, dump.header.phase);
    if (stage.afterDump == 0) {
      advice_.unknown("no later dump shows this operation", "add --mlir-print-ir-after-all")
          .applyTo(stage, contents_.names);
      awaiting_[path] = {&stage};
    }
    sawFailure_ |= dump.header.failed;
    sinceUnread_.note(path);
    sinceInput_.note(path);
    sinceGuess_.note(path);
    if (!placements_[number - 1].certain)
      sinceGuess_.restart();
    if (dump.header.phase == Phase::Input)
      sinceInput_.restart();
    return {};
  }

  /// Nested Before dumps can show a change even where the container is never dumped again.
  Result<void> finish() {
    for (const auto &[path, awaiting] : awaiting_) {
      StageDraft &stage = *awaiting.stage;
      const PrintedUnit &input = inputs_.at(stage.beforeDump);
      const UnitPtr result = TRY(awaiting.nested.undoIn(input.unit, writer_));
      if (!result ||
          TRY(detector(stage, input, {result, input.margins})).verdict != Verdict::Changed)
        continue;
      VerdictDraft::changed("the log shows its result only for the operations dumped after it")
          .applyTo(stage, contents_.names);
      stage.after = contents_.pack({stage.beforeDump, path, {result}});
    }
    return {};
  }

private:
  /// A stage with only a Before dump.
  struct Awaiting {
    StageDraft *stage = nullptr;
    NestedDumpUndo nested;
  };

  /// One thread does not always settle it, and the log does not say how many there were.
  VerdictDraft whichOfTheName() const {
    return advice_.unknown(
        "several operations have one name, and the log does not tell which each dump is of",
        "add --mlir-print-ir-module-scope, with --mlir-disable-threading");
  }

  Result<VerdictDraft> verdictOfAfter(StageDraft &stage, const PrintedUnit &result) {
    const int number = stage.afterDump;
    const Placement &placement = placements_[number - 1];
    if (const auto input = inputs_.extract(stage.beforeDump))
      return detector(stage, input.mapped(), result);
    if (!dumps_[number - 1].isRun() && number == 1)
      return VerdictDraft::unknown("this is IR alone, with no pass to judge");
    if (!placement.certain)
      return whichOfTheName();

    if (const UnitPtr input = state_.at(placement.path)) {
      stage.before = contents_.pack({number - 1, placement.path});
      VerdictDraft finding = TRY(detector(stage, {input, state_.margins()}, result));
      if (finding.verdict == Verdict::Changed && sinceUnread_.lacks(placement.path))
        return VerdictDraft::unknown(
            fmt::format("the IR differs, but that may be the work of the pass "
                        "whose dump at line {} cannot be read",
                        unreadLine_));
      if (finding.verdict == Verdict::Changed && input->has(Unit::Container) &&
          sinceGuess_.lacks(placement.path))
        return whichOfTheName();
      if (finding.verdict == Verdict::Changed && sinceInput_.lacks(placement.path) &&
          dumps_[number - 1].isRun())
        return weighChangeToInput(finding, *input, *result.unit);
      return finding;
    }
    if (placement.path.empty() && TRY(changesLooseUnits(result))) {
      stage.before = contents_.pack({number - 1, {}});
      return VerdictDraft::changed(
          "earlier dumps show only parts of the module, so its diff also lists the rest");
    }
    return advice_.unknown("no earlier dump shows this operation",
                           "add --mlir-print-ir-before-all, or give the source with --input");
  }

  /// The input was not printed by the compiler that made the log.
  Result<VerdictDraft> weighChangeToInput(const VerdictDraft &finding, const Unit &input,
                                          const Unit &result) {
    if (finding.cosmetic)
      return VerdictDraft{Verdict::NoOp, "locations are not compared with the input"};
    const PieceStore &pieces = writer_.pieces();
    if (result.has(Unit::SkipsRegions))
      return VerdictDraft::unknown(skippedRegions);
    // Another release puts attributes elsewhere in generic form.
    const bool isPrintedAlike = dumps_.front().isPrinted && !result.has(Unit::ElidesConstants) &&
                                !result.has(Unit::Generic);
    if (isPrintedAlike ||
        !TRY(haveSameOperations(TRY(pieces.read(input)), TRY(pieces.read(result)))))
      return finding;
    return VerdictDraft::unknown(
        "the input has the same operations, and may differ only in spelling; "
        "give it as the compiler prints it, or add --mlir-print-ir-before-all");
  }

  Result<VerdictDraft> detector(const StageDraft &stage, const PrintedUnit &input,
                                const PrintedUnit &result) {
    const Result<Equivalence> equivalence = comparer_.compare(input, result);
    if (!equivalence && equivalence.error().kind != ErrorKind::BadInput)
      return tl::unexpected(equivalence.error());
    if (!equivalence)
      return VerdictDraft::unknown(equivalence.error().message);
    if (*equivalence == Equivalence::FormsDiffer) {
      // Since headers have had arguments, the printer falls back to generic form only on invalid
      // IR.
      if (result.unit->has(Unit::Generic) && !stage.argument.empty() && !sawFailure_ &&
          !sinceInput_.lacks({}))
        return VerdictDraft::changed("the IR no longer verifies, so it is in generic form");
      return advice_.unknown("only one side is in generic form", "add --mlir-print-op-generic");
    }
    if (*equivalence != Equivalence::Different && result.unit->has(Unit::SkipsRegions))
      return VerdictDraft::unknown(skippedRegions);
    if (*equivalence != Equivalence::Same)
      return VerdictDraft{Verdict::Changed, {}, *equivalence == Equivalence::LocationsDiffer};
    return VerdictDraft{Verdict::NoOp, result.unit->has(Unit::ElidesConstants)
                                           ? "elided constants are not compared"
                                           : ""};
  }

  /// Whether the first dump of the root lacks, or differs in, a symbol that was dumped alone.
  Result<bool> changesLooseUnits(const PrintedUnit &root) {
    // With the duplicates, the place of the last that matched. The next is mostly beside it.
    std::unordered_map<std::string, std::pair<std::vector<UnitPtr>, size_t>> shown;
    forEachUnit(root.unit, {}, [&](const UnitPtr &unit, const UnitPath &) {
      shown[unit->key()].first.push_back(unit);
    });
    for (const UnitPtr &loose : state_.looseUnits()) {
      bool survives = loose->symbol.empty() || root.unit->has(Unit::SkipsRegions);
      auto &[same, place] = shown[loose->key()];
      for (size_t step = 0; step < same.size() && !survives; ++step) {
        place = (step % 2 == 1 ? place + step : place + same.size() - step) % same.size();
        const Result<Equivalence> equivalence =
            comparer_.compare({loose, {}}, {same[place], root.margins});
        survives = !equivalence || *equivalence != Equivalence::Different;
      }
      if (!survives && unreadLine_ == 0)
        return true;
    }
    return false;
  }

  void noteNestedDump(const UnitPath &path, Phase phase) {
    for (UnitPath outer = path; !outer.empty() && !awaiting_.empty();) {
      outer.pop_back();
      if (const auto found = awaiting_.find(outer); found != awaiting_.end())
        found->second.nested.note(state_, path, phase == Phase::Before);
    }
  }

  /// Gives the stages that have only a Before dump their result, where this dump shows it.
  Result<void> settleAwaiting(int number, const PrintedUnit &printed) {
    const UnitPath &path = placements_[number - 1].path;
    auto next = awaiting_.lower_bound(path);
    for (; next != awaiting_.end() && covers(path, next->first); next = awaiting_.erase(next)) {
      const auto &[stage, nested] = next->second;
      const PrintedUnit input = inputs_.extract(stage->beforeDump).mapped();
      const std::optional<UnitPath> resultPath = follow(next->first, path, printed.unit);
      if (!resultPath)
        continue;
      UnitPtr shown = printed.unit;
      for (size_t level = std::max<size_t>(path.size(), 1); level < resultPath->size(); ++level)
        shown = shown->children[(*resultPath)[level]];
      const UnitPtr own = nested.empty() ? shown : TRY(nested.undoIn(shown, writer_));
      VerdictDraft finding = TRY(detector(*stage, input, {own ? own : shown, printed.margins}));
      const bool shared = !own || stageOf_[number]->afterDump == number;
      if (!placements_[number - 1].certain || !placements_[stage->beforeDump - 1].certain)
        finding = whichOfTheName();
      else if (shared && finding.verdict == Verdict::Changed)
        finding = advice_.unknown("other passes ran before the next dump of this operation",
                                  "add --mlir-print-ir-after-all");
      else
        stage->after = contents_.pack(
            {number, *resultPath, own && own != shown ? std::vector{own} : std::vector<UnitPtr>()});
      finding.applyTo(*stage, contents_.names);
    }
    return {};
  }

  /// Where the unit now at `inner` will be, once `unit` replaces the one at `outer`.
  std::optional<UnitPath> follow(const UnitPath &inner, const UnitPath &outer, UnitPtr unit) {
    if (inner == outer)
      return outer;
    UnitPath moved = outer.empty() ? UnitPath{0} : outer;
    if (outer.empty() && (!state_.hasRoot() || inner.front() != 0))
      return findLoose(state_.at(inner), unit);
    for (size_t level = moved.size(); level < inner.size(); ++level) {
      const UnitPtr old = state_.at({inner.begin(), inner.begin() + level + 1});
      const auto isOld = [&](const UnitPtr &child) { return old && child->key() == old->key(); };
      // Nested passes leave their siblings in place.
      const bool stays =
          inner[level] < unit->children.size() && isOld(unit->children[inner[level]]);
      if (!stays && std::ranges::count_if(unit->children, isOld) != 1)
        return std::nullopt;
      moved.push_back(stays ? inner[level]
                            : std::ranges::find_if(unit->children, isOld) - unit->children.begin());
      unit = unit->children[moved.back()];
    }
    return moved;
  }

  std::optional<UnitPath> findLoose(const UnitPtr &loose, const UnitPtr &root) {
    if (std::exchange(searchedRoot_, root) != root) {
      pathsInRoot_.clear();
      forEachUnit(root, {0}, [&](const UnitPtr &unit, const UnitPath &path) {
        if (path.size() > 1)
          pathsInRoot_[unit->key()].push_back(path);
      });
    }
    if (!loose)
      return std::nullopt;
    const std::vector<UnitPath> &found = pathsInRoot_[loose->key()];
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
  }

  std::span<const LoggedDump> dumps_;
  std::span<const Placement> placements_;
  TraceWriter &writer_;
  TraceContents &contents_;
  MlirComparer comparer_;
  Advice advice_;
  std::vector<StageDraft *> stageOf_;
  ProgramState state_;
  /// The Before dumps whose stages have no verdict yet.
  std::unordered_map<int, PrintedUnit> inputs_;
  std::map<UnitPath, Awaiting> awaiting_;
  /// The root in which loose units were last looked for, and its units by their keys.
  UnitPtr searchedRoot_;
  std::map<std::string, std::vector<UnitPath>> pathsInRoot_;
  bool sawFailure_ = false;
  int64_t unreadLine_ = 0;
  DumpedSince sinceUnread_;
  DumpedSince sinceInput_;
  /// Since a dump was placed without certainty.
  DumpedSince sinceGuess_;
};

} // namespace

Result<void> inferMlirVerdicts(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                               std::span<const Placement> placements, TraceWriter &writer,
                               TraceContents &contents, const std::stop_token &stop) {
  MlirChangeDetector detector(stages, dumps, placements, writer, contents);
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    TRY(detector.take(number));
  }
  return detector.finish();
}

} // namespace irscope
