#pragma once

#include "replay/bundle/Probes.h"

#include <deque>
#include <functional>
#include <span>

namespace irscope::emulator {

/// What the probes remember of the threads of one cluster, or of the host's.
struct ProbeCursors {
  struct Cursor {
    uint64_t iterations = 0;
    /// Null while nothing is kept.
    ProbeSeries *series = nullptr;
  };

  /// Forgets the last cluster.
  void start(const Dim3 &block) { *this = {.firstBlock = block}; }

  Dim3 firstBlock{};
  /// By site, then by thread.
  std::vector<std::vector<Cursor>> threads;
  /// By site: for a tile, the furthest that any thread has come.
  std::vector<Cursor> tiles;
  /// By thread, then by depth of calls: one more than the site of the last counter, or zero.
  std::vector<std::vector<uint32_t>> lastCounters;
};

/// Keeps what the probes of a run see. Not thread-safe, so such a run has one core.
class ProbeRecorder {
public:
  void start(ProbePlan plan);
  bool isOn() const { return !plan_.sites.empty(); }
  const ProbePlan &plan() const { return plan_; }

  void noteLaunch() { ++launches_; }
  uint64_t launches() const { return launches_; }
  void noteArgument(uint32_t number, uint64_t address);

  void count(uint32_t site) { ++record_.counts[site]; }
  void countEdge(uint32_t from, uint32_t to) { ++record_.edges[{from, to}]; }

  /// Whether there is room for so many more bytes. After the first refusal there never is, so that
  /// no thread's values have a gap.
  bool reserve(uint64_t bytes);
  /// Null where there is no room. It lasts until finish().
  ProbeSeries *addSeries(uint32_t site, const ProbePlace &place, uint64_t firstIteration);

  /// For Outcome::probed.
  std::string finish();

  /// For probes in host code, which may also look at memory that only kernels may touch. It is
  /// valid while that code runs.
  std::function<Result<std::span<std::byte>>(uint64_t address, uint64_t bytes)> readDeviceMemory;

private:
  ProbePlan plan_;
  ProbeRecord record_;
  std::deque<ProbeSeries> series_;
  uint64_t launches_ = 0;
  uint64_t bytesLeft_ = 0;
};

} // namespace irscope::emulator
