#include "app/irscope/TraceArgument.h"

#include "actions/text/Words.h"
#include "app/irscope/Console.h"
#include "app/irscope/StatusLine.h"

#include <chrono>
#include <future>

namespace irscope {
namespace {

/// Shows how far an ingest has got once it has taken a while, until it is destroyed.
class Progress {
public:
  void show(uint64_t bytesRead, uint64_t bytesTotal) {
    const auto now = std::chrono::steady_clock::now();
    const bool isRead = bytesRead == bytesTotal;
    if (now < next_ && !(isRead && isShown_))
      return;
    next_ = now + std::chrono::milliseconds(100);
    isShown_ = true;
    line_.show(
        isRead ? "working out the verdicts"
        : bytesTotal == 0
            ? fmt::format("reading: {} MiB", bytesRead >> 20)
            : fmt::format("reading: {}%{}", 100 * bytesRead / bytesTotal,
                          describeTimeLeft(start_, std::min(bytesRead, bytesTotal), bytesTotal)));
  }

private:
  StatusLine line_;
  bool isShown_ = false;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_ = start_ + std::chrono::milliseconds(200);
};

OpenRequest withProgress(const std::string &path, const std::string &input) {
  return {.path = path,
          .input = input,
          .onProgress = std::bind_front(&Progress::show, std::make_shared<Progress>())};
}

template <typename T> Answer<T> withWarnings(Answer<T> answer) {
  printCaveats(answer.caveats);
  return answer;
}

} // namespace

Result<LoadedLog> TraceArgument::open() const {
  return withWarnings(TRY(openLog(withProgress(path_, input_)))).value;
}

Result<LogPair> TraceArgument::openWith(const TraceArgument &other) const {
  std::stop_source stop;
  // Standard input cannot be shared, and two progress lines would flicker.
  auto second = std::async(other.path_ == "-" ? std::launch::deferred : std::launch::async,
                           [&] { return openLog({other.path_, other.input_}, stop.get_token()); });
  Result<LoadedLog> first = open();
  if (!first)
    stop.request_stop();
  return LogPair{TRY(std::move(first)), withWarnings(TRY(second.get())).value};
}

Result<Answer<IngestedLog>> TraceArgument::ingestInto(const std::string &trace) const {
  return withWarnings(TRY(ingestLog(withProgress(path_, input_), {trace})));
}

} // namespace irscope
