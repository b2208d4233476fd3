#pragma once

#include "core/trace/Trace.h"
#include "ui/stages/TypedFilter.h"

namespace irscope::ui {

/// The stages that pass a filter, as a tree in preorder: compilations, wrappers, pipelines nested
/// on one function, and runs of no-ops. Building one is not for the UI thread.
class StageTree {
public:
  struct Node {
    enum class Kind : uint8_t { Stage, Compilation, Unit, NoOps };

    Kind kind = Kind::Stage;
    /// For a group, its first.
    int stage = 0;
    int depth = 0;
    /// -1 at the top.
    int parent = -1;
    /// One past its last descendant.
    int end = 0;
    /// Those in it, itself included.
    int stageCount = 0;
    /// No node above it names its function.
    bool showsSymbol = false;
  };

  StageTree() = default;
  /// `stages` are those that `filter` keeps.
  StageTree(std::shared_ptr<const Trace> trace, const TypedFilter &filter,
            const std::vector<int> &stages);

  const std::vector<Node> &nodes() const { return nodes_; }
  const Stage &stage(int index) const { return index == 0 ? input_ : trace_->stages()[index - 1]; }
  /// -1 for a stage that the filter drops, or that the trace lacks.
  int nodeOf(int stage) const {
    return stage < std::ssize(nodeOfStage_) ? nodeOfStage_[stage] : -1;
  }
  /// Of the whole trace.
  int lastStage() const { return std::max<int>(nodeOfStage_.size(), 1) - 1; }
  int keptCount() const { return keptCount_; }

private:
  class Builder;

  std::shared_ptr<const Trace> trace_;
  Stage input_;
  std::vector<Node> nodes_;
  std::vector<int> nodeOfStage_;
  int keptCount_ = 0;
};

} // namespace irscope::ui
