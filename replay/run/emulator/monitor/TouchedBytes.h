#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace irscope::emulator {

/// How far a run reaches into, or past, some allocations of the emulator.
class TouchedBytes {
public:
  /// Must come before the run. `argument` is the allocation's place in byArgument().
  void watch(size_t argument, uint64_t address, uint64_t bytes);
  bool empty() const { return watched_.empty(); }

  /// Takes an access, in bounds or not. Where it concerns a watched allocation, gives the bytes
  /// from its start within which further accesses need not be noted. Thread-safe.
  std::optional<uint64_t> note(uint64_t address, uint64_t bytes);

  /// As Outcome::touchedBytes. Rounding alone never takes a value past its argument's end.
  std::vector<uint64_t> byArgument(size_t argumentCount) const;

private:
  struct Watched {
    size_t argument = 0;
    uint64_t address = 0;
    uint64_t bytes = 0;
    uint64_t touched = 0;
  };

  std::vector<Watched> watched_;
};

} // namespace irscope::emulator
