#pragma once

#include "core/query/diff/Diff.h"
#include "replay/debug/WrongOperation.h"
#include "replay/driver/Comparison.h"

#include <functional>

namespace irscope {

namespace bisection {
struct Witness;
}

/// How a stage did, against the reference.
enum class StageStatus : uint8_t {
  Skipped,     ///< The search did not need it.
  Ok,          ///< It ran, and its outputs agree.
  Differs,     ///< It ran, and they do not.
  Varies,      ///< Its outputs change from run to run.
  Fault,       ///< It did something illegal.
  Timeout,     ///< It did not end in time.
  Unsupported, ///< It cannot be compiled or run.
  Error,       ///< A worker crashed on it.
};

/// `skipped`, `ok`, `differs`, `varies`, `fault`, `timeout`, `unsupported` or `error`.
std::string_view nameOf(StageStatus status);

/// Whether the status says anything about the stage's code.
constexpr bool hasRun(StageStatus status) {
  return status != StageStatus::Skipped && status != StageStatus::Unsupported &&
         status != StageStatus::Error;
}

/// What one run of a stage cost, over all its launches.
struct StageCost {
  /// GPU time; none on the emulator.
  std::optional<double> milliseconds;
  /// The emulator's counts, as in WorkCounts; none on a GPU.
  std::optional<uint64_t> instructions;
  std::optional<uint64_t> globalAccesses;
  std::optional<uint64_t> sharedAccesses;
  /// The most of any kernel. They come from `ptxas`, which only a bisection by time asks.
  std::optional<int> registers;
  std::optional<int> spillBytes;
  std::optional<int> sharedBytes;
  uint64_t launchCount = 0;
  uint32_t dynamicSharedBytes = 0;
};

/// What a bisection may claim of a pass. See docs/reference/bisect.md.
enum class Clearance : uint8_t {
  Needless,  ///< It left the code alone, or was not asked about.
  Cleared,   ///< The results match across it, or match expected values after it.
  Unchecked, ///< It remains a suspect.
  Blamed,    ///< It is the culprit, or in the culprit's range.
};

/// `needless`, `cleared`, `unchecked` or `blamed`.
std::string_view nameOf(Clearance clearance);

/// Why a pass is unchecked.
struct Doubt {
  CaveatKind kind = CaveatKind::CannotRun;
  /// Both are clauses. The remedy names the option or flag that would check the pass.
  std::string reason;
  std::string remedy;

  bool operator==(const Doubt &) const = default;
};

/// The reason and then the remedy.
std::string describe(const Doubt &doubt);

struct StageCheck {
  /// 0 is the input of the first pass.
  int index = 0;
  StageStatus status = StageStatus::Skipped;
  /// The first stage of the unbroken row that leaves the entry's code as this one does.
  int sameAs = 0;
  /// The first difference, the fault, or what is in the way.
  std::string reason;
  /// Empty for an exact replay.
  Caveats caveats;
  /// Where it ran to its end.
  std::optional<StageCost> cost;
  /// Of the stage's pass. It is known only once the search has ended.
  Clearance clearance = Clearance::Needless;
  /// Where it is Unchecked.
  Doubt doubt;
};

enum class BisectOutcome : uint8_t {
  Culprit,
  Agree,        ///< Every pass is cleared.
  Partial,      ///< Some are, and none is guilty.
  Inconclusive, ///< None is.
};

/// `culprit`, `agree`, `partial` or `inconclusive`.
std::string_view nameOf(BisectOutcome outcome);

/// From `first` to `last`, both included.
struct StageRange {
  int first = 0;
  int last = 0;

  bool operator==(const StageRange &) const = default;
};

/// Passes in a row with one clearance and one doubt. No-ops between them do not break the row.
struct PassRange {
  StageRange stages;
  int passCount = 0;
  Doubt doubt;
};

std::vector<PassRange> rangesOf(const std::vector<StageCheck> &stages, Clearance clearance);

/// How outputs differ from the reference's, where any bit counts.
struct Deviation {
  /// Over the outputs that change. Both are 0 where only printed text differs.
  size_t changedCount = 0;
  size_t elementCount = 0;
  double largestError = 0;
  double largestRelativeError = 0;
  uint64_t largestUlps = 0;
};

/// Where results that agree stop being those of the reference, bit for bit.
struct Drift {
  int lastIdentical = 0;
  int first = 0;
  /// Its counts are those at `first`, and its errors the most that was let pass at any stage.
  Deviation deviation;
  /// The first stage with that absolute error.
  int largestAt = 0;
};

/// What a replay must be told to run on the input of a bisection.
struct ReplayInput {
  struct Argument {
    int number = 0;
    /// May be empty.
    std::string name;
    /// Spelled as for `--arg`.
    std::string value;
  };

