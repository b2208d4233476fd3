#pragma once

#include "replay/run/emulator/machine/Warp.h"

#include <utility>

namespace irscope::emulator {

/// A block's tensor memory: 128 lanes of 512 words, which is allocated by columns. Like shared
/// memory it knows which bits nothing has written, and finds races. Throws LaneFailure.
class TensorMemory {
public:
  static constexpr unsigned laneCount = 128;
  static constexpr unsigned columnCount = 512;

  struct Word {
    uint32_t bits = ~uint32_t{0};
    uint32_t undefined = ~uint32_t{0};

    bool operator==(const Word &) const = default;
  };

  struct Address {
    unsigned lane = 0;
    unsigned column = 0;

    static Address from(uint64_t bits) {
      return {static_cast<uint16_t>(bits >> 16), static_cast<uint16_t>(bits)};
    }
    Address plus(unsigned lanes, unsigned columns) const {
      return {lane + lanes, column + columns};
    }
  };

  /// An operation in one of a warp's queues, and the thread that starts it.
  struct User {
    Warp &warp;
    unsigned lane;
    Touch touch;
  };

  /// Gives the first column.
  unsigned allocate(const Instruction &instruction, uint32_t columns);
  void release(Warp &warp, uint32_t address, uint32_t columns);
  void giveUpAllocating(const Instruction &instruction) { gaveUp_ = &instruction; }
  const Instruction *gaveUp() const { return gaveUp_; }
  /// One that made columns which are still allocated, or null.
  const Instruction *anyAllocation() const;

  Word read(const User &user, Address address) {
    Cell &cell = cellAt(user, address);
    if (!isSame(cell.reader, user.touch)) [[unlikely]]
      noteRead(user, address, cell);
    return wordAt(address);
  }

  void write(const User &user, Address address, Word word) {
    Cell &cell = cellAt(user, address);
    // As in shared memory, to write what is there already races with nothing.
    if (std::exchange(wordAt(address), word) != word && !isSame(cell.writer, user.touch))
      noteWrite(user, address, cell);
  }

private:
  static constexpr unsigned unitColumns = 32;
  /// No instruction reaches fewer.
  static constexpr unsigned cellLanes = 16;

  struct Cell {
    Touch writer;
    Touch reader;
    Touch otherReader;
  };

  static bool isSame(Touch a, Touch b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
  }
  Word &wordAt(Address address) { return words_[address.column * laneCount + address.lane]; }
  Cell &cellAt(const User &user, Address address) {
    if (address.lane >= laneCount || address.column >= columnCount ||
        allocators_[address.column / unitColumns] == nullptr) [[unlikely]]
      reportOutOfBounds(user, address);
    return cells_[(address.column * laneCount + address.lane) / cellLanes];
  }
  static void noteRead(const User &user, Address address, Cell &cell);
  static void noteWrite(const User &user, Address address, Cell &cell);
  [[noreturn]] static void reportOutOfBounds(const User &user, Address address);

  /// By columns, as far as any has been allocated.
  std::vector<Word> words_;
  std::vector<Cell> cells_;
  /// For each unit of columns.
  std::array<const Instruction *, columnCount / unitColumns> allocators_{};
  const Instruction *gaveUp_ = nullptr;
};

} // namespace irscope::emulator
