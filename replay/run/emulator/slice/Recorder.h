#pragma once

#include "replay/run/emulator/slice/ExecutionLog.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

namespace irscope::emulator {

/// The last writer of each byte.
class MemoryWriters {
public:
  Writer at(uint64_t address) const;
  void set(uint64_t address, uint64_t bytes, Writer writer);

private:
  static constexpr uint64_t pageBytes = 1024;
  using Page = std::array<Writer, pageBytes>;

  std::unordered_map<uint64_t, Page> pages_;
  /// The page that was written last.
  uint64_t lastNumber_ = ~uint64_t{0};
  Page *last_ = nullptr;
};

/// Logs some episodes of a run on one thread, within a bound on memory. Of the others it notes
/// which bytes they wrote, so that another run can log the ones that matter.
class Recorder {
public:
  /// Logs from the start until the log is full.
  Recorder() = default;
  /// Logs these, and forgets the earliest where they are too large. The run may end after them.
  explicit Recorder(std::set<Episode> wanted) : wanted_(std::move(wanted)) {}

  ExecutionLog log;
  MemoryWriters writers;

  bool isLogging() const { return isLogging_; }
  Episode episode() const { return episode_; }
  /// In rising order.
  const std::vector<Episode> &hostEpisodes() const { return hostEpisodes_; }
  bool hasForgotten() const { return log.events.begin() != 1; }

  void beginHostEpisode();
  /// Whether no wanted episode is still to come.
  bool isDone() const { return wanted_ && nextEpisode_ > *wanted_->rbegin(); }
  /// Comes with the host's call: where it keeps the value of each parameter.
  void noteParameters(std::vector<uint64_t> addresses);
  void beginLaunch(const Program &program, uint64_t clusterCount);
  /// Whether the cluster need not run, since nothing that is wanted can see its work.
  bool canSkip(uint64_t cluster) const;
  void enterCluster(uint64_t cluster) { enter(firstOfLaunch_ + cluster); }
  uint64_t launchCount() const { return launchCount_; }
  Writer launcher() const { return launcher_; }
  /// Of the host's copy of a byte of the launch's parameters.
  uint64_t addressOfParameter(const Program &program, uint64_t offset) const;

  const LoggedProgram &logged(const Program &program);
  /// Comes before each event. It may end the logging.
  void makeRoom();

  /// The latest event, or else episode.
  Writer now() const { return isLogging_ ? log.events.end() - 1 : episodeFlag | episode_; }
  /// Comes before a call prints the byte at `printedOffset`, if that is set.
  void notePrinted(uint64_t bytes);
  std::optional<uint64_t> printedOffset;
  Writer printer = noWriter;
  /// Where the run failed.
  Writer failure = noWriter;
  unsigned failedLane = 0;

private:
  void enter(Episode episode);

  std::optional<std::set<Episode>> wanted_;
  bool isLogging_ = false;
  bool isFull_ = false;
  Episode episode_ = 0;
  Episode nextEpisode_ = 0;
  std::vector<Episode> hostEpisodes_;
  std::map<const Program *, const LoggedProgram *> programs_;

  uint64_t launchCount_ = 0;
  Episode firstOfLaunch_ = 0;
  bool skipsClusters_ = false;
  Writer launcher_ = noWriter;
  std::vector<uint64_t> parameters_;
  uint64_t printedBytes_ = 0;
};

} // namespace irscope::emulator
