#pragma once

#include "core/query/module/StageText.h"

#include <cstdint>
#include <string>
#include <vector>

namespace irscope {

/// A bundle's PTX, and so a run, gives lines of the module that was compiled, since many stages
/// share one module. This relates them to the lines that `show` prints for one stage, which may be
/// a single function or loop. Lines count from 1, and 0 is none. Any thread may read it.
class StageLines {
public:
  StageLines() = default;
  /// `module` is the text that was compiled for that side of the stage. Where the log has no text
  /// to show, no line is shown. `edit` stands in the place of that text, unless it is empty.
  static Result<StageLines> of(const Trace &trace, int stage, Side side, std::string module,
                               std::string_view edit = {});

  uint32_t shownLine(uint32_t moduleLine) const;
  uint32_t moduleLine(uint32_t shownLine) const;

  /// As `show` prints it where it does, without the indentation; empty for no line.
  std::string textAt(uint32_t moduleLine) const;
  /// The same with the indentation and the line end, as a view into one of the two texts.
  std::string_view wholeLineAt(uint32_t moduleLine) const;

  const std::string &moduleText() const { return module_; }
  const std::string &shownText() const { return shown_; }
  Language language() const { return language_; }

private:
  Language language_ = Language::Plain;
  std::string module_;
  std::string shown_;
  /// Where each line starts.
  std::vector<size_t> moduleStarts_;
  std::vector<size_t> shownStarts_;
  /// Both are indexed by a line less one.
  std::vector<uint32_t> shownLines_;
  std::vector<uint32_t> moduleLines_;
};

} // namespace irscope
