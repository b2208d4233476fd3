#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string threeStages = R"(// -----// IR Dump After First (first) //----- //
module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = arith.constant 1 : i32
    return %0 : i32
  }
}


// -----// IR Dump After Second (second) //----- //
func.func @f(%arg0: i32) -> i32 {
  %0 = test.new
  %1 = arith.constant 2 : i32
  return %1 : i32
}

in.mlir:2:3: error: no good
// -----// IR Dump After Third Failed //----- //
func.func @f(%arg0: i32) -> i32 {
  %0 = test.new
  %1 = arith.constant 2 : i32
  return %1 : i32
}

)";

/// What a command that must succeed prints, with the log on standard input.
std::string output(const std::vector<std::string> &arguments,
                   std::string_view input = threeStages) {
  const Finished finished = runIrscope(arguments, input);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

TEST(CommandLine, IngestThenExportGivesTheLogBack) {
  const ScratchFolder folder;
  EXPECT_THAT(output({"ingest", "-", "-o", folder / "t.irdb"}),
              HasSubstr("3 stages: 1 changed, 1 no-op, 1 unknown; 1 failed"));
  EXPECT_EQ(output({"export", folder / "t.irdb", "--log"}, ""), threeStages);
}

TEST(CommandLine, PassesKeepsItsJsonContract) {
  const json document = json::parse(output({"passes", "-", "--json"}));
  const auto fields = [&](int index) {
    json row = json::array();
    for (const char *name : {"index", "pass", "argument", "symbol", "line", "verdict", "failed"})
      row.push_back(document.at("stages").at(index).at(name));
    return row.dump();
  };
  EXPECT_EQ(fields(0), R"([1,"First","first",null,1,"unknown",false])");
  EXPECT_EQ(fields(1), R"([2,"Second","second","f",10,"changed",false])");
  EXPECT_EQ(fields(2), R"([3,"Third",null,"f",18,"no-op",true])");
  EXPECT_THAT(output({"passes", "-"}), HasSubstr("stage 3: error: no good"));
}

TEST(CommandLine, ShowPrintsTheDumpTheInputOrTheWholeModule) {
  EXPECT_EQ(output({"show", "-", "2"}), "func.func @f(%arg0: i32) -> i32 {\n  %0 = test.new\n"
                                        "  %1 = arith.constant 2 : i32\n  return %1 : i32\n}\n");
  EXPECT_THAT(output({"show", "-", "2", "--before"}), HasSubstr("\n  %0 = arith.constant 1"));
  EXPECT_THAT(output({"show", "-", "2", "--whole"}),
              AllOf(testing::StartsWith("module {\n"), HasSubstr("\n    %0 = test.new\n")));
}

TEST(CommandLine, DiffIsUnifiedByDefault) {
  EXPECT_EQ(output({"diff", "-", "2"}), R"(stage 2, Second (second) on func.func @f: changed
--- before stage 2
+++ after stage 2
@@ -1,4 +1,5 @@
 func.func @f(%arg0: i32) -> i32 {
-  %0 = arith.constant 1 : i32
+  %0 = test.new
+  %1 = arith.constant 2 : i32
   return %1 : i32
 }
)");
  EXPECT_THAT(output({"diff", "-", "2", "--text"}), HasSubstr("-  return %0 : i32\n"));
  EXPECT_THAT(output({"diff", "-", "1", "3"}), HasSubstr("+    %0 = test.new\n"));
  EXPECT_THAT(output({"diff", "-", "3"}), testing::EndsWith("no-op, FAILED\n"));
  EXPECT_THAT(output({"diff", "-", "1"}), HasSubstr("unknown: no earlier dump"));
}

TEST(CommandLine, DiffMarksTokens) {
  EXPECT_THAT(output({"diff", "-", "2", "--color", "always"}), HasSubstr("\x1b[7;32m2\x1b[m"));
  EXPECT_THAT(splitLines(output({"diff", "-", "2", "-y", "-U0", "--width", "79"})),
              testing::Contains(
                  "2   %0 = arith.constant [-1-] : i32    | 3   %1 = arith.constant {+2+} : i32"));
  const json document = json::parse(output({"diff", "-", "2", "--json", "-U0"}));
  EXPECT_EQ(document["added"], 2);
  EXPECT_EQ(document["hunks"][0][1]["after"]["marks"], json::parse("[[22, 23]]"));
}

TEST(CommandLine, NoopsCountsRunsPerPass) {
  const json passes = json::parse(output({"noops", "-", "--json"}, threeStages + threeStages));
  ASSERT_EQ(passes["passes"].size(), 3U);
  EXPECT_EQ(passes["passes"][1]["pass"], "Second");
  EXPECT_EQ(passes["passes"][1]["changed"], 2);
}

TEST(CommandLine, NoopsPrintsCsvThatASpreadsheetWillNotRun) {
  const std::string body = " //----- //\nfunc.func @f() {\n  return\n}\n\n";
  const std::string log = "// -----// IR Dump After First (first)" + body +
                          "// -----// IR Dump After =Sum (sum)" + body;
  EXPECT_EQ(output({"noops", "-", "--csv"}, log),
            "pass,argument,runs,noops,changed,unknown,failed,wrapper\n"
            "\"'=Sum\",\"sum\",1,1,0,0,0,false\n"
            "\"First\",\"first\",1,0,0,1,0,false\n");
  EXPECT_EQ(runIrscope({"noops", "-", "--csv", "--json"}, log).status, 2);
}

TEST(CommandLine, UsersCanNameMoreWrappers) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "irscope");
  folder.write("irscope/wrappers", "# ours\r\nsecond\r\n");
  const Finished finished = runProgram(
      {"env", "XDG_CONFIG_HOME=" + folder.path().string(), buildPath("bin/irscope"), "passes", "-"},
      threeStages);
  EXPECT_THAT(finished.out, HasSubstr("changed, wrapper"));
}

