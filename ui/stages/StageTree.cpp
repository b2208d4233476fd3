#include "ui/stages/StageTree.h"

#include <algorithm>
#include <span>

namespace irscope::ui {
namespace {

/// Deeper wrappers are listed side by side, since the rows have no more room to indent.
constexpr int deepestNesting = 12;

} // namespace

class StageTree::Builder {
public:
  using Stages = std::span<const int>;
  using Kind = Node::Kind;

  Builder(StageTree &tree, bool foldsNoOps)
      : tree_(tree), foldsNoOps_(foldsNoOps), children_(tree.nodeOfStage_.size()) {}

  void build(const std::vector<bool> &kept) {
    std::vector<int> roots;
    std::vector<int> depths(kept.size());
    // A wrapper's number is higher than those of the stages that it ran.
    for (int index = std::ssize(kept) - 1; index >= 0; --index) {
      if (!kept[index])
        continue;
      const int parent = tree_.stage(index).parent;
      const bool nested = parent > index && parent < std::ssize(kept) && kept[parent] &&
                          depths[parent] < deepestNesting;
      depths[index] = nested ? depths[parent] + 1 : 0;
      (nested ? children_[parent] : roots).push_back(index);
    }
    std::ranges::reverse(roots);
    for (std::vector<int> &children : children_)
      std::ranges::reverse(children);

    const bool several = std::ranges::any_of(
        tree_.trace_->stages(), [](const Stage &stage) { return stage.compilation > 1; });
    for (Stages rest = roots; !rest.empty();) {
      const Stages run = takeRun(rest, &Stage::compilation);
      if (several)
        addNode(Kind::Compilation, run.front(), {}, [&] { addLevel(run, {}); });
      else
        addLevel(run, {});
    }
  }

private:
  /// Takes the stages at the front that agree in `key`.
  template <typename Key> Stages takeRun(Stages &stages, Key key) const {
    const auto differs = [&](int index) {
      return std::invoke(key, tree_.stage(index)) != std::invoke(key, tree_.stage(stages.front()));
    };
    const Stages run(stages.begin(), std::ranges::find_if(stages, differs));
    stages = stages.subspan(run.size());
    return run;
  }

  /// `named` is the function that a node above already names.
  void addLevel(Stages stages, std::string_view named) {
    Stages loose = stages.first(0);
    for (Stages rest = stages; !rest.empty();) {
      const Stages run = takeRun(rest, &Stage::symbol);
      if (!isPipeline(run, named)) {
        loose = {loose.begin(), run.end()};
        continue;
      }
      addFolding(loose, named);
      loose = rest.first(0);
      addNode(Kind::Unit, run.front(), named,
              [&] { addFolding(run, tree_.stage(run.front()).symbol); });
    }
    addFolding(loose, named);
  }

  /// One that did nothing is better folded away with its neighbours.
  bool isPipeline(Stages run, std::string_view named) const {
    const std::string &symbol = tree_.stage(run.front()).symbol;
    return run.size() > 1 && !symbol.empty() && symbol != named &&
           !std::ranges::all_of(run, [&](int index) { return folds(tree_.stage(index)); });
  }

  bool folds(const Stage &stage) const { return foldsNoOps_ && stage.didNothing(); }

  void addFolding(Stages stages, std::string_view named) {
    while (!stages.empty()) {
      const Stages run = takeRun(stages, [&](const Stage &stage) { return folds(stage); });
      if (run.size() > 1 && folds(tree_.stage(run.front())))
        addNode(Kind::NoOps, run.front(), named, [&] { addStages(run, named); });
      else
        addStages(run, named);
    }
  }

  void addStages(Stages stages, std::string_view named) {
    for (const int index : stages) {
      tree_.nodeOfStage_[index] = tree_.nodes_.size();
      addNode(Kind::Stage, index, named, [&] {
        ++tree_.keptCount_;
        addLevel(children_[index], tree_.stage(index).symbol);
      });
    }
  }

  void addNode(Kind kind, int stage, std::string_view named,
               const std::function<void()> &addChildren) {
    std::vector<Node> &nodes = tree_.nodes_;
    const int self = nodes.size();
    const int stagesBefore = tree_.keptCount_;
    nodes.push_back({.kind = kind,
                     .stage = stage,
                     .depth = parent_ < 0 ? 0 : nodes[parent_].depth + 1,
                     .parent = parent_,
                     .showsSymbol = tree_.stage(stage).symbol != named});
    parent_ = self;
    addChildren();
    parent_ = nodes[self].parent;
    nodes[self].end = nodes.size();
    nodes[self].stageCount = tree_.keptCount_ - stagesBefore;
  }

  StageTree &tree_;
  bool foldsNoOps_;
  /// By stage.
  std::vector<std::vector<int>> children_;
  int parent_ = -1;
};

StageTree::StageTree(std::shared_ptr<const Trace> trace, const TypedFilter &filter,
                     const std::vector<int> &stages)
    : trace_(std::move(trace)), nodeOfStage_(trace_->stages().size() + 1, -1) {
  const Result<Stage> input = trace_->stage(0);
  input_ = input.value_or(Stage());
  std::vector<bool> kept(nodeOfStage_.size());
  kept[0] = input && filter.words.empty() && filter.verdicts <= TypedFilter::Verdicts::AllButNoOps;
  for (const int index : stages)
    kept[index] = true;
  Builder(*this, filter.keepsAll()).build(kept);
}

} // namespace irscope::ui
