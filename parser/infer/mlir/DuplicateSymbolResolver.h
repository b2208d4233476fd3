#pragma once

#include "parser/infer/mlir/CandidateSet.h"
#include "parser/infer/mlir/Similarity.h"
#include "parser/infer/mlir/Turns.h"
#include "parser/split/LoggedDump.h"

#include <map>
#include <set>
#include <span>

namespace irscope {

/// Tells apart the dumps of units that share an operation and a symbol, such as `@kernel` in two
/// GPU modules, between two dumps of the root. A dump costs the logarithm of their number.
class DuplicateSymbolResolver {
public:
  /// A unit with the name, as it now stands. Lists of them are in program order.
  struct Candidate {
    UnitPath path;
    PrintedUnit printed;
  };

  struct Choice {
    /// None for a unit that no dump has shown yet.
    std::optional<UnitPath> path;
    bool certain = true;
  };

  /// `dumps` are all that have the name. `count` units have it at some time, shown or not.
  /// `similarity` must outlive the result.
  static Result<DuplicateSymbolResolver> plan(std::span<const LoggedDump *const> dumps,
                                              std::vector<Candidate> candidates, size_t count,
                                              Similarity &similarity);

  /// How many times over the dumps are one list of passes.
  static size_t countRepeats(std::span<const LoggedDump *const> dumps);

  /// Tells that a candidate at `path` may have come, gone or changed.
  void touch(const UnitPath &path) { touched_.push_back(path); }
  void touchAll() { allTouched_ = true; }
  /// Looks at the touched paths. `candidateAt` gives a null unit where there is none.
  void refresh(const std::function<PrintedUnit(const UnitPath &)> &candidateAt);

  /// Takes the dumps in order. Where `allShown`, a dump is of one of the candidates.
  Result<Choice> choose(const LoggedDump &dump, bool allShown, const UnitPath &newTree);

private:
  using Slot = Turns::Slot;

  /// Which candidates a dump may be of.
  enum class Eligible {
    Begun, ///< A Before dump of the pass awaits its After dump.
    Due,   ///< It has yet to run the pass as often as each does.
    Any,
  };

  struct Candidates {
    std::vector<Candidate> candidates;
    /// If not, they are the deciding ones among too many to compare.
    bool areFew = true;
  };

  explicit DuplicateSymbolResolver(Similarity &similarity) : similarity_(&similarity) {}

  Slot slotOf(UnitPath path) const;
  Result<void> findIdleDepths(std::span<const LoggedDump *const> dumps,
                              std::span<const Candidate> candidates);
  Result<void> planTurns(std::span<const LoggedDump *const> dumps,
                         std::span<const Candidate> candidates);
  Result<void> findMeetings(std::span<const LoggedDump *const> dumps,
                            std::span<const Candidate> candidates);
  void setCandidate(const UnitPath &path, const PrintedUnit &printed);
  int runsOn(const UnitPath &path, Phase phase, Name pass) const;
  void countRun(const UnitPath &path, const DumpHeader &header);
  Candidates candidatesFor(const LoggedDump &dump, Eligible eligible);
  Result<Choice> chooseByText(const LoggedDump &dump, bool allShown, const UnitPath &newTree);

  Similarity *similarity_;
  size_t count_ = 0;
  bool unnamed_ = false;
  /// The depths whose duplicates the pipeline does not run on.
  std::set<size_t> idleDepths_;
  std::map<UnitPath, PrintedUnit> candidates_;
  std::map<Slot, std::set<UnitPath>> bySlot_;
  std::vector<UnitPath> touched_;
  bool allTouched_ = false;
  /// Filled where the dumps show one unit's passes after another's.
  std::unordered_map<const LoggedDump *, size_t> turnOf_;
  Turns turns_;
  /// Otherwise: how often each unit runs each pass, and the texts that one unit comes to have while
  /// another has them too. Nothing tells whose dump such a text is.
  std::map<std::pair<Phase, Name>, int> runsEach_;
  std::set<UnitPtr> meetings_;
  /// The units that were given a dump by a guess, and so may not stand as they are thought to.
  std::set<Slot> guessed_;
  std::map<Slot, UnitPtr> initial_;
  std::map<std::tuple<Slot, Phase, Name>, int> runs_;
  /// The candidates whose texts or runs have changed, in order. Each set has taken in so many.
  std::vector<UnitPath> changes_;
  std::map<std::tuple<Eligible, Phase, Name>, std::pair<CandidateSet, size_t>> candidateSets_;
};

} // namespace irscope
