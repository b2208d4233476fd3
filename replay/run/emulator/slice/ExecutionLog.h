#pragma once

#include "replay/run/emulator/slice/ControlFlow.h"

#include <deque>

namespace irscope::emulator {

/// A stretch of the host's thread, or one cluster of a launch. They are numbered in the order in
/// which they run, alike in every run of a job.
using Episode = uint32_t;

/// What wrote a register or a byte: nothing yet, an entry of the log, or an episode that the log
/// lacks. The entry is an Event for a register, and a MemoryAccess for a byte.
using Writer = uint32_t;
inline constexpr Writer noWriter = 0;
inline constexpr Writer episodeFlag = 1U << 31;

/// A sequence that can forget its oldest items, while the others keep their numbers. They count
/// from 1.
template <typename T> class Window {
public:
  uint32_t begin() const { return first_; }
  uint32_t end() const { return end_; }
  bool holds(uint32_t number) const { return number >= first_ && number < end_; }
  T &operator[](uint32_t number) { return items_[number - first_]; }
  const T &operator[](uint32_t number) const { return items_[number - first_]; }
  uint32_t add(const T &item) {
    items_.push_back(item);
    return end_++;
  }
  void forgetBefore(uint32_t number) {
    items_.erase(items_.begin(), items_.begin() + (number - first_));
    first_ = number;
  }
  uint64_t bytes() const { return uint64_t{end_ - first_} * sizeof(T); }

private:
  std::deque<T> items_;
  uint32_t first_ = 1;
  uint32_t end_ = 1;
};

/// A copy of a program, which the log outlives.
struct LoggedProgram {
  explicit LoggedProgram(const Program &source)
      : program(source), flow(program.code), isLiteral(program.registerBits.size()) {
    isLiteral[zeroSlot] = true;
    for (const ConstantRegister &constant : program.constants)
      isLiteral[constant.slot / program.lanes] = true;
  }

  Program program;
  ControlFlow flow;
  /// For each register.
  std::vector<bool> isLiteral;
};

/// One warp of one block, or the host's thread.
struct WarpRun {
  const LoggedProgram *code = nullptr;
  /// From 1; 0 on the host.
  uint64_t launch = 0;
  Dim3 blockIndex{};
  Dim3 blockSize{1, 1, 1};
  uint32_t firstThread = 0;
  /// The call that launched it.
  Writer launcher = noWriter;
  /// The log has its events from its start on, as far as it has any.
  bool isWhole = true;
};

/// What some lanes of a warp did at one instruction.
struct Event {
  enum class Kind : uint8_t {
    Run,
    Skipped,  ///< The guard was false, so the outputs hold what they held.
    Passed,   ///< One value, on its way into or out of a function.
    External, ///< A call of a function that the emulator serves.
  };

  uint32_t pc = 0;
  uint32_t warp = 0;
  Episode episode = 0;
  LaneMask lanes = 0;
  /// Its readings: for the guard if it has one, each input and each output, one for each lane.
  uint32_t firstReading = 0;
  uint32_t firstAccess = 0;
  uint16_t inputCount = 0;
  uint16_t outputCount = 0;
  Kind kind = Kind::Run;
  bool isGuarded = false;
  /// For External, the number of the function.
  uint16_t callee = 0;
};

#pragma pack(push, 4)
/// One lane of one register.
struct Reading {
  uint64_t value = 0;
  Writer writer = noWriter;
};
#pragma pack(pop)

struct MemoryAccess {
  enum class Kind : uint8_t { Read, Write, SkippedWrite };

  /// In one space for all memory; see WarpRecorder.
  uint64_t address = 0;
  uint32_t bytes = 0;
  uint32_t event = 0;
  /// A read found these, up to the next access's.
  uint32_t firstExtent = 0;
  /// For a write, the read whose bytes it copies; else 0.
  uint32_t copied = 0;
  uint8_t lane = 0;
  Kind kind = Kind::Read;
};

/// Adjacent bytes that have one writer.
struct Extent {
  uint32_t bytes = 0;
  Writer writer = noWriter;
};

/// All that the recorded episodes of a run did, with the writer of everything that they read.
struct ExecutionLog {
  std::deque<LoggedProgram> programs;
  std::vector<WarpRun> warps;
  Window<Event> events;
  Window<Reading> readings;
  Window<MemoryAccess> accesses;
  Window<Extent> extents;

  uint64_t bytes() const {
    return events.bytes() + readings.bytes() + accesses.bytes() + extents.bytes();
  }
  const LoggedProgram &codeOf(const Event &event) const { return *warps[event.warp].code; }
  const Instruction &instructionOf(const Event &event) const {
    return codeOf(event).program.code[event.pc];
  }
  /// Row 0 is the first input, and -1 the guard.
  const Reading &reading(const Event &event, int row, unsigned lane) const {
    return readings[event.firstReading + ((row + event.isGuarded) * std::popcount(event.lanes)) +
                    std::popcount(event.lanes & (laneBit(lane) - 1))];
  }
};

} // namespace irscope::emulator
