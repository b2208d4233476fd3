#pragma once

#include "replay/run/emulator/machine/Program.h"

#include <unordered_map>

namespace irscope::emulator {

/// Which instructions of one function read what another writes. Instructions are named by their
/// index in `code`, as branch targets must be.
class DataFlow {
public:
  /// `code` must outlive this. `decoded` is the function's own, whose results a return reads.
  DataFlow(const std::vector<Instruction> &code, const Program &program,
           const DecodedFunction &decoded);

  bool inOneBlock(uint32_t first, uint32_t second) const {
    return blockOf_[first] == blockOf_[second];
  }
  /// All that may read the first result of `writer`, each once.
  std::vector<uint32_t> readersOf(uint32_t writer) const;
  /// The last instruction before `end`, in the order of the code, that may write `slot`.
  std::optional<uint32_t> lastWriter(Slot slot, uint32_t end) const;

private:
  struct Mention {
    uint32_t at;
    bool writes;
  };

  const std::vector<Instruction> &code_;
  std::vector<uint32_t> blockOf_;
  std::vector<uint32_t> blockEnds_;
  /// In the order of the code, with an instruction's reads before its writes.
  std::unordered_map<Slot, std::vector<Mention>> mentions_;
};

} // namespace irscope::emulator
