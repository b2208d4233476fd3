#include "app/irscope/StageReport.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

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
  return stage.symbol.empty() ? stage.operation : stage.operation + " @" + stage.symbol;
}

std::string describeTotals(std::span<const Stage> stages) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(stages, verdict, &Stage::verdict);
  };
  const auto failed = std::ranges::count_if(stages, &Stage::failed);
  return fmt::format("{} stage{}: {} changed, {} no-op, {} unknown{}", stages.size(),
                     stages.size() == 1 ? "" : "s", count(Verdict::Changed), count(Verdict::NoOp),
                     count(Verdict::Unknown),
                     failed == 0 ? "" : fmt::format("; {} failed", failed));
}

Json stageToJson(const Stage &stage) {
  return {{"index", stage.index},
          {"pass", stage.pass},
          {"argument", stringOrNull(stage.argument)},
          {"operation", stringOrNull(stage.operation)},
          {"symbol", stringOrNull(stage.symbol)},
          {"line", stage.line},
          {"verdict", nameOf(stage.verdict)},
          {"reason", stringOrNull(stage.reason)},
          {"failed", stage.failed},
          {"cosmetic", stage.cosmetic},
          {"wrapper", stage.wrapper}};
}

} // namespace irscope
