#pragma once

#include <string>
#include <vector>

namespace irscope {

/// Operations that run one after another: a basic block, or the part of one between operations that
/// have regions. Lines count from 1.
struct FlowBlock {
  /// Its label, `^bb1` or `%loop`, or else what it is: `entry`, `scf.for`, `then`.
  std::string name;
  /// That of its label, where it has one.
  int firstLine = 0;
  int lastLine = 0;
  /// Where each of its operations starts.
  std::vector<int> operationLines;
  /// It stands for the test of a loop with a region: its one operation is reached once, and the
  /// test is made again after each turn.
  bool isLoopTest = false;
  /// Its name is no number, so passes keep it.
  bool hasLastingName = false;
};

struct FlowEdge {
  /// Places in FlowGraph::blocks.
  size_t from = 0;
  size_t to = 0;
  /// `true`, `default`, `3`; empty for the only way on.
  std::string label;
  /// It enters or leaves the region of an operation that may run it any number of times.
  bool isAssumed = false;
};

/// The control flow of one function. The first block is its entry.
struct FlowGraph {
  std::string function;
  int firstLine = 0;
  int lastLine = 0;
  std::vector<FlowBlock> blocks;
  std::vector<FlowEdge> edges;

  /// Makes one edge, with all their labels, of those that join the same blocks the same way.
  void joinParallelEdges();
};

/// The label of the edge by which a loop's test ends the loop.
inline constexpr std::string_view loopExitLabel = "done";

} // namespace irscope
