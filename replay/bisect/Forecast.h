#pragma once

#include <chrono>
#include <functional>
#include <mutex>

namespace irscope::bisection {

/// Reckons a bisection's time left from how long its points have taken so far. Any thread may use
/// it.
class Forecast {
public:
  /// The listener may be null, and is called on one thread at a time.
  explicit Forecast(std::function<void(double secondsLeft)> listener)
      : listener_(std::move(listener)) {}

  /// Work that is still to do, for as long as the object lives.
  class Plan {
  public:
    explicit Plan(Forecast &forecast) : forecast_(forecast) {}
    ~Plan() { setPoints(0); }
    Plan(const Plan &) = delete;
    Plan &operator=(const Plan &) = delete;

    void setPoints(double count);
    /// Each is taken to need as many points as the entries so far.
    void setEntries(size_t count);
    /// One of its points has run.
    void advance();

  private:
    Forecast &forecast_;
    double points_ = 0;
  };

  void noteEntry();

private:
  const std::function<void(double)> listener_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  double pointsLeft_ = 0;
  double pointsDone_ = 0;
  double entriesBegun_ = 0;
};

} // namespace irscope::bisection
