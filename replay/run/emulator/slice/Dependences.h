#pragma once

#include "replay/bundle/Slice.h"
#include "replay/run/emulator/slice/LogIndex.h"

#include <functional>
#include <set>

namespace irscope::emulator {

/// A part of what one lane did in one event: some bytes of a result or of a write, or else the
/// event as such.
struct Node {
  static constexpr int16_t noOutput = -1;

  /// 0 for none.
  uint32_t event = 0;
  uint32_t write = 0;
  /// Within the output or the write.
  uint32_t firstByte = 0;
  uint32_t byteCount = 0;
  int16_t output = noOutput;
  uint8_t lane = 0;

  auto operator<=>(const Node &) const = default;
};

/// Some bits, of which only the width is known.
struct Bits {
  uint64_t value = 0;
  unsigned width = 0;
};

struct Dependence {
  Slice::Operand::Role role = Slice::Operand::Role::Data;
  Slice::Operand::Source source = Slice::Operand::Source::Step;
  Bits bits;
  Node node;
};

/// What each node of a log was made from, and what let it run.
class Dependences {
public:
  /// Both must outlive it.
  Dependences(const ExecutionLog &log, LogIndex &index) : log_(log), index_(index) {}

  /// `bits` are the node's own, which a copy in memory passes on to its source.
  std::vector<Dependence> of(const Node &node, Bits bits);
  /// Of bytes as the run left them.
  std::vector<Dependence> ofMemory(uint64_t address, std::span<const Extent> extents);
  /// Its first result or write.
  Dependence wholeOf(uint32_t event, unsigned lane);

  /// The episodes that made what was asked for, and that the log lacks.
  std::set<Episode> missing;

private:
  using Role = Slice::Operand::Role;

  void addInput(Role role, int row, unsigned lane, unsigned firstByte = 0, unsigned byteCount = 8);
  void addRegister(Role role, int row, Slot slot, unsigned lane, unsigned firstByte,
                   unsigned byteCount);
  void addAddress(int row, unsigned lane, uint64_t offset);
  void addInputsAndReads(const Node &node);
  void addRead(uint32_t read, uint64_t offset, uint64_t bytes, Bits bits);
  void addExtents(uint64_t address, std::span<const Extent> extents, Bits bits, uint32_t read);
  void addElement(const Fragment &fragment, unsigned lane, size_t element);
  void addElements(const Fragment &fragment, const std::function<bool(unsigned)> &isWanted);

  void addSourcesOfWrite(const Node &node, Bits bits);
  void addSourcesOfResult(const Node &node, Bits bits);
  void addSourcesOfMatrix(const Node &node, Bits bits);
  void addSourcesOfMove(const Node &node);

  void addDecision(Role role, uint32_t event, unsigned lane);
  void addController(unsigned lane);
  /// The first visit after `after` to each branch around these instructions of its warp.
  void addExits(std::span<const uint32_t> pcs, uint32_t after, unsigned lane);
  Bits storedBy(const Node &node) const;

  const ExecutionLog &log_;
  LogIndex &index_;
  /// The event whose dependences are being found; past the log for the end of the run.
  uint32_t user_ = 0;
  std::vector<Dependence> found_;
};

} // namespace irscope::emulator
