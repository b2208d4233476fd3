#include "tests/app/Running.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using namespace testing;

/// Each is `from>to field`, by the blocks' names.
Words edgesOf(const json &report, const char *field) {
  const auto name = [&](const json &block) {
    return report["blocks"][block.get<size_t>()]["name"].get<std::string>();
  };
  Words edges;
  for (const json &edge : report["edges"])
    edges.push_back(name(edge["from"]) + '>' + name(edge["to"]) + ' ' + edge[field].dump());
  return edges;
}

std::vector<json> blocksOf(const json &report, const char *field) {
  std::vector<json> values;
  for (const json &block : report["blocks"])
    values.push_back(block[field]);
  return values;
}

std::string optLog(const std::string &passes, std::string_view ir) {
  return runProgram({"opt-22", "-disable-output", "-print-before-all", "-print-after-all",
                     "-passes=" + passes},
                    ir)
      .err;
}

TEST(Cfg, MatchesBlocksThatAPassRenumbers) {
  const std::string log = optLog("simplifycfg", R"(declare void @g(i32)
    define void @f(i1 %c) {
      br i1 %c, label %1, label %2
    1:
      br label %3
    2:
      call void @g(i32 1)
      br label %3
    3:
      call void @g(i32 2)
      ret void
    })");
  const json report = reportOf({"cfg", "-", "1"}, log);
  EXPECT_THAT(blocksOf(report, "name"), ElementsAre("entry", "%1", "%2", "%1"));
  EXPECT_THAT(blocksOf(report, "earlierName"), ElementsAre("entry", "%2", "%3", "%1"));
  EXPECT_THAT(edgesOf(report, "change"),
              UnorderedElementsAre("entry>%1 \"same\"", "%1>%2 \"same\"", "entry>%2 \"added\"",
                                   "entry>%1 \"removed\"", "%1>%2 \"removed\""));
  EXPECT_EQ(runProgram({"dot", "-Tplain"}, runIrscope({"cfg", "-", "1", "--dot"}, log).out).status,
            0);
  EXPECT_EQ(runIrscope({"cfg", "-", "1", "--function", "h"}, log).status, 2);
}

TEST(Cfg, BlocksThatOnlyMoveAreTheSame) {
  const std::string one = "^bb{}:\n  a.one\n  cf.br ^bb3\n";
  const std::string two = "^bb{}:\n  a.two\n  cf.br ^bb3\n";
  const auto dump = [](const std::string &targets, const std::string &blocks) {
    return "// -----// IR Dump After A (a) //----- //\nfunc.func @f(%c: i1) {\n  cf.cond_br %c, " +
           targets + '\n' + blocks + "^bb3:\n  return\n}\n\n";
  };
  const auto numbered = [](std::string block, char number) {
    return block.replace(3, 2, 1, number);
  };
  const json report =
      reportOf({"cfg", "-", "2"}, dump("^bb1, ^bb2", numbered(one, '1') + numbered(two, '2')) +
                                      dump("^bb2, ^bb1", numbered(two, '1') + numbered(one, '2')));
  EXPECT_THAT(blocksOf(report, "earlierName"), ElementsAre("entry", "^bb2", "^bb1", "^bb3"));
  EXPECT_THAT(edgesOf(report, "change"), Each(EndsWith("\"same\"")));
}

/// Of ten turns, four store: those for 0, 3, 6 and 9.
constexpr std::string_view everyThird = R"(func.func @f(%m: memref<10xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %c10 step %c1 {
    %r = arith.remui %i, %c3 : index
    %third = arith.cmpi eq, %r, %c0 : index
    scf.if %third {
      memref.store %i, %m[%i] : memref<10xindex>
    }
  }
  return
})";

TEST(Cfg, CountsBlocksAndEdgesBeforeALoweringAndAfter) {
  const std::string log = mlirLog(everyThird, "symbol-dce,convert-scf-to-cf");
  const json structured = reportOf({"cfg", "-", "2", "--before", "--counts"}, log);
  EXPECT_THAT(blocksOf(structured, "count"), ElementsAre(1, 11, 10, 4, 1));
  EXPECT_THAT(edgesOf(structured, "count"),
              UnorderedElementsAre("entry>scf.for 1", "scf.for>body 10", "body>then 4",
                                   "body>scf.for 6", "then>scf.for 4", "scf.for>after scf.for 1"));
  const json lowered = reportOf({"cfg", "-", "2", "--counts"}, log);
  EXPECT_THAT(blocksOf(lowered, "count"), ElementsAre(1, 11, 10, 4, 10, 1, nullptr));
  EXPECT_THAT(blocksOf(lowered, "earlierName"),
              ElementsAre("entry", nullptr, "body", "then", nullptr, "after scf.for", "scf.for"));
  EXPECT_THAT(edgesOf(lowered, "count"), IsSupersetOf({"^bb2>^bb3 4", "^bb2>^bb4 6"}));
}

TEST(Cfg, KeepsTheGraphOfAStageThatCannotRun) {
  const json report = reportOf({"cfg", "-", "1", "--counts"},
                               "func.func @f() {\n  private_dialect.op\n  return\n}\n", 3);
  EXPECT_THAT(blocksOf(report, "count"), ElementsAre(nullptr));
  EXPECT_TRUE(report["runError"].is_string());
}

} // namespace
} // namespace irscope::test
