#pragma once

#include "core/support/Conversation.h"
#include "replay/bundle/Job.h"
#include "replay/bundle/Session.h"

#include <condition_variable>
#include <list>
#include <mutex>

namespace irscope {

/// Copies of `irscope-run serve` that each take one job at a time. They start as they are needed,
/// and end with the pool. Any thread may use it.
class RunnerPool {
public:
  /// `runner` is a command that ends in irscope-run.
  RunnerPool(std::vector<std::string> runner, size_t size);

  /// As Workers::run(). A job whose runner is lost goes to another, twice at most.
  Result<Outcome> run(const Job &job, const std::string &device, const ChildLimits &limits);

private:
  struct Session {
    explicit Session(const std::vector<std::string> &command) : conversation(command) {}

    Conversation conversation;
    RequestWriter writer;
    bool hasGreeted = false;
  };
  using Sessions = std::list<Session>;

  /// One that is free, and is not waiting in a cluster's queue. It comes in a list of its own.
  Result<Sessions> take(const ChildLimits &limits);
  Result<Outcome> runOnce(const SessionRequest &request, const ChildLimits &limits);

  std::vector<std::string> command_;
  const size_t size_;
  std::mutex mutex_;
  std::condition_variable freed_;
  Sessions free_;
  size_t busyCount_ = 0;
  size_t waitingCount_ = 0;
};

} // namespace irscope
