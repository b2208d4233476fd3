#include "replay/bisect/inputs/InputChoice.h"

#include "replay/bisect/EntryBisector.h"
#include "replay/bisect/Lookahead.h"
#include "replay/bisect/Wording.h"
#include "replay/bisect/inputs/FirstInput.h"
#include "replay/bisect/inputs/InputSearch.h"
#include "replay/bisect/inputs/LaunchFacts.h"
#include "replay/bisect/inputs/Shrink.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/StageCompiler.h"

#include <fmt/ranges.h>

namespace irscope::bisection {
namespace {

/// For each argument, and each second of the budget.
constexpr double inputsPerArgumentAndSecond = 16;
/// Inputs that seem to tell the ends apart, and on which a bisection then blames no pass.
constexpr int mostFalseLeads = 3;
constexpr double leastShrinkSeconds = 1;

bool blames(const ProbeLog &probes) {
  return probes.searched.firstBad && probes.undefinedBy.empty() && probes.earlierFault.empty() &&
         probes.permitted.empty() && !probes.firstBadIsRight;
}

/// Expected values go with the user's inputs, and a callee with those of its caller.
bool keepsFirstInput(const BisectRequest &request, const Entry &entry, bool withUserValues) {
  return (withUserValues && !request.expected.empty()) || entry.isCallee;
}

class InputChooser {
public:
  InputChooser(EntryCode &code, const StageSpan &compilation, const Entry &entry,
               const InputPolicy &policy, InputSpace space)
      : code_(code), request_(code.executor().request()), entry_(entry), policy_(policy),
        points_(pointsOf(compilation, entry)), space_(std::move(space)) {}

  /// Bisects on the first input.
  Result<void> start() {
    facts_.startsAtEnds = policy_.startsAtEnds && (space_.launch() != nullptr || entry_.isPiece);
    facts_.hasCheckedPieces = !entry_.priorities.empty();
    if (policy_.withUserValues)
      facts_.expected = request_.expected;
    if (keepsFirstInput()) {
      TRY(space_.requireNoGuesses());
      return adopt(space_.guess(1));
    }
    if (hasRealInput())
      return startOnRealInput();
    first_ = policy_.start != nullptr ? policy_.start->first
                                      : TRY(findFirstInput(code_, points_, space_));
    return adopt(first_.input);
  }

  const ProbeLog &probes() const { return probes_; }

  /// Follows start().
  Result<ProbeLog> searchAndFinish() {
    if (keepsFirstInput())
      return finish();
    // The user's tolerance was chosen for results of that size.
    if (request_.tolerance.absolute || request_.tolerance.relative)
      space_.keepFloats();
    if (first_.isLarge && !blames(probes_))
      notes_.push_back(
          {CaveatKind::WeakInputs, "Only one input was tried, since the model is large."});
    if (!request_.byTime && policy_.searchSeconds > 0 && !first_.isLarge) {
      if (!probes_.searched.firstBad || !probes_.permitted.empty())
        TRY(search());
      if (blames(probes_) && space_.launch() == nullptr)
        TRY(shrinkInput());
    }
    if (!blames(probes_))
      noteFirstInput(first_.input, first_.flaw);
    return finish();
  }

private:
  bool keepsFirstInput() const {
    return bisection::keepsFirstInput(request_, entry_, policy_.withUserValues);
  }

  bool hasRealInput() const {
    return space_.launch() != nullptr && !space_.hasMadeUpTensors() &&
           !request_.replay.compile.launch.grid &&
           (!policy_.withUserValues || request_.replay.arguments.empty());
  }

  Result<void> startOnRealInput() {
    InputFacts facts = facts_;
    TRY(addRecordedResults(code_.executor().trace(), space_, facts));
    const auto bisectOnInput = [&] {
      return bisection::bisectOn(code_, points_, space_.make(input_), input_.launch, facts);
    };
    input_ = space_.guess(1);
    probes_ = TRY(bisectOnInput());
    if (probes_.searched.firstBad || !probes_.reference || request_.byTime ||
        !heldResultsAlready(space_, facts))
      return {};
    input_ = TRY(withFreshOutputs(code_, points_[*probes_.reference], space_));
    if (!input_.recipes.empty())
      probes_ = TRY(bisectOnInput());
    return {};
  }