  /// Empty where the stages leave no choice.
  std::string entry;
  /// Those that the user gave, and those that a replay would not infer.
  std::vector<Argument> arguments;
  uint64_t seed = 0;
  LaunchOptions launch;
  /// The number of the recorded launch that gives the rest; 0 for none.
  int recordedLaunch = 0;
};

/// As the words of a command line: `--arg`, `0=5`, `--grid`, `2,1,1`.
std::vector<std::string> optionsOf(const ReplayInput &input);

struct Culprit {
  /// One stage, or more where a replay cannot show the work of those before the last.
  StageRange stages;
  /// Those of them that changed the entry's code. Empty where the pass is one that the log does not
  /// show, between the two stages.
  std::vector<int> suspects;
  /// The wrapper that ran the last of them; 0 for none.
  int wrapper = 0;
  /// The last stage that was right; none where only expected values were.
  std::optional<int> lastGood;
  /// Differs, Varies, Fault or Timeout; Ok in a bisection by time.
  StageStatus status = StageStatus::Differs;
  /// With the reference, or for Varies with another run of the same stage.
  Comparison differences;
  /// The first stage that was seen to be wrong, and how.
  int firstBad = 0;
  std::string reason;
  /// The log shows no nesting, so the wrapper is inferred from the order of the stages.
  bool wrapperIsLikely = false;
  /// The status is Fault only because the stage is undefined where the reference is not.
  bool isUndefined = false;
  ReplayInput input;
  /// Why the language allows this difference, as a clause; empty where it does not.
  std::string permitted;
  /// Only the first entry's culprit may have one.
  std::optional<WrongOperation> operation;
  /// What it is found from; null once the bisection has ended.
  std::shared_ptr<const bisection::Witness> witness;
};

/// The inputs on which the two ends of a bisection were compared.
struct InputCounts {
  int tried = 1;
  /// Those on which the reference faults, is undefined, races or takes too long.
  int dropped = 0;
  /// The basic blocks of the later end's PTX that the reference lacks, and those of them that some
  /// input ran. Both are 0 where that is unknown.
  int changedBlocks = 0;
  int reachedBlocks = 0;
};

/// The search over one function, kernel or dispatch of one compilation.
struct EntryBisection {
  std::string entry;
  int compilation = 1;
  BisectOutcome outcome = BisectOutcome::Inconclusive;
  /// The answer in a sentence.
  std::string summary;
  std::optional<Culprit> culprit;
  /// The stage that the others are compared with; none where none ran.
  std::optional<int> reference;
  /// Every stage of the compilation, in order.
  std::vector<StageCheck> stages;
  /// Stages that went wrong, where later ones are right again.
  std::vector<StageRange> passing;
  /// None with a culprit.
  std::optional<Drift> drift;
  InputCounts inputs;
  /// The numbers of the recorded launches that were run. The stages' statuses are of the first.
  std::vector<int> launches;
  /// What the answer rests on, a sentence each. The stages say what it does not cover.
  Caveats caveats;
};

struct Bisection {
  /// Over all entries, as is the summary.
  BisectOutcome outcome = BisectOutcome::Inconclusive;
  std::string summary;
  /// Those of the first entry, and what was let pass in the others.
  Caveats caveats;
  /// Never empty. The first has the earliest culprit, or else the most to tell.
  std::vector<EntryBisection> entries;
  /// Every stage that was searched, as the first of the entries that ran it found it. A pass is
  /// cleared only if it is for every entry that it may have changed.
  std::vector<StageCheck> stages;
  /// `cuda` or `cpu`; empty where nothing ran.
  std::string device;
  std::string deviceDescription;
  /// The runs that took place, and the compiled stages and results that came from the cache.
  int runCount = 0;
  int cachedCount = 0;
};

struct BisectRequest {
  /// Its stage, side and edit are ignored. Without an entry, each is checked, and without a launch,
  /// each compilation on all of its own. Its stop token ends the bisection with
  /// ErrorKind::Cancelled.
  ReplayRequest replay;
  /// What some outputs should be; only these are then compared. Empty to compare all with those of
  /// the earliest stage that runs.
  std::vector<Output> expected;
  Tolerance tolerance;
  /// Runs every distinct stage, however many there are.
  bool all = false;
  /// Looks for the pass that made the code slower. Runs every distinct stage.
  bool byTime = false;
  /// Goes on from the culprit to its first wrong operation.
  bool namesOperation = true;
  /// For trying further inputs, shared among the entries; 0 tries none. It is reckoned from the
  /// work that runs take, so that the answer does not depend on the machine.
  double searchSeconds = 5;
  /// How many replays to keep in flight, each in a runner that stays if there is a runner. 0 for as
  /// many as there are cores, and for a new runner each time.
  size_t jobs = 0;
  /// Limits the search; none for the whole log.
  std::optional<int> from;
  std::optional<int> to;
  /// Where compiled stages and results are kept; empty to keep nothing.
  std::filesystem::path cacheFolder;
  /// Called as each stage's status becomes known, on any thread but on one at a time. A stage
  /// may be told again with another status.
  std::function<void(const std::string &entry, const StageCheck &)> onStage;
  /// Called likewise, with an estimate.
  std::function<void(double secondsLeft)> onTimeLeft;
};

/// Finds the pass that changed the results. Fails with BadInput where the request does not fit the
/// log, with Environment where a worker or the device is missing, and with Cancelled. Blocks, and
/// runs children on several cores; any thread may call it.
Result<Bisection> bisect(const Trace &trace, const BisectRequest &request);

/// The stage before a range of suspects; 0 where none was right.
int diffStartOf(const Culprit &culprit);

/// What the culprit changed: one stage's diff, or else that of the whole module over the
/// range. Fails with Unsupported where the log does not show both sides.
Result<Diff> diffOfCulprit(const Trace &trace, const Culprit &culprit);

} // namespace irscope
