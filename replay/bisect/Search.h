#pragma once

#include "replay/bisect/RunResult.h"

namespace irscope::bisection {

/// Runs points, which it knows by their positions.
class Prober {
public:
  virtual ~Prober() = default;

  /// One result for each position.
  virtual Result<std::vector<RunResult>> probe(const std::vector<size_t> &positions) = 0;
  /// Says about how many points are still to be probed.
  virtual void expect(double /*count*/) {}
  /// The same point again, with the full time limit and more runs, to see whether they vary,
  /// and with checks for undefined behaviour.
  virtual Result<RunResult> confirm(size_t position, bool thoroughly) = 0;
};

/// Positions, from `first` to `last`.
struct Stretch {
  size_t first = 0;
  size_t last = 0;

  bool operator==(const Stretch &) const = default;
};

struct SearchResult {
  /// The last point that ran.
  size_t end = 0;
  std::optional<size_t> lastGood;
  /// From here on, every point that ran is wrong.
  std::optional<size_t> firstBad;
  /// Later points that are wrong in another way than the one before.
  std::vector<size_t> furtherChanges;
  /// Wrong points with a right one after them.
  std::vector<Stretch> passing;
  /// The first slight difference, where it was let pass in favour of a gross one.
  std::optional<size_t> drift;
};

/// Decides which points to run, until it is known where they go wrong for good. It trusts a point
/// that is not distinct only until the answer depends on it.
class Search {
public:
  /// `results` has a place for each point, and holds what is known. The one at `reference` is the
  /// first that ran to its end. `width` points are probed at a time. All must outlive the search.
  Search(const std::vector<ProbePoint> &points, std::vector<std::optional<RunResult>> &results,
         size_t reference, Prober &prober, size_t width);

  enum class Effort {
    Ends,   ///< Halves only where the two ends disagree.
    Frugal, ///< Likewise, and runs no point that only a note would need.
    Halve,
    EachUnlessWrong, ///< Halves, and runs each point only if that finds no fault.
    EachUnlessItHangs,
    Each,
  };

  /// Stops early, with no findings, where the reference itself varies.
  Result<SearchResult> run(Effort effort);

  using Positions = std::vector<size_t>;
  /// Where the first point is right and the last is wrong.
  static Positions firstHalving(const std::vector<ProbePoint> &points, size_t width);

private:
  Result<void> probe(const Positions &positions);
  Result<void> probeEach();
  /// Gives whether the status has changed.
  Result<bool> confirm(size_t position);
  Result<bool> confirmEdges();

  Positions nextPositions() const;
  double countLeft(size_t next) const;
  Positions within(size_t low, size_t high, bool nearHigh = false) const;
  bool isWorthRunning(size_t position) const;
  Positions spreadAfter(size_t low, size_t high, bool fromBothEnds) const;
  Positions thoseThatRan() const;
  bool isGood(size_t position, size_t end) const;
  SearchResult searched() const;

  const std::vector<ProbePoint> &points_;
  std::vector<std::optional<RunResult>> &results_;
  size_t reference_;
  Prober &prober_;
  size_t width_;
  Effort effort_ = Effort::Halve;
  /// By position, whether it was done thoroughly.
  std::map<size_t, bool> confirmed_;
};

} // namespace irscope::bisection
