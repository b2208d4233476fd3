#pragma once

#include "core/support/ChildProcess.h"
#include "replay/bundle/KeptCalls.h"
#include "replay/bundle/LaunchOptions.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

class ResultCache;

/// For a runner to start or connect, and to carry the job and the outcome.
inline constexpr double transferSeconds = 30;

struct DeviceReport {
  /// `cuda` or `cpu`.
  std::string name;
  bool available = false;
  std::string description;
  /// Why it is not available.
  std::string reason;
};

/// What irscope-compile works with. A path is empty where it found no such file.
struct Toolchain {
  std::string llvmVersion;
  std::string libdevice;
  std::string ptxas;
  /// The older releases of MLIR whose tools are installed.
  std::vector<int> olderMlir;
  std::string ireeOpt;
};

/// Where one of irscope's programs belongs. An empty `folder` is that of the running program.
std::filesystem::path programPath(const std::filesystem::path &folder, std::string_view name);

/// Speaks to irscope-compile and irscope-run, one child process a call. A worker that is missing,
/// crashes, or answers nonsense is an Environment failure. Any thread may use it.
class Workers {
public:
  /// `folder` is as for programPath(). A `cache` keeps entries and bundles. A `server` is from
  /// startCompiler().
  Workers(const std::filesystem::path &folder, ChildLimits limits,
          std::shared_ptr<ResultCache> cache = {}, std::shared_ptr<const ForkServer> server = {});

  const ChildLimits &limits() const { return limits_; }
  /// For many compiles: an irscope-compile that stays, with or without a Python for Triton.
  std::shared_ptr<const ForkServer> startCompiler(bool withTriton) const;

  /// `module` is the text of a whole module. `all` adds the entries that run only when asked for by
  /// name.
  Result<std::vector<Signature>> entries(std::string_view module, bool all) const;
  /// What few compiles need.
  struct Extras {
    /// Both are as in CompileOptions.
    std::string_view context;
    bool keepsCalls;
    /// As encodeConstants() gives them.
    std::string_view constants;
    /// As in CompileRequest.
    std::string_view probes;
  };

  Result<Bundle> compile(std::string_view module, const Signature &signature,
                         const std::string &architecture, const LaunchOptions &launch,
                         Instrumentation instrumentation = Instrumentation::None,
                         const Extras &extras = {}) const;

  /// How the dispatch of a kept call takes its arguments when it runs alone.
  Result<CallLayout> layOut(std::string_view module, const KeptCall &call) const;
  /// `bundle` with the first `count` of the shipped modules in the place of its own code. Either
  /// all of those have the name of their `gpu.module`, or none has.
  Result<Bundle> ship(const Bundle &bundle, const std::vector<KernelModule> &shipped,
                      size_t count) const;
  Result<Toolchain> toolchain() const;
  /// The files and folders that hold the code of both workers.
  Result<std::vector<std::string>> dependencies() const;
  /// `text` as a dump would show it. `form` is `custom` or `generic` for MLIR, or `llvm`.
  Result<std::string> reprint(std::string_view text, const std::string &form) const;
  /// The name that `opt -passes` has for each class of LLVM's; empty where it has none.
  Result<std::vector<std::string>> passNames(const std::vector<std::string> &classes) const;

  /// Runs the job with `runner`, a command that ends in irscope-run, or else with the local one.
  /// That program keeps the time limit itself, so a Timeout is in the Outcome and is the replayed
  /// code's doing; a runner that falls silent is an Environment failure.
  Result<Outcome> run(const Job &job, const std::string &device,
                      const std::vector<std::string> &runner) const;
  Result<std::vector<DeviceReport>> devices() const;

private:
  Result<std::string> ask(ChildCommand command) const;
  Result<std::string> askOnce(const ChildCommand &command) const;

  std::filesystem::path compiler_;
  std::filesystem::path runner_;
  ChildLimits limits_;
  std::shared_ptr<ResultCache> cache_;
  std::shared_ptr<const ForkServer> server_;
};

} // namespace irscope
