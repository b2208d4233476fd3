#include "parser/infer/Stages.h"

#include "core/ir/IrLanguage.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

StageDraft describe(const LoggedDump &dump, NamePool &names) {
  const DumpHeader &header = dump.header;
  StageDraft stage{.pass = header.pass,
                   .argument = header.argument,
                   .options = header.options,
                   .operation = header.operation,
                   .symbol = header.symbol,
                   .language = header.language,
                   .failed = header.failed};
  if (const UnitPtr &unit = dump.body->unit; unit && stage.operation.empty()) {
    const bool builtin = irLanguage(header.language).nestsOperations() &&
                         unit->operation.find('.') == std::string::npos;
    stage.operation = names.of((builtin ? "builtin." : "") + unit->operation);
    stage.symbol = names.of(unit->symbol);
  }
  return stage;
}

/// Fills in a stage for each dump. That of a Before dump is emptied when its After dump takes it
/// over.
void pairDumps(std::span<const LoggedDump> dumps, const PathOf &pathOf,
               std::span<StageDraft> stages) {
  // MLIR's threads interleave runs, so a Before dump waits under its unit as well as its pass.
  using RunKey = std::tuple<Name, Name, Name, UnitPath>;
  std::map<RunKey, std::vector<int>> waiting;
  const auto waitingWith = [&](int number) -> std::vector<int> & {
    const DumpHeader &header = dumps[number - 1].header;
    return waiting[irLanguage(header.language).nestsOperations()
                       ? RunKey{header.pass, header.operation, header.symbol, pathOf(number)}
                       : RunKey{header.pass, {}, {}, {}}];
  };
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    const DumpHeader &header = dumps[number - 1].header;
    StageDraft &stage = stages[number - 1];
    if (header.phase == Phase::Before) {
      stage.beforeDump = number;
      waitingWith(number).push_back(number);
      continue;
    }
    stage.afterDump = number;
    if (waiting.empty())
      continue;
    std::vector<int> *open = &waitingWith(number);
    // A dump that is cut short, or whose pass renamed its unit, has nothing else to pair by.
    if (open->empty() && dumps[number - 2].header.phase == Phase::Before &&
        dumps[number - 2].header.pass == header.pass)
      open = &waitingWith(number - 1);
    if (!open->empty()) {
      stage.beforeDump = open->back();
      open->pop_back();
      stages[stage.beforeDump - 1].beforeDump = 0;
    }
  }
}

/// A run is nested in one that starts before it and ends after it, on a unit that holds its own.
void findParents(std::span<StageDraft> stages, const PathOf &pathOfDump) {
  const auto pathOf = [&](const StageDraft &stage) -> const UnitPath & {
    return pathOfDump(stage.ownDump());
  };
  std::vector<StageDraft *> enclosing;
  StageDraft *next = nullptr;
  for (size_t i = stages.size(); i-- > 0; next = &stages[i]) {
    StageDraft &stage = stages[i];
    std::erase_if(enclosing,
                  [&](const StageDraft *outer) { return outer->beforeDump > stage.ownDump(); });
    StageDraft *parent = nullptr;
    // Each wrapper fails in turn, from the innermost out.
    if (next != nullptr && next->beforeDump == 0 && next->failed && stage.failed &&
        next->pass != stage.pass && covers(pathOf(*next), pathOf(stage)))
      parent = next;
    for (StageDraft *outer : enclosing)
      if (covers(pathOf(*outer), pathOf(stage)))
        parent = outer;
    if (parent != nullptr) {
      stage.parent = parent->ownDump();
      parent->wrapper = true;
    }
    if (stage.beforeDump != 0 && stage.afterDump > stage.beforeDump + 1)
      enclosing.push_back(&stage);
  }
}

} // namespace

std::span<StageDraft> addStages(std::span<const LoggedDump> dumps, const PathOf &pathOf,
                                const WrapperTable &wrappers, TraceContents &contents) {
  std::vector<StageDraft> &all = contents.stages;
  const size_t first = all.size();
  for (const LoggedDump &dump : dumps)
    all.push_back(describe(dump, contents.names));
  pairDumps(dumps, pathOf, std::span(all).subspan(first));
  all.erase(std::remove_if(all.begin() + first, all.end(),
                           [](const StageDraft &stage) { return stage.ownDump() == 0; }),
            all.end());
  const std::span<StageDraft> stages = std::span(all).subspan(first);
  // The other kinds count as wrappers only where the log shows that they ran something.
  for (StageDraft &stage : stages)
    if (const std::optional<WrapperKind> kind = wrappers.find(stage.pass, stage.argument))
      stage.wrapper = *kind != WrapperKind::EditsFirst && *kind != WrapperKind::Adaptor;
  findParents(stages, pathOf);
  return stages;
}

} // namespace irscope
