#pragma once

#include "core/producers/Producer.h"
#include "replay/bisect/Bisect.h"
#include "replay/bisect/Forecast.h"
#include "replay/bisect/Memo.h"
#include "replay/driver/RunnerPool.h"
#include "replay/driver/StageWording.h"
#include "replay/driver/Workers.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <semaphore>

namespace irscope::bisection {

/// Compiles and runs for all the entries of one bisection, through the cache. Any thread may use
/// it.
class CachedExecutor {
public:
  /// Fails with Environment where a worker is missing. Both must outlive it.
  static Result<std::unique_ptr<CachedExecutor>> open(const Trace &trace,
                                                      const BisectRequest &request);
  CachedExecutor(const Trace &trace, const BisectRequest &request);

  const Trace &trace() const { return trace_; }
  const BisectRequest &request() const { return request_; }
  /// The user's, for one side of a stage as it was launched, and with the cache.
  CompileRequest compileRequest(int stage, Side side) const;
  Weights &weights() const { return *tools_.weights; }

  /// That of the stage's compilation; a blank one for a language's own tools.
  const Producer &producerOf(int stage) const;

  /// Passes a stage's status on to the request's listener.
  void tell(const std::string &entry, const StageCheck &stage);

  /// How many stages are worth working on at once.
  size_t width() const;
  /// To hold during a compile, since there may be more jobs than this machine has cores.
  std::counting_semaphore<> &compilerSlots() { return compilerSlots_; }
  Forecast &forecast() { return forecast_; }

  /// Has the messages of the bundle's runs name the operations of that side of the stage.
  void noteOrigin(const Bundle &bundle, int stage, Side side);

  struct Ran {
    Outcome outcome;
    /// From the cache, only the launches' share is known.
    double seconds = 0;
  };
  /// `attempt` tells repeats of one job apart. A failure means that no other stage can run either;
  /// what concerns this one is in the Outcome.
  /// `origin` is the bundle that the job's is a copy of, since several stages may have the same
  /// PTX.
  Result<Ran> run(const Job &job, int attempt, double timeoutSeconds,
                  const Bundle *origin = nullptr);
  /// The same on this machine's emulator, whatever the bisection's device.
  Result<Outcome> emulate(const Job &job, const Bundle *origin = nullptr);
  /// Empty without ptxas.
  Result<std::vector<KernelResources>> resourcesOf(const Bundle &bundle) const;

  /// Fills in the device and the counts.
  void report(Bisection &bisection);

private:
  /// Where a job runs, and what its results are kept under; an empty stamp keeps none.
  struct Target {
    std::string device;
    std::string description;
    std::string stamp;
    bool isRemote = false;
  };

  struct Origin {
    /// Only to tell it from others; it may be gone.
    const Bundle *bundle = nullptr;
    int stage = 0;
    Side side = Side::After;
  };

  Result<void> examine();
  void reword(const Bundle &bundle, const Bundle *origin, Outcome &outcome);
  Result<Target> targetOf(const Job &job);
  Result<Ran> findOrRun(const Target &target, const Job &job, int attempt, double timeoutSeconds);
  Result<Outcome> runOn(const Target &target, const Job &job, double timeoutSeconds,
                        std::chrono::duration<double> &taken);

  const Trace &trace_;
  const BisectRequest &request_;
  CompileRequest tools_;
  std::string ptxas_;
  /// By compilation.
  std::map<int, const Producer *> producers_;
  /// For the jobs that the emulator spreads over all cores.
  std::counting_semaphore<2> emulatorSlots_{2};
  std::counting_semaphore<> compilerSlots_;
  /// For --jobs with a runner, or else for this machine's GPU.
  RunnerPool runners_;
  Forecast forecast_;
  /// GPU times need the card to themselves, and a runner may have one, unless there are --jobs.
  std::mutex gpu_;
  /// What the runner chose for the first job with kernels. `gpu_` guards it.
  std::optional<std::string> runnerDevice_;
  std::atomic<int> runCount_ = 0;
  std::mutex telling_;
  std::mutex mutex_;
  /// Of all jobs that have kernels, once the first has asked.
  std::optional<Target> kernelTarget_;
  /// By the bundle's PTX.
  std::unordered_map<ContentHash, std::vector<Origin>, ContentHash::Hasher> origins_;
  Memo<std::shared_ptr<const StageWording>> wordings_;
  /// As the outcomes give them.
  std::string device_;
  std::string deviceDescription_;
};

} // namespace irscope::bisection
