#pragma once

#include "core/Result.h"
#include "parser/input/LinePrefix.h"

#include <QStringDecoder>
#include <QStringEncoder>

#include <functional>
#include <optional>
#include <string>

namespace irscope {

/// Undoes what saving did to one file of a log: it gives UTF-8 with plain line ends, and without
/// colour codes, a prefix before every line, Markdown fences or PowerShell's note on standard
/// error. How the bytes are cut into chunks changes nothing. Not thread-safe.
class LogCleaner {
public:
  using Sink = std::function<Result<void>(std::string_view)>;

  explicit LogCleaner(Sink sink) : sink_(std::move(sink)) {}

  Result<void> feed(std::string_view bytes);
  Result<void> finish();

private:
  Result<void> decode(std::string_view bytes);
  Result<void> takeLines(std::string_view lines);
  void choosePrefix(bool atEnd);
  Result<void> release(std::string_view lines);
  bool isDecoration(std::string_view line);

  Sink sink_;
  /// The first bytes, until there are enough to show a byte order mark.
  std::string start_;
  std::optional<QStringDecoder> decoder_;
  QStringEncoder encoder_{QStringEncoder::Utf8};
  bool isUtf8_ = false;
  std::string partialLine_;
  /// That line, or the decoder, may hold something to clean.
  bool isSuspect_ = true;
  /// Loggers stamp some lines too, so the first header decides; until then text is held back.
  std::optional<LinePrefix> prefix_;
  std::string held_;
  /// No header starts before this in the held text.
  size_t searched_ = 0;
  bool inPowerShellNote_ = false;
};

} // namespace irscope
