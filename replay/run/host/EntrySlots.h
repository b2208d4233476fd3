#pragma once

#include "replay/run/host/MirroredMemory.h"
#include "replay/run/host/UndefinedOutputs.h"

#include <array>
#include <optional>
#include <vector>

namespace irscope {

/// Passes arguments to the host part's entry and collects its outputs, in the layout that
/// `hostMainName` describes.
class EntrySlots {
public:
  /// Both must outlive this.
  EntrySlots(const Signature &signature, MirroredMemory &memory)
      : signature_(signature), memory_(memory) {}

  /// Gives the addresses of the argument slots and of the result slots. Fails with BadInput on
  /// values that do not fit the signature.
  Result<std::array<uint64_t, 2>> prepare(std::vector<Array> arguments);
  /// Must follow prepare().
  void watchPointers(emulator::TouchedBytes &touched) const;

  /// Fails with Fault on a result that does not lie within one allocation.
  Result<std::vector<Array>> readResults(UndefinedOutputs &undefined);
  /// Each Buffer and Pointer argument as it now is, at its own number. Frees them.
  Result<std::vector<std::optional<Array>>> takeBuffers(UndefinedOutputs &undefined);

private:
  Result<Array> readResult(size_t number, uint64_t slotAddress, UndefinedOutputs &undefined);

  const Signature &signature_;
  MirroredMemory &memory_;
  /// Their bytes are in `memory_`, at these addresses.
  std::vector<Array> arguments_;
  std::vector<uint64_t> addresses_;
  uint64_t resultSlots_ = 0;
};

} // namespace irscope
