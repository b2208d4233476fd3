#include "core/support/Files.h"
#include "tests/app/Running.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view mlirPipeline =
    "symbol-dce,func.func(cse,convert-linalg-to-loops,sccp,lower-affine),convert-complex-to-"
    "standard,"
    "convert-scf-to-cf,func.func(canonicalize,cse),convert-arith-to-llvm";
constexpr std::string_view llvmPipeline =
    "globalopt,function(sroa,simplifycfg,lower-atomic,instcombine<no-verify-fixpoint>),"
    "cgscc(function-attrs),strip-dead-prototypes,function(early-cse,lower-invoke,adce)";

/// Runs an exported command, whose tool Debian names with its version.
std::string run(const json &report, std::string_view input = {}) {
  Words command = report["command"];
  command.front() += "-22";
  return outputOf(command, input);
}

/// Without names, whose suffixes depend on how many LLVM has handed out before.
std::string printedByOpt(std::string_view module) {
  const std::string text = outputOf({"opt-22", "-S", "-passes=strip"}, module);
  return text.substr(text.find("target datalayout"));
}

TEST(Reproducer, GivesTheNextStagesIrThroughMlirOpt) {
  const ScratchFolder folder;
  const std::string program = sourceText("tests/parser/programs/functions.mlir");
  const std::string log = folder.write("log", mlirLog(program, mlirPipeline));
  const json stages = reportOf({"passes", log})["stages"];
  const Words wholes = bodiesOf(mlirLog(
      program, mlirPipeline, {"--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"}));
  int changed = 0;
  for (size_t stage = 2; stage <= wholes.size(); ++stage) {
    if (stages[stage - 1]["verdict"] != "changed")
      continue;
    ++changed;
    const std::string result = run(reportOf(
        {"export", log, "--reproducer", std::to_string(stage), "-o", folder / "input.mlir"}));
    // A nested pass's reproducer lacks the other functions.
    const json symbol = stages[stage - 1]["symbol"];
    const auto own = [&](const std::string &module) {
      const std::string plain = outputOf({"mlir-opt-22", "--mlir-print-local-scope"}, module);
      const size_t start = symbol.is_null() ? 0 : plain.find(symbol.get<std::string>());
      return symbol.is_null() ? plain : plain.substr(start, plain.find("\n  }", start) - start);
    };
    EXPECT_EQ(own(result), own(wholes[stage - 1])) << "stage " << stage;
  }
  EXPECT_GE(changed, 7);
}

