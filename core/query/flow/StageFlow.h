#pragma once

#include "core/ir/FlowGraph.h"
#include "core/query/module/StageText.h"

#include <optional>

namespace irscope {

enum class FlowChange { Same, Edited, Added, Removed };

/// `same`, `edited`, `added` or `removed`.
std::string_view nameOf(FlowChange change);

/// A function's graph after a stage, together with what the stage took out of it.
struct StageFlow {
  /// Its lines are those of `show`; for a removed one, of `show --before`.
  struct Block : FlowBlock {
    FlowChange change = FlowChange::Same;
    /// Its name before the pass; empty for one that was added.
    std::string earlierName;
    /// The first line of each operation, trimmed.
    std::vector<std::string> operations;
    /// That of the first of them to have one: `kernel.py:12:8`.
    std::string source;
    /// How often it ran; none where that is not known.
    std::optional<uint64_t> count;

    Side side() const { return change == FlowChange::Removed ? Side::Before : Side::After; }
  };

  struct Edge : FlowEdge {
    /// Never Edited.
    FlowChange change = FlowChange::Same;
    std::optional<uint64_t> count;
  };

  /// Those of the stage's unit, in order. The second of one name is `name#2`.
  std::vector<std::string> functions;
  std::string function;
  /// The entry first, and those that were removed last.
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  /// Why no change is marked; empty where the log shows the stage's input.
  std::string whyNotCompared;
};

/// Without a name, it takes the largest of the functions that the stage changed, or else of
/// all. For Before, it gives the graph of the stage's input alone. Fails with BadInput on
/// an unknown name, and with Unsupported where the stage has no function that can be read.
Result<StageFlow> stageFlow(const Trace &trace, int stage, Side side, const std::string &function);

} // namespace irscope
