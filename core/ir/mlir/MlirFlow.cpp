#include "core/ir/mlir/MlirFlow.h"

#include "core/ir/LineIndex.h"
#include "core/ir/mlir/MlirOutline.h"

#include <optional>
#include <unordered_map>
#include <utility>

namespace irscope {
namespace {

/// How an operation runs its regions.
enum class Structure { Loop, While, If, Switch, Once, Unknown };

Structure structureOf(const Operation &op) {
  const std::string_view name = op.name.substr(op.name.rfind('.') + 1);
  const size_t count = op.regions.size();
  // OpenMP's `parallel` starts threads, and loops over nothing.
  if (count == 1 && (isAnyOf(name, {"for", "forall", "do_loop", "loop_nest"}) ||
                     isAnyOf(op.name, {"scf.parallel", "affine.parallel"})))
    return Structure::Loop;
  if (count == 2 && name == "while")
    return Structure::While;
  if ((count == 1 || count == 2) && name == "if")
    return Structure::If;
  if (count > 0 && isAnyOf(name, {"index_switch", "switch", "case"}))
    return Structure::Switch;
  return count == 1 && isAnyOf(name, {"execute_region", "alloca_scope"}) ? Structure::Once
                                                                         : Structure::Unknown;
}

bool hasControlFlow(const Operation &op) {
  return structureOf(op) != Structure::Unknown ||
         std::ranges::any_of(op.regions, [](const Region &region) {
           // Only the entry's label may stand before the first operation.
           return (!region.labels.empty() && !region.operations.empty() &&
                   region.labels.back().begin > region.operations.front().tokens.begin) ||
                  std::ranges::any_of(region.operations, hasControlFlow);
         });
}

/// The edges that lead to whatever comes next.
using Exits = std::vector<FlowEdge>;

Exits &operator+=(Exits &exits, Exits more) {
  std::ranges::move(more, std::back_inserter(exits));
  return exits;
}

class GraphBuilder {
public:
  GraphBuilder(const Outline &outline, const LineIndex &lines) : outline_(outline), lines_(lines) {}

  FlowGraph build(const Operation &function) && {
    graph_.function = function.symbol.empty() ? std::string(function.name) : function.symbol;
    graph_.firstLine = lineOf(function.tokens.begin);
    graph_.lastLine = lineOf(function.tokens.end - 1);
    open("entry", graph_.firstLine, {});
    addRegion(function.regions.front(), {}, {}, 0);
    graph_.joinParallelEdges();
    return std::move(graph_);
  }

private:
  struct Jump {
    FlowEdge edge;
    std::string_view target;
  };

  int lineOf(size_t token) const { return lines_.lineOf(outline_.tokens[token].text); }

  void connect(Exits exits, size_t to) {
    for (FlowEdge &edge : exits)
      graph_.edges.emplace_back(std::move(edge)).to = to;
  }

  size_t open(std::string name, int line, Exits entries) {
    connect(std::move(entries), graph_.blocks.size());
    graph_.blocks.push_back({std::move(name), line, line});
    return graph_.blocks.size() - 1;
  }

  /// Up to its first region, if that is part of the graph.
  void append(size_t block, const Operation &op, bool whole) {
    graph_.blocks[block].operationLines.push_back(lineOf(op.tokens.begin));
    graph_.blocks[block].lastLine = lineOf(whole ? op.tokens.end - 1 : op.regions[0].tokens.begin);
  }

  /// `entries` lead into it, unless its first block is `current` already. A block is made only once
  /// it has an operation, so an empty region passes them on.
  Exits addRegion(const Region &region, std::string name, Exits entries,
                  std::optional<size_t> current = {}) {
    std::unordered_map<std::string_view, size_t> labelled;
    std::vector<Jump> jumps;
    Exits exits;
    const auto endBlock = [&] {
      if (current)
        entries.push_back({.from = *current});
      current.reset();
      return std::exchange(entries, {});
    };
    auto label = region.labels.begin();
    for (const Operation &op : region.operations) {
      for (; label != region.labels.end() && label->begin < op.tokens.begin; ++label) {
        const std::string_view own = outline_.tokens[label->begin].text;
        // The label of an entry block only names its arguments.
        if (&op == region.operations.data())
          continue;
        exits += endBlock();
        labelled[own] = *(current = open(std::string(own), lineOf(label->begin), {}));
      }
      if (structureOf(op) == Structure::Loop) {
        entries = addLoop(op, endBlock());
        name = "after " + std::string(op.name);
        continue;
      }
      if (!current)
        current = open(name, lineOf(op.tokens.begin), std::exchange(entries, {}));
      const bool hasFlow = hasControlFlow(op);
      append(*current, op, !hasFlow);
      if (hasFlow) {
        entries = addRegionsOf(op, *std::exchange(current, std::nullopt));
        name = "after " + std::string(op.name);
      } else if (addJumps(op, *current, jumps) || op.name.ends_with(".unreachable")) {
        current.reset();
      }
    }
    for (Jump &jump : jumps)
      if (const auto target = labelled.find(jump.target); target != labelled.end())
        connect({std::move(jump.edge)}, target->second);
    return exits += endBlock();
  }

