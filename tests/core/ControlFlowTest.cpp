#include "core/ir/FlowGraph.h"
#include "core/ir/IrLanguage.h"
#include "core/query/flow/GraphLayout.h"
#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <regex>

namespace irscope::test {
namespace {

using testing::UnorderedElementsAre;

/// Each is `from label to`, with a block as `name:firstLine`, and `~` after one that is assumed.
std::vector<std::string> edgesOf(std::string_view text) {
  const FlowGraph graph = must(irLanguage(Language::Mlir).findControlFlow(text)).at(0);
  const auto name = [&](size_t block) {
    return fmt::format("{}:{}", graph.blocks[block].name, graph.blocks[block].firstLine);
  };
  std::vector<std::string> edges;
  edges.reserve(graph.edges.size());
  for (const FlowEdge &edge : graph.edges)
    edges.push_back(fmt::format("{} -{}-> {}{}", name(edge.from), edge.label, name(edge.to),
                                edge.isAssumed ? "~" : ""));
  return edges;
}

constexpr std::string_view structured = R"(func.func @f(%c: i1) {
  affine.for %i = 0 to 4 {
    scf.if %c {
      a.a
    }
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do {
  ^bb0:
    scf.yield
  }
  scf.index_switch %n
  case -2 {
    scf.yield
  }
  default {
  }
  return
}
)";

TEST(ControlFlow, OfStructuredOperations) {
  EXPECT_THAT(edgesOf(structured),
              UnorderedElementsAre(
                  "entry:1 --> affine.for:2", "affine.for:2 --> body:3", "body:3 -true-> then:4",
                  "then:4 --> affine.for:2", "body:3 -false-> affine.for:2",
                  "affine.for:2 -done-> after affine.for:7", "after affine.for:7 --> condition:7",
                  "condition:7 -true-> do:11", "do:11 --> condition:7",
                  "condition:7 -false-> after scf.while:13",
                  "after scf.while:13 --2-> in scf.index_switch:15",
                  "in scf.index_switch:15 --> after scf.index_switch:19",
                  "after scf.while:13 -default-> after scf.index_switch:19"));
}

TEST(ControlFlow, OfSuccessorsAndOfUnknownRegions) {
  EXPECT_THAT(edgesOf(R"(module {
  func.func private @declared()
  func.func @f(%c: i1, %n: i32) {
    linalg.generic {} outs(%m : memref<f32>) {
    ^bb0(%x: f32):
      linalg.yield %x : f32
    }
    cf.switch %n : i32, [
      default: ^bb1,
      -1: ^bb2(%n : i32),
      2: ^bb2(%n : i32)
    ]
  ^bb1:
    private.launch {
      cf.br ^bb1
    ^bb1:
      private.end
    }
    "cf.cond_br"(%c)[^bb1, ^bb2] : (i1) -> ()
  ^bb2(%k: i32):
    return
  }
}
)"),
              UnorderedElementsAre(
                  "entry:3 -default-> ^bb1:13", "entry:3 --1, 2-> ^bb2:20",
                  "^bb1:13 --> in private.launch:15~", "in private.launch:15 --> ^bb1:16",
                  "^bb1:16 --> after private.launch:19~", "after private.launch:19 -true-> ^bb1:13",
                  "after private.launch:19 -false-> ^bb2:20"));
}

TEST(ControlFlow, OfTextThatIsCutAnywhereStaysWithinIt) {
  for (size_t cut = 0; cut < structured.size(); ++cut)
    for (const std::string_view part : {structured.substr(0, cut), structured.substr(cut)})
      for (const FlowGraph &graph : must(irLanguage(Language::Mlir).findControlFlow(part)))
        for (const FlowBlock &block : graph.blocks) {
          EXPECT_LE(block.firstLine, block.lastLine);
          EXPECT_LE(block.lastLine, std::ssize(splitLines(part)));
        }
}

using Edges = std::set<std::pair<size_t, size_t>>;

/// Of a file that opt has written. Its nodes stand in the order of the blocks.
Edges edgesInDot(const std::string &dot) {
  static const std::regex statement(R"(\s*Node(0x\w+)(:s\d+)? (\[|-> Node(0x\w+)).*)");
  std::map<std::string, size_t> places;
  std::vector<std::pair<std::string, std::string>> named;
  for (const std::string_view line : splitLines(dot))
    if (std::cmatch match; std::regex_match(line.begin(), line.end(), match, statement)) {
      if (match[4].matched)
        named.emplace_back(match[1], match[4]);
      else
        places.emplace(match[1], places.size());
    }
  Edges edges;
  for (const auto &[from, to] : named)
    edges.emplace(places.at(from), places.at(to));
  return edges;
}

TEST(ControlFlow, OfLlvmIsWhatOptDraws) {
  const std::string program = R"(struct Guard { ~Guard(); }; int g(int);
    extern "C" int cases(int n) { Guard guard;
      for (int i = 0; i < n; ++i)
        switch (g(i)) { case 1: case 5: continue; case 2: g(7); break; case -3: return i; }
      try { g(0); } catch (int e) { return e; }
      return n > 3 && g(n) ? 1 : 2; }
    extern "C" int jumps(int n) { static void *to[] = {&&a, &&b}; a: if (g(n)) goto *to[g(1)];
      asm goto("" :::: a); b: return n; })";
  for (const char *flag : {"-O0", "-O2", "-fno-discard-value-names"}) {
    const ScratchFolder folder;
    const std::string ir = runProgram({"clang-22", "-xc++", "-g", flag, "-Xclang",
                                       "-disable-O0-optnone", "-S", "-emit-llvm", "-o", "-", "-"},
                                      program)
                               .out;
    runProgram({"opt-22", "-passes=dot-cfg-only", "-disable-output",
                "-cfg-dot-filename-prefix=" + (folder / "cfg").string()},
               ir);
    const std::vector<FlowGraph> graphs = must(irLanguage(Language::Llvm).findControlFlow(ir));
    ASSERT_GE(graphs.size(), 2);
    for (const FlowGraph &graph : graphs) {
      Edges edges;
      for (const FlowEdge &edge : graph.edges)
        edges.emplace(edge.from, edge.to);
      EXPECT_EQ(edges, edgesInDot(must(readFile(folder / ("cfg." + graph.function + ".dot")))))
          << flag << ' ' << graph.function;
    }
  }
}

TEST(GraphLayout, PutsSuccessorsBelowAndLabelsBetween) {
  const GraphLayout::Node box{{100, 40}};
  const GraphLayout graph =
      must(layOutGraph({{box, box, box}, {{0, 1, {30, 14}}, {0, 2}, {1, 1}}}, {}));
  const GraphPoint top = graph.nodes[0].centre;
  EXPECT_NEAR(top.y, 20, 1);
  EXPECT_GE(std::abs(graph.nodes[1].centre.x - graph.nodes[2].centre.x), 100);
  EXPECT_GT(graph.edges[0].labelCentre.y, top.y + 20);
  EXPECT_LT(graph.edges[0].labelCentre.y, graph.nodes[1].centre.y - 20);
  EXPECT_NEAR(graph.edges[1].curve.back().y, graph.nodes[2].centre.y - 20, 2);
  EXPECT_GE(graph.edges[2].curve.size(), 4);

  const GraphLayout large{std::vector(GraphLayout::maxNodes + 1, box)};
  EXPECT_EQ(mustFail(layOutGraph(large, {})).kind, ErrorKind::Unsupported);
}

} // namespace
} // namespace irscope::test
