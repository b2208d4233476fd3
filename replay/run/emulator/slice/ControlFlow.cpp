#include "replay/run/emulator/slice/ControlFlow.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

constexpr uint32_t unknown = ~uint32_t{0};
constexpr size_t enclosingLimit = 8;

/// Of the blocks that reach the last, against the edges.
std::vector<uint32_t> postOrder(const Graph &successors) {
  Graph predecessors(successors.size());
  for (uint32_t block = 0; block < successors.size(); ++block)
    for (const uint32_t next : successors[block])
      predecessors[next].push_back(block);
  std::vector<uint32_t> order;
  std::vector<bool> seen(successors.size());
  for (std::vector<uint32_t> path{static_cast<uint32_t>(successors.size() - 1)}; !path.empty();) {
    std::vector<uint32_t> &left = predecessors[path.back()];
    if (left.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!seen[left.back()]) {
      seen[left.back()] = true;
      path.push_back(left.back());
    }
    left.pop_back();
  }
  return order;
}

/// By the iteration of Cooper, Harvey and Kennedy. An endless loop gets the last block.
std::vector<uint32_t> postDominators(const Graph &successors) {
  const std::vector<uint32_t> order = postOrder(successors);
  std::vector<uint32_t> rank(successors.size());
  for (uint32_t place = 0; place < order.size(); ++place)
    rank[order[place]] = place;
  std::vector<uint32_t> parents(successors.size(), unknown);
  const uint32_t end = parents.back() = successors.size() - 1;
  const auto meet = [&](uint32_t left, uint32_t right) {
    while (left != right) {
      uint32_t &lower = rank[left] < rank[right] ? left : right;
      lower = parents[lower];
    }
    return left;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto block = order.rbegin() + 1; block != order.rend(); ++block) {
      uint32_t parent = unknown;
      for (const uint32_t next : successors[*block])
        if (parents[next] != unknown)
          parent = parent == unknown ? next : meet(parent, next);
      changed |= std::exchange(parents[*block], parent) != parent;
    }
  }
  std::ranges::replace(parents, unknown, end);
  return parents;
}

} // namespace

ControlFlow::ControlFlow(const std::vector<Instruction> &code) {
  std::vector<bool> begins(code.size() + 1);
  begins.front() = begins.back() = true;
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    if (jumps(code[pc]))
      begins[pc + 1] = true;
    if (code[pc].control == Control::Branch)
      begins[code[pc].target] = true;
  }
  for (uint32_t pc = 0; pc < begins.size(); ++pc) {
    if (begins[pc])
      starts_.push_back(pc);
    blockOf_.push_back(starts_.size() - 1);
  }

  const uint32_t end = starts_.size() - 1;
  Graph successors(starts_.size());
  for (uint32_t block = 0; block < end; ++block) {
    const Instruction &last = code[starts_[block + 1] - 1];
    if (fallsThrough(last))
      successors[block].push_back(block + 1);
    if (jumps(last))
      successors[block].push_back(last.control == Control::Branch ? blockOf_[last.target] : end);
  }
  joins_ = postDominators(successors);

  controllers_.resize(starts_.size());
  for (uint32_t block = 0; block < end; ++block)
    for (size_t way = 0; successors[block].size() == 2 && way < 2; ++way)
      for (uint32_t at = successors[block][way]; at != joins_[block] && at != end; at = joins_[at])
        controllers_[at].push_back({starts_[block + 1] - 1, way == 1});
}

std::vector<uint32_t> ControlFlow::enclosingBranches(uint32_t pc) const {
  std::vector<uint32_t> branches;
  for (size_t next = 0; next <= branches.size(); ++next)
    for (const Edge &edge : controllersOf(next == 0 ? pc : branches[next - 1]))
      if (branches.size() < enclosingLimit && std::ranges::count(branches, edge.branch) == 0)
        branches.push_back(edge.branch);
  return branches;
}

} // namespace irscope::emulator
