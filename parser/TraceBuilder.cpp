#include "parser/TraceBuilder.h"

#include "core/analysis/Stages.h"
#include "core/analysis/Verdicts.h"
#include "parser/Diagnostics.h"
#include "parser/Headerless.h"

#include <algorithm>

namespace irscope {
namespace {

/// A message can quote an attribute of any size; the diagnostic's text keeps it all.
constexpr size_t maxMessageBytes = 4096;

} // namespace

Result<void> TraceBuilder::onDump(const RawDump &dump) {
  segments_.push_back({.kind = Segment::Kind::Dump,
                       .line = dump.line,
                       .text = TRY(writer_.pieces().add(dump.headerText)),
                       .dump = static_cast<int>(dumps_.size()) + 1});
  dumps_.push_back({dump.header, dump.line,
                    TRY(dump.problem.empty() ? units_.split(dump.body)
                                             : units_.keepUnread(dump.body, dump.problem))});
  return {};
}

Result<void> TraceBuilder::onOther(std::string_view text, int64_t line) {
  for (const OutputRun &run : splitDiagnostics(text)) {
    segments_.push_back(
        {.kind = run.severity.empty() ? Segment::Kind::Output : Segment::Kind::Diagnostic,
         .line = line,
         .text = TRY(writer_.pieces().add(run.text)),
         .dump = static_cast<int>(dumps_.size()),
         .severity = std::string(run.severity),
         .location = std::string(run.location),
         .message = std::string(run.message.substr(0, maxMessageBytes))});
    line += std::ranges::count(run.text, '\n');
  }
  return {};
}

Result<void> TraceBuilder::adoptBareIr(const std::string &sourceName) {
  TRY(writer_.pieces().flush());
  std::string text;
  for (const Segment &segment : segments_) {
    text += TRY(writer_.pieces().read(segment.text));
    if (text.size() > defaultMaxDumpBytes)
      break;
  }
  if (text.size() > defaultMaxDumpBytes || !isBareMlir(text))
    return fail(ErrorKind::BadInput, "{}: {}", sourceName, explainHeaderless(text));
  segments_.clear();
  const DumpHeader header{.phase = Phase::Alone, .pass = "(input)"};
  return onDump({.header = header, .line = 1, .body = text});
}

Result<void> TraceBuilder::commit(const TraceOrigin &origin, const WrapperTable &wrappers,
                                  const std::stop_token &stop) {
  if (dumps_.empty())
    TRY(adoptBareIr(origin.sourceName));
  PieceStore &pieces = writer_.pieces();
  TRY(pieces.flush());

  const std::vector<Placement> placements = TRY(placeDumps(dumps_, pieces));
  std::vector<StageRecord> stages = formStages(dumps_, placements, wrappers);
  TRY(judgeStages(stages, dumps_, placements, pieces, stop));
  attributeSegments(segments_, stages);

  std::vector<DumpRecord> records;
  records.reserve(dumps_.size());
  for (size_t i = 0; i < dumps_.size(); ++i)
    records.push_back({dumps_[i].body.margins, dumps_[i].body.unit, placements[i].path});
  return writer_.commit(origin, segments_, records, stages);
}

} // namespace irscope
