#pragma once

#include "core/support/Result.h"

#include <stop_token>
#include <vector>

namespace irscope {

/// From the top left, in the units of the sizes that were given.
struct GraphPoint {
  double x = 0;
  double y = 0;
};

struct GraphLayout {
  static constexpr size_t maxNodes = 1000;
  static constexpr size_t maxEdges = 2000;

  struct Node {
    GraphPoint size;
    GraphPoint centre;
  };
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    /// Zero for no label.
    GraphPoint labelSize;
    GraphPoint labelCentre;
    /// A start, and then three points for each cubic Bézier curve.
    std::vector<GraphPoint> curve;
  };

  std::vector<Node> nodes;
  /// At most one from each node to each other.
  std::vector<Edge> edges;
  GraphPoint size;
};

/// Places nodes and labels of the given sizes in layers, with the first node on top. It runs
/// Graphviz's `dot`, which is given only numbers: the library keeps global state, and cannot be
/// stopped. Fails with Unsupported past the limits or after 30 seconds, and with Environment where
/// there is no `dot`. Blocks; any thread may call it.
Result<GraphLayout> layOutGraph(GraphLayout graph, const std::stop_token &stop);

} // namespace irscope
