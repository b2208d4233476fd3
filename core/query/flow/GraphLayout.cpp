#include "core/query/flow/GraphLayout.h"

#include "core/support/ChildProcess.h"
#include "core/support/Text.h"

#include <map>
#include <sstream>

namespace irscope {
namespace {

constexpr double pointsPerInch = 72;
constexpr double timeoutSeconds = 30;

std::string dotOf(const GraphLayout &graph) {
  // The search for straight edges takes most of the time in a large graph.
  std::string text = fmt::format("digraph {{ nodesep=0.3; ranksep=0.35; {}\n"
                                 "node [shape=box, fixedsize=true, label=\"\"]; edge [dir=none]\n",
                                 graph.nodes.size() > 200 ? "nslimit=2; mclimit=0.3;" : "");
  for (size_t number = 0; const GraphLayout::Node &node : graph.nodes)
    text += fmt::format("{} [width={:.3f}, height={:.3f}]\n", number++, node.size.x / pointsPerInch,
                        node.size.y / pointsPerInch);
  for (const GraphLayout::Edge &edge : graph.edges) {
    text += fmt::format("{} -> {}", edge.from, edge.to);
    // An empty table takes just this room, whatever fonts the machine has.
    if (edge.labelSize.x > 0)
      text += fmt::format(
          R"( [label=<<table width="{:.0f}" height="{:.0f}"><tr><td></td></tr></table>>])",
          edge.labelSize.x, edge.labelSize.y);
    text += '\n';
  }
  return text + "}\n";
}

/// Of dot's format `plain`, which counts in inches from the bottom left.
void readPlaces(std::string_view plain, GraphLayout &graph) {
  std::map<std::pair<size_t, size_t>, GraphLayout::Edge *> edges;
  for (GraphLayout::Edge &edge : graph.edges)
    edges[{edge.from, edge.to}] = &edge;
  const auto readPoint = [&](std::istream &in) {
    GraphPoint inches;
    in >> inches.x >> inches.y;
    return GraphPoint{inches.x * pointsPerInch, graph.size.y - inches.y * pointsPerInch};
  };
  for (const std::string_view line : splitLines(plain)) {
    std::istringstream in{std::string(line)};
    std::string kind;
    size_t first = 0;
    in >> kind >> first;
    if (kind == "graph") {
      const GraphPoint corner = readPoint(in);
      graph.size = {corner.x, -corner.y};
    } else if (kind == "node" && first < graph.nodes.size()) {
      graph.nodes[first].centre = readPoint(in);
    } else if (size_t second = 0, count = 0;
               kind == "edge" && in >> second >> count && edges.contains({first, second})) {
      GraphLayout::Edge &edge = *edges[{first, second}];
      while (in && edge.curve.size() < count)
        edge.curve.push_back(readPoint(in));
      // The label's place stands before the last two words, a style and a colour.
      size_t space = line.size();
      for (int word = 0; word < 4; ++word)
        space = line.rfind(' ', space - 1);
      if (edge.labelSize.x > 0 && in.seekg(static_cast<std::streamoff>(space)))
        edge.labelCentre = readPoint(in);
    }
  }
}

} // namespace

Result<GraphLayout> layOutGraph(GraphLayout graph, const std::stop_token &stop) {
  if (graph.nodes.size() > GraphLayout::maxNodes || graph.edges.size() > GraphLayout::maxEdges)
    return fail(
        ErrorKind::Unsupported,
        "the graph has {} blocks and {} edges, and at most {} and {} are drawn; irscope cfg "
        "lists any number",
        graph.nodes.size(), graph.edges.size(), GraphLayout::maxNodes, GraphLayout::maxEdges);
  const std::string input = dotOf(graph);
  ChildCommand command = commandOf({"dot", "-Tplain"});
  command.input = input;
  const Result<ChildResult> dot =
      runChild(command, {.timeoutSeconds = timeoutSeconds, .stop = stop});
  if (!dot)
    return fail(dot.error().kind, "{}; drawing a graph needs Graphviz", dot.error().message);
  if (dot->end == ChildResult::End::TimedOut)
    return fail(ErrorKind::Unsupported, "Graphviz did not lay the graph out in {} seconds",
                timeoutSeconds);
  if (!dot->succeeded())
    return fail(ErrorKind::Environment, "{}", dot->report);
  readPlaces(dot->out, graph);
  return graph;
}

} // namespace irscope
