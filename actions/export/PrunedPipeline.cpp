#include "actions/export/PrunedPipeline.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/Align.h"
#include "core/support/Hash.h"
#include "core/trace/ShippedStage.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace irscope {
namespace {

struct Run {
  std::string pass;
  std::vector<Level> levels;
  bool needed = false;
};
using Runs = std::vector<const Run *>;

/// A pass, or with `nested`, the passes on each unit of one kind.
struct Step {
  std::string name;
  bool needed = false;
  std::vector<Step> nested;
};
using Steps = std::vector<Step>;

/// Takes in the steps that ran on another unit of the same kind.
void merge(Steps &steps, Steps others) {
  const auto itemsOf = [](const Steps &list) {
    std::vector<AlignItem> items;
    items.reserve(list.size());
    for (const Step &step : list)
      items.push_back({hashText(step.name)});
    return items;
  };
  std::vector<Match> matches = align(itemsOf(steps), itemsOf(others)).matches;
  matches.push_back({steps.size(), others.size()});
  Steps merged;
  Match next;
  for (const Match match : matches) {
    std::move(steps.begin() + next.before, steps.begin() + match.before,
              std::back_inserter(merged));
    std::move(others.begin() + next.after, others.begin() + match.after,
              std::back_inserter(merged));
    if (match.before == steps.size())
      break;
    Step &step = merged.emplace_back(std::move(steps[match.before]));
    step.needed |= others[match.after].needed;
    merge(step.nested, std::move(others[match.after].nested));
    next = {match.before + 1, match.after + 1};
  }
  steps = std::move(merged);
}

Steps fold(const Runs &runs, size_t depth, bool nests);

/// The step for runs that all have the same name at this depth.
Step foldUnits(const Runs &runs, size_t depth, bool nests) {
  std::map<std::pair<SymbolId, int>, Runs> units;
  int loop = 0;
  for (const Run *run : runs) {
    // A function's loops have no parts of their own, but each starts the passes over.
    loop += run->levels[depth].name == "loop" && run->pass == runs.front()->pass ? 1 : 0;
    units[{run->levels[depth].unit, loop}].push_back(run);
  }
  Step step{runs.front()->levels[depth].name};
  for (const auto &[unit, own] : units)
    merge(step.nested, fold(own, depth + 1, nests));
  return step;
}

Steps fold(const Runs &runs, size_t depth, bool nests) {
  Steps steps;
  for (auto next = runs.begin(); next != runs.end();) {
    if ((*next)->levels.size() == depth) {
      steps.push_back({(*next)->pass, (*next)->needed});
      ++next;
      continue;
    }
    // MLIR joins neighbouring nested pipelines, and runs them in the order of the units.
    std::vector<Runs> kinds;
    for (; next != runs.end() && (*next)->levels.size() > depth; ++next) {
      auto kind =
          std::find_if(nests || kinds.empty() ? kinds.begin() : kinds.end() - 1, kinds.end(),
                       [&](const Runs &each) {
                         return each.front()->levels[depth].name == (*next)->levels[depth].name;
                       });
      (kind == kinds.end() ? kinds.emplace_back() : *kind).push_back(*next);
    }
    for (const Runs &kind : kinds)
      steps.push_back(foldUnits(kind, depth, nests));
  }
  return steps;
}

std::string spell(const Steps &steps, PrunedPipeline &totals) {
  std::vector<std::string> kept;
  for (const Step &step : steps) {
    if (step.nested.empty()) {
      ++(step.needed ? totals.keptPasses : totals.droppedPasses);
      if (step.needed)
        kept.push_back(step.name);
    } else if (const std::string inner = spell(step.nested, totals); !inner.empty()) {
      const bool needsMemorySsa = step.name == "loop" && inner.find("icm") != std::string::npos;
      kept.push_back(fmt::format("{}{}({})", step.name, needsMemorySsa ? "-mssa" : "", inner));
    }
  }
  return fmt::format("{}", fmt::join(kept, ","));
}

/// Gathers the runs of one compilation, and what is doubtful about them.
class Pruner {
public:
  Pruner(const Trace &trace, const PassRuns &names) : trace_(trace), names_(names) {}

