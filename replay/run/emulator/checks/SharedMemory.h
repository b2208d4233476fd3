#pragma once

#include "replay/run/emulator/checks/Taint.h"
#include "replay/run/emulator/checks/ThreadOrder.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace irscope::emulator {

/// A block's shared memory. It knows which bits nothing has written, and finds races: two accesses
/// that nothing orders, of which one changes the value and one is neither atomic nor volatile.
/// Accesses must be in bounds and aligned. Those that race throw LaneFailure.
class SharedMemory {
public:
  /// One access, as remembered.
  struct Touch {
    uint64_t time : 32 = 0;
    uint64_t thread : 10 = 0;
    /// Atomic or volatile.
    uint64_t strong : 1 = 0;
    /// A write of what was there already, so that readers need not wait for it.
    uint64_t silent : 1 = 0;
    /// A `cp.async` that its thread has not waited for.
    uint64_t inFlight : 1 = 0;
    uint64_t origin : 19 = 0;
  };

  /// `program` must outlive it.
  SharedMemory(const Program &program, const Dim3 &block, uint32_t dynamicBytes);

  void startBlock();
  ThreadOrder &order() { return order_; }

  /// The variable that holds an offset, or else the nearest.
  const SharedVariable &variableNear(uint64_t offset) const;
  std::byte *data() { return data_.data(); }

  /// Whether no bit of these bytes, which lie in data(), is defined.
  bool isUnwritten(std::span<const std::byte> bytes) const {
    return std::ranges::all_of(
        std::span(undefined_).subspan(bytes.data() - data_.data(), bytes.size()),
        [](std::byte bits) { return bits == std::byte{0xff}; });
  }

  /// An access that `thread` makes now.
  Touch touch(unsigned thread, const Instruction &instruction) const {
    return {.time = order_.now(),
            .thread = thread,
            .strong = instruction.modes.strong,
            .origin = std::min(instruction.origin, unknownOrigin)};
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
      reader.thread |= lane;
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

  /// The bytes of a `cp.async` stay undefined until its thread waits for it.
  void startCopy(Touch writer, uint64_t offset, std::span<const std::byte> values);
  void commitCopies(unsigned thread) { ++copies_[thread].groups; }
  /// Finishes all committed groups but the latest few.
  void finishCopies(unsigned thread, uint64_t groupsLeft);
  void finishAllCopies(unsigned thread);

private:
  static constexpr uint32_t unknownOrigin = (1 << 19) - 1;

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
    ThreadOrder::Time blockSync;
  };

  View view() { return {cells_.data(), cellShift_, order_.lastBlockSync()}; }

  [[gnu::always_inline]] void noteRead(View view, Touch reader, uint64_t offset, uint64_t bytes) {
    Cell *cell = view.cells + (offset >> view.shift);
    const Cell *const end = cell + std::max<uint64_t>(bytes >> view.shift, 1);
    do {
      if (cell->writer.time >= view.blockSync) [[unlikely]]
        checkRead(*cell, reader, offset);
      // A reader from another warp is worth more than one from the same.
      const Touch last = cell->reader;
      const Touch other = cell->otherReader;
      const unsigned difference = last.thread ^ reader.thread;
      if (difference >= warpSize ||
          (difference != 0 &&
           (other.time < view.blockSync || (other.thread ^ reader.thread) < warpSize)))
        cell->otherReader = last;
      cell->reader = reader;
    } while (++cell != end);
  }

  bool conflict(Touch earlier, Touch later) const;
  bool isInFlight(Touch writer) const { return writer.inFlight && writer.time >= blockStart_; }
  void checkRead(const Cell &cell, Touch reader, uint64_t offset) const;
  /// Gives whether anything changed.
  bool overwrite(Touch writer, uint64_t offset, std::span<const std::byte> values);
  void finish(unsigned thread, uint64_t groupEnd);
  [[noreturn]] void reportRace(Touch later, std::string_view laterKind, Touch earlier,
                               std::string_view earlierKind, uint64_t offset) const;

  const Program &program_;
  Dim3 block_;
  unsigned warps_;
  unsigned cellShift_;
  /// By offset. The last is the dynamic memory.
  std::vector<SharedVariable> variables_;
  std::vector<std::byte> data_;
  std::vector<std::byte> undefined_;
  /// Times run on from block to block, so these need no clearing.
  std::vector<Cell> cells_;
  ThreadOrder order_;
  ThreadOrder::Time blockStart_ = 0;
  std::vector<Copies> copies_;
  bool anyCopies_ = false;
};

} // namespace irscope::emulator
