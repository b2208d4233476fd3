#include "replay/bisect/EntryCaveats.h"

#include "replay/bisect/Slowdown.h"
#include "replay/bisect/Wording.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Of each kind of note.
constexpr size_t listedLimit = 4;

class NoteTaker {
public:
  NoteTaker(const ProbeLog &probes, const EntryBisection &answer)
      : probes_(probes), searched_(probes.searched), answer_(answer) {}

  void onCulprit() {
    if (!answer_.culprit)
      return;
    const Culprit &culprit = *answer_.culprit;
    if (culprit.suspects.size() > 1 && culprit.stages.first < culprit.firstBad)
      onRange(culprit);
    if (!culprit.lastGood)
      add(CaveatKind::UnseenInput,
          "No stage gives the expected values. This pass is blamed on the assumption that the "
          "compiler's input does; give --input FILE to check that.");
    if (probes_.rightTranslation)
      add(CaveatKind::Note,
          "Stage {} is right again, although it only translates the code. So this may not be the "
          "fault that the compiled program shows.",
          probes_.indexAt(*probes_.rightTranslation));
    if (culprit.wrapperIsLikely)
      add(CaveatKind::Note,
          "The log shows no nesting, so a change that the wrapper made by itself would show under "
          "this stage too; --mlir-print-ir-before-all would tell them apart.");
    if (resultAt(*searched_.firstBad).nearTolerance)
      add(CaveatKind::Rounding,
          "The differences are slight, and may be rounding; --rtol and --atol let them pass.");
    if (probes_.unmappedCulprit && probes_.unmappedCulprit->status == StageStatus::Ok)
      add(CaveatKind::Mapping,
          "Stage {} is right when its parallel loops run in order. So its iterations race, its "
          "mapping is wrong, or irscope maps it wrongly.",
          culprit.firstBad);
    for (size_t i = 0;
         culprit.permitted.empty() && i < std::min(searched_.furtherChanges.size(), listedLimit);
         ++i) {
      const size_t position = searched_.furtherChanges[i];
      add(CaveatKind::Note,
          "At stage {0} it goes wrong in another way, which may be a second fault: {1}.",
          probes_.indexAt(position), resultAt(position).reason);
    }
  }

  void onHealed() {
    for (size_t i = 0; i < std::min(answer_.passing.size(), listedLimit); ++i)
      add(CaveatKind::Note, "The results are wrong at {}, but later stages are correct again: {}.",
          rangeName(answer_.passing[i]), resultAt(searched_.passing[i].first).reason);
    if (searched_.drift)
      add(CaveatKind::Rounding,
          "From stage {} on, the results differ slightly, within the tolerance: {}.",
          probes_.indexAt(*searched_.drift), resultAt(*searched_.drift).reason);
  }

  void onRounding() {
    if (const std::optional<Drift> &drift = answer_.drift;
        drift && drift->deviation.changedCount > 0)
      add(CaveatKind::Rounding,
          "The results are bit-identical up to {}. {} stage {}, {} of {} elements change, within "
          "the tolerance. The largest error is {:.3g}, at stage {}; the largest distance is {} "
          "ULP.{}",
          stageName(drift->lastIdentical),
          skipsAny({drift->lastIdentical, drift->first}) ? "By" : "At", drift->first,
          drift->deviation.changedCount, drift->deviation.elementCount,
          drift->deviation.largestError, drift->largestAt, drift->deviation.largestUlps,
          drift->deviation.largestUlps > 0 ? " --ulps 0 would blame such a change."
                                           : " Zeros change their sign.");
    else if (drift)
      add(CaveatKind::Rounding,
          "The results are bit-identical up to {}. At stage {}, the printed text changes in its "
          "last digits or in the order of its lines, which was accepted.",
          stageName(drift->lastIdentical), drift->first);
    if (!probes_.hasExpected || answer_.culprit)
      return;
    double largest = 0;
    for (size_t position = 0; position < probes_.results.size(); ++position)
      if (probes_.isOk(position))
        for (const OutputComparison &output : resultAt(position).differences.outputs)
          largest = std::max(largest, output.arrays.largestError);
    if (largest > 0)
      add(CaveatKind::Rounding,
          "Against the expected values, the largest error is {:.3g}, within the tolerance.",
          largest);
  }

  void onLaunch() {
    const auto &[kind, reason] = probes_.interpreter;
    if (kind == OutsideMatch::Kind::Matches)
      add(CaveatKind::Note,
          "Triton's interpreter gives the results of {}, which checks the lowering that the replay "
          "shares.",
          stageName(*answer_.reference));
    else if (kind == OutsideMatch::Kind::Unclear)
      add(CaveatKind::Rounding,
          "Triton's interpreter rounds too differently to check the lowering that the replay "
          "shares: "
          "{}.",
          reason);
    else if (kind == OutsideMatch::Kind::Misses)
      add(CaveatKind::SharedLowering,
          "The results of {} are not those of Triton's interpreter: {}. Either a pass that the "
          "replay lowers it with is at fault, or the interpreter is.",
          stageName(*answer_.reference), reason);
    if (!probes_.unreproduced.empty())
      add(CaveatKind::StandIn, "{}", sentenceOf(probes_.unreproduced));
  }

