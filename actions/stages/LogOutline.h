#pragma once

#include "core/query/history/History.h"

namespace irscope {

/// Some stages, by their verdicts. Those that failed also count under one of the other three.
struct StageCounts {
  int first = 0;
  int last = 0;
  int total = 0;
  int changed = 0;
  int noOps = 0;
  int unknown = 0;
  int failed = 0;

  /// Stages must come in order.
  void add(const Stage &stage);
};

struct PhaseRow {
  StageCounts counts;
  /// Of its first and its last stage.
  int firstCompilation = 0;
  int lastCompilation = 0;
  /// See CompilePhase.
  std::vector<std::string> dialects;
  int wrapper = 0;
  /// The kind of top-level unit that most of its stages ran on or within, and how many there are of
  /// those. `symbol` is the name of the only one; for the whole program, of its main function.
  std::string operation;
  int unitCount = 0;
  std::string symbol;
};

/// A top-level function, executable or module. It counts what a filter on its symbol leaves.
struct UnitRow {
  StageCounts counts;
  std::string operation;
  std::string symbol;
  /// The name within it on which most passes ran, as a dispatch's function; may be empty.
  std::string inner;
};

/// A log at a glance. Both lists are in the order of their first stages.
struct LogOutline {
  std::vector<PhaseRow> phases;
  std::vector<UnitRow> units;
};

/// Of these stages, which rise.
Result<LogOutline> outlineStages(const Trace &trace, const History &history,
                                 std::span<const int> stages, const std::stop_token &stop = {});

// The rest is wording for a row, not yet escaped.

/// `12-80`, or `12`.
std::string describeRange(int first, int last);
/// `7 x hal.executable`, `func.func @main`, `within inline`.
std::string describeScope(const Trace &trace, const PhaseRow &phase);
/// `hal.executable @main_dispatch_0 (@main_dispatch_0_matmul_8x8x8_f32)`.
std::string describeUnit(const UnitRow &unit);

} // namespace irscope
