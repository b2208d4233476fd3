#pragma once

#include "replay/run/emulator/checks/ThreadOrder.h"

#include <algorithm>
#include <span>

namespace irscope::emulator {

/// A block's shared memory. It knows which bits nothing has written, and finds races: two accesses
/// that nothing orders, of which one changes the value and one is neither atomic nor volatile.
/// Accesses must be in bounds. Those that race throw LaneFailure.
class SharedMemory {
public:
  /// One access, as remembered.
  struct Touch {
    ThreadOrder::Time time = 0;
    uint32_t thread : 10 = 0;
    /// Atomic or volatile.
    uint32_t strong : 1 = 0;
    /// A write of what was there already, so that readers need not wait for it.
    uint32_t silent : 1 = 0;
    /// A `cp.async` that its thread has not waited for.
    uint32_t inFlight : 1 = 0;
    uint32_t origin : 19 = 0;
  };

  /// `program` must outlive it.
  SharedMemory(const Program &program, const Dim3 &block, uint32_t dynamicBytes);

  void startBlock();
  ThreadOrder &order() { return order_; }

  /// The variable that holds an offset, or else the nearest.
  const SharedVariable &variableNear(uint64_t offset) const;
  std::byte *data() { return data_.data(); }

  /// An access that `thread` makes now.
  Touch touch(unsigned thread, const Instruction &instruction) const {
    return {.time = order_.now(),
            .thread = thread,
            .strong = instruction.modes.strong,
            .origin = std::min(instruction.origin, unknownOrigin)};
  }

  /// Gives the undefined bits of these bytes, or null where there are none.
  [[gnu::always_inline]] const std::byte *read(Touch reader, uint64_t offset, uint64_t bytes) {
    Cell *cell = &cells_[offset >> cellShift_];
    for (const Cell *last = &cells_[(offset + bytes - 1) >> cellShift_]; cell <= last; ++cell) {
      if (cell->writer.time >= order_.lastBlockSync())
        checkRead(*cell, reader, offset);
      remember(*cell, reader);
    }
    return undefinedAt(offset, bytes);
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

  [[gnu::always_inline]] void remember(Cell &cell, Touch reader) const {
    // A reader from another warp is worth more than one from the same.
    const unsigned difference = cell.reader.thread ^ reader.thread;
    if (difference >= warpSize ||
        (difference != 0 && (cell.otherReader.time < order_.lastBlockSync() ||
                             (cell.otherReader.thread ^ reader.thread) < warpSize)))
      cell.otherReader = cell.reader;
    cell.reader = reader;
  }

  [[gnu::always_inline]] const std::byte *undefinedAt(uint64_t offset, uint64_t bytes) const {
    std::byte any{};
    for (uint64_t index = 0; index < bytes; ++index)
      any |= undefined_[offset + index];
    return any == std::byte{} ? nullptr : &undefined_[offset];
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
