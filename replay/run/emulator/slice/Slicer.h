#pragma once

#include "replay/bundle/Slice.h"
#include "replay/run/emulator/slice/Recorder.h"

namespace irscope::emulator {

struct ByteRange {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

/// Where a slice starts: at bytes as the run left them, or else at what a lane did.
struct SliceStart {
  std::optional<ByteRange> memory;
  Writer event = noWriter;
  unsigned lane = 0;
};

struct LoggedSlice {
  Slice slice;
  /// The episodes that it has steps of, and those that it would need to be whole.
  std::set<Episode> used;
  std::set<Episode> missing;
};

/// `arguments` has the address of each, or 0.
LoggedSlice sliceOf(const Recorder &recorder, const SliceStart &start,
                    std::span<const uint64_t> arguments);

} // namespace irscope::emulator
