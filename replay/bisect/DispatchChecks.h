#pragma once

#include "replay/bisect/DispatchEntries.h"
#include "replay/bisect/inputs/InputChoice.h"

namespace irscope::bisection {

/// A program whose run gives the dispatches their inputs.
struct Caller {
  /// It keeps what was compiled on the way, for the program's own check.
  std::unique_ptr<EntryCode> code;
  Result<StartingInput> start;
  /// A run takes the emulator too long for a bisection.
  bool isTooLarge = false;
  /// Where its later stages are not worth their time, the last to run it at.
  std::optional<int> lastStage;
  /// Of its run, on the emulator.
  uint64_t steps = 0;
  /// As Entry::priorities, for the row of stages at the start that do not compile.
  std::map<int, ProbePoint::Priority> unreadable;
};

struct DispatchCheck {
  const DispatchEntry *dispatch = nullptr;
  Result<ProbeLog> probes;
  /// Otherwise its inputs were made up.
  bool ranOnKeptInputs = false;
};

struct DispatchChecks {
  /// One for each program.
  std::vector<Caller> callers;
  /// Those that are lowered only after one has gone wrong are left out, unless the request is for
  /// all.
  std::vector<DispatchCheck> checks;
  /// A program takes the emulator seconds once its dispatches are lowered.
  bool areSlow = false;
};

/// Runs each program once, and then bisects each dispatch alone on what it was given there, or else
/// on made-up inputs. `searchSeconds` is for each of the latter. The result points into
/// `dispatches`. Fails only with Cancelled.
Result<DispatchChecks> checkDispatches(CachedExecutor &executor, const StageSpan &compilation,
                                       const std::vector<Entry> &programs,
                                       const DispatchEntries &dispatches, double searchSeconds);

/// What the checks say of where to run a program; see Entry.
std::map<int, ProbePoint::Priority> prioritiesAfter(const std::vector<DispatchCheck> &checks);

} // namespace irscope::bisection