  Exits addLoop(const Operation &op, Exits entries) {
    const size_t test = open(std::string(op.name), lineOf(op.tokens.begin), std::move(entries));
    append(test, op, false);
    graph_.blocks[test].isLoopTest = true;
    connect(addRegion(op.regions[0], "body", {{.from = test}}), test);
    return {{.from = test, .label = std::string(loopExitLabel)}};
  }

  /// `from` is the block that `op` ends.
  Exits addRegionsOf(const Operation &op, size_t from) {
    const Structure structure = structureOf(op);
    const auto labelled = [](Exits edges, const char *label) {
      for (FlowEdge &edge : edges)
        edge.label = edge.label.empty() ? label : edge.label;
      return edges;
    };
    Exits exits;
    if (structure == Structure::While) {
      const size_t test = open("condition", lineOf(op.regions[0].tokens.begin), {{.from = from}});
      exits = addRegion(op.regions[0], {}, {}, test);
      connect(addRegion(op.regions[1], "do", labelled(exits, "true")), test);
      return labelled(exits, "false");
    }
    if (structure == Structure::If) {
      exits = addRegion(op.regions[0], "then", {{.from = from, .label = "true"}});
      const Exits otherwise{{.from = from, .label = "false"}};
      return exits +=
             op.regions.size() > 1 ? addRegion(op.regions[1], "else", otherwise) : otherwise;
    }
    const bool isAssumed = structure == Structure::Unknown;
    for (const Region &region : op.regions) {
      const std::string label = structure == Structure::Switch ? caseOf(op, region) : "";
      exits += addRegion(region, "in " + std::string(op.name), {{from, 0, label, isAssumed}});
    }
    for (FlowEdge &edge : exits)
      edge.isAssumed |= isAssumed;
    return exits;
  }

  /// Of `case -2 {` or `default {`, or else by the region's number.
  std::string caseOf(const Operation &op, const Region &region) const {
    const size_t brace = region.tokens.begin;
    for (size_t i = brace - 1; i > op.nameToken && brace - i <= 3; --i)
      if (isAnyOf(outline_.tokens[i].text, {"case", "default"}))
        return std::string(outline_.textOf({i + (outline_.tokens[i].is("case") ? 1 : 0), brace}));
    return fmt::format("region {}", &region - op.regions.data());
  }

  /// Says whether the operation has successors.
  bool addJumps(const Operation &op, size_t from, std::vector<Jump> &jumps) const {
    const std::vector<Token> &tokens = outline_.tokens;
    const size_t first = jumps.size();
    const size_t end = op.regions.empty() ? op.tokens.end : op.regions[0].tokens.begin;
    for (size_t i = op.nameToken + 1; i < end; ++i) {
      if (tokens[i].kind != TokenKind::Block)
        continue;
      std::string_view label;
      if (tokens[i - 1].is(":") && i > op.nameToken + 2)
        label = outline_.textOf({i - (tokens[i - 3].is("-") ? 3 : 2), i - 1});
      else if (op.name.ends_with("cond_br") || op.name.ends_with("BranchConditional"))
        label = jumps.size() == first ? "true" : "false";
      else if (op.name.ends_with("switch") && jumps.size() == first)
        label = "default";
      jumps.push_back({{.from = from, .label = std::string(label)}, tokens[i].text});
    }
    return jumps.size() > first;
  }

  const Outline &outline_;
  const LineIndex &lines_;
  FlowGraph graph_;
};

bool holdsSymbols(const Operation &op) {
  return op.name.ends_with("module") ||
         (!op.name.ends_with("func") && std::ranges::any_of(op.regions, [](const Region &region) {
           return std::ranges::any_of(region.operations, [](const Operation &inner) {
             return inner.name.ends_with("module") ||
                    (!inner.symbol.empty() && !inner.hasResults() && !inner.regions.empty());
           });
         }));
}

void addGraphs(const std::vector<Operation> &operations, const Outline &outline,
               const LineIndex &lines, std::vector<FlowGraph> &graphs) {
  for (const Operation &op : operations)
    if (holdsSymbols(op))
      for (const Region &region : op.regions)
        addGraphs(region.operations, outline, lines, graphs);
    else if (!op.regions.empty() && !op.regions[0].operations.empty() && !op.hasResults())
      graphs.push_back(GraphBuilder(outline, lines).build(op));
}

} // namespace

Result<std::vector<FlowGraph>> findMlirControlFlow(std::string_view text) {
  const Outline outline = TRY(outlineMlir(text));
  std::vector<FlowGraph> graphs;
  addGraphs(outline.operations, outline, LineIndex(text), graphs);
  return graphs;
}

} // namespace irscope
