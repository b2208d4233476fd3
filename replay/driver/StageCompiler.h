#pragma once

#include "core/query/module/ShippedSources.h"
#include "replay/driver/Replay.h"
#include "replay/driver/StageLines.h"
#include "replay/driver/Workers.h"

#include <map>
#include <string>
#include <vector>

namespace irscope {

/// Those that have no refusal.
std::vector<Signature> callable(std::vector<Signature> entries);

/// With the request's programs, limits and cache.
Workers workersFor(const CompileRequest &request);

/// With time enough to compile, since a tight limit is meant for the run.
CompileRequest withToolTime(CompileRequest request);

/// Decides which entry of a stage to run and with what signature, and compiles it. Not thread-safe.
class StageCompiler {
public:
  /// `trace` and `request` must outlive it.
  StageCompiler(const Trace &trace, const CompileRequest &request);

  /// The entries of the stage, each with its earliest signature. One that no stage so far lets a
  /// replay call has a `refusal`.
  Result<std::vector<Signature>> entries();

  /// The same, with the signatures that this stage gives them.
  Result<std::vector<Signature>> entriesAsShown() {
    return entriesAt(request_.stage, request_.side, /*all=*/false);
  }

  /// The entry that the request names, or else the only one that can be called, or else the
  /// program that calls the dispatches.
  Result<Signature> chooseEntry();

  Result<Bundle> compile(const Signature &signature);

  /// The stage's module as it is compiled, with names in the place of large constants.
  Result<ReplayModule> module(const std::string &entry);

  /// Relates the lines in the PTX that compile() gives to those that `show` prints.
  Result<StageLines> lines(const std::string &entry);

  Result<CallLayout> layOut(const KeptCall &call);

private:
  using Entries = Result<std::vector<Signature>>;

  Result<Weights *> weights();
  Result<ReplayModule> named(int stage, Side side, ReplayModule module);
  Result<ReplayModule> moduleAt(int stage, Side side, const std::string &entry = {});
  Result<std::string> translated(const std::string &module);
  Entries entriesIn(const std::string &module, bool all);
  Entries entriesAt(int stage, Side side, bool all);
  Result<std::optional<Signature>> earliestSignature(const std::string &entry, bool all);
  Result<std::optional<Signature>> callerOf(const std::vector<Signature> &dispatches);
  Result<Bundle> compileModule(int stage, const ReplayModule &module, const Signature &signature);
  Result<Bundle> compileShipped(const std::vector<IrSource> &sources, const Signature &signature);
  Result<std::vector<KernelModule>> shippedModules(const IrSource &source) const;

  const Trace &trace_;
  const CompileRequest &request_;
  Workers workers_;
  std::shared_ptr<Weights> weights_;
  /// By module text: most stages repeat another's, and each question costs a process.
  std::map<std::pair<std::string, bool>, Entries> knownEntries_;
  std::map<std::string, std::string> translations_;
};

} // namespace irscope
