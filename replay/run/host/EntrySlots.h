#pragma once

#include "replay/run/emulator/slice/Slicer.h"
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
  /// values that do not fit the signature. The storages have passed checkStorages().
  Result<std::array<uint64_t, 2>> prepare(std::vector<Array> arguments,
                                          std::vector<Storage> storages);
  /// Both must follow prepare(). A scalar has the address 0.
  const std::vector<uint64_t> &addresses() const { return addresses_; }
  void watchPointers(emulator::TouchedBytes &touched) const;

  /// Fails with Fault on a result that does not lie within one allocation.
  Result<std::vector<Array>> readResults(UndefinedOutputs &undefined);
  /// Sets the outcome's arguments and rests to what they now are, and frees them.
  Result<void> takeBuffers(UndefinedOutputs &undefined, Outcome &outcome);

  /// Where an element of an output lay. Must follow readResults().
  std::optional<emulator::ByteRange> locate(std::string_view output, uint64_t position) const;

private:
  /// An allocation's bytes and their shadow, which is empty where all are defined.
  struct Contents {
    std::vector<std::byte> bytes;
    std::vector<emulator::ShadowCell> cells;
  };

  void nameArgument(uint32_t number, uint64_t allocation);
  Result<void> place(const Storage &storage);
  Result<Contents> take(uint64_t address, uint64_t bytes, const UndefinedOutputs &undefined);
  Result<void> takeStorage(size_t number, UndefinedOutputs &undefined, Outcome &outcome);
  Result<Array> readResult(size_t number, uint64_t slotAddress, UndefinedOutputs &undefined);

  const Signature &signature_;
  MirroredMemory &memory_;
  /// Their bytes are in `memory_`, at these addresses.
  std::vector<Array> arguments_;
  std::vector<uint64_t> addresses_;
  std::vector<Storage> storages_;
  std::vector<uint64_t> storageAddresses_;
  /// By argument number, whether it lies in a storage.
  std::vector<bool> isView_;
  uint64_t resultSlots_ = 0;
  std::vector<StridedView> results_;
};

} // namespace irscope
