#include "parser/infer/mlir/NestedCompiles.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

/// So many passes that have all run before show that a pipeline has started over.
constexpr size_t tellingPasses = 4;

/// Whether the run may be on a module that is no lasting part of the program.
bool isOnInnerModule(const PassRun &run) {
  const UnitPtr &unit = run.dump->body->unit;
  if (!run.path->empty() || !unit)
    return !unit || run.path->front() != 0;
  // At module scope the root shows it.
  return !run.dump->header.operation.empty() &&
         std::ranges::any_of(unit->children, [](const UnitPtr &child) {
           return child->isModule() && child->symbol.empty();
         });
}

bool startsOver(std::span<const PassRun> inner, const std::set<Name> &earlierPasses) {
  std::set<Name> passes;
  for (const PassRun &run : inner)
    if (passes.size() < tellingPasses)
      passes.insert(run.stage->pass);
  return passes.size() == tellingPasses && std::ranges::includes(earlierPasses, passes) &&
         inner.front().stage->operation == "builtin.module";
}

} // namespace

void nestInnerCompiles(const RunSequence &runs, NamePool &names) {
  std::set<Name> earlierPasses;
  for (auto next = runs.all.begin(); next != runs.all.end();) {
    const std::span<const PassRun> inner(next,
                                         std::find_if_not(next, runs.all.end(), isOnInnerModule));
    next += std::ssize(inner);
    if (next == runs.all.end())
      return;
    const PassRun &outer = *next++;
    const auto isOuterPass = [&](const PassRun &run) {
      return run.stage->pass == outer.stage->pass;
    };
    if (outer.isOnRoot() && startsOver(inner, earlierPasses) &&
        std::ranges::none_of(inner, isOuterPass)) {
      outer.stage->wrapper = true;
      for (const PassRun &run : inner)
        if (run.stage->parent == 0)
          run.stage->parent = outer.stage->ownDump();
      if (runs.isInferred(inner.front()))
        runs.doubt(inner.front(),
                   fmt::format("{} has just built this module, to compile it apart",
                               outer.stage->pass.str()),
                   names);
    }
    earlierPasses.insert(outer.stage->pass);
  }
}

} // namespace irscope
