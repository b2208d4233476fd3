#pragma once

#include "replay/driver/Bisect.h"
#include "replay/driver/Workers.h"

#include <atomic>
#include <mutex>
#include <semaphore>

namespace irscope::bisection {

/// Compiles and runs for all the entries of one bisection, through the cache. Any thread may use
/// it.
class Bench {
public:
  /// Fails with Environment where a worker or the device is missing. Both must outlive it.
  static Result<std::unique_ptr<Bench>> open(const Trace &trace, const BisectRequest &request);
  Bench(const Trace &trace, const BisectRequest &request);

  const Trace &trace() const { return trace_; }
  const BisectRequest &request() const { return request_; }
  /// The user's, for one side of a stage and with the cache.
  CompileRequest compileRequest(int stage, Side side) const;
  /// How many stages are worth working on at once.
  size_t width() const;

  struct Ran {
    Outcome outcome;
    /// From the cache, only the launches' share is known.
    double seconds = 0;
  };
  /// `attempt` tells repeats of one job apart. A failure means that no other stage can run either;
  /// what concerns this one is in the Outcome.
  Result<Ran> run(const Job &job, int attempt, double timeoutSeconds);
  /// Empty without ptxas.
  Result<std::vector<KernelResources>> resourcesOf(const Bundle &bundle) const;

  /// Fills in the device and the counts.
  void report(Bisection &bisection);

private:
  Result<void> examine();

  const Trace &trace_;
  const BisectRequest &request_;
  CompileRequest tools_;
  std::string ptxas_;
  /// Empty where results are not to be kept.
  std::string deviceStamp_;
  /// The emulator spreads each run over all cores, and GPU times need the card to themselves.
  std::counting_semaphore<2> runSlots_{1};
  std::atomic<int> runCount_ = 0;
  std::mutex mutex_;
  std::string device_;
  std::string deviceDescription_;
};

} // namespace irscope::bisection
