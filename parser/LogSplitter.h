#pragma once

#include "core/Result.h"
#include "parser/DumpBody.h"
#include "parser/Header.h"

#include <memory>
#include <string>

namespace irscope {

inline constexpr size_t defaultMaxDumpBytes = size_t{512} << 20;

/// A header and the text under it. The views last only for the call that passes them.
struct RawDump {
  HeaderText header;
  int64_t line = 0;
  std::string_view headerText;
  std::string_view body;
  /// Why the body is not whole; else empty.
  std::string problem;
};

/// Receives every byte of the log once, in order.
class LogSink {
public:
  virtual ~LogSink() = default;

  virtual Result<void> onDump(const RawDump &dump) = 0;
  /// Text between dumps, starting at `line`.
  virtual Result<void> onOther(std::string_view text, int64_t line) = 0;
  virtual void onWarning(Warning warning) = 0;
};

/// Finds the dumps in a log of any size, holding one at a time. Not thread-safe.
class LogSplitter {
public:
  /// `sink` must outlive the splitter. The text of a larger dump is passed on as other output.
  explicit LogSplitter(LogSink &sink, size_t maxDumpBytes = defaultMaxDumpBytes)
      : sink_(sink), maxDumpBytes_(maxDumpBytes) {}

  /// Accepts the next bytes; a chunk may end anywhere. Fails only if the sink does.
  Result<void> feed(std::string_view chunk);
  /// Ends a file. Another may follow.
  Result<void> finish();

private:
  size_t takePlainCode(std::string_view chunk);
  Result<void> takeLine(std::string_view line);
  Result<void> takeHeader(std::string_view line, const HeaderMatch &match);
  Result<void> takeText(std::string_view text);
  Result<void> emit(bool headerFollows, std::string problem = {});

  LogSink &sink_;
  size_t maxDumpBytes_;
  std::string partialLine_;
  int64_t line_ = 1;

  /// Set while `text_` is the body of a dump.
  std::unique_ptr<DumpBody> body_;
  HeaderText header_;
  std::string_view headerText_;
  /// What those two point into, and the same for the next header.
  std::vector<char> headerLine_;
  std::vector<char> nextHeaderLine_;
  std::string text_;
  int64_t startLine_ = 1;
  /// The dump's header shares its line with another dump's text.
  bool mixed_ = false;
};

} // namespace irscope
