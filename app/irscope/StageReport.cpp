#include "app/irscope/StageReport.h"

#include "core/ir/Demangle.h"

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
          {"wrapper", stage.wrapper},
          {"parent", stage.parent == 0 ? Json() : Json(stage.parent)},
          {"compilation", stage.compilation},
          {"language", nameOf(stage.language)},
          {"options", stringOrNull(stage.options)},
          {"demangled", stringOrNull(demangle(stage.symbol))}};
}

} // namespace irscope
