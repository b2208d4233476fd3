#include "actions/export/PassRuns.h"

#include "actions/export/RecordedOptions.h"
#include "core/ir/IrLanguage.h"
#include "core/ir/mlir/OperationNames.h"
#include "core/support/ShellWords.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>

namespace irscope {
namespace {

bool isName(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' ||
           c == '_' || c == '.';
  });
}

/// The headers of LLVM's new pass manager give no name that `opt` takes.
bool isNamedByClass(const Stage &stage) {
  const IrLanguage &language = irLanguage(stage.language);
  return language.hasOptTool && !language.nestsOperations() && stage.argument.empty();
}

/// Options that close their own brace could go on to name other passes.
bool staysWithinBraces(std::string_view options) {
  int depth = 0;
  for (const char c : options) {
    depth += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (depth < 0 || static_cast<unsigned char>(c) < ' ')
      return false;
  }
  return depth == 0 && std::ranges::count(options, '"') % 2 == 0 &&
         std::ranges::count(options, '\'') % 2 == 0;
}

} // namespace

std::string PassCommand::text() const {
  return commandLineOf(words);
}

bool isUnwritable(const Stage &stage) {
  return stage.argument.ends_with("-adaptor") ||
         (stage.wrapper && stage.options.find("-adaptor") != std::string::npos);
}

Result<PassRuns> PassRuns::of(const Trace &trace, const History &history, const PassNamer &namer) {
  PassRuns runs(history);
  for (const Stage &stage : trace.stages()) {
    runs.producer_.noteHeader(stage.argument, stage.operation, /*followsSuccess=*/true);
    runs.showsOptions_ |= !stage.options.empty();
  }

  if (trace.recording())
    runs.command_ = trace.recording()->command;
  if (!runs.showsOptions_ && trace.recording()) {
    for (const Stage &stage : trace.stages())
      if (!stage.argument.empty() && !runs.recordedOptions_.contains(stage.argument))
        runs.recordedOptions_[stage.argument] = optionsInCommand(runs.command_, stage.argument);
    runs.showsOptions_ = std::ranges::all_of(
        runs.recordedOptions_, [](const auto &each) { return each.second.has_value(); });
  }

  std::vector<std::string> classes;
  for (const Stage &stage : trace.stages())
    if (isNamedByClass(stage) && runs.llvmNames_.try_emplace(stage.pass).second)
      classes.push_back(stage.pass);
  if (classes.empty())
    return runs;
  const std::vector<std::string> names = TRY(namer(classes));
  for (size_t i = 0; i < std::min(names.size(), classes.size()); ++i)
    // By its name alone, it is an error if one round is not enough; the default pipelines allow
    // that.
    runs.llvmNames_[classes[i]] =
        names[i] == "instcombine" ? "instcombine<no-verify-fixpoint>" : names[i];
  return runs;
}

Result<std::string> PassRuns::passOf(const Stage &stage) const {
  if (!irLanguage(stage.language).hasOptTool)
    return fail(ErrorKind::Unsupported,
                "stage {} is neither MLIR nor LLVM IR, so no tool reads its dump back",
                stage.index);
  if (isNamedByClass(stage) && !llvmNames_.at(stage.pass).empty())
    return llvmNames_.at(stage.pass);
  if (!isName(stage.argument))
    return fail(ErrorKind::Unsupported, "the log does not give the command-line name of {}",
                stage.pass);
  const auto recorded = recordedOptions_.find(stage.argument);
  const std::string options =
      recorded != recordedOptions_.end() ? recorded->second.value_or("") : stage.options;
  if (!staysWithinBraces(options) || !std::ranges::all_of(nestingOf(stage), isName, &Level::name))
    return fail(ErrorKind::Unsupported, "the header of stage {} does not make a valid pipeline",
                stage.index);
  return options.empty() ? stage.argument : fmt::format("{}{{{}}}", stage.argument, options);
}

std::vector<Level> PassRuns::nestingOf(const Stage &stage) const {
  const std::span<const SymbolId> subjects = history_.subjectsOf(stage.index);
  const SymbolId subject = subjects.empty() ? noSymbol : subjects.front();
  if (!irLanguage(stage.language).nestsOperations()) {
    if (stage.operation == llvm_unit::scc)
      return {{"cgscc", subject}};
    if (stage.operation == llvm_unit::loop)
      return {{"function", subject}, {"loop", subject}};
    return stage.operation == "module" ? std::vector<Level>()
                                       : std::vector<Level>{{"function", subject}};
  }
  std::vector<Level> levels;
  for (SymbolId id = subject; id != noSymbol; id = history_.symbols()[id].parent) {
    const Version *version = history_.versionAfter(id, stage.index);
    // The pass may have lowered its own unit, or removed it.
    const UnitPtr &unit =
        (version != nullptr && version->unit ? *version : history_.symbols()[id].versions.front())
            .unit;
    levels.insert(levels.begin(), {fullOperationName(unit->operation, {}), id});
  }
  if (levels.empty() || (!showsNesting(stage) && levels.front().name != "builtin.module"))
    levels.insert(levels.begin(), {"builtin.module"});
  return levels;
}

bool PassRuns::showsNesting(const Stage &stage) const {
  const std::span<const SymbolId> subjects = history_.subjectsOf(stage.index);
  if (!irLanguage(stage.language).nestsOperations() || subjects.empty())
    return !irLanguage(stage.language).nestsOperations();
  const TrackedSymbol *tracked = &history_.symbols()[subjects.front()];
  while (tracked->parent != noSymbol)
    tracked = &history_.symbols()[tracked->parent];
  // A module that a wrapper has made beside the program is that of a nested compile.
  return tracked->isRoot || (stage.parent != 0 && tracked->versions.front().unit->isModule());
}

PassCommand PassRuns::commandFor(const Stage &stage, const std::string &pipeline) const {
  const std::string tool =
      std::string(producer_.passManager(stage.language).optTool) + versionSuffixInCommand(command_);
  if (!irLanguage(stage.language).nestsOperations()) {
    PassCommand command{
        {tool, "-S", "-passes=" + pipeline},
        {"LLVM's log lacks the options of its passes, so they run with their defaults"}};
    std::ranges::move(llvmFlagsInCommand(command_), std::back_inserter(command.words));
    return command;
  }
  PassCommand command{{tool, "--pass-pipeline=" + pipeline}};
  if (!showsOptions_)
    command.warnings.emplace_back(
        recordedOptions_.empty()
            ? "the log lacks the options of its passes, so they run with their defaults"
            : "the log lacks the options of its passes, so they run with their defaults unless the "
              "recorded command gives them one set");
  return command;
}

} // namespace irscope
