#include "app/irscope/TraceArgument.h"

#include "app/irscope/Console.h"
#include "app/irscope/StatusLine.h"
#include "parser/OpenTrace.h"
#include "replay/driver/Reprinter.h"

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
    line_.show(isRead            ? "working out the verdicts"
               : bytesTotal == 0 ? fmt::format("reading: {} MiB", bytesRead >> 20)
                                 : fmt::format("reading: {}%", 100 * bytesRead / bytesTotal));
  }

private:
  StatusLine line_;
  bool isShown_ = false;
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
};

IngestOptions optionsFor(const std::string &input) {
  return {.onProgress = std::bind_front(&Progress::show, std::make_shared<Progress>()),
          .input = input,
          .reprint = reprinterOf({})};
}

std::shared_ptr<const Trace> withWarnings(std::shared_ptr<const Trace> trace) {
  constexpr size_t shown = 10;
  const std::vector<Warning> &warnings = trace->warnings();
  for (size_t i = 0; i < std::min(warnings.size(), shown); ++i)
    printWarning(
        fmt::format("{}: {}{}", trace->sourceName(),
                    warnings[i].line == 0 ? "" : fmt::format("line {}: ", warnings[i].line),
                    warnings[i].message));
  if (warnings.size() > shown)
    printWarning(fmt::format("`irscope passes --json` lists {} more", warnings.size() - shown));
  return trace;
}

} // namespace

Result<std::shared_ptr<const Trace>> TraceArgument::open() const {
  return withWarnings(TRY(openTrace(path_, optionsFor(input_))));
}

Result<TracePair> TraceArgument::openWith(const TraceArgument &other) const {
  std::stop_source stop;
  // Standard input cannot be shared, and two progress lines would flicker.
  auto second = std::async(other.path_ == "-" ? std::launch::deferred : std::launch::async, [&] {
    return openTrace(other.path_,
                     {.stop = stop.get_token(), .input = other.input_, .reprint = reprinterOf({})});
  });
  Result<std::shared_ptr<const Trace>> first = open();
  if (!first)
    stop.request_stop();
  return TracePair{TRY(std::move(first)), withWarnings(TRY(second.get()))};
}

Result<std::shared_ptr<const Trace>> TraceArgument::ingestInto(const std::string &trace) const {
  TRY(ingest(path_, trace, optionsFor(input_)));
  return withWarnings(TRY(Trace::open(trace)));
}

} // namespace irscope
