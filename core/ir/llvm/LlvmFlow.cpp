#include "core/ir/llvm/LlvmFlow.h"

#include "core/ir/LineIndex.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmLocations.h"
#include "core/ir/llvm/LlvmOutline.h"

#include <unordered_map>

namespace irscope {
namespace {

struct Branch {
  /// Without the `%`.
  std::string_view target;
  std::string label;
};

std::vector<Branch> branchesOf(std::string_view terminator) {
  const std::vector<Token> tokens = lexLlvm(terminator);
  std::vector<Branch> branches;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (!tokens[i].is("label") || tokens[i + 1].kind != TokenKind::Value)
      continue;
    std::string_view label;
    if (tokens[0].is("br") && i > 1)
      label = branches.empty() ? "true" : "false";
    else if (tokens[0].is("switch"))
      label = branches.empty() ? "default" : tokens[i - 2].text;
    else if (tokens[i - 1].is("unwind"))
      label = "unwind";
    branches.push_back({tokens[i + 1].text.substr(1), std::string(label)});
  }
  return branches;
}

std::string_view labelOf(std::string_view line) {
  LlvmLexer lexer(line);
  const Token first = lexer.next();
  return first.kind == TokenKind::Block ? first.text : lexer.next().text;
}

FlowGraph graphOf(const LlvmFunction &function, int firstLine) {
  FlowGraph graph{.function = function.name, .firstLine = firstLine, .lastLine = firstLine};
  std::unordered_map<std::string_view, size_t> places;
  // The last instruction of each block.
  std::vector<std::string_view> terminators;
  bool isRepeated = false;
  for (int number = firstLine - 1; const std::string_view line : splitLines(function.text)) {
    ++number;
    const std::string_view code = trim(line);
    const bool isCode = line.starts_with(' ') && !code.empty() && !startsWithAny(code, {";", "#"});
    if (line.starts_with("define ")) {
      graph.firstLine = number;
    } else if (isLlvmLabel(line)) {
      const std::string_view label = labelOf(line);
      // A loop's dump repeats an exit block for each edge to it.
      if (isRepeated = !places.try_emplace(label, graph.blocks.size()).second; isRepeated)
        continue;
      graph.blocks.push_back({'%' + std::string(label),
                              number,
                              number,
                              {},
                              false,
                              !label.empty() && !isDigit(label.front())});
      terminators.emplace_back();
    } else if (isCode && graph.blocks.empty()) {
      graph.blocks.push_back({"entry", number});
      terminators.emplace_back();
    }
    if (isCode && !isRepeated) {
      std::string_view &last = terminators.back();
      if (continuesInstruction(line) && !last.empty()) {
        last = {last.data(), line.data() + line.size()};
      } else {
        last = line;
        graph.blocks.back().operationLines.push_back(number);
      }
      graph.blocks.back().lastLine = number;
    }
    graph.lastLine = code.empty() ? graph.lastLine : number;
  }
  for (size_t from = 0; from < terminators.size(); ++from)
    for (Branch &branch : branchesOf(terminators[from]))
      if (const auto to = places.find(branch.target); to != places.end())
        graph.edges.push_back({from, to->second, std::move(branch.label)});
  graph.joinParallelEdges();
  return graph;
}

} // namespace

std::vector<FlowGraph> findLlvmControlFlow(std::string_view text) {
  std::vector<LlvmFunction> functions = outlineLlvm(text).functions;
  if (functions.empty() && !startsLlvmModule(text))
    functions.push_back({.text = text, .hasBody = true});
  const LineIndex lines(text);
  std::vector<FlowGraph> graphs;
  for (const LlvmFunction &function : functions)
    if (function.hasBody)
      graphs.push_back(graphOf(function, lines.lineOf(function.text)));
  std::erase_if(graphs, [](const FlowGraph &graph) { return graph.blocks.empty(); });
  return graphs;
}

} // namespace irscope
