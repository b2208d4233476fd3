#include "core/ir/FlowGraph.h"

#include <map>
#include <utility>

namespace irscope {

void FlowGraph::joinParallelEdges() {
  std::map<std::pair<size_t, size_t>, size_t> places;
  for (FlowEdge &edge : std::exchange(edges, {})) {
    const auto [place, isNew] = places.try_emplace({edge.from, edge.to}, edges.size());
    if (isNew)
      edges.push_back(std::move(edge));
    else if (std::string &label = edges[place->second].label; !edge.label.empty())
      label += (label.empty() ? "" : ", ") + edge.label;
  }
}

} // namespace irscope
