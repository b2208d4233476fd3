#include "core/query/flow/FlowCounts.h"

#include <array>
#include <numeric>

namespace irscope {
namespace {

/// 0 for a block that has none.
int countedLineOf(const StageFlow::Block &block) {
  return block.change == FlowChange::Removed || block.operationLines.empty()
             ? 0
             : block.operationLines.front();
}

/// A block's count is the sum of those of `edges`. Says whether that gave one that was unknown.
bool balance(std::optional<uint64_t> &total, const std::vector<StageFlow::Edge *> &edges) {
  uint64_t sum = 0;
  std::vector<StageFlow::Edge *> unknown;
  for (StageFlow::Edge *edge : edges) {
    if (edge->isAssumed)
      return false;
    sum += edge->count.value_or(0);
    if (!edge->count)
      unknown.push_back(edge);
  }
  if (!total && unknown.empty() && !edges.empty())
    return (total = sum).has_value();
  if (!total || unknown.empty() || sum > *total || (unknown.size() > 1 && sum < *total))
    return false;
  for (StageFlow::Edge *edge : unknown)
    edge->count = *total - sum;
  return true;
}

void balanceAll(StageFlow &flow) {
  std::vector<std::array<std::vector<StageFlow::Edge *>, 2>> edgesOf(flow.blocks.size());
  for (StageFlow::Edge &edge : flow.edges)
    if (edge.change != FlowChange::Removed) {
      edgesOf[edge.to][0].push_back(&edge);
      edgesOf[edge.from][1].push_back(&edge);
    }
  std::vector<size_t> pending(flow.blocks.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const size_t block = pending.back();
    pending.pop_back();
    for (const std::vector<StageFlow::Edge *> &edges : edgesOf[block])
      if (balance(flow.blocks[block].count, edges))
        for (const StageFlow::Edge *edge : edges)
          pending.insert(pending.end(), {edge->from == block ? edge->to : edge->from, block});
  }
}

} // namespace

std::vector<int> linesToCount(const StageFlow &flow) {
  std::vector<int> lines;
  for (const StageFlow::Block &block : flow.blocks)
    if (const int line = countedLineOf(block))
      lines.push_back(line);
  return lines;
}

void applyCounts(StageFlow &flow, const std::map<int, uint64_t> &lines,
                 const std::map<std::pair<int, int>, uint64_t> &steps, bool ended) {
  const auto countOn = [&](const StageFlow::Block &block) -> std::optional<uint64_t> {
    const auto found = lines.find(countedLineOf(block));
    return found == lines.end() ? std::nullopt : std::optional(found->second);
  };
  for (StageFlow::Block &block : flow.blocks)
    block.count = block.isLoopTest ? std::nullopt : countOn(block);
  // A step between two lines may also pass through a block that has no counter.
  std::vector<bool> leadsToUncounted(flow.blocks.size());
  for (const StageFlow::Edge &edge : flow.edges)
    if (edge.change != FlowChange::Removed && !flow.blocks[edge.to].count)
      leadsToUncounted[edge.from] = true;
  for (StageFlow::Edge &edge : flow.edges) {
    const StageFlow::Block &from = flow.blocks[edge.from];
    if (edge.change == FlowChange::Removed || edge.isAssumed)
      continue;
    if (from.count && !leadsToUncounted[edge.from]) {
      const auto found = steps.find({countedLineOf(from), countedLineOf(flow.blocks[edge.to])});
      edge.count = found == steps.end() ? 0 : found->second;
    } else if (ended && from.isLoopTest && edge.label == loopExitLabel) {
      edge.count = countOn(from);
    }
  }
  if (ended)
    balanceAll(flow);
}

} // namespace irscope
