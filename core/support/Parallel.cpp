#include "core/support/Parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <optional>

namespace irscope {
namespace {

/// Ends the pool's threads at exit. Left alone they end while the libraries are being finalized,
/// and one that has run a child process then crashes in Qt.
struct Pool {
  tbb::task_scheduler_handle scheduler{tbb::attach()};

  ~Pool() { tbb::finalize(scheduler, std::nothrow); }
};

} // namespace

Result<void> inParallel(size_t count, const std::function<Result<void>(size_t)> &work, int width) {
  static Pool pool;
  Result<void> outcome;
  tbb::task_group_context context;
  const auto step = [&](size_t number) {
    // Only the first to cancel is told that it did.
    if (Result<void> result = work(number); !result && context.cancel_group_execution())
      outcome = std::move(result);
  };
  // Work that waits for other machines may want more threads than there are cores.
  std::optional<tbb::global_control> more;
  if (width > tbb::info::default_concurrency())
    more.emplace(tbb::global_control::max_allowed_parallelism, width);
  // In an arena of its own, a thread that waits here takes on no task of an enclosing loop.
  tbb::task_arena(width == allCores ? tbb::task_arena::automatic : width).execute([&] {
    tbb::parallel_for(size_t{0}, count, step, tbb::simple_partitioner(), context);
  });
  return outcome;
}

} // namespace irscope
