#include "replay/driver/constants/ConstantHistory.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/query/module/mlir/MlirText.h"
#include "core/query/module/mlir/ModuleCompletion.h"
#include "core/support/Parallel.h"
#include "replay/driver/constants/ConstantMatching.h"

namespace irscope {

Result<ReplayModule> ConstantHistory::slimModule(int stage, Side side, const std::string &entry) {
  const StageRecord record = TRY(trace_.stageRecord(stage));
  const std::optional<Snapshot> &shown = side == Side::Before ? record.before : record.after;
  if (!shown || !irLanguage(record.stage.language).nestsOperations() ||
      TRY(startOfNestedCompile(trace_, stage)) != 0)
    return replayModule(trace_, stage, side, entry);
  const ProgramState state = TRY(programAt(trace_, *shown));
  const std::optional<std::string> &slimText =
      TRY(store_.epilogue(state.margins().epilogue))->slimText;
  if (!slimText)
    return completeModule(trace_, state, shown->dump, entry);

  ProgramState slim;
  slim.splice({{.prologue = state.margins().prologue}, state.at({})});
  for (const UnitPtr &unit : state.looseUnits())
    slim.splice({.unit = unit, .path = {static_cast<uint32_t>(slim.trees().size())}});
  ReplayModule module = TRY(completeModule(trace_, slim, shown->dump, entry));
  module.text += *slimText;
  return module;
}

Result<ConstantHistory::Named> ConstantHistory::withShownData(int stage, std::string_view text,
                                                              const Outline &outline,
                                                              bool withLiterals) {
  const int dump = std::max(1, TRY(trace_.stageRecord(stage)).ownDump());
  const Resources resources = resourcesOf(outline);
  Named module{findConstants(text, outline, withLiterals)};
  for (const ModuleConstant &constant : module.constants)
    module.hidesData |=
        module.names.emplace_back(TRY(store_.addShown(constant, text, resources, dump))).empty();
  return module;
}

/// None where the stage leaves the constants as they were. Only an input shows literals that are
/// large enough for the dumps to elide.
Result<std::optional<ConstantHistory::Named>> ConstantHistory::read(int stage, Side side,
                                                                    bool isInput) {
  const StageRecord record = TRY(trace_.stageRecord(stage));
  const std::optional<Snapshot> &shown = side == Side::Before ? record.before : record.after;
  if (!shown || !irLanguage(record.stage.language).nestsOperations())
    return std::nullopt;
  if (!isInput) {
    const DumpRecord dump = TRY(trace_.dump(shown->dump));
    const auto holdsResource = [](const std::string &text) {
      return text.find("dense_resource") != std::string::npos;
    };
    if (!dump.unit || !(dump.path.empty() || holdsResource(TRY(trace_.pieces().read(*dump.unit)))))
      return std::nullopt;
  }
  const Result<ReplayModule> module = slimModule(stage, side);
  const Result<Outline> outline = module ? outlineMlir(module->text) : Outline();
  if (!module || !outline)
    return std::nullopt;
  return withShownData(stage, module->text, *outline, isInput);
}

void ConstantHistory::follow(const Named *earlier, int stage, Named &module) {
  if (!module.hidesData)
    return;
  std::vector<ConstantMatch> matches(module.constants.size());
  if (earlier != nullptr) {
    std::set<std::string_view> functions;
    for (const ModuleConstant &constant : module.constants)
      functions.insert(constant.function);
    std::set<std::string_view> staying;
    for (size_t number = 0; const ModuleConstant &constant : earlier->constants)
      if (const std::string &name = earlier->names[number++]; functions.contains(constant.function))
        staying.insert(name);
    // A callee that is erased once it has been inlined leaves only the copies.
    std::vector<bool> mayMatch;
    for (const ModuleConstant &constant : earlier->constants) {
      const std::string &name = earlier->names[mayMatch.size()];
      mayMatch.push_back(!store_.isSplat(name, constant.type) &&
                         (functions.contains(constant.function) || !staying.contains(name)));
    }
    matches = matchConstants(earlier->constants, mayMatch, module.constants);
  }
  for (size_t number = 0; number < matches.size(); ++number) {
    std::string &name = module.names[number];
    if (!name.empty())
      continue;
    const ConstantMatch &match = matches[number];
    const ModuleConstant &constant = module.constants[number];
    module.isRearranged |= !match.isCertain || match.isReordered;
    // Real data is never a guess. Made-up data may as well stay with the likeliest heir.
    if (match.earlier &&
        (match.isCertain || !store_.find(earlier->names[*match.earlier])->madeUpType.empty()))
      name = earlier->names[*match.earlier];
    else
      name =
          store_.addMadeUp(constant.resource == elidedResource ? fmt::format("{} {}", stage, number)
                                                               : constant.resource,
                           constant.type);
  }
}

Result<const ConstantHistory::Named *> ConstantHistory::moduleUpTo(int stage, int last) {
  const int number = TRY(trace_.stage(stage)).compilation;
  const int nested = TRY(startOfNestedCompile(trace_, stage));
  const std::lock_guard lock(mutex_);
  Compilation &compilation = compilations_[{number, nested}];
  std::vector<int> stages;
  for (const Stage &each : trace_.stages())
    if (each.compilation == number && each.index > std::max(compilation.lastRead, nested - 1) &&
        (each.index <= last || (stages.empty() && compilation.lastRead < 0)))
      stages.push_back(each.index);
  if (compilation.lastRead < 0 && !stages.empty()) {
    const bool hasInput = stages.front() == 1 && trace_.stage(0);
    if (std::optional<Named> input =
            TRY(hasInput ? read(0, Side::After, true) : read(stages.front(), Side::Before, true))) {
      follow(nullptr, 0, *input);
      compilation.modules[0] = std::move(*input);
    }
  }

  std::vector<std::optional<Named>> modules(stages.size());
  TRY(inParallel(stages.size(), [&](size_t i) -> Result<void> {
    if (trace_.stages()[stages[i] - 1].verdict != Verdict::NoOp &&
        TRY(startOfNestedCompile(trace_, stages[i])) == nested)
      modules[i] = TRY(read(stages[i], Side::After, isInput(trace_.stages()[stages[i] - 1])));
    return {};
  }));
  for (size_t i = 0; i < stages.size(); ++i) {
    compilation.lastRead = stages[i];
    if (!modules[i])
      continue;
    follow(compilation.modules.empty() ? nullptr : &compilation.modules.rbegin()->second, stages[i],
           *modules[i]);
    compilation.modules[stages[i]] = std::move(*modules[i]);
  }
  const auto next = compilation.modules.upper_bound(std::max(last, 0));
  return next == compilation.modules.begin() ? nullptr : &std::prev(next)->second;
}

Result<ConstantHistory::Named> ConstantHistory::name(int stage, Side side, std::string_view text,
                                                     const Outline &outline) {
  Named module = TRY(withShownData(stage, text, outline, /*withLiterals=*/false));
  if (module.hidesData)
    follow(TRY(moduleUpTo(stage, side == Side::Before ? stage - 1 : stage)), stage, module);
  return module;
}

Result<bool> ConstantHistory::hidesData(int stage) {
  for (const int last : {stage, stage - 1})
    if (const Named *module = TRY(moduleUpTo(stage, last)); module != nullptr && module->hidesData)
      return true;
  return false;
}

Result<bool> ConstantHistory::rearranges(int stage) {
  const Named *after = TRY(moduleUpTo(stage, stage));
  return after != nullptr && after->isRearranged && after != TRY(moduleUpTo(stage, stage - 1));
}

} // namespace irscope
