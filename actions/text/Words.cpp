#include "actions/text/Words.h"

#include "core/ir/Demangle.h"

#include <algorithm>
#include <map>

#include <cmath>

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

std::string describeTimeLeft(double seconds) {
  if (seconds < 2)
    return "";
  // No estimate is good for more digits.
  return seconds < 90 ? fmt::format(", about {:.0f} s left",
                                    seconds < 10 ? seconds : std::round(seconds / 5) * 5)
                      : fmt::format(", about {:.0f} min left", seconds / 60);
}

std::string describeTimeLeft(std::chrono::steady_clock::time_point start, uint64_t done,
                             uint64_t total) {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return done == 0 ? ""
                   : describeTimeLeft(taken.count() * static_cast<double>(total - done) /
                                      static_cast<double>(done));
}

} // namespace irscope