TEST(Reproducer, HoldsOnlyWhatItsFunctionRefersTo) {
  const std::string log = mlirLog(R"(
func.func private @callee(memref<4xf32, affine_map<(d0) -> (d0 + 1)>>)
func.func @other(%m: memref<4xf32, affine_map<(d0) -> (d0 + 7)>>) -> tensor<1xi8> {
  %c = arith.constant dense_resource<others> : tensor<1xi8>
  return %c : tensor<1xi8>
}
func.func @own(%m: memref<4xf32, affine_map<(d0) -> (d0 + 1)>>) -> tensor<1xi8> {
  call @callee(%m) : (memref<4xf32, affine_map<(d0) -> (d0 + 1)>>) -> ()
  %c = arith.constant dense_resource<own> : tensor<1xi8>
  return %c : tensor<1xi8>
}
{-# dialect_resources: { builtin: { others: "0x01000000AA", own: "0x01000000BB" } } #-})",
                                  "cse,func.func(sccp)");
  const json report = reportOf({"export", "-", "--reproducer", "4"}, log);
  const std::string text = report["text"];
  EXPECT_THAT(text, AllOf(Not(HasSubstr("other")), Not(HasSubstr("d0 + 7"))));
  EXPECT_THAT(run(report, text), AllOf(HasSubstr("@own"), HasSubstr("0x01000000BB")));
}

TEST(Reproducer, GivesTheNextStagesIrThroughOpt) {
  const ScratchFolder folder;
  const std::string_view program = "static int k = 3;\nint f(int *a, int n) { int sum = 0;\n"
                                   "for (int i = 0; i < n; ++i) sum += a[i] * k * 2; return sum; }";
  const std::string passes =
      std::string(llvmPipeline) + ",function(loop-simplify,lcssa,loop(loop-rotate))";
  const std::string log =
      folder.write("log", llvmLog(program, passes, {"-print-after-all", "-print-module-scope"}));
  const Words wholes = bodiesOf(must(readFile(log)));
  ASSERT_GE(wholes.size(), 12);
  for (size_t stage = 2; stage <= wholes.size(); ++stage)
    EXPECT_EQ(printedByOpt(run(reportOf({"export", log, "--reproducer", std::to_string(stage), "-o",
                                         folder / "input.ll"}))),
              printedByOpt(wholes[stage - 1]))
        << "stage " << stage;
}

TEST(Reproducer, OfAFailedPassFailsTheSameWay) {
  const std::string log = mlirLog("func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {\n"
                                  "%0 = math.exp %t : tensor<4xf32> return %0 : tensor<4xf32> }",
                                  "cse,one-shot-bufferize");
  const json report = reportOf({"export", "-", "--reproducer", "2"}, log);
  EXPECT_THAT(
      runProgram({"mlir-opt-22", report["command"][1]}, report["text"].get<std::string>()).err,
      HasSubstr("op was not bufferized"));
}

TEST(PrunedPipeline, GivesMlirOptsResultWithFewerPasses) {
  const std::string program = sourceText("tests/parser/programs/functions.mlir");
  const json pruned =
      reportOf({"export", "-", "--pipeline"}, mlirLog(program, mlirPipeline))["pipelines"][0];
  EXPECT_THAT(pruned["pipeline"].get<std::string>(), Not(HasSubstr("convert-complex-to-standard")));
  EXPECT_THAT(pruned["warnings"][0].get<std::string>(), HasSubstr("options"));
  EXPECT_EQ(
      run(pruned, program),
      outputOf({"mlir-opt-22", fmt::format("--pass-pipeline=builtin.module({})", mlirPipeline)},
               program));
}

TEST(PrunedPipeline, GivesOptsResultWithFewerPasses) {
  const std::string program = sourceText("tests/parser/programs/sorting.c");
  const json pruned =
      reportOf({"export", "-", "--pipeline"}, llvmLog(program, llvmPipeline))["pipelines"][0];
  EXPECT_THAT(pruned["pipeline"].get<std::string>(), Not(HasSubstr("lower-invoke")));
  EXPECT_EQ(
      run(pruned, unoptimized(program)),
      outputOf({"opt-22", "-S", fmt::format("-passes={}", llvmPipeline)}, unoptimized(program)));
}

TEST(PrunedPipeline, KeepsANoOpThatCannotSeeAllOfTheIr) {
  const auto pruned = [](const std::string &log) {
    return reportOf({"export", "-", "--pipeline"}, log)["pipelines"][0]["pipeline"];
  };
  const std::string constant = "func.func @f() -> tensor<2xi8> {\n"
                               "  %0 = arith.constant dense<[1, 2]> : tensor<2xi8>\n"
                               "  return %0 : tensor<2xi8>\n}\n";
  EXPECT_EQ(pruned(mlirLog(constant, "cse,sccp")), "builtin.module(cse)");
  EXPECT_EQ(
      pruned(mlirLog(constant, "cse,sccp",
                     {"--mlir-print-ir-after-all", "--mlir-elide-elementsattrs-if-larger=1"})),
      "builtin.module(cse,sccp)");
  const std::string loop = "void f(int *p, int n) { while (n-- > 0) p[n] = n; }";
  EXPECT_THAT(
      pruned(llvmLog(loop, "globaldce,function(sroa,loop(loop-deletion))")).get<std::string>(),
      HasSubstr("loop-deletion"));
}

TEST(PrunedPipeline, HasAnAdaptorsPassesInItsPlace) {
  const std::string log = R"(// -----// IR Dump After A: a //----- //
func.func @f() {
}

// -----// IR Dump After Adaptor: x-adaptor //----- //
module {
  func.func @f() {
    x.y
  }
}

)";
  EXPECT_EQ(reportOf({"export", "-", "--pipeline"}, log)["pipelines"][0]["pipeline"],
            "builtin.module(func.func(a))");
}

