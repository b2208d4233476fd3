#include "actions/stages/LineAction.h"

#include "actions/replay/PtxAction.h"
#include "core/query/source/SourceFile.h"
#include "core/query/source/StageLocations.h"
#include "core/support/Text.h"
#include "core/trace/ShortPassName.h"
#include "replay/bundle/PtxLines.h"

#include <set>

namespace irscope {
namespace {

Result<std::vector<PtxOfLine>> ptxOf(const Trace &trace, const LineRequest &request,
                                     const std::stop_token &stop) {
  std::vector<PtxOfLine> found;
  const PtxRequest whole{.compile = {.stage = request.stage, .side = request.side}};
  for (const KernelModule &module : TRY(compileToPtx(trace, whole, stop)).value.bundle.modules) {
    PtxOfLine own{module.name};
    const std::vector<std::string_view> lines = splitLines(module.ptx);
    for (const int number : ptxLinesOf(stageLinesOf(module.ptx), {request.line}))
      own.lines.push_back({number, std::string(trim(lines[number - 1]))});
    if (!own.lines.empty())
      found.push_back(std::move(own));
  }
  return found;
}

} // namespace

Result<Answer<LineReport>> describeLine(const Trace &trace, const LineRequest &request,
                                        const std::stop_token &stop) {
  const auto [stage, side, line, withPtx] = request;
  LineReport report{TRY(trace.stage(stage)), side};
  const std::string text = TRY(dumpedText(trace, stage, side));
  const TextLocations locations = TRY(locationsIn(trace, stage, side, text));
  const std::string code = withoutSpellings(text, locations);
  const std::vector<std::string_view> lines = splitLines(code);
  if (line < 1 || line > std::ssize(lines))
    return fail(ErrorKind::BadInput, "stage {} has lines 1 to {}, and no line {}", stage,
                lines.size(), line);
  report.line = {line, std::string(trim(lines[line - 1]))};
  if (const SourceLocation *location = locations.anyOfLine(line)) {
    report.location = *location;
    report.isInferred = locations.isInferred;
    for (const SourceFrame &frame : location->frames)
      report.sourceLines.push_back(sourceLineAt(trace, frame));
  }
  if (!report.line.text.empty() && !std::ranges::binary_search(locations.tableLines, line)) {
    report.before = TRY(findCounterparts(trace, stage, side, line, Side::Before, stop));
    report.after = TRY(findCounterparts(trace, stage, side, line, Side::After, stop));
  }
  if (withPtx)
    report.ptx = TRY(ptxOf(trace, request, stop));
  return answerOf(std::move(report));
}

std::vector<int> ptxLinesOf(const std::vector<uint32_t> &origins,
                            const std::vector<int> &stageLines) {
  const std::set<int64_t> wanted(stageLines.begin(), stageLines.end());
  std::vector<int> lines;
  for (int number = 1; const uint32_t stageLine : origins) {
    if (wanted.contains(stageLine))
      lines.push_back(number);
    ++number;
  }
  return lines;
}

std::string describePlace(const Trace &trace, const Counterparts &counterparts) {
  return fmt::format("{} stage {}, {}", counterparts.side == Side::Before ? "before" : "after",
                     counterparts.stage, shortPassName(trace.stages()[counterparts.stage - 1]));
}

std::string describeBasis(const Counterparts &counterparts, bool hasLocation) {
  switch (counterparts.basis) {
  case Counterparts::Basis::Same:
    return "unchanged";
  case Counterparts::Basis::Edited:
    return "edited";
  case Counterparts::Basis::Source:
    return "same source";
  case Counterparts::Basis::Moved:
    return "moved";
  case Counterparts::Basis::None:
    break;
  }
  return fmt::format("{} by this pass{}", counterparts.side == Side::Before ? "made" : "removed",
                     hasLocation ? "" : ", or rewritten; it has no location to follow");
}

} // namespace irscope
