#pragma once

#include "core/support/Result.h"
#include "parser/infer/Advice.h"
#include "parser/infer/Stages.h"

#include <map>

namespace irscope {

/// A stage with what its own dump shows.
struct PassRun {
  StageDraft *stage = nullptr;
  const LoggedDump *dump = nullptr;
  const UnitPath *path = nullptr;
  int compilation = 0;

  /// The pass ran on the whole program, and not merely printed it.
  bool isOnRoot() const;
};

using RunList = std::vector<const PassRun *>;
/// An operation and a symbol.
using UnitKey = std::pair<Name, Name>;

UnitKey unitOf(const PassRun *run);
/// Each unit's own runs, in their order.
std::map<UnitKey, RunList> groupByUnit(const RunList &runs);

/// Runs, ordered so that each is compared with those before it, and a wrapper
/// follows its children. That is log order for After dumps, and the reverse for Before dumps, so
/// one rule serves both.
struct RunSequence {
  std::vector<PassRun> all;
  Phase phase = Phase::After;
  Advice advice;

  static RunSequence of(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                        const PathOf &pathOf, int compilation, Phase phase);

  /// Whether the run has only the dump of this phase, so that its verdict rests on other dumps.
  bool isInferred(const PassRun &run) const {
    return (phase == Phase::After ? run.stage->beforeDump : run.stage->afterDump) == 0;
  }

  /// Makes the verdict `unknown`, naming the flag that prints the missing side where there is one.
  void doubt(const PassRun &run, std::string_view why, NamePool &names) const;
};

} // namespace irscope