  Result<ProbeLog> bisectOn(const TestInput &input) const {
    return bisection::bisectOn(code_, points_, space_.make(input), input.launch, facts_);
  }

  Result<void> adopt(TestInput input) {
    probes_ = TRY(bisectOn(input));
    input_ = std::move(input);
    return {};
  }

  /// With the sizes that a late stage no longer states.
  TestInput launched() const {
    TestInput input = input_;
    const LaunchOptions &used = probes_.input.launch;
    input.launch = {input.launch.grid ? input.launch.grid : used.grid,
                    input.launch.block ? input.launch.block : used.block,
                    input.launch.sharedBytes ? input.launch.sharedBytes : used.sharedBytes};
    return input;
  }

  /// Null where a stage does not compile.
  Result<std::unique_ptr<StagePair>> pairOf(size_t earlier, size_t later) const {
    auto pair = StagePair::open(code_, space_, points_[earlier], points_[later],
                                probes_.mappingFault.empty());
    if (!pair && pair.error().kind != ErrorKind::Cancelled)
      return nullptr;
    return pair;
  }

  Result<IrConstants> constantsAt(size_t earlier, size_t later) const {
    const auto languageAt = [&](size_t position) {
      return code_.executor().trace().stages()[points_[position].stage - 1].language;
    };
    const ReplayModule a = TRY(code_.moduleAt(points_[earlier]));
    const ReplayModule b = TRY(code_.moduleAt(points_[later]));
    return constantsOf({languageAt(earlier), a.text}, {languageAt(later), b.text});
  }

  Result<void> search() {
    // What follows a permitted difference gets a search of its own.
    const size_t end = probes_.searched.firstBad.value_or(probes_.searched.end);
    if (!probes_.reference || end == *probes_.reference || !probes_.undefinedBy.empty() ||
        !probes_.isOk(*probes_.reference))
      return {};
    const TestInput first = space_.keepsFloats() ? launched() : space_.withRandomFloats(launched());
    if (space_.launch() != nullptr && first.recipes.empty())
      return {};
    const std::unique_ptr<StagePair> pair = TRY(pairOf(*probes_.reference, end));
    if (!pair)
      return {};
    const double argumentCount = static_cast<double>(first.recipes.size());
    InputSearch search(
        *pair, space_, TRY(constantsAt(*probes_.reference, end)),
        {policy_.searchSeconds,
         static_cast<int>(std::min(1e9, inputsPerArgumentAndSecond * (argumentCount + 1) *
                                            request_.searchSeconds))});
    if (const std::optional<Error> obstacle = TRY(search.start(first))) {
      if (space_.hasChoices() && space_.launch() == nullptr)
        notes_.push_back(
            {CaveatKind::WeakInputs,
             obstacle->kind == ErrorKind::Timeout
                 ? "Only one input was tried, since a run takes long; a higher --search-time would "
                   "try more."
                 : fmt::format(
                       "Only one input was tried, since the search runs on the emulator: {}.",
                       obstacle->message)});
      return {};
    }
    for (int lead = 0; lead < mostFalseLeads; ++lead) {
      std::optional<TestInput> found = TRY(search.next());
      if (!found)
        break;
      ProbeLog probes = TRY(bisectOn(*found));
      if (blames(probes) || probes.breaksAliasing) {
        probes_ = std::move(probes);
        input_ = std::move(*found);
        break;
      }
      if (probes.permitted.empty())
        notes_.push_back(
            {CaveatKind::Note,
             fmt::format("The first and last stages differed during the search for inputs, but "
                         "bisecting on that input did not confirm it. The input was: {}",
                         spell(*found))});
    }
    counts_ = search.counts();
    if (!pair->checksEarlier() && space_.hasChoices())
      notes_.push_back({CaveatKind::WeakInputs,
                        "Only ordinary random inputs were tried. Edge cases were skipped, since "
                        "the reference stage cannot be checked for undefined behaviour."});
    return {};
  }

