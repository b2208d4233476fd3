#pragma once

#include "replay/bisect/CachedExecutor.h"
#include "replay/bisect/Memo.h"
#include "replay/bisect/RunResult.h"

namespace irscope::bisection {

using Code = std::shared_ptr<const Bundle>;

/// Compiles one entry at any point, and keeps the bundles for further inputs while they are small.
/// A failure concerns that point alone, unless it is Cancelled. Any thread may use it.
class EntryCode {
public:
  /// `executor` must outlive it.
  EntryCode(CachedExecutor &executor, Signature signature)
      : executor_(executor), signature_(std::move(signature)) {}

  CachedExecutor &executor() const { return executor_; }
  const Signature &signature() const { return signature_; }

  Result<ReplayModule> moduleAt(const ProbePoint &point) const;
  /// What is unknown of a launch is left open. See LaunchOptions for `mapsLoops`.
  Result<Code> compile(const ProbePoint &point, Instrumentation instrumentation, bool mapsLoops);
  Result<Code> compile(const ProbePoint &point, ReplayModule module,
                       Instrumentation instrumentation, bool mapsLoops);

private:
  CachedExecutor &executor_;
  const Signature signature_;
  /// Null for a bundle that there was no room for.
  Memo<Result<Code>> bundles_;
  std::atomic<size_t> keptBytes_ = 0;
};

/// The size of its code and constants.
size_t bytesOf(const Bundle &bundle);

/// Only what decides a run.
Bundle withoutCaveats(Bundle bundle);

/// `control` with the sizes that the bundle leaves open. Fails with BadInput where one is missing.
Result<RunControl> withLaunch(RunControl control, const Bundle &bundle,
                              const LaunchOptions &launch);

/// Whether the bundle's parts may come from different stages. They then need not keep each other's
/// promises, so undefined behaviour in it proves nothing.
bool mixesStages(const Bundle &bundle);

} // namespace irscope::bisection
