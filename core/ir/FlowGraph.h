#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace irscope {

/// Operations that run one after another: a basic block, or the part of one between operations that
/// have regions. Lines count from 1.
struct FlowBlock {
  /// Its label, `^bb1` or `%loop`, or else what it is: `entry`, `scf.for`, `then`.
  std::string name;
  int firstLine = 0;
  int lastLine = 0;
  /// Where each of its operations starts.
  std::vector<int> operationLines;
  /// It stands for the test of a loop with a region, which runs once more than the body does.
  bool isLoopTest = false;
};

struct FlowEdge {
  /// Places in FlowGraph::blocks.
  size_t from = 0;
  size_t to = 0;
  /// `true`, `default`, `3`; empty for the only way on.
  std::string label;
};

/// The control flow of one function. The first block is its entry. Two blocks have at most one edge
/// from the one to the other.
struct FlowGraph {
  std::string function;
  int firstLine = 0;
  int lastLine = 0;
  std::vector<FlowBlock> blocks;
  std::vector<FlowEdge> edges;
};

} // namespace irscope
