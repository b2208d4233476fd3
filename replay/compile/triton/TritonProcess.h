#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/bundle/Probes.h"
#include "replay/compile/triton/TritonLaunch.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope::triton {

struct TritonRequest {
  std::string_view stage;
  /// As in TritonStage.
  std::string_view level;
  int64_t capability = 0;
  int64_t warps = 0;
  int64_t blocksPerProgram = 1;
  Instrumentation instrumentation = Instrumentation::None;
  /// For a stage in the LLVM dialect, TTGIR that shows its descriptors.
  std::string_view descriptors;
  std::vector<ProbeRequest> probes;
};

struct CompiledStage {
  /// PTX, or LLVM IR where it is to be instrumented.
  std::string code;
  TritonLaunch launch;
  /// The command-line names of the passes that changed the stage on its way to PTX.
  std::vector<std::string> passes;
  /// For the barriers, offsets and layouts that those passes added.
  Caveats caveats;
  std::vector<ProbeSite> sites;
};

/// Runs compile_stage.py in the Python that TRITON_PYTHON names, or else in the one that was last
/// recorded, or else in `python3`. The stage reaches it only as a file. Fails with Unsupported
/// where Triton is missing, refuses the stage or crashes on it, and with Environment where
/// TRITON_PYTHON is wrong.
Result<CompiledStage> compileWithTriton(const TritonRequest &request);

/// Has a Python import Triton now, and fork for the compiles of this process and of its forks.
void keepPythonReady();

/// The folder of the Triton that this would use, the files that its settings name, and a digest of
/// those settings. Empty where there is no Triton.
std::vector<std::string> findDependencies();

} // namespace irscope::triton
