#pragma once

#include "core/Result.h"
#include "parser/Damage.h"
#include "parser/DumpBody.h"
#include "parser/Header.h"
#include "parser/Mixing.h"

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
  Damage damage = Damage::None;
};

/// Receives every byte of the log once, but for the body of a dump that is too large. They come in
/// order, but for other programs' lines within a dump, which follow it.
class LogSink {
public:
  virtual ~LogSink() = default;

  virtual Result<void> onDump(const RawDump &dump) = 0;
  /// Text that is no dump's, starting at `line`.
  virtual Result<void> onOther(std::string_view text, int64_t line) = 0;
  /// The lines that other programs wrote into the last dump, of which the first was at `line`.
  virtual Result<void> onForeign(std::string_view text, int64_t line) = 0;

  /// Several compilers were writing between these lines. A later call may move the last one on.
  virtual void onMixing(int64_t firstLine, int64_t lastLine) = 0;
  virtual void onWarning(Warning warning) = 0;
};

struct SplitterOptions {
  size_t maxDumpBytes = defaultMaxDumpBytes;
  /// See IngestOptions::isTyped.
  bool isTyped = false;
};

/// Finds the dumps in a log of any size, holding one at a time. Not thread-safe.
class LogSplitter {
public:
  /// `sink` must outlive the splitter.
  explicit LogSplitter(LogSink &sink, SplitterOptions options = {})
      : sink_(sink), options_(options) {}

  /// Accepts the next bytes; a chunk may end anywhere. Fails only if the sink does.
  Result<void> feed(std::string_view chunk);
  /// Ends a file. Another may follow.
  Result<void> finish();

private:
  /// Lines that are no dump's.
  struct Output {
    std::string text;
    int64_t line = 0;
  };

  size_t takePlainCode(std::string_view chunk);
  Result<void> takeLine(std::string_view line);
  Result<void> takeUnknownHeader(std::string_view line);
  Result<void> takeHeader(std::string_view line, const HeaderMatch &match, Damage damage);
  Result<void> takeText(std::string_view text);
  bool takeIntoDump(std::string_view line);
  bool mayWait() const;
  bool resumesDump(std::string_view line) const;
  void setAside();
  void noteStray(std::string_view line);
  void noteSign(MixingDetector::Sign sign);
  bool isOpen() const;
  std::string_view lastLine() const;
  void refuse();
  Result<void> emit(bool headerFollows);
  Result<void> emitDump(bool headerFollows);

  LogSink &sink_;
  SplitterOptions options_;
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
  /// Once it is set, nothing shows where the dump ends, so it runs to the next header or error.
  Damage damage_ = Damage::None;

  /// What isOpen() last found, and the size of the text then.
  mutable bool isOpen_ = false;
  mutable size_t examinedBytes_ = 0;

  /// Other output since the dump's last line, which the dump may yet go on after.
  Output pending_;
  /// What it has gone on after.
  Output foreign_;
  bool hasForeignLines_ = false;
  MixingDetector mixing_;
};

} // namespace irscope
