#include "replay/driver/StageContext.h"

#include "core/ir/IrLanguage.h"
#include "core/producers/Producer.h"

#include <algorithm>

namespace irscope {
namespace {

auto isIn(std::string_view module) {
  return [module](std::string_view text) { return module.find(text) != std::string_view::npos; };
}

Result<std::string> follow(const ContextRule &rule, const Trace &trace, int from,
                           const ModuleSource &moduleAt) {
  const int compilation = TRY(trace.stage(from)).compilation;
  const std::vector<Stage> &stages = trace.stages();
  for (int index = from; index >= 1 && index <= std::ssize(stages);
       index += rule.isLater ? 1 : -1) {
    const Stage &stage = stages[index - 1];
    if (stage.compilation != compilation || !irLanguage(stage.language).nestsOperations() ||
        (stage.verdict == Verdict::NoOp && index != from))
      continue;
    for (const Side side : {Side::After, Side::Before})
      if (Result<ReplayModule> module = moduleAt(index, side);
          module && std::ranges::all_of(rule.shows, isIn(module->text)))
        return std::move(module->text);
  }
  return "";
}

} // namespace

Result<std::string> findContext(const Trace &trace, int stage, std::string_view module,
                                const ModuleSource &moduleAt) {
  for (const Producer &producer : producers())
    for (const ContextRule &rule : producer.contextRules)
      if (std::ranges::all_of(rule.has, isIn(module)) &&
          std::ranges::none_of(rule.lacks, isIn(module)))
        return follow(rule, trace, stage, moduleAt);
  return "";
}

} // namespace irscope
