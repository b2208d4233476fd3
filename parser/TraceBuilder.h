#pragma once

#include "core/analysis/Wrappers.h"
#include "parser/LogSplitter.h"

#include <stop_token>

namespace irscope {

/// Stores a log's text as it arrives, and works out its stages at the end: pairing Before with
/// After and telling same-named units apart both take a look ahead.
class TraceBuilder : public LogSink {
public:
  /// `writer` must outlive the builder.
  explicit TraceBuilder(TraceWriter &writer) : writer_(writer), units_(writer) {}

  Result<void> onDump(const RawDump &dump) override;
  Result<void> onOther(std::string_view text, int64_t line) override;

  /// Fails with BadInput where the log held neither a dump nor IR.
  Result<void> commit(const TraceOrigin &origin, const WrapperTable &wrappers,
                      const std::stop_token &stop);

private:
  Result<void> adoptBareIr(const std::string &sourceName);

  TraceWriter &writer_;
  UnitSplitter units_;
  std::vector<Segment> segments_;
  std::vector<LoggedDump> dumps_;
};

} // namespace irscope
