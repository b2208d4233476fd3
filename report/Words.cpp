#include "report/Words.h"

#include "core/ir/Demangle.h"

#include <algorithm>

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

std::string describeTotals(std::span<const Stage> stages) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(stages, verdict, &Stage::verdict);
  };
  const auto failed = std::ranges::count_if(stages, &Stage::failed);
  const int compilations = std::ranges::max(stages, {}, &Stage::compilation).compilation;
  return fmt::format("{} stage{}{}: {} changed, {} no-op, {} unknown{}", stages.size(),
                     stages.size() == 1 ? "" : "s",
                     compilations == 1 ? "" : fmt::format(" in {} compilations", compilations),
                     count(Verdict::Changed), count(Verdict::NoOp), count(Verdict::Unknown),
                     failed == 0 ? "" : fmt::format("; {} failed", failed));
}

const std::string &shortPassName(const Stage &stage) {
  return stage.argument.empty() ? stage.pass : stage.argument;
}

std::string describeStage(const Stage &stage) {
  return fmt::format("stage {}, {}{}{}", stage.index, shortPassName(stage),
                     stage.operation.empty() ? "" : " on ", describeUnit(stage));
}

std::string describeOrigin(LineOrigin origin) {
  return fmt::format("{}{}{}", origin.cause == Cause::FirstSight && origin.stage > 0 ? "<=" : "",
                     origin.stage, origin.cause == Cause::Doubt ? "?" : "");
}

} // namespace irscope