  void take(const Stage &stage) {
    first_ = first_ == nullptr ? &stage : first_;
    hasWrappers_ |= stage.wrapper && !stage.failed && !isUnwritable(stage);
    showsWrapping_ |= stage.parent != 0 && !stage.failed;
    const IrLanguage &language = irLanguage(stage.language);
    // The legacy pass manager, whose headers have arguments, runs the code generator.
    generatesCode_ |=
        language.scope == DumpScope::Function && (!language.hasOptTool || !stage.argument.empty());
    if (generatesCode_ || isUnwritable(stage) || isWithinWrapper(stage))
      return;
    const Result<std::string> pass = names_.passOf(stage);
    if (!pass) {
      if (isNeeded(stage))
        unnamed_.insert(stage.pass);
      return;
    }
    lacksNesting_ |= !names_.showsNesting(stage);
    Run &run = runs_.emplace_back(Run{*pass, names_.nestingOf(stage), isNeeded(stage)});
    if (language.nestsOperations())
      run.levels.front().unit = noSymbol;
    else
      nestInComponent(run);
  }

  std::optional<PrunedPipeline> finish() const {
    if (runs_.empty())
      return std::nullopt;
    Runs all;
    all.reserve(runs_.size());
    for (const Run &run : runs_)
      all.push_back(&run);
    const bool nests = irLanguage(first_->language).nestsOperations();
    PrunedPipeline result{first_->compilation};
    result.pipeline = spell(fold(all, 0, nests), result);
    if (result.pipeline.empty())
      result.pipeline = nests ? runs_.front().levels.front().name + "()" : "no-op-module";
    result.command = names_.commandFor(*first_, result.pipeline);
    const auto warnIf = [&](bool holds, std::string warning) {
      if (holds)
        result.command.warnings.push_back(std::move(warning));
    };
    warnIf(lacksNesting_,
           "the log lacks some of the nesting, so those passes stand directly in the "
           "module; --mlir-print-ir-module-scope would show it");
    warnIf(
        hasWrappers_ && !showsWrapping_,
        "the log lacks the nesting within wrappers, so the passes that they ran also stand before "
        "them; a log with both Before and After dumps would show it");
    warnIf(generatesCode_, "it ends where LLVM's code generator begins");
    warnIf(
        !unnamed_.empty(),
        fmt::format(
            "these passes are left out, since the log does not give their command-line names: {}",
            fmt::join(unnamed_, ", ")));
    return result;
  }

private:
  /// A no-op with a reason cannot see all that its pass may have done.
  static bool isNeeded(const Stage &stage) { return !stage.didNothing() || !stage.reason.empty(); }

  bool isWithinWrapper(const Stage &stage) const {
    if (stage.parent == 0)
      return false;
    const Stage &parent = trace_.stages()[stage.parent - 1];
    return !isUnwritable(parent) || isWithinWrapper(parent);
  }

  /// LLVM's function passes run within the walk of the call graph while that goes on.
  void nestInComponent(Run &run) {
    if (run.levels.empty())
      component_.reset();
    else if (run.levels.front().name == "cgscc")
      component_ = run.levels.front();
    else if (component_)
      run.levels.insert(run.levels.begin(), *component_);
  }

  const Trace &trace_;
  const PassRuns &names_;
  const Stage *first_ = nullptr;
  std::vector<Run> runs_;
  std::optional<Level> component_;
  std::set<std::string> unnamed_;
  bool lacksNesting_ = false;
  bool hasWrappers_ = false;
  bool showsWrapping_ = false;
  bool generatesCode_ = false;
};

} // namespace

Result<std::vector<PrunedPipeline>> prunePipelines(const Trace &trace, const PassRuns &runs) {
  std::map<int, Pruner> pruners;
  for (const Stage &stage : trace.stages())
    if (!isShipped(stage))
      pruners.try_emplace(stage.compilation, trace, runs).first->second.take(stage);
  std::vector<PrunedPipeline> pipelines;
  for (const auto &[compilation, pruner] : pruners)
    if (std::optional<PrunedPipeline> pipeline = pruner.finish())
      pipelines.push_back(std::move(*pipeline));
  if (pipelines.empty())
    return fail(ErrorKind::Unsupported,
                "{}: the log names no pass as mlir-opt or opt would take it", trace.sourceName());
  return pipelines;
}

std::string scriptOf(const std::vector<PrunedPipeline> &pipelines) {
  std::string script;
  for (const PrunedPipeline &each : pipelines)
    script += fmt::format("# compilation {}: {} passes kept, {} dropped\n{}\n", each.compilation,
                          each.keptPasses, each.droppedPasses, each.command.text());
  return script;
}

} // namespace irscope
