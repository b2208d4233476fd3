#include "actions/text/Words.h"

#include "core/ir/Demangle.h"

#include <algorithm>
#include <map>

namespace irscope {

std::string describeVerdict(const Stage &stage) {
  return fmt::format("{}{}{}{}", nameOf(stage.verdict), stage.cosmetic ? ", cosmetic" : "",
                     stage.wrapper ? ", wrapper" : "", stage.failed ? ", FAILED" : "");
}

std::string describePass(const std::string &pass, const std::string &argument) {
  return argument.empty() ? pass : fmt::format("{} ({})", pass, argument);
}

std::string describeUnit(const Stage &stage) {
  return stage.symbol.empty() ? stage.operation : stage.operation + " @" + demangle(stage.symbol);
}

std::string describeTotals(const Trace &trace) {
  std::map<Verdict, int> counts;
  int stages = 0;
  int failed = 0;
  int compilations = 1;
  // One at a time, since the list of them all would take more memory than an ingest.
  while (const Result<Stage> stage = trace.stage(stages + 1)) {
    ++stages;
    ++counts[stage->verdict];
    failed += stage->failed ? 1 : 0;
    compilations = std::max(compilations, stage->compilation);
  }
  return fmt::format("{}{}: {} changed, {} no-op, {} unknown{}", countOf(stages, "stage"),
                     compilations == 1 ? "" : fmt::format(" in {} compilations", compilations),
                     counts[Verdict::Changed], counts[Verdict::NoOp], counts[Verdict::Unknown],
                     failed == 0 ? "" : fmt::format("; {} failed", failed));
}

std::string describeStage(const Stage &stage) {
  return fmt::format("stage {}, {}{}{}", stage.index, shortPassName(stage),
                     stage.operation.empty() ? "" : " on ", describeUnit(stage));
}

std::string describeOrigin(LineOrigin origin) {
  return fmt::format("{}{}{}", origin.cause == Cause::FirstSight && origin.stage > 0 ? "<=" : "",
                     origin.stage, origin.cause == Cause::Doubt ? "?" : "");
}

std::string describeCaveat(const Caveat &caveat) {
  return caveat.kind == CaveatKind::Note ? caveat.message : "approximate: " + caveat.message;
}

} // namespace irscope
