#pragma once

#include "replay/run/emulator/checks/Taint.h"
#include "replay/run/emulator/checks/ThreadOrder.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace irscope::emulator {

/// The shared memory of a cluster, one block's after another. It knows which bits nothing has
/// written, and finds races: two accesses that nothing orders, of which one changes the value and
/// one is neither atomic nor volatile. Accesses must be in bounds and aligned. Those that race
/// throw LaneFailure.
class SharedMemory {
public:
  /// `program` must outlive it.
  SharedMemory(const Program &program, const ClusterShape &shape, uint32_t dynamicBytes);

  void startCluster();
  /// For the rest of this cluster it holds zeros where nothing has written, and finds no race.
  void stopChecking();
  ThreadOrder &order() { return order_; }

  /// How far apart the blocks' memories lie in data().
  uint64_t blockStride() const { return blockStride_; }
  /// The variable that holds an offset within a block, or else the nearest.
  const SharedVariable &variableNear(uint64_t offset) const;
  /// `offset 4 of the 256 bytes of ...`, for an offset in data().
  std::string describeOffset(uint64_t offset) const;
  std::byte *data() { return data_.data(); }
  size_t size() const { return data_.size(); }

  /// Whether no bit of these bytes, which lie in data(), is defined.
  bool isUnwritten(std::span<const std::byte> bytes) const {
    return std::ranges::all_of(
        std::span(undefined_).subspan(bytes.data() - data_.data(), bytes.size()),
        [](std::byte bits) { return bits == std::byte{0xff}; });
  }

  /// An access that `thread` makes now.
  Touch touch(unsigned thread, const Instruction &instruction) const {
    return order_.touch(thread, instruction);
  }

  /// Gives the undefined bits of these bytes, or null where there are none.
  [[gnu::always_inline]] const std::byte *read(Touch reader, uint64_t offset, uint64_t bytes) {
    noteRead(view(), reader, offset, bytes);
    return anyBits({&undefined_[offset], bytes}) ? &undefined_[offset] : nullptr;
  }

  /// The same for a whole warp, given its first thread. Gives whether all bits are defined.
  template <uint64_t bytes>
  [[gnu::always_inline]] bool readTogether(Touch first,
                                           std::span<const uint32_t, warpSize> offsets) {
    const View cells = view();
    const std::byte *const undefined = undefined_.data();
    constexpr uint64_t step = std::min(bytes, sizeof(uint64_t));
    uint64_t any = 0;
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      Touch reader = first;
      reader.agent |= lane;
      noteRead(cells, reader, offsets[lane], bytes);
      for (uint64_t start = 0; start < bytes; start += step) {
        uint64_t bits = 0;
        std::memcpy(&bits, undefined + offsets[lane] + start, step);
        any |= bits;
      }
    }
    return any == 0;
  }

  /// `undefined` holds the undefined bits of `values`, and may be null.
  void write(Touch writer, uint64_t offset, std::span<const std::byte> values,
             const std::byte *undefined);

  /// The same for an operation in the async proxy, which `thread` starts. It cannot see what
  /// threads wrote after the last proxy fence.
  const std::byte *readAsynchronously(Touch reader, unsigned thread, uint64_t offset,
                                      uint64_t bytes);
  void writeAsynchronously(Touch writer, unsigned thread, uint64_t offset,
                           std::span<const std::byte> values, const std::byte *undefined);
  Touch lastWriter(uint64_t offset) const { return cells_[offset >> cellShift_].writer; }

  /// An access to a block's memory by a thread of another, which none of the block's warps is
  /// ordered after, and its offset. It looks at all of that memory.
  std::optional<std::pair<Touch, uint64_t>> findUnawaitedVisit(unsigned rank,
                                                               unsigned warpsPerBlock) const;

  /// The bytes of a `cp.async` stay undefined until its thread waits for it.
  void startCopy(Touch writer, uint64_t offset, std::span<const std::byte> values);
  void commitCopies(unsigned thread) { ++copies_[thread].groups; }
  /// Finishes all committed groups but the latest few.
  void finishCopies(unsigned thread, uint64_t groupsLeft);
  void finishAllCopies(unsigned thread);

private:
  /// The history of as many bytes as the program's smallest store has. Two readers are enough to
  /// show most races, since one of them differs from any writer.
  struct Cell {
    Touch writer;
    Touch reader;
    Touch otherReader;
  };

  struct Copy {
    Touch writer;
    uint32_t offset;
    uint32_t bytes;
    uint64_t group;
  };

  struct Copies {
    std::vector<Copy> open;
    uint64_t groups = 0;
  };

  /// Copies of members, which the compiler would load again after every store to a cell.
  struct View {
    Cell *cells;
    unsigned shift;
    ThreadOrder::Time settled;
  };

  View view() { return {cells_.data(), cellShift_, order_.settled()}; }

  [[gnu::always_inline]] void noteRead(View view, Touch reader, uint64_t offset, uint64_t bytes) {
    Cell *cell = view.cells + (offset >> view.shift);
    const Cell *const end = cell + std::max<uint64_t>(bytes >> view.shift, 1);
    do {
      if (cell->writer.time >= view.settled) [[unlikely]]
        checkRead(*cell, reader, offset);
      // A reader from another warp is worth more than one from the same.
      const Touch last = cell->reader;
      const Touch other = cell->otherReader;
      const unsigned difference = last.agent ^ reader.agent;
      if (difference >= warpSize || (difference != 0 && (other.time < view.settled ||
                                                         (other.agent ^ reader.agent) < warpSize)))
        cell->otherReader = last;
      cell->reader = reader;
    } while (++cell != end);
  }

  bool conflict(Touch earlier, Touch later, unsigned thread) const;
  bool isInFlight(Touch writer) const { return writer.inFlight && writer.time >= order_.start(); }
  void checkRead(const Cell &cell, Touch reader, uint64_t offset) const;
  /// For one that changes the value.
  void checkWrite(const Cell &cell, Touch writer, unsigned thread, uint64_t offset) const;
  /// Gives whether anything changed.
  bool overwrite(Touch writer, unsigned thread, uint64_t offset, std::span<const std::byte> values);
  void finish(unsigned thread, uint64_t groupEnd);
  [[noreturn]] void reportRace(unsigned thread, std::string_view laterKind, Touch earlier,
                               std::string_view earlierKind, uint64_t offset) const;

  unsigned cellShift_;
  /// By offset. The last is the dynamic memory.
  std::vector<SharedVariable> variables_;
  uint64_t blockStride_;
  std::vector<std::byte> data_;
  std::vector<std::byte> undefined_;
  /// Times run on from cluster to cluster, so these need no clearing.
  std::vector<Cell> cells_;
  ThreadOrder order_;
  std::vector<Copies> copies_;
  bool anyCopies_ = false;
};

} // namespace irscope::emulator
