#include "core/query/flow/BlockMatching.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Hash.h"

#include <map>
#include <unordered_map>
#include <utility>

namespace irscope {
namespace {

/// One of the two graphs.
struct MatchedGraph {
  MatchedGraph(const FlowGraph &own, const Diff &diff, DiffLine DiffRow::*side,
               const IrLanguage &language)
      : graph(own), partners(own.blocks.size()), contents(own.blocks.size()),
        successors(own.blocks.size()), predecessors(own.blocks.size()) {
    for (const FlowEdge &edge : graph.edges) {
      successors[edge.from].push_back({edge.to, edge.label});
      predecessors[edge.to].push_back({edge.from, {}});
    }
    // Branches look alike, and say little about their blocks.
    for (size_t block = 0; block < graph.blocks.size(); ++block)
      for (const int line : graph.blocks[block].operationLines)
        if (line != graph.blocks[block].operationLines.back() || successors[block].empty() ||
            graph.blocks[block].name.find_first_of("%^") != 0)
          blockOfLine[line] = block;
    for (const DiffRow &row : diff.rows)
      if (const auto block = blockOfLine.find((row.*side).number); block != blockOfLine.end())
        contents[block->second] =
            mixHash(contents[block->second], language.shapeOfLine((row.*side).text));
  }

  struct Neighbour {
    size_t block = 0;
    std::string_view label;
  };
  using Neighbours = std::vector<std::vector<Neighbour>>;

  const FlowGraph &graph;
  std::vector<std::optional<size_t>> partners;
  /// A hash of each block's operations; 0 for one that only branches.
  std::vector<uint64_t> contents;
  Neighbours successors;
  Neighbours predecessors;
  std::unordered_map<int, size_t> blockOfLine;
};

class BlockMatcher {
public:
  BlockMatcher(const FlowGraph &before, const FlowGraph &after, const Diff &diff,
               const IrLanguage &language)
      : diff_(diff), before_(before, diff, &DiffRow::before, language),
        after_(after, diff, &DiffRow::after, language) {}

  /// The surest signs come first.
  std::vector<std::optional<size_t>> match() && {
    pair(0, 0);
    pairByKey([](const MatchedGraph &side, size_t block) {
      const FlowBlock &own = side.graph.blocks[block];
      return own.hasLastingName ? hashText(own.name) : 0;
    });
    pairByKey([](const MatchedGraph &side, size_t block) { return side.contents[block]; });
    pairByLines(RowKind::Same);
    pairByNeighbours();
    pairByLines(RowKind::Modified);
    pairByNeighbours();
    return std::move(after_.partners);
  }

private:
  void pair(size_t earlier, size_t later) {
    if (before_.partners[earlier] || after_.partners[later] ||
        before_.graph.blocks[earlier].isLoopTest != after_.graph.blocks[later].isLoopTest)
      return;
    before_.partners[earlier] = later;
    after_.partners[later] = earlier;
    pairs_.emplace_back(earlier, later);
  }

  /// Pairs the blocks whose key, other than 0, is unique on both sides.
  void pairByKey(uint64_t (*keyOf)(const MatchedGraph &side, size_t block)) {
    std::unordered_map<uint64_t, std::array<std::vector<size_t>, 2>> holders;
    for (const MatchedGraph *side : {&before_, &after_})
      for (size_t block = 0; block < side->partners.size(); ++block)
        holders[keyOf(*side, block)][side == &after_ ? 1 : 0].push_back(block);
    for (size_t block = 0; block < before_.partners.size(); ++block)
      if (const uint64_t key = keyOf(before_, block);
          key != 0 && holders[key][0].size() == 1 && holders[key][1].size() == 1)
        pair(block, holders[key][1].front());
  }

  void pairByLines(RowKind kind) {
    std::map<std::pair<size_t, size_t>, int> shared;
    for (const DiffRow &row : diff_.rows) {
      const auto earlier = before_.blockOfLine.find(row.before.number);
      const auto later = after_.blockOfLine.find(row.after.number);
      if (row.kind == kind && earlier != before_.blockOfLine.end() &&
          later != after_.blockOfLine.end())
        ++shared[{earlier->second, later->second}];
    }
    std::multimap<int, std::pair<size_t, size_t>, std::greater<>> ranked;
    for (const auto &[blocks, count] : shared)
      ranked.emplace(count, blocks);
    for (const auto &[count, blocks] : ranked)
      pair(blocks.first, blocks.second);
  }

  /// Pairs two blocks that alone are left beside a matched pair, on edges of one label.
  void pairByNeighbours() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (size_t next = 0; next < pairs_.size(); ++next)
      for (const auto neighbours : {&MatchedGraph::successors, &MatchedGraph::predecessors}) {
        std::map<std::string_view, std::array<std::vector<size_t>, 2>> left;
        const auto [earlier, later] = pairs_[next];
        for (const auto &[block, label] : (before_.*neighbours)[earlier])
          if (!before_.partners[block])
            left[label][0].push_back(block);
        for (const auto &[block, label] : (after_.*neighbours)[later])
          if (!after_.partners[block])
            left[label][1].push_back(block);
        for (const auto &[label, blocks] : left)
          if (blocks[0].size() == 1 && blocks[1].size() == 1 &&
              before_.successors[blocks[0][0]].size() == after_.successors[blocks[1][0]].size())
            pair(blocks[0][0], blocks[1][0]);
      }
  }

  const Diff &diff_;
  MatchedGraph before_;
  MatchedGraph after_;
  std::vector<std::pair<size_t, size_t>> pairs_;
};

} // namespace

std::vector<std::optional<size_t>> matchBlocks(const FlowGraph &before, const FlowGraph &after,
                                               const Diff &diff, Language language) {
  if (before.blocks.empty() || after.blocks.empty())
    return std::vector<std::optional<size_t>>(after.blocks.size());
  return BlockMatcher(before, after, diff, irLanguage(language)).match();
}

} // namespace irscope
