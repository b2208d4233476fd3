#pragma once

#include "core/ir/LineShapes.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace irscope {

/// A line as it was saved, which a terminal may have wrapped or cut.
struct Row {
  /// Without its prefix, padding and line end.
  std::string_view text;
  /// With its prefix, which also filled the screen.
  std::string_view shown;
  /// False for the last one of a file that has no final line end, and for a part of a long one.
  bool ends = true;
};

/// Finds out whether a log's lines were wrapped or cut at some width. It rejoins the first kind,
/// and ends the second in `cutMark`. The evidence is that several of the widest rows stop where no
/// printer would, so a log that was left alone has none.
class RowJoiner {
public:
  using Notice = std::function<void(std::string)>;

  /// `onWrapping` is told once, if lines are rejoined.
  explicit RowJoiner(Notice onWrapping) : onWrapping_(std::move(onWrapping)) {}

  /// Whether join() could change these lines or learn from them. It skips most of their bytes.
  bool concerns(std::string_view lines) const;

  /// Appends the lines that the next rows make. The last line end may wait for the next call.
  void join(std::span<const Row> rows, bool atEnd, std::string &lines);

private:
  enum class Form { Intact, Wrapped, WordWrapped, Cut };

  /// What is known of the line that the rows so far are part of.
  struct Line {
    explicit Line(std::string_view start);
    void add(std::string_view text);
    bool goesOnIn(std::string_view next) const;

    OpenBrackets brackets;
    /// Its last few bytes.
    std::string tail;
    bool isHeader;
    bool isIndented;
    bool isIr;
  };

  void examine(std::span<const Row> rows);
  /// With a tab as one column, or as a terminal shows it if that makes the row full.
  size_t columnsOf(const Row &row) const;
  bool breaksBefore(std::string_view next) const;

  Notice onWrapping_;
  Form form_ = Form::Intact;
  /// That of the widest row of IR, until the form is known.
  size_t width_ = 0;

  /// No row at the full width has ended in a blank, so a shorter one may have lost its own.
  bool dropsBlanks_ = true;
  /// Set while its line end waits.
  std::optional<Line> line_;
  size_t lastColumns_ = 0;
  bool lastIsOneWord_ = false;
};

} // namespace irscope
