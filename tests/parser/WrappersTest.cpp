// Passes that run other passes, in logs that do not show the nesting.

#include "tests/parser/Logs.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

std::string function(std::string_view name, std::string_view operation) {
  return fmt::format("func.func @{}() {{\n  {}\n}}\n", name, operation);
}

std::string module(const std::string &body, std::string_view attributes = {}) {
  return fmt::format("module {}{{\n{}}}\n", attributes, body);
}

const std::string f1 = function("f", "x.one");
const std::string f2 = function("f", "x.two");
const std::string g1 = function("g", "x.one");

/// CoroCleanup lowers the intrinsic in `f`, and then runs SimplifyCFG there.
std::string coroutineLog() {
  return runProgram({"opt-22", "-passes=globaldce,coro-cleanup", "-print-after-all", "-S"},
                    "declare ptr @llvm.coro.subfn.addr(ptr, i8)\n"
                    "define void @f(ptr %h) {\n"
                    "  %p = call ptr @llvm.coro.subfn.addr(ptr %h, i8 0)\n"
                    "  call fastcc void %p(ptr %h)\n  ret void\n}\n"
                    "define void @g() {\n  ret void\n}\n")
      .err;
}

TEST(Wrappers, ThatEditsAndThenRunsAPassIsNoNoOp) {
  const auto trace = traceOf(coroutineLog());
  EXPECT_EQ(verdictsOf(*trace), "uuu");
  EXPECT_TRUE(trace->stages()[2].wrapper);
}

TEST(Wrappers, OfAnyNameShowInAPassThatSkipsFunctions) {
  std::string log = coroutineLog();
  log.replace(log.find("CoroCleanupPass"), 4, "Mine");
  const auto llvm = traceOf(log);
  EXPECT_EQ(verdictsOf(*llvm), "uuu");
  EXPECT_TRUE(llvm->stages()[2].wrapper);

  const std::string start = after("A", module(f1 + g1)) + after("B", f2);
  const auto mlir = traceOf(start + after("Mine", module(f2 + g1)));
  EXPECT_EQ(verdictsOf(*mlir), "uuu");
  EXPECT_TRUE(mlir->stages()[2].wrapper);
  EXPECT_EQ(verdictsOf(*traceOf(start + after("B", g1) + after("Mine", module(f2 + g1)))), "ucnn");
}

TEST(Wrappers, AnOptnoneFunctionIsNoSignOfOne) {
  const auto trace = traceOf(
      runProgram({"opt-22", "-passes=globaldce,function(instsimplify),globalopt", "-S",
                  "-print-after-all"},
                 "define i32 @f(i32 %a) unnamed_addr {\n  %b = add i32 %a, 0\n  ret i32 %b\n}\n"
                 "define void @g() unnamed_addr noinline optnone {\n  ret void\n}\n")
          .err);
  EXPECT_EQ(verdictsOf(*trace), "ucn");
}

TEST(Wrappers, TheInlinersWorkIsNotItsChilds) {
  const std::string program = "func.func private @h(%a: i32) -> i32 {\n"
                              "  %0 = arith.muli %a, %a : i32\n  return %0 : i32\n}\n"
                              "func.func @f(%a: i32) -> i32 {\n"
                              "  %0 = call @h(%a) : (i32) -> i32\n  return %0 : i32\n}\n";
  const auto trace = traceOf(
      runProgram({"mlir-opt-22", "--cse", "--inline", "--mlir-print-ir-after-all"}, program).err);
  EXPECT_EQ(verdictsOf(*trace), "unnuc");
}

TEST(Wrappers, TheirPassingAttributesAreNamedWhereTheyShow) {
  const auto round = [](int number, const std::string &first, const std::string &second) {
    const std::string mark = fmt::format("attributes {{round = {}}} ", number);
    return after("B", module(first, mark)) + after("C", module(second, mark));
  };
  const auto trace = traceOf(after("A", module(f1)) + round(0, f1, f2) + round(1, f2, f2) +
                             after("Fix (iree-util-fixed-point-iterator)", module(f2)));
  std::vector<int> named;
  for (const Stage &stage : trace->stages())
    if (stage.reason.find("an attribute that Fix sets") != std::string::npos)
      named.push_back(stage.index);
  EXPECT_THAT(named, testing::ElementsAre(2, 4, 6));
}

TEST(Wrappers, ThatOnlyRunPassesAreNeverHidden) {
  const auto trace = traceOf(after("A", module(f1)) + after("B", f2) +
                             after("Adaptor (iree-op-pipeline-adaptor)", module(f2)));
  EXPECT_FALSE(trace->stages()[2].didNothing());
  EXPECT_THAT(trace->stages()[2].reason, testing::HasSubstr("only runs other passes"));
}

class IreeCompiles : public testing::Test {
protected:
  void SetUp() override {
    if (!std::filesystem::exists(compiler_))
      GTEST_SKIP() << "IREE is not installed; run scripts/setup-producers";
  }

  std::shared_ptr<const Trace> traceOfCompile(const std::string &program,
                                              const std::vector<std::string> &flags) const {
    std::vector<std::string> command{compiler_,
                                     sourcePath("tests/parser/programs") / program,
                                     "--iree-hal-target-device=cuda",
                                     "--iree-cuda-target=sm_80",
                                     "--mlir-disable-threading",
                                     "--mlir-print-ir-after-all",
                                     "--compile-to=global-optimization"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Finished finished = runProgram(command);
    EXPECT_EQ(finished.status, 0);
    return traceOf(finished.err);
  }

private:
  std::filesystem::path compiler_ = sourcePath("build/producers/bin/iree-compile");
};

TEST_F(IreeCompiles, OfOnnxAreOneCompilation) {
  EXPECT_EQ(traceOfCompile("onnx.mlir", {})->stages().back().compilation, 1);
}

/// Before dumps show the true nesting.
TEST_F(IreeCompiles, ForConstantsAreNested) {
  const auto outermost = [](const Trace &trace) {
    std::vector<int> found;
    for (const Stage *stage = trace.stages().data(); found.size() < trace.stages().size();) {
      const Stage *outer = stage++;
      while (outer->parent != 0)
        outer = &trace.stages()[outer->parent - 1];
      found.push_back(outer->argument == "iree-consteval-jit-globals" ? outer->index : 0);
    }
    return found;
  };
  const std::string level = "--iree-opt-level=O3";
  const std::vector<int> truth =
      outermost(*traceOfCompile("constants.mlir", {level, "--mlir-print-ir-before-all"}));
  ASSERT_GT(std::ssize(truth) - std::ranges::count(truth, 0), 100);
  for (const char *scope : {"--verify", "--mlir-print-ir-module-scope"}) {
    const auto trace = traceOfCompile("constants.mlir", {level, scope});
    EXPECT_EQ(outermost(*trace), truth) << scope;
    EXPECT_EQ(trace->stages().back().compilation, 1);
  }
}

} // namespace
} // namespace irscope::test
