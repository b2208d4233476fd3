#pragma once

#include "replay/driver/Replay.h"

#include <map>

namespace irscope {

/// Lines are those of `show`. Counts are over all threads; in a Triton stage that still has tiles,
/// over all program instances.
struct BlockCounts {
  /// How often control reached the operation on each line. A line that cannot be counted is absent.
  std::map<int, uint64_t> lines;
  /// How often a thread went from one of the lines to another, within one call of a function and
  /// with no third between them. Pairs that never occurred are absent.
  std::map<std::pair<int, int>, uint64_t> edges;
  /// What ended the run early. The counts are those until then.
  std::optional<Error> fault;
  Caveats caveats;
};

/// Replays a stage on the emulator, with a counter before the operation on each of `lines`. Blocks;
/// any thread may call it.
Result<BlockCounts> countBlocks(const Trace &trace, ReplayRequest request,
                                const std::vector<int> &lines);

} // namespace irscope
