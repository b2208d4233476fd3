#pragma once

#include <string_view>

namespace irscope {

/// Finds where the IR under a header ends, which no marker shows.
class DumpBody {
public:
  virtual ~DumpBody() = default;

  /// Whether the next line still belongs to the dump.
  virtual bool accepts(std::string_view line) = 0;

  /// Whether the lines so far hold some IR, and leave nothing open.
  virtual bool isComplete() const = 0;

  /// Whether `text`, all of those lines, lacks definitions that it needs, as one that was cut
  /// between two of them does. This costs more, so it is asked only where no header follows.
  virtual bool lacksItsEnd(std::string_view text) const = 0;
};

} // namespace irscope
