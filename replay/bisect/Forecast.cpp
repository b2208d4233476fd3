#include "replay/bisect/Forecast.h"

#include <algorithm>
#include <utility>

namespace irscope::bisection {

void Forecast::Plan::setPoints(double count) {
  const std::lock_guard lock(forecast_.mutex_);
  forecast_.pointsLeft_ += count - std::exchange(points_, count);
}

void Forecast::Plan::setEntries(size_t count) {
  std::unique_lock lock(forecast_.mutex_);
  const double pointsEach = forecast_.pointsDone_ / std::max(forecast_.entriesBegun_, 1.0);
  lock.unlock();
  setPoints(static_cast<double>(count) * pointsEach);
}

void Forecast::Plan::advance() {
  const std::lock_guard lock(forecast_.mutex_);
  const double done = std::min(points_, 1.0);
  points_ -= done;
  forecast_.pointsLeft_ -= done;
  ++forecast_.pointsDone_;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - forecast_.start_;
  if (forecast_.listener_)
    forecast_.listener_(std::max(forecast_.pointsLeft_, 0.0) * taken.count() /
                        forecast_.pointsDone_);
}

void Forecast::noteEntry() {
  const std::lock_guard lock(mutex_);
  ++entriesBegun_;
}

} // namespace irscope::bisection
