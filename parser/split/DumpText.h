#pragma once

#include "core/ir/DumpBody.h"
#include "parser/split/Damage.h"
#include "parser/split/Header.h"
#include "parser/split/KnownRuns.h"

#include <memory>
#include <string>

namespace irscope {

inline constexpr size_t defaultMaxDumpBytes = size_t{512} << 20;

struct DumpOptions {
  size_t maxBytes = defaultMaxDumpBytes;
  /// See IngestOptions::isTyped.
  bool isTyped = false;
};

/// Lines that are no dump's, and where the first was.
struct OutputLines {
  std::string text;
  int64_t line = 0;
};

/// Gathers the lines under one header at a time. It sets aside those that another program wrote
/// among them, and notes what damage it finds.
class DumpText {
public:
  explicit DumpText(DumpOptions options) : options_(options) {}

  /// `damage` is what the header already shows.
  void begin(const HeaderText &header, Damage damage);
  /// Whether a dump has begun and not ended. All that follows needs one.
  explicit operator bool() const { return body_ != nullptr; }

  /// Does what take() would, for as many whole lines as need no second look. Gives their length,
  /// and adds their number to `lineNumber`.
  size_t takePlainCode(std::string_view chunk, int64_t &lineNumber);
  /// Gives false where the dump ends before this line.
  bool take(std::string_view line, int64_t lineNumber);
  /// Refuses the dump if so many more bytes would pass the limit. Gives whether it stands refused.
  bool refusesMore(size_t bytes);

  /// What the line that ended the dump is.
  enum class Stray {
    /// Other output, or the start of more IR.
    Output,
    /// What may be a piece of IR, after a dump that is whole.
    Fragment,
    /// A piece of this dump, which is thereby damaged.
    Breakage,
    /// A whole line of some other dump, which damages this one.
    Intrusion,
  };
  Stray weighStray(std::string_view line);

  /// Whether a header at the start of the next line would cut the dump off.
  bool awaitsMore() const;
  /// Notes a header in the middle of a line. Gives whether that cuts the dump off.
  bool interrupt();
  bool isComplete() const { return body_->isComplete(); }

  struct Ended {
    /// It lasts until the next begin().
    std::string_view body;
    Damage damage;
    /// Other programs' lines within the dump, and those after its last line.
    OutputLines foreign, trailing;
  };
  Ended end(bool headerFollows);

private:
  /// Takes plain lines off `rest`, up to the end of a function, and gives whether it got there.
  /// `last` is the line before.
  bool takeRun(std::string_view &rest, std::string_view &last, int64_t &lineNumber);
  bool mayWait() const;
  bool resumesAt(std::string_view line) const;
  void setAside();
  bool isOpen() const;
  std::string_view lastLine() const;

  DumpOptions options_;
  std::unique_ptr<DumpBody> body_;
  Language language_ = Language::Mlir;
  /// False where the header says all there is to say.
  bool needsIr_ = true;
  std::string text_;
  KnownRuns known_;
  /// Once it is set, nothing shows where the dump ends, so it runs to the next header or error.
  Damage damage_ = Damage::None;
  /// What isOpen() last found, and the size of the text then.
  mutable bool isOpen_ = false;
  mutable size_t examinedBytes_ = 0;

  /// Other output since the dump's last line, which the dump may yet go on after.
  OutputLines pending_;
  /// What it has gone on after.
  OutputLines foreign_;
  /// Some dump so far has had such lines.
  bool hasForeignLines_ = false;
};

/// Nearly every line of a log is an indented one that cannot end a header.
inline bool isPlainCode(std::string_view line) {
  return line.size() > 3 && line.starts_with("  ") && line.ends_with('\n') &&
         line[line.size() - 2] != '/' && line[line.size() - 2] != '*' &&
         line[line.size() - 2] != ':';
}

/// Appends to a text that may grow to `limit`, and never holds much more than that.
void appendWithin(size_t limit, std::string &text, std::string_view more);

} // namespace irscope
