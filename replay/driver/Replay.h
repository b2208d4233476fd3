#pragma once

#include "core/query/module/StageText.h"
#include "core/support/Result.h"
#include "replay/bundle/LaunchOptions.h"
#include "replay/bundle/Outputs.h"
#include "replay/bundle/Summary.h"
#include "replay/driver/Arguments.h"
#include "replay/driver/StageOperation.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace irscope {

class ForkServer;
class ResultCache;
class Weights;

/// Which code to compile.
struct CompileRequest {
  int stage = 0;
  Side side = Side::After;
  /// Empty where the program has only one.
  std::string entry;
  /// `sm_80`; empty for the lowest possible.
  std::string architecture;
  /// The limit for each child process. A replay gives the compiler at least 10 seconds, so that a
  /// tight limit is spent on the kernels.
  double timeoutSeconds = 60;
  /// A stop request kills the running child and ends the work with ErrorKind::Cancelled.
  std::stop_token stop;
  /// The limit on each child's resident memory; 0 for half of the machine's.
  uint64_t memoryLimitBytes = 0;
  /// Holds irscope-compile and irscope-run; empty for the folder of the running program.
  std::filesystem::path programFolder;
  LaunchOptions launch;
  Instrumentation instrumentation = Instrumentation::None;
  /// A program and its arguments, which turns the text of each stage into upstream MLIR, LLVM IR or
  /// PTX. It must come from the user, never from a log. Empty for none.
  std::vector<std::string> frontEnd;
  /// Each is `[SCOPE=]FILE`: an IREE parameter archive, or safetensors.
  std::vector<std::string> parameterFiles;
  /// Compiled in the place of the stage, under the stage's signature.
  std::optional<ReplayModule> edit;
  /// The edit as the user wrote it, in which reports count lines; may be empty.
  std::string editedText;
  /// Keeps what irscope-compile answers; null for none.
  std::shared_ptr<ResultCache> cache;
  /// From Workers::startCompiler(); null for a new process each time.
  std::shared_ptr<const ForkServer> compiler;
  /// For requests on one trace to share, since it is slow to make; null for one of its own.
  std::shared_ptr<Weights> weights;
  /// Makes a program keep what it gives its dispatches; see KeptCalls.
  bool keepsCalls = false;
  /// As encodeProbeRequests() gives them; empty for none.
  std::string probes;
};

struct ReplayRequest {
  CompileRequest compile;
  /// `auto`, `cuda` or `cpu`.
  std::string device = "auto";
  /// The others are those of a recorded launch, or else inferred.
  GivenArguments arguments;
  /// The number of that launch; none for the first of the stage's compilation.
  std::optional<int> launch;
  uint64_t seed = 0;
  /// Whether to ask `ptxas` for Replay::resources, which costs a process per module.
  bool measureResources = true;
  /// A command that ends in `irscope-run`, on any machine; empty for the local program.
  std::vector<std::string> runner;
};

/// What `ptxas` says that a kernel uses.
struct KernelResources {
  std::string module;
  std::string kernel;
  int registers = 0;
  int sharedBytes = 0;
  int spillBytes = 0;
};

/// Where a replay faulted. It has at least one of these.
struct Fault {
  std::optional<StageOperation> operation;
  /// The other access of a race, or what else the message names: the maker of poison, a barrier.
  std::optional<StageOperation> other;
  /// The name of the argument whose memory was missed, or `argN`; empty for none.
  std::string argument;
};

/// All that is known of one replay, however far it got.
struct Replay {
  /// None where the status is `ok`.
  std::optional<Error> error;
  std::optional<Fault> fault;
  /// None where the stage did not compile.
  std::optional<Bundle> bundle;
  /// The value that each argument had at the start.
  std::vector<Array> inputs;
  /// The launch that they come from, and where they lie; none for inputs that are inferred.
  std::optional<RecordedLaunch> recorded;
  std::vector<Storage> storages;
  /// `cuda` or `cpu`; empty where nothing ran.
  std::string device;
  std::string deviceDescription;
  std::vector<Launch> launches;
  /// All launches, of which a long run lists only the first.
  uint64_t launchCount = 0;
  /// Empty without `ptxas`.
  std::vector<KernelResources> resources;
  std::vector<Output> outputs;
  std::string printed;
  /// Empty for an exact replay.
  Caveats caveats;
  std::vector<std::string> warnings;
};

/// The entries that a replay of this stage could start from, with their signatures.
Result<std::vector<Signature>> findEntries(const Trace &trace, const CompileRequest &request);

/// Compiles a stage in a child process, for its PTX: a bare kernel needs no launch sizes. Blocks;
/// any thread may call it.
Result<Bundle> compileStage(const Trace &trace, const CompileRequest &request);

/// Compiles a stage and makes its inputs. The bundle holds the warnings of both steps.
Result<Job> prepareJob(const Trace &trace, const ReplayRequest &request);

/// Compiles a stage and runs it, each in a child process. Blocks; any thread may call it.
Replay replayStage(const Trace &trace, const ReplayRequest &request);

/// `ok`, `unsupported`, `fault`, `timeout` or `error`.
std::string_view statusOf(const Replay &replay);

} // namespace irscope
