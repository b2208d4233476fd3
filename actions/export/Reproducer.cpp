#include "actions/export/Reproducer.h"

#include "core/ir/IrLanguage.h"
#include "core/query/module/StageText.h"

#include <fmt/ranges.h>

namespace irscope {

Result<Reproducer> makeReproducer(const Trace &trace, const PassRuns &runs, int stage) {
  const Stage run = TRY(trace.stage(stage));
  if (isUnwritable(run))
    return fail(ErrorKind::Unsupported,
                "stage {}, {}, runs other passes that its header does not name; export one of "
                "those, which are the stages just before it",
                stage, run.argument);
  ReplayModule input = TRY(passInput(trace, stage));
  runs.producer().mendReproducer(run.argument, input.text);
  std::string pipeline = TRY(runs.passOf(run));
  const IrLanguage &language = irLanguage(run.language);
  // opt knows each pass's scope, and whether a loop pass needs MemorySSA.
  const std::vector<Level> levels =
      language.nestsOperations() ? runs.nestingOf(run) : std::vector<Level>();
  for (size_t i = levels.size(); i-- > 0;)
    pipeline = fmt::format("{}({})", levels[i].name, pipeline);

  PassCommand command = runs.commandFor(run, pipeline);
  std::vector<std::string> &warnings = command.warnings;
  if (!runs.showsNesting(run))
    warnings.emplace_back("no dump shows the module around this unit; log with "
                          "--mlir-print-ir-module-scope to get it");
  if (!input.borrowedSymbols.empty())
    warnings.push_back(fmt::format("these come from later dumps, since no earlier one has them: {}",
                                   fmt::join(input.borrowedSymbols, ", ")));
  if (const std::string_view limit = runs.producer().limitOf(run.argument); !limit.empty())
    warnings.emplace_back(limit);
  std::ranges::move(messagesOf(input.caveats), std::back_inserter(warnings));
  return Reproducer{
      fmt::format("{} RUN: {} %s\n{}", language.commentStart, command.text(), input.text), command};
}

} // namespace irscope
