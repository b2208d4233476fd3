#include "app/irscope/TraceArgument.h"

#include "app/irscope/Console.h"
#include "parser/OpenTrace.h"
#include "replay/driver/Reprinter.h"

#include <unistd.h>

#include <iostream>

namespace irscope {
namespace {

/// Shows how far a long ingest has got, where standard error is a terminal, until it is destroyed.
class Progress {
public:
  ~Progress() {
    if (shownMiB_ > 0)
      std::cerr << "\r\x1b[K";
  }

  void show(uint64_t bytesRead, uint64_t bytesTotal) {
    constexpr uint64_t quietMiB = 32;
    if (bytesRead >> 20 <= std::max(shownMiB_, quietMiB) || isatty(STDERR_FILENO) == 0)
      return;
    shownMiB_ = bytesRead >> 20;
    std::cerr << fmt::format("\rreading: {}{} MiB", shownMiB_,
                             bytesTotal == 0 ? "" : fmt::format(" of {}", bytesTotal >> 20));
  }

private:
  uint64_t shownMiB_ = 0;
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

bool TraceArgument::isFile(const std::string &path) const {
  std::error_code absent;
  return std::filesystem::equivalent(path, path_ == "-" ? "/dev/stdin" : path_, absent) ||
         std::filesystem::equivalent(path, input_, absent);
}

Result<std::shared_ptr<const Trace>> TraceArgument::open() const {
  return withWarnings(TRY(openTrace(path_, optionsFor(input_))));
}

Result<std::shared_ptr<const Trace>> TraceArgument::ingestInto(const std::string &trace) const {
  TRY(ingest(path_, trace, optionsFor(input_)));
  return withWarnings(TRY(Trace::open(trace)));
}

} // namespace irscope
