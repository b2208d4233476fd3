#pragma once

#include "replay/bisect/OutputOracle.h"
#include "replay/bisect/Search.h"
#include "replay/bisect/StageSpan.h"

namespace irscope::bisection {

/// All that the runs of one entry have shown.
struct ProbeLog {
  std::vector<ProbePoint> points;
  /// One for each point; none where it was not run.
  std::vector<std::optional<RunResult>> results;
  /// Outputs were compared with the user's values, and not with the reference's.
  bool hasExpected = false;
  /// The position of the first point that ran to its end.
  std::optional<size_t> reference;
  SearchResult searched;
  Written written;

  /// The reference and the first bad point with their parallel loops in order on the host; none
  /// where they have none to map.
  std::optional<RunResult> unmappedReference;
  std::optional<RunResult> unmappedCulprit;
  /// How the first point went wrong only when mapped, so that all were run unmapped; else empty.
  std::string mappingFault;
  /// The results are right again from this point on, which only translates the code and so cannot
  /// have mended them. The search then ends before it.
  std::optional<size_t> rightTranslation;
  /// The first bad stage has a dump of its input, and that is wrong already.
  bool inputIsBad = false;
  /// How the last good point faults with its parallel loops in order, where the first bad one
  /// faults; else empty. Kernels let some things pass that host code does not.
  std::string earlierFault;
  /// How the reference is undefined on these inputs, in its behaviour or in all that it writes;
  /// else empty.
  std::string undefinedBy;
  /// That is a breach of strict aliasing.
  bool breaksAliasing = false;
  /// The first bad point is shipped PTX that differs only by fusing multiplies and adds.
  bool isFusion = false;
  /// See Culprit.
  std::string permitted;
  std::shared_ptr<const Witness> witness;
  /// The reference against what Triton's interpreter gave for the recorded launch.
  OutsideMatch interpreter;
  /// The reference misses those values, and the first bad point gives them.
  bool firstBadIsRight = false;
  /// How the last point that ran misses what a recorded launch left, as a clause; else empty.
  std::string unreproduced;
  /// See EntryBisection.
  std::vector<int> launches;
  ReplayInput input;
  InputCounts inputs;
  /// From the inputs and the oracle.
  Caveats caveats;

  /// Whether the point has run, and is right.
  bool isOk(size_t position) const {
    return results[position] && results[position]->status == StageStatus::Ok;
  }
  int indexAt(size_t position) const { return points[position].index(); }
};

} // namespace irscope::bisection