  void onSkipped() {
    if (answer_.culprit || searched_.firstBad)
      return;
    const int end = probes_.indexAt(searched_.end);
    const auto skipped = std::ranges::count_if(answer_.stages, [&](const StageCheck &stage) {
      return stage.index < end && stage.index == stage.sameAs &&
             stage.status == StageStatus::Skipped;
    });
    if (skipped > 0)
      add(CaveatKind::Note,
          "{} distinct stages in between were not run; --all runs them, and also finds errors that "
          "a later stage undoes.",
          skipped);
  }

  void onMapping() {
    const std::optional<RunResult> &plain = probes_.unmappedReference;
    if (!probes_.mappingFault.empty())
      add(CaveatKind::Mapping,
          "The first stage behaves differently when its parallel loops run in parallel and in "
          "order ({}). Either the iterations race, or irscope maps them wrongly. So all stages "
          "were run with their loops in order.",
          probes_.mappingFault);
    else if (plain && plain->status != StageStatus::Ok && plain->status != StageStatus::Differs)
      add(CaveatKind::Mapping,
          "The reference could not be checked against a lowering with no GPU mapping: {}.",
          plain->reason);
  }

  /// Those of the points that the answer rests on.
  void onReplays() {
    std::set<std::string> said;
    for (const std::optional<size_t> position :
         {searched_.firstBad, searched_.lastGood, probes_.reference}) {
      if (!position)
        continue;
      const std::string where = stageName(probes_.indexAt(*position));
      std::map<CaveatKind, size_t> counts;
      for (const Caveat &caveat : resultAt(*position).caveats)
        if (said.insert(caveat.message).second && ++counts[caveat.kind] <= listedLimit)
          add(caveat.kind, "Approximate at {}: {}.", where, caveat.message);
      for (const std::string &warning : resultAt(*position).warnings)
        if (said.insert(warning).second && ++counts[CaveatKind::Note] <= listedLimit)
          add(CaveatKind::Note, "At {}: {}.", where, warning);
    }
    addCaveats(caveats, probes_.caveats);
  }

  void onTime() {
    if (searched_.firstBad)
      add(CaveatKind::WrongAlready,
          "The results go wrong at stage {}, so the costs from there on may not be comparable: {}.",
          probes_.indexAt(*searched_.firstBad), resultAt(*searched_.firstBad).reason);
    if (probes_.unmappedReference)
      add(CaveatKind::Mapping,
          "Until the pipeline maps its loops to the GPU, the figures are those of irscope's "
          "mapping.");
    if (std::ranges::any_of(answer_.stages, [](const StageCheck &stage) {
          return stage.cost && !isMeasured(stage.cost);
        }))
      add(CaveatKind::Note, "Stages that launch no kernel are left out.");
  }

  Caveats caveats;

private:
  void onRange(const Culprit &culprit) {
    const StageCheck &first = checkAt(culprit.stages.first);
    if (first.index <= culprit.lastGood.value_or(0))
      add(CaveatKind::Note,
          "Stage {} gave correct results, but some passes before it are still suspects, since its "
          "replay does not exercise everything they changed: {}.",
          *culprit.lastGood, whatIsHidden());
    else
      add(CaveatKind::CannotRun,
          "The range cannot be narrowed, since its earlier stages do not run. At stage {}: {}.",
          first.index, first.reason);
  }

  bool skipsAny(const StageRange &range) const {
    return std::ranges::any_of(answer_.stages, [&](const StageCheck &stage) {
      return stage.index > range.first && stage.index < range.last &&
             stage.status == StageStatus::Skipped;
    });
  }

  std::string whatIsHidden() const {
    for (const Caveat &caveat : resultAt(*searched_.lastGood).caveats)
      if ((caveat.kind == CaveatKind::Dropped || caveat.kind == CaveatKind::Redone ||
           caveat.kind == CaveatKind::SplicedLoop) &&
          std::ranges::count(resultAt(*searched_.firstBad).caveats, caveat) == 0)
        return caveat.message;
    return "they ran on a loop or in a nested compile, whose dumps are not of the program";
  }

  template <typename... Args>
  void add(CaveatKind kind, fmt::format_string<Args...> format, Args &&...args) {
    caveats.push_back({kind, fmt::format(format, std::forward<Args>(args)...)});
  }
  const RunResult &resultAt(size_t position) const { return *probes_.results[position]; }
  const StageCheck &checkAt(int index) const {
    return *std::ranges::find(answer_.stages, index, &StageCheck::index);
  }

  const ProbeLog &probes_;
  const SearchResult &searched_;
  const EntryBisection &answer_;
};

} // namespace

Caveats caveatsOf(const BisectRequest &request, const ProbeLog &probes,
                  const EntryBisection &answer) {
  NoteTaker taker(probes, answer);
  if (request.byTime) {
    taker.onTime();
  } else {
    taker.onCulprit();
    taker.onLaunch();
    taker.onHealed();
    taker.onRounding();
  }
  taker.onSkipped();
  taker.onMapping();
  taker.onReplays();
  return std::move(taker.caveats);
}

} // namespace irscope::bisection
