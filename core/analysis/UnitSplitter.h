#pragma once

#include "core/store/TraceWriter.h"

namespace irscope {

/// The IR under a header, cut into units and stored.
struct SplitDump {
  Margins margins;
  /// Null where the text cannot be read as IR. The prologue then holds it all.
  UnitPtr unit;
  /// Why it cannot.
  std::string problem;
  /// It defines aliases or resources, as only a dump of the root does.
  bool hasDefinitions = false;
  /// It ends in two blank lines. The root prints one more than a nested operation, but editors and
  /// other output can upset that.
  bool spacedLikeRoot = false;
};

/// Cuts dumps into units. A body that it has seen before costs one hash.
class UnitSplitter {
public:
  /// `writer` must outlive the splitter.
  explicit UnitSplitter(TraceWriter &writer) : writer_(writer) {}

  /// Fails only if the writer does.
  Result<SplitDump> split(std::string_view body);
  /// Stores a body that is known to be unusable.
  Result<SplitDump> keepUnread(std::string_view body, std::string problem);

private:
  Result<SplitDump> splitNew(std::string_view body);

  TraceWriter &writer_;
  std::unordered_map<ContentHash, SplitDump, ContentHash::Hasher> seen_;
};

} // namespace irscope
