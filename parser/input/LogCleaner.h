#pragma once

#include "core/Result.h"

#include <QStringDecoder>
#include <QStringEncoder>

#include <functional>
#include <optional>
#include <string>

namespace irscope {

/// Undoes what saving did to one file of a log: it gives UTF-8 with plain line ends, and without
/// colour codes, a CI system's time stamps, Markdown fences or PowerShell's note on standard error.
/// How the bytes are cut into chunks changes nothing. Not thread-safe.
class LogCleaner {
public:
  using Sink = std::function<Result<void>(std::string_view)>;

  explicit LogCleaner(Sink sink) : sink_(std::move(sink)) {}

  Result<void> feed(std::string_view bytes);
  Result<void> finish();

private:
  Result<void> decode(std::string_view bytes);
  Result<void> takeLines(std::string_view lines);
  Result<void> release(std::string_view lines);
  bool isDecoration(std::string_view line);

  Sink sink_;
  /// The first bytes, until there are enough to show a byte order mark.
  std::string start_;
  std::optional<QStringDecoder> decoder_;
  QStringEncoder encoder_{QStringEncoder::Utf8};
  std::string partialLine_;
  /// Loggers stamp some lines too, so the first header decides; until then text is held back.
  std::optional<bool> stamped_;
  std::string held_;
  bool inPowerShellNote_ = false;
};

} // namespace irscope
