#pragma once

#include "core/store/Records.h"

namespace irscope {

/// A run of the log. In order, the segments are the whole log.
struct Segment {
  enum class Kind { Output, Diagnostic, Dump };

  Kind kind = Kind::Output;
  int64_t line = 0;
  /// For a dump, its header.
  PieceId text = 0;
  /// For a dump, its number. Otherwise how many dumps precede it.
  int dump = 0;
  /// 0 where it belongs to no stage.
  int stage = 0;
  /// For a diagnostic.
  std::string severity;
  std::string location;
  std::string message;
};

/// All that a trace holds beside its text and units.
struct TraceContents {
  std::vector<Segment> segments;
  std::vector<DumpRecord> dumps;
  /// In order, from stage 0 where there is one.
  std::vector<StageRecord> stages;
  std::vector<Warning> warnings;
};

} // namespace irscope
