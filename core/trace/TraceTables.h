#pragma once

#include "core/trace/DumpPlaces.h"
#include "core/trace/Trace.h"

namespace irscope {

/// All of a trace but its text and its output, held in memory as numbers. Functions that take a
/// number throw std::out_of_range where the trace is damaged.
struct Trace::Tables {
  Index index;
  /// Both from number 0. A run is a stage without its number, symbol, line and parent.
  std::vector<std::string> names{1};
  std::vector<Stage> runs{1};
  /// From `firstStage`, which is 0 or 1. All stages' runs and symbols exist.
  std::vector<int64_t> lines;
  int firstStage = 1;

  std::once_flag listed;
  std::vector<Stage> stages;

  /// May throw SQLite's exceptions too.
  Result<void> load(SQLite::Database &database, std::string_view file);

  int lastStage() const { return firstStage + static_cast<int>(lines.size()) - 1; }
  Stage stage(int number) const;
  std::optional<Snapshot> snapshot(const Index::Snapshots &columns, int stage);
  DumpRecord dump(int number);
  std::vector<DumpRecord> dumps(std::span<const int> numbers);
  /// The first call of each builds it.
  const DumpPlaces &places();
  const std::multimap<int, PieceId> &outputByStage(SQLite::Database &database);

private:
  UnitPtr unit(uint32_t id, int depth = 0);

  std::mutex buildMutex_;
  std::optional<DumpPlaces> places_;
  std::optional<std::multimap<int, PieceId>> outputByStage_;
  std::recursive_mutex unitsMutex_;
  std::vector<UnitPtr> units_;
};

} // namespace irscope