TEST(StageFiles, HoldEachDump) {
  const ScratchFolder folder;
  const std::string log = mlirLog("func.func @f() { %0 = arith.constant 1 : i8 return }",
                                  "symbol-dce,lower-affine,func.func(cse)");
  EXPECT_EQ(reportOf({"export", "-", "--stages", folder / "all"}, log)["files"].size(), 3);
  EXPECT_EQ(reportOf({"export", "-", "--stages", folder / "some", "--changed"}, log)["files"],
            (json{"1-symbol-dce.mlir", "3-cse-f.mlir"}));
  EXPECT_EQ(must(readFile(folder / "some/3-cse-f.mlir")), "func.func @f() {\n  return\n}\n");
}

constexpr std::string_view oddLog = R"log(// -----// IR Dump After A (a) //----- //
module {
  func.func @"../<u>'$(x)"() {
  }
}


<i>.mlir:1:1: error: </pre><script>go()</script>
// -----// IR Dump After <img src=x> Failed: b{note=$(echo`y`);z} //----- //
func.func @"../<u>'$(x)"() {
  test.op "</ins><script>"
}

)log";

TEST(OddText, StaysTextInAPage) {
  EXPECT_THAT(runIrscope({"export", "-", "--html"}, oddLog).out,
              AllOf(HasSubstr("&lt;script&gt;go()"), HasSubstr("&lt;/ins&gt;"),
                    Not(HasSubstr("<script")), Not(HasSubstr("<img")), Not(HasSubstr("<u>")),
                    Not(HasSubstr("<i>"))));
}

TEST(OddText, StaysTextInFileNames) {
  const ScratchFolder folder;
  const json files = reportOf({"export", "-", "--stages", folder.path()}, oddLog)["files"];
  EXPECT_THAT(files.get<Words>(),
              AllOf(testing::SizeIs(2), testing::Each(testing::MatchesRegex("[0-9][-._a-z]+"))));
}

TEST(OddText, StaysOneWordInACommand) {
  const std::string script = runIrscope({"export", "-", "--pipeline"}, oddLog).out;
  const std::string arguments = script.substr(script.find("mlir-opt") + 8);
  EXPECT_EQ(outputOf({"sh", "-c", "printf %s" + arguments}),
            "--pass-pipeline=builtin.module(a,func.func(b{note=$(echo`y`);z}))");
}

TEST(PrunedPipeline, KeepsAnLlvmWrapperAndNamesNoMlirSwitch) {
  const ScratchFolder folder;
  const std::string program = "declare ptr @llvm.coro.subfn.addr(ptr, i8)\n"
                              "define ptr @f(ptr %h) {\n"
                              "  %p = call ptr @llvm.coro.subfn.addr(ptr %h, i8 0)\n"
                              "  ret ptr %p\n}\n";
  const std::string log = folder.write(
      "log",
      runProgram({"opt-22", "-passes=globaldce,coro-cleanup", "-print-after-all", "-S"}, program)
          .err);
  const Finished exported = runIrscope({"export", log, "--pipeline"});
  EXPECT_THAT(exported.out, HasSubstr("coro-cleanup"));
  EXPECT_THAT(exported.err, AllOf(HasSubstr("within wrappers"), Not(HasSubstr("--mlir"))));
}

} // namespace
} // namespace irscope::test
