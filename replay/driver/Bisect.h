#pragma once

#include "core/analysis/Diff.h"
#include "replay/driver/Comparison.h"

#include <functional>

namespace irscope {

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

struct StageCheck {
  /// 0 is the input of the first pass.
  int index = 0;
  StageStatus status = StageStatus::Skipped;
  /// The first stage of the unbroken row that leaves the entry's code as this one does.
  int sameAs = 0;
  /// The first difference, the fault, or what is in the way.
  std::string reason;
  /// Empty for an exact replay.
  std::vector<std::string> approximations;
  /// Where it ran to its end.
  std::optional<StageCost> cost;
};

enum class BisectOutcome : uint8_t { Culprit, Agree, Inconclusive };

/// `culprit`, `agree` or `inconclusive`.
std::string_view nameOf(BisectOutcome outcome);

/// From `first` to `last`, both included.
struct StageRange {
  int first = 0;
  int last = 0;

  bool operator==(const StageRange &) const = default;
};

struct Culprit {
  /// One stage, or more where those before the last could not be run.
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
  /// What the answer does not cover or rests on, a sentence each.
  std::vector<std::string> notes;
};

struct Bisection {
  /// Culprit if any entry has one. Else Agree if some entry does, and so do all beside it.
  BisectOutcome outcome = BisectOutcome::Inconclusive;
  /// Never empty. The first decides the outcome: it has the earliest culprit.
  std::vector<EntryBisection> entries;
  /// Every stage that was searched, as the first of the entries that ran it found it.
  std::vector<StageCheck> stages;
  /// `cuda` or `cpu`; empty where nothing ran.
  std::string device;
  std::string deviceDescription;
  /// The runs that took place, and the compiled stages and results that came from the cache.
  int runCount = 0;
  int cachedCount = 0;
};

struct BisectRequest {
  /// Its stage, side and edit are ignored. Without an entry, each is checked. Its stop token ends
  /// the bisection with ErrorKind::Cancelled.
  ReplayRequest replay;
  /// What some outputs should be; only these are then compared. Empty to compare all with those of
  /// the earliest stage that runs.
  std::vector<Output> expected;
  Tolerance tolerance;
  /// Runs every distinct stage, however many there are.
  bool all = false;
  /// Looks for the pass that made the code slower. Runs every distinct stage.
  bool byTime = false;
  /// Limits the search; none for the whole log.
  std::optional<int> from;
  std::optional<int> to;
  /// Where compiled stages and results are kept; empty to keep nothing.
  std::filesystem::path cacheFolder;
  /// Called as each stage's status becomes known, on the thread that called bisect(). A stage may
  /// be told again with another status.
  std::function<void(const std::string &entry, const StageCheck &)> onStage;
};

/// Finds the pass that changed the results. Fails with BadInput where the request does not fit the
/// log, with Environment where a worker or the device is missing, and with Cancelled. Blocks, and
/// runs children on several cores; any thread may call it.
Result<Bisection> bisect(const Trace &trace, const BisectRequest &request);

/// What the culprit changed: one stage's diff, or else that of the whole module since the last good
/// stage. Fails with Unsupported where the log does not show both sides.
Result<Diff> diffOfCulprit(const Trace &trace, const Culprit &culprit);

} // namespace irscope
