#pragma once

#include "replay/bundle/ExportedGlobals.h"
#include "replay/run/emulator/slice/Slicer.h"
#include "replay/run/host/MirroredMemory.h"
#include "replay/run/host/UndefinedOutputs.h"

namespace irscope {

/// Reads the exported globals before the entry and after it, as ExportedGlobals.h describes.
class WatchedGlobals {
public:
  /// `memory` must outlive this.
  WatchedGlobals(std::vector<GlobalPart> parts, MirroredMemory &memory)
      : parts_(std::move(parts)), memory_(memory) {}

  /// Serves a call of `watchGlobalName`.
  Result<void> watch(std::span<const uint64_t> arguments);
  /// Adds both arrays of each part.
  Result<void> appendTo(std::vector<Array> &results, UndefinedOutputs &undefined);
  /// Where an element of an output lies. Must follow appendTo().
  std::optional<emulator::ByteRange> locate(std::string_view output, uint64_t position) const;

private:
  Result<StridedView> viewOf(size_t index) const;
  Result<Array> read(size_t index);

  std::vector<GlobalPart> parts_;
  MirroredMemory &memory_;
  std::vector<uint64_t> addresses_;
  std::vector<Array> initial_;
};

} // namespace irscope
