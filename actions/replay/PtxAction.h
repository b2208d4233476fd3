#pragma once

#include "actions/Status.h"
#include "replay/driver/Replay.h"

namespace irscope {

/// The entries that a replay of the stage could start from, whichever the request names.
Result<Answer<std::vector<Signature>>> listEntries(const Trace &trace, CompileRequest request,
                                                   const std::stop_token &stop = {});

struct PtxRequest {
  /// Where it names no entry and the stage has several, the kernels of all are given.
  CompileRequest compile;
  /// Only this module; empty for all.
  std::string module;
  /// The host part, in the place of the kernels.
  bool host = false;
  /// Takes one entry in any case: the one named if the stage has it, or else the stage's own
  /// function, or else the first.
  bool picksEntry = false;
  /// Adds the operations and the lines of the source as comments.
  bool interleaves = false;
};

struct PtxReport {
  int stage = 0;
  /// Its PTX has the lines that `show` prints. For several entries, it has neither a signature nor
  /// a host part.
  Bundle bundle;
  /// Those that were asked for.
  std::vector<KernelModule> modules;
};

Result<Answer<PtxReport>> compileToPtx(const Trace &trace, PtxRequest request,
                                       const std::stop_token &stop = {});
std::string toJson(const PtxReport &report);

} // namespace irscope
