#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/bundle/UndefinedBehaviour.h"
#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/ptx/ShadowProtocol.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

namespace irscope::emulator {

/// The shadow of one byte: a shadow::Cause, and in its low byte the undefined bits. Zero where the
/// byte is defined.
using ShadowCell = uint32_t;
using ShadowCells = std::span<ShadowCell>;

inline constexpr ShadowCell cellBits = 0xff;
inline constexpr ShadowCell unwrittenCell = shadow::unwritten | cellBits;

/// The worst among them.
inline shadow::Cause causeOf(std::span<const ShadowCell> cells) {
  ShadowCell worst = 0;
  for (const ShadowCell cell : cells)
    worst = std::max(worst, cell);
  return worst & ~(cellBits | shadow::deadFlag);
}

/// The two may overlap. An empty `from` stands for defined bytes; else both have one size.
void copyCells(std::span<const ShadowCell> from, ShadowCells to);

/// Which bits of global memory are undefined, in a run of a Source or Target bundle, and why. The
/// host and the device use the same addresses, so they share it. Kernels may use it from several
/// threads.
class ShadowMemory {
public:
  /// It tracks nothing until then, and afterwards only if the bundle asks for that.
  void start(const Bundle &bundle);
  bool isOn() const { return !pages_.empty(); }
  bool isSource() const { return instrumentation_ == Instrumentation::Source; }
  /// Each cell then names the type that last wrote its byte, and no undefined bit.
  bool holdsTypes() const { return instrumentation_ == Instrumentation::Aliasing; }

  /// Follows an allocation of the emulator's. All of it is defined.
  Result<void> add(uint64_t address, uint64_t bytes);
  void remove(uint64_t address);
  void markUnwritten(uint64_t address, uint64_t bytes);
  /// Empty unless one allocation holds them all.
  ShadowCells cells(uint64_t address, uint64_t bytes) const {
    const Entry *entry = find(address);
    if (entry == nullptr)
      return {};
    return within({entry->cells.get(), entry->bytes}, address - entry->address, bytes);
  }
  static ShadowCells within(ShadowCells all, uint64_t offset, uint64_t count) {
    return offset <= all.size() && count <= all.size() - offset ? all.subspan(offset, count)
                                                                : ShadowCells();
  }

  /// Those of each parameter of the last launch.
  std::vector<std::vector<ShadowCell>> parameters;

  /// The operation, and for some what is wrong with it.
  std::string_view textOf(shadow::Cause site) const;
  /// Whether an operation made poison there, even if a `freeze` has since made it less.
  bool madePoison(shadow::Cause cause) const;
  /// As a clause: `memory that nothing has written`.
  std::string describe(shadow::Cause cause) const;
  /// The fault of `user`, which needs a defined value.
  Error misuse(std::string_view user, shadow::Cause cause) const;

private:
  struct Free {
    void operator()(ShadowCell *cells) const { std::free(cells); }
  };

  struct Entry {
    uint64_t address = 0;
    uint64_t bytes = 0;
    std::unique_ptr<ShadowCell, Free> cells;
  };

  struct Site {
    shadow::Cause cause = 0;
    std::string text;
    uint32_t line = 0;
  };

  /// Entries never move, so that lookups need no lock.
  static constexpr size_t pageSize = 4096;
  using Page = std::array<Entry, pageSize>;

  Entry *find(uint64_t address) const {
    const uint64_t index = address / allocationStride;
    if (index / pageSize >= pages_.size() || !pages_[index / pageSize])
      return nullptr;
    return &(*pages_[index / pageSize])[index % pageSize];
  }
  void readSites(std::string_view ptx);

  Instrumentation instrumentation_ = Instrumentation::None;
  std::vector<std::unique_ptr<Page>> pages_;
  std::mutex changing_;
  std::unordered_map<shadow::Cause, Site> sites_;
};

} // namespace irscope::emulator
