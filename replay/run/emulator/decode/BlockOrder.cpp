#include "replay/run/emulator/decode/BlockOrder.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr uint32_t none = ~uint32_t{0};

struct Block {
  /// Its instructions, less a closing branch that has no guard.
  uint32_t begin = 0;
  uint32_t end = 0;
  /// Where its guarded branch goes, and where it goes otherwise.
  uint32_t taken = none;
  uint32_t next = none;
  /// The position in reverse postorder.
  uint32_t rank = none;
  std::vector<uint32_t> predecessors;
  /// The ranks of the headers of the loops around it, outermost first, then its own.
  std::vector<uint32_t> key;
};

bool endsBlock(const Instruction &instruction) {
  return instruction.control == Control::Branch || !fallsThrough(instruction);
}

std::vector<Block> splitIntoBlocks(const std::vector<Instruction> &code) {
  std::vector<bool> starts(code.size() + 1);
  starts[0] = true;
  for (size_t index = 0; index < code.size(); ++index) {
    if (endsBlock(code[index]))
      starts[index + 1] = true;
    if (code[index].control == Control::Branch)
      starts[code[index].target] = true;
  }

  std::vector<Block> blocks;
  std::vector<uint32_t> blockAt(code.size());
  for (uint32_t index = 0; index < code.size(); ++index) {
    if (starts[index])
      blocks.push_back({.begin = index});
    blocks.back().end = index + 1;
    blockAt[index] = blocks.size() - 1;
  }
  for (Block &block : blocks) {
    const Instruction &last = code[block.end - 1];
    if (last.control == Control::Branch && last.guard == zeroSlot) {
      block.next = blockAt[last.target];
      --block.end;
    } else if (last.control == Control::Branch) {
      block.taken = blockAt[last.target];
      block.next = blockAt[block.end];
    } else if (!endsBlock(last)) {
      block.next = blockAt[block.end];
    }
  }
  return blocks;
}

/// Gives the reachable blocks in reverse postorder, and sets their ranks and predecessors.
std::vector<uint32_t> rankBlocks(std::vector<Block> &blocks) {
  for (Block &block : blocks)
    block.predecessors.clear();
  std::vector<uint32_t> order;
  std::vector<uint8_t> edgesTried(blocks.size());
  std::vector<bool> seen(blocks.size());
  seen[0] = true;
  for (std::vector<uint32_t> path{0}; !path.empty();) {
    const uint32_t at = path.back();
    if (edgesTried[at] == 2) {
      order.push_back(at);
      path.pop_back();
      continue;
    }
    const uint32_t successor = edgesTried[at]++ == 0 ? blocks[at].taken : blocks[at].next;
    if (successor == none)
      continue;
    blocks[successor].predecessors.push_back(at);
    if (!seen[successor])
      path.push_back(successor);
    seen[successor] = true;
  }
  std::ranges::reverse(order);
  for (uint32_t rank = 0; rank < order.size(); ++rank)
    blocks[order[rank]].rank = rank;
  return order;
}

std::vector<uint32_t> latchesOf(const std::vector<Block> &blocks, uint32_t header) {
  std::vector<uint32_t> latches;
  for (const uint32_t predecessor : blocks[header].predecessors)
    if (blocks[predecessor].rank >= blocks[header].rank)
      latches.push_back(predecessor);
  return latches;
}

/// With several back edges, the lanes that take an early one would run an iteration ahead.
void mergeLatches(std::vector<Block> &blocks) {
  for (const uint32_t header : rankBlocks(blocks)) {
    const std::vector<uint32_t> latches = latchesOf(blocks, header);
    if (latches.size() < 2)
      continue;
    for (const uint32_t latch : latches)
      for (uint32_t *edge : {&blocks[latch].taken, &blocks[latch].next})
        if (*edge == header)
          *edge = blocks.size();
    blocks.push_back({.next = header});
  }
}

std::vector<uint32_t> nestLoops(std::vector<Block> &blocks) {
  std::vector<uint32_t> order = rankBlocks(blocks);
  for (const uint32_t header : order) {
    const uint32_t rank = blocks[header].rank;
    blocks[header].key.push_back(rank);
    for (std::vector<uint32_t> work = latchesOf(blocks, header); !work.empty();) {
      Block &member = blocks[work.back()];
      work.pop_back();
      if (member.rank <= rank || (!member.key.empty() && member.key.back() == rank))
        continue;
      member.key.push_back(rank);
      work.insert(work.end(), member.predecessors.begin(), member.predecessors.end());
    }
  }
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return blocks[a].key < blocks[b].key; });
  return order;
}

} // namespace

std::vector<Instruction> orderBlocks(const std::vector<Instruction> &code) {
  std::vector<Block> blocks = splitIntoBlocks(code);
  mergeLatches(blocks);
  const std::vector<uint32_t> order = nestLoops(blocks);

  // Branches name blocks until every block has its address.
  std::vector<Instruction> ordered;
  std::vector<uint32_t> addresses(blocks.size());
  for (size_t position = 0; position < order.size(); ++position) {
    Block &block = blocks[order[position]];
    const uint32_t following = position + 1 < order.size() ? order[position + 1] : none;
    addresses[order[position]] = ordered.size();
    ordered.insert(ordered.end(), code.begin() + block.begin, code.begin() + block.end);
    if (block.taken != none) {
      if (block.taken == following) {
        std::swap(block.taken, block.next);
        ordered.back().guardNegated = !ordered.back().guardNegated;
      }
      ordered.back().target = block.taken;
    }
    if (block.next != none && block.next != following)
      ordered.push_back(
          {.control = Control::Branch, .target = block.next, .origin = code[block.begin].origin});
  }
  for (Instruction &instruction : ordered)
    if (instruction.control == Control::Branch)
      instruction.target = addresses[instruction.target];
  return ordered;
}

} // namespace irscope::emulator
