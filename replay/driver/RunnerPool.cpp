#include "replay/driver/RunnerPool.h"

#include "replay/driver/Workers.h"

#include <algorithm>

namespace irscope {

RunnerPool::RunnerPool(std::vector<std::string> runner, size_t size)
    : command_(std::move(runner)), size_(size) {
  command_.emplace_back("serve");
}

Result<RunnerPool::Sessions> RunnerPool::take(const ChildLimits &limits) {
  using Clock = std::chrono::steady_clock;
  std::unique_lock lock(mutex_);
  ++waitingCount_;
  Sessions taken;
  for (auto since = Clock::now();
       !limits.stop.stop_requested() &&
       std::chrono::duration<double>(Clock::now() - since).count() < limits.timeoutSeconds;
       freed_.wait_for(lock, std::chrono::milliseconds(2))) {
    if (free_.size() < waitingCount_ && free_.size() + busyCount_ < size_)
      free_.emplace_back(command_);
    const auto ready = std::ranges::find_if(
        free_, [](const Session &each) { return each.hasGreeted || each.conversation.hasNews(); });
    if (ready != free_.end()) {
      taken.splice(taken.end(), free_, ready);
      ++busyCount_;
      break;
    }
    // One that is at work will be free in the end.
    if (busyCount_ > 0)
      since = Clock::now();
  }
  --waitingCount_;
  if (!taken.empty())
    return taken;
  if (limits.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  return fail(ErrorKind::Timeout, "none started within {:g} s (--timeout raises the limit)",
              limits.timeoutSeconds);
}

Result<Outcome> RunnerPool::runOnce(const SessionRequest &request, const ChildLimits &limits) {
  Sessions taken = TRY(take(limits));
  Session &session = taken.front();
  Result<Outcome> outcome = [&]() -> Result<Outcome> {
    if (!std::exchange(session.hasGreeted, true))
      if (const std::string greeting = TRY(session.conversation.ask("", limits));
          greeting != sessionGreeting)
        return fail(ErrorKind::Environment,
                    "the runner identifies itself as `{:.40}`, but `{}` is needed; copy the "
                    "matching irscope-run to that machine",
                    greeting, sessionGreeting);
    return decodeOutcome(TRY(session.conversation.ask(TRY(session.writer.write(request)), limits)));
  }();
  const std::lock_guard lock(mutex_);
  // The latest comes first, since it is likeliest to have the next job's inputs.
  if (outcome)
    free_.splice(free_.begin(), taken);
  --busyCount_;
  freed_.notify_all();
  return outcome;
}

Result<Outcome> RunnerPool::run(const Job &job, const std::string &device,
                                const ChildLimits &limits) {
  constexpr int attemptLimit = 3;
  const SessionRequest request{device, limits.timeoutSeconds, encodeJob(job)};
  ChildLimits patient = limits;
  patient.timeoutSeconds += transferSeconds;
  for (int attempt = 1;; ++attempt) {
    Result<Outcome> outcome = runOnce(request, patient);
    if (outcome || outcome.error().kind == ErrorKind::Cancelled)
      return outcome;
    if (attempt == attemptLimit || outcome.error().kind == ErrorKind::Timeout)
      return fail(ErrorKind::Environment, "the runner gave no result: {}", outcome.error().message);
  }
}

} // namespace irscope