  /// The smaller input counts only if a bisection on it blames the same stage.
  Result<void> shrinkInput() {
    const size_t firstBad = *probes_.searched.firstBad;
    const RunResult &bad = *probes_.results[firstBad];
    const bool isPlain =
        !space_.needsGuesses() && space_.keyOf(input_) == space_.keyOf(space_.guess(1));
    // To confirm a hang takes the whole time limit.
    if (isPlain || !probes_.searched.lastGood ||
        (bad.status != StageStatus::Differs && bad.status != StageStatus::Fault))
      return {};
    const std::unique_ptr<StagePair> pair = TRY(pairOf(*probes_.searched.lastGood, firstBad));
    if (!pair)
      return {};
    const Separation wanted = bad.isUndefined                    ? Separation::Undefined
                              : bad.status == StageStatus::Fault ? Separation::Faults
                                                                 : Separation::Differs;
    const double seconds = std::max(leastShrinkSeconds, policy_.searchSeconds / 2);
    const StagePair::Effort effort{TrialRunner::stepsIn(seconds / 4), bad.isUndefined};
    TestInput smaller =
        TRY(shrink(space_, launched(), [&](TestInput &input) -> Result<std::optional<bool>> {
          if (pair->spentSeconds() >= seconds)
            return std::nullopt;
          return TRY(pair->compare(input, effort)).separation == wanted;
        }));
    if (space_.keyOf(smaller) == space_.keyOf(launched()))
      return {};
    if (ProbeLog probes = TRY(bisectOn(smaller));
        blames(probes) && probes.searched.firstBad == firstBad) {
      probes_ = std::move(probes);
      input_ = std::move(smaller);
    }
    return {};
  }

  std::string spell(const TestInput &input) const {
    return fmt::format("{}", fmt::join(optionsOf(space_.describe(input)), " "));
  }

  void noteFirstInput(const TestInput &first, const std::string &flaw) {
    if (flaw.empty() && (!space_.needsGuesses() || !probes_.reference))
      return;
    const std::string options = spell(first);
    notes_.push_back(
        {CaveatKind::WeakInputs,
         flaw.empty()
             ? fmt::format("The sizes are made up. The stages were run with: {}", options)
             : fmt::format(
                   "The usual random input would not do ({}), so the stages were run with: {}",
                   flaw, options)});
  }

  Result<ProbeLog> finish() {
    if (probes_.searched.firstBad || request_.byTime) {
      const LaunchOptions &given = request_.replay.compile.launch;
      probes_.input = space_.describe(launched());
      LaunchOptions &launch = probes_.input.launch;
      if (given.grid)
        launch.grid = given.grid;
      if (given.block)
        launch.block = given.block;
      if (given.sharedBytes)
        launch.sharedBytes = given.sharedBytes;
      if (TRY(needsEntry()))
        probes_.input.entry = entry_.signature.entry;
    }
    probes_.inputs = counts_;
    if (space_.hasMadeUpTensors())
      notes_.push_back({CaveatKind::WeakInputs, sentenceOf(describeMadeUp(*space_.launch()))});
    const std::vector<std::string> &warnings = space_.warnings();
    if (!warnings.empty() && counts_.tried == 1 && !blames(probes_) && notes_.empty())
      notes_.push_back(
          {CaveatKind::WeakInputs,
           fmt::format("Of the inputs: {}{}.", warnings.front(),
                       warnings.size() == 1
                           ? ""
                           : fmt::format("; the same goes for {} more", warnings.size() - 1))});
    addCaveats(probes_.caveats, notes_);
    return std::move(probes_);
  }

  /// Whether a replay of the first bad stage might start somewhere else.
  Result<bool> needsEntry() const {
    if (!request_.replay.compile.entry.empty() || entry_.isPiece || !probes_.searched.firstBad ||
        (entry_.family && entry_.family->size() > 1))
      return true;
    const ProbePoint &bad = points_[*probes_.searched.firstBad];
    const CompileRequest request = code_.executor().compileRequest(bad.stage, bad.side);
    const Result<Signature> chosen = StageCompiler(code_.executor().trace(), request).chooseEntry();
    if (!chosen && chosen.error().kind == ErrorKind::Cancelled)
      return tl::unexpected(chosen.error());
    return !chosen || chosen->entry != entry_.signature.entry;
  }