TEST(CommandLine, ControlCharactersNeverComeOutRaw) {
  const std::string hostile = "// -----// IR Dump After A\x1b\x1b (a\x1b) //----- //\nx.y \"1\"\n"
                              "// -----// IR Dump After B\xff (b) //----- //\nx.y \"\x1b]0;t\a\"\n";
  for (const std::vector<std::string> &command :
       std::vector<std::vector<std::string>>{{"passes", "-"},
                                             {"passes", "-", "--json"},
                                             {"noops", "-"},
                                             {"show", "-", "2"},
                                             {"diff", "-", "2"},
                                             {"diff", "-", "2", "-y"}})
    EXPECT_THAT(output(command, hostile), AllOf(Not(HasSubstr("\x1b")), HasSubstr("1b")));
}

TEST(CommandLine, BadUsageAndBadInputExitWithTwo) {
  const auto failure = [](const std::vector<std::string> &arguments) {
    const Finished finished = runIrscope(arguments, threeStages);
    EXPECT_EQ(finished.status, 2);
    EXPECT_EQ(finished.out, "");
    return finished.err;
  };
  EXPECT_THAT(failure({}), HasSubstr("Usage"));
  EXPECT_THAT(failure({"frobnicate"}), HasSubstr("frobnicate"));
  EXPECT_THAT(failure({"show", "-"}), HasSubstr("irscope show --help"));
  EXPECT_THAT(failure({"show", "-", "4"}), HasSubstr("stages are 1 to 3"));
  EXPECT_THAT(failure({"passes", "absent.log"}), HasSubstr("absent.log"));
}

TEST(FailedDispatchLog, HasItsKnownVerdictsAndExportsByteForByte) {
  const auto path = realLog("iree-cuda-failed-dispatch.log");
  if (!path)
    GTEST_SKIP() << noRealLogs;
  const json document = json::parse(output({"passes", *path, "--json"}));
  std::map<std::string, std::vector<int>> stages;
  for (const json &stage : document["stages"]) {
    stages[stage["verdict"]].push_back(stage["index"]);
    if (stage["failed"])
      stages["failed"].push_back(stage["index"]);
  }
  EXPECT_THAT(stages["unknown"], ElementsAre(1));
  EXPECT_THAT(stages["changed"],
              ElementsAre(15, 16, 18, 32, 35, 41, 45, 84, 88, 130, 143, 145, 146));
  EXPECT_EQ(stages["no-op"].size(), 136U);
  EXPECT_THAT(stages["failed"], ElementsAre(148, 149, 150));

  std::vector<int> diagnosed;
  for (const json &diagnostic : document["diagnostics"])
    diagnosed.push_back(diagnostic["stage"]);
  EXPECT_THAT(diagnosed, ElementsAre(148, 148, 148, 148, 149, 149));
  EXPECT_TRUE(output({"export", *path, "--log"}) == must(readFile(*path)));
}

} // namespace
} // namespace irscope::test
