#include "core/query/flow/StageFlow.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/SourceName.h"
#include "core/query/diff/FoldedLocations.h"
#include "core/query/diff/FollowLine.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/flow/BlockMatching.h"
#include "core/query/source/StageLocations.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"

#include <map>
#include <unordered_map>

namespace irscope {
namespace {

constexpr size_t maxOperationBytes = 200;

/// One side of the stage, as the diff numbers its lines.
struct FlowSide {
  Side side = Side::After;
  Language language = Language::Plain;
  std::string text;
  std::vector<FlowGraph> graphs;

  const FlowGraph *find(const std::string &function) const {
    const auto found = std::ranges::find(graphs, function, &FlowGraph::function);
    return found == graphs.end() ? nullptr : &*found;
  }
};

Result<FlowSide> readSide(const Trace &trace, const Stage &stage, Side side) {
  FlowSide read{side, TRY(languageOfSide(trace, stage.index, side)),
                TRY(comparableText(trace, stage.index, side, Extent::Unit))};
  read.graphs = TRY(irLanguage(read.language).findControlFlow(read.text));
  std::unordered_map<std::string, int> seen;
  for (FlowGraph &graph : read.graphs) {
    if (graph.function.empty())
      graph.function = stage.symbol;
    if (const int count = ++seen[graph.function]; count > 1)
      graph.function += fmt::format("#{}", count);
  }
  return read;
}

/// The row of each line of one side, from 1.
std::vector<const DiffRow *> rowsOf(const Diff &diff, DiffLine DiffRow::*side) {
  std::vector<const DiffRow *> rows(1);
  for (const DiffRow &row : diff.rows)
    if ((row.*side).number != 0)
      rows.push_back(&row);
  return rows;
}

bool changesAny(const std::vector<const DiffRow *> &rows, int firstLine, int lastLine) {
  return std::any_of(rows.begin() + firstLine, rows.begin() + lastLine + 1,
                     [](const DiffRow *row) { return row->kind != RowKind::Same; });
}

bool changesOperations(const std::vector<const DiffRow *> &rows, const FlowBlock &block) {
  return !block.operationLines.empty() &&
         changesAny(rows, block.operationLines.front(), block.lastLine);
}

Result<const FlowGraph *> choose(const FlowSide &side, const Diff &diff, std::string_view name) {
  takePrefix(name, "@");
  if (!name.empty()) {
    const std::string wanted(name);
    if (const FlowGraph *graph = side.find(wanted))
      return graph;
    for (const FlowGraph &graph : side.graphs)
      if (hasSourceName(graph.function, wanted))
        return &graph;
    return fail(ErrorKind::BadInput, "the stage has no function {}; its first is {}", name,
                side.graphs.front().function);
  }
  const std::vector<const DiffRow *> rows = rowsOf(diff, &DiffRow::after);
  return &*std::ranges::max_element(side.graphs, {}, [&](const FlowGraph &graph) {
    return std::pair(changesAny(rows, graph.firstLine, graph.lastLine), graph.blocks.size());
  });
}

StageFlow::Block blockOf(const FlowBlock &block, FlowChange change,
                         const std::vector<const DiffRow *> &rows, DiffLine DiffRow::*side) {
  StageFlow::Block described{block, change};
  for (const int number : block.operationLines) {
    const DiffLine &line = rows[number]->*side;
    described.operations.push_back(shortened(trim(line.text), maxOperationBytes));
    if (described.source.empty())
      described.source = line.source;
  }
  return described;
}

void compareGraphs(const FlowGraph &before, const FlowGraph &after, const Diff &diff,
                   Language language, StageFlow &flow) {
  const std::vector<const DiffRow *> earlierRows = rowsOf(diff, &DiffRow::before);
  const std::vector<const DiffRow *> laterRows = rowsOf(diff, &DiffRow::after);
  const std::vector<std::optional<size_t>> origins = matchBlocks(before, after, diff, language);
  std::vector<std::optional<size_t>> places(before.blocks.size());
  for (size_t place = 0; place < origins.size(); ++place) {
    StageFlow::Block &block = flow.blocks[place];
    block.change = FlowChange::Added;
    if (!origins[place])
      continue;
    places[*origins[place]] = place;
    const FlowBlock &origin = before.blocks[*origins[place]];
    block.earlierName = origin.name;
    const bool isEdited = origin.operationLines.size() != block.operationLines.size() ||
                          changesOperations(earlierRows, origin) ||
                          changesOperations(laterRows, block);
    block.change = isEdited ? FlowChange::Edited : FlowChange::Same;
  }
  for (size_t place = 0; place < places.size(); ++place)
    if (!places[place]) {
      places[place] = flow.blocks.size();
      flow.blocks.push_back(
          blockOf(before.blocks[place], FlowChange::Removed, earlierRows, &DiffRow::before));
      flow.blocks.back().earlierName = before.blocks[place].name;
    }

  std::map<std::pair<size_t, size_t>, size_t> edgePlaces;
  for (size_t place = 0; StageFlow::Edge &edge : flow.edges) {
    edge.change = FlowChange::Added;
    edgePlaces[{edge.from, edge.to}] = place++;
  }
  for (FlowEdge edge : before.edges) {
    edge.from = *places[edge.from];
    edge.to = *places[edge.to];
    if (const auto kept = edgePlaces.find({edge.from, edge.to}); kept != edgePlaces.end())
      flow.edges[kept->second].change = FlowChange::Same;
    else
      flow.edges.push_back({std::move(edge), FlowChange::Removed});
  }
}

/// Gives the blocks of one side the lines of `show`.
Result<void> renumber(const Trace &trace, int stage, const FlowSide &side, bool removed,
                      StageFlow &flow) {
  std::vector<int *> places;
  for (StageFlow::Block &block : flow.blocks)
    if ((block.change == FlowChange::Removed) == removed) {
      places.insert(places.end(), {&block.firstLine, &block.lastLine});
      for (int &line : block.operationLines)
        places.push_back(&line);
    }
  if (places.empty())
    return {};
  std::vector<int> lines(places.size());
  std::ranges::transform(places, lines.begin(), [](const int *line) { return *line; });
  lines =
      TRY(sameLinesIn(side.text, lines, TRY(dumpedText(trace, stage, side.side)), side.language));
  for (size_t i = 0; i < lines.size(); ++i)
    *places[i] = lines[i];
  return {};
}

} // namespace

std::string_view nameOf(FlowChange change) {
  constexpr std::array<std::string_view, 4> names{"same", "edited", "added", "removed"};
  return names[static_cast<size_t>(change)];
}

Result<StageFlow> stageFlow(const Trace &trace, int stage, Side side, const std::string &function) {
  const Stage run = TRY(trace.stage(stage));
  const FlowSide after = TRY(readSide(trace, run, side));
  if (after.graphs.empty())
    return fail(ErrorKind::Unsupported, "stage {} shows no function with a body", stage);

  StageFlow flow;
  std::optional<FlowSide> before;
  if (side == Side::After && !isInput(run) && run.verdict != Verdict::NoOp) {
    Result<FlowSide> input = readSide(trace, run, Side::Before);
    if (!input && input.error().kind == ErrorKind::Unsupported)
      flow.whyNotCompared = input.error().message;
    else
      before = TRY(std::move(input));
  }
  const Diff diff =
      before ? TRY(diffStage(trace, stage, Extent::Unit, {DiffMode::Structural, locationsIn}))
             : foldedText(after.text, after.language,
                          TRY(locationsIn(trace, stage, side, after.text)), false);

  const FlowGraph &graph = *TRY(choose(after, diff, function));
  flow.function = graph.function;
  for (const FlowGraph &other : after.graphs)
    flow.functions.push_back(other.function);
  for (const std::vector<const DiffRow *> rows = rowsOf(diff, &DiffRow::after);
       const FlowBlock &block : graph.blocks) {
    flow.blocks.push_back(blockOf(block, FlowChange::Same, rows, &DiffRow::after));
    flow.blocks.back().earlierName = block.name;
  }
  for (const FlowEdge &edge : graph.edges)
    flow.edges.push_back({edge});
  if (before) {
    // A pass on one function may rename it.
    const bool isAlone = before->graphs.size() == 1 && after.graphs.size() == 1;
    const FlowGraph *origin = isAlone ? before->graphs.data() : before->find(graph.function);
    for (StageFlow::Block &block : flow.blocks)
      block.earlierName.clear();
    compareGraphs(origin ? *origin : FlowGraph(), graph, diff, after.language, flow);
    TRY(renumber(trace, stage, *before, true, flow));
  }
  TRY(renumber(trace, stage, after, false, flow));
  return flow;
}

} // namespace irscope