  EntryCode &code_;
  const BisectRequest &request_;
  const Entry &entry_;
  const InputPolicy policy_;
  const std::vector<ProbePoint> points_;
  InputSpace space_;
  /// What holds for every input.
  InputFacts facts_;
  FirstInput first_;
  /// The input that the probes are of.
  TestInput input_;
  ProbeLog probes_;
  InputCounts counts_;
  Caveats notes_;
};

/// What a bisection on one launch is worth, from least to most.
int worthOf(const ProbeLog &probes) {
  if (blames(probes))
    return 5;
  if (!probes.reference || !probes.undefinedBy.empty())
    return 0;
  if (!probes.written.anything || probes.written.nanShare == 1)
    return 1;
  using enum OutsideMatch::Kind;
  return probes.interpreter.kind == Misses ? 4 : probes.interpreter.kind == Matches ? 3 : 2;
}

/// Goes through the launches until one blames a pass. The answer rests on the one that says most.
Result<ProbeLog> bisectOnLaunches(EntryCode &code, const StageSpan &compilation, const Entry &entry,
                                  InputPolicy policy, const GivenArguments &given) {
  const BisectRequest &request = code.executor().request();
  std::unique_ptr<InputChooser> best;
  std::vector<int> numbers;
  std::optional<Error> refusal;
  std::string unreproduced;
  Caveats notes;
  for (const RecordedLaunch *launch : compilation.launches) {
    std::unique_ptr<InputChooser> chooser;
    const Result<void> started =
        InputSpace::of(code.signature(), given, request.replay, code.executor().trace(), *launch)
            .and_then([&](InputSpace space) {
              chooser = std::make_unique<InputChooser>(code, compilation, entry, policy,
                                                       std::move(space));
              return chooser->start();
            });
    if (!started) {
      const Error &error = started.error();
      if (error.kind == ErrorKind::Cancelled || error.kind == ErrorKind::Environment)
        return tl::unexpected(error);
      refusal = refusal.value_or(error);
      notes.push_back({CaveatKind::WeakInputs,
                       fmt::format("Launch {} was not run: {}.", launch->number, error.message)});
      continue;
    }
    const ProbeLog &probes = chooser->probes();
    if (unreproduced.empty())
      unreproduced = probes.unreproduced;
    const bool isBest = !best || worthOf(probes) > worthOf(best->probes());
    if (worthOf(probes) == 0 && compilation.launches.size() > 1)
      notes.push_back({CaveatKind::WeakInputs,
                       fmt::format("Launch {0} checks no pass, since the first stages fault or are "
                                   "undefined on it; --launch {0} says how.",
                                   launch->number)});
    numbers.insert(isBest ? numbers.begin() : numbers.end(), launch->number);
    if (isBest)
      best = std::move(chooser);
    // Expected values and costs are those of one launch.
    if (blames(best->probes()) || best->probes().hasExpected || request.byTime)
      break;
    policy.startsAtEnds = true;
  }
  if (!best)
    return tl::unexpected(*refusal);
  ProbeLog probes = TRY(best->searchAndFinish());
  std::sort(numbers.begin() + 1, numbers.end());
  probes.inputs.tried += static_cast<int>(numbers.size()) - 1;
  probes.launches = std::move(numbers);
  if (!blames(probes))
    probes.unreproduced = std::move(unreproduced);
  addCaveats(probes.caveats, notes);
  return probes;
}

} // namespace

Result<StartingInput> findStartingInput(EntryCode &code, const StageSpan &compilation,
                                        const Entry &entry, bool withUserValues) {
  const BisectRequest &request = code.executor().request();
  StartingInput start{TRY(
      InputSpace::of(code.signature(), withUserValues ? request.replay.arguments : GivenArguments(),
                     request.replay.seed))};
  if (keepsFirstInput(request, entry, withUserValues)) {
    TRY(start.space.requireNoGuesses());
    start.first = {start.space.guess(1)};
  } else {
    start.first = TRY(findFirstInput(code, pointsOf(compilation, entry), start.space));
  }
  return start;
}

Result<ProbeLog> bisectEntry(EntryCode &code, const StageSpan &compilation, const Entry &entry,
                             const InputPolicy &policy) {
  const ReplayRequest &replay = code.executor().request().replay;
  const GivenArguments given = policy.withUserValues ? replay.arguments : GivenArguments();
  const std::vector<std::jthread> ahead =
      compileAhead(code, pointsOf(compilation, entry), !policy.startsAtEnds);
  if (!compilation.launches.empty())
    return bisectOnLaunches(code, compilation, entry, policy, given);
  InputChooser chooser(code, compilation, entry, policy,
                       policy.start != nullptr
                           ? policy.start->space
                           : TRY(InputSpace::of(code.signature(), given, replay.seed)));
  TRY(chooser.start());
  return chooser.searchAndFinish();
}

} // namespace irscope::bisection
