#pragma once

#include "parser/split/LineRanges.h"
#include "parser/split/LogSplitter.h"

namespace irscope {

/// The newest MLIR lets one thread print between another's header and its IR. The log then has a
/// header with no IR, and later IR with no header, and in between any IR may be another header's.
class LateBodies {
public:
  void noteDump(const RawDump &dump);
  /// Text that is no dump's.
  void noteOther(std::string_view text, int64_t line);

  /// Whether the dump at this line may stand under the wrong header.
  bool covers(int64_t line) const { return stretches_.contains(line); }

private:
  LineRanges stretches_;
  int64_t firstLine_ = 0;
  int owedBodies_ = 0;
  int dumpsSinceOwed_ = 0;
};

} // namespace irscope
