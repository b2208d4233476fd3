#include "actions/stages/FlowAction.h"

#include "actions/text/Words.h"
#include "core/query/flow/FlowCounts.h"
#include "replay/debug/BlockCounts.h"

namespace irscope {
namespace {

/// Within the quotes of a label, which breaks its lines at `\l`.
std::string escapedForDot(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '"' || c == '\\' ? std::string{'\\', c} : c == '&' ? "&amp;" : std::string{c};
  return escaped;
}

std::string_view styleOf(FlowChange change) {
  constexpr std::array<std::string_view, 4> styles{"", ", color=blue", ", color=green4, penwidth=2",
                                                   ", color=red, style=dashed"};
  return styles[static_cast<size_t>(change)];
}

std::string timesOf(const std::optional<uint64_t> &count) {
  return count ? fmt::format(" x{}", *count) : "";
}

} // namespace

Result<Answer<FlowReport>> findStageFlow(const Trace &trace, FlowRequest request,
                                         const std::stop_token &stop) {
  FlowReport report{TRY(trace.stage(request.stage)),
                    TRY(stageFlow(trace, request.stage, request.side, request.function))};
  Caveats caveats;
  if (!report.flow.whyNotCompared.empty())
    caveats.push_back(
        {CaveatKind::UnseenInput, "no change is marked: " + report.flow.whyNotCompared});
  else if (request.side == Side::After && report.stage.verdict != Verdict::NoOp &&
           !report.stage.reason.empty())
    caveats.push_back({CaveatKind::Note, report.stage.reason});
  if (request.run) {
    CompileRequest &compile = request.run->compile;
    compile.stage = request.stage;
    compile.side = request.side;
    compile.stop = stop;
    const Result<BlockCounts> counts = countBlocks(trace, *request.run, linesToCount(report.flow));
    if (counts) {
      applyCounts(report.flow, counts->lines, counts->edges, !counts->fault);
      addCaveats(caveats, counts->caveats);
    }
    report.runError = counts ? counts->fault : counts.error();
  }
  Answer<FlowReport> answer = answerOf(std::move(report), std::move(caveats));
  if (answer.value.runError)
    answer.status = statusOf(answer.value.runError->kind);
  return answer;
}

std::string summarize(const StageFlow &flow) {
  const auto blocks = [&](FlowChange change) -> size_t {
    return std::ranges::count(flow.blocks, change, &StageFlow::Block::change);
  };
  const auto edges = [&](FlowChange change) -> size_t {
    return std::ranges::count(flow.edges, change, &StageFlow::Edge::change);
  };
  std::vector<std::string> changes;
  for (const FlowChange change : {FlowChange::Added, FlowChange::Removed, FlowChange::Edited}) {
    std::vector<std::string> parts;
    if (blocks(change) > 0)
      parts.push_back(countOf(blocks(change), "block"));
    if (edges(change) > 0)
      parts.push_back(countOf(edges(change), "edge"));
    if (!parts.empty())
      changes.push_back(fmt::format("{} {}", fmt::join(parts, " and "), nameOf(change)));
  }
  return fmt::format("{}, {}{}{}",
                     countOf(flow.blocks.size() - blocks(FlowChange::Removed), "block"),
                     countOf(flow.edges.size() - edges(FlowChange::Removed), "edge"),
                     changes.empty() ? "" : "; ", fmt::join(changes, ", "));
}

std::string describeLines(const StageFlow::Block &block) {
  return (block.change == FlowChange::Removed ? "was " : "") +
         (block.lastLine > block.firstLine
              ? fmt::format("lines {}-{}", block.firstLine, block.lastLine)
              : fmt::format("line {}", block.firstLine));
}

std::string toDot(const StageFlow &flow) {
  std::string text = fmt::format("digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n",
                                 escapedForDot(flow.function));
  for (size_t number = 0; const StageFlow::Block &block : flow.blocks)
    text +=
        fmt::format("  b{} [label=\"{}{}\\l{}{}{}\\l\"{}];\n", number++, escapedForDot(block.name),
                    timesOf(block.count), describeLines(block), block.source.empty() ? "" : ", ",
                    escapedForDot(block.source), styleOf(block.change));
  for (const StageFlow::Edge &edge : flow.edges)
    text += fmt::format("  b{} -> b{} [label=\"{}{}\"{}{}];\n", edge.from, edge.to,
                        escapedForDot(edge.label), timesOf(edge.count), styleOf(edge.change),
                        edge.isAssumed ? ", style=dotted" : "");
  return text + "}\n";
}

} // namespace irscope
