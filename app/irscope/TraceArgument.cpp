#include "app/irscope/TraceArgument.h"

#include "parser/OpenTrace.h"

#include <unistd.h>

#include <iostream>

namespace irscope {

Result<std::shared_ptr<const Trace>> TraceArgument::open() const {
  IngestProgress progress;
  return openTrace(path_, progress.options());
}

IngestProgress::~IngestProgress() {
  if (shown_)
    std::cerr << "\r\x1b[K";
}

IngestOptions IngestProgress::options() {
  if (isatty(STDERR_FILENO) == 0)
    return {};
  return {.onProgress = [this](uint64_t bytesRead, uint64_t bytesTotal) {
    constexpr uint64_t quietBytes = 32 << 20;
    shown_ = bytesRead >= quietBytes;
    if (shown_)
      std::cerr << fmt::format("\rreading: {}{} MiB", bytesRead >> 20,
                               bytesTotal == 0 ? "" : fmt::format(" of {}", bytesTotal >> 20));
  }};
}

} // namespace irscope
