// Commands that take a second file, and traces that several processes share.

#include "core/support/Files.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <future>
#include <random>

namespace irscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Spelled as no printer would: no module, own names, a short float, a line break in an operation.
const std::string typedMlir = R"(// A comment.
func.func @f(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %unused = arith.addf %x,
                       %one : f32
  func.return %x : f32
}
)";

const std::string typedLlvm =
    "define i32 @f(i32 %x) nounwind {\n  %p = alloca i32\n  ret i32 %x ; Back.\n}\n";

class Input : public testing::Test {
protected:
  /// The heading of the first stage's diff.
  std::string firstStage(const std::string &source, std::vector<std::string> compiler) const {
    compiler.push_back(folder.write("source", source));
    const std::string log = folder.write("a.log", runProgram(compiler).err);
    const Finished finished = runIrscope({"diff", log, "1", "--input", folder / "source"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out.substr(0, finished.out.find('\n'));
  }

  const ScratchFolder folder;
};

TEST_F(Input, GivesMlirsFirstPassAVerdict) {
  for (const char *flag :
       {"--mlir-disable-threading", "--mlir-print-op-generic", "--mlir-print-debuginfo"}) {
    const auto verdict = [&](const std::string &passes) {
      return firstStage(typedMlir, {"mlir-opt-22", "--mlir-print-ir-after-all", flag,
                                    "--pass-pipeline=builtin.module(" + passes + ")"});
    };
    EXPECT_THAT(verdict("symbol-dce"), HasSubstr(": no-op")) << flag;
    EXPECT_THAT(verdict("func.func(lower-affine)"), HasSubstr(": no-op")) << flag;
    EXPECT_THAT(verdict("cse"), HasSubstr(": changed")) << flag;
    EXPECT_THAT(verdict("func.func(cse)"), HasSubstr(": changed")) << flag;
  }
  EXPECT_THAT(runIrscope({"show", folder / "a.log", "0", "--input", folder / "source"}).out,
              HasSubstr("arith.addf"));
  EXPECT_THAT(runIrscope({"show", folder / "a.log", "0"}).err,
              HasSubstr("--input FILE supplies stage 0"));
}

TEST_F(Input, GivesLlvmsFirstPassAVerdict) {
  const auto verdict = [&](const std::string &passes) {
    return firstStage(typedLlvm,
                      {"opt-22", "-print-after-all", "-disable-output", "-passes=" + passes});
  };
  EXPECT_THAT(verdict("globaldce"), HasSubstr(": no-op"));
  EXPECT_THAT(verdict("lcssa"), HasSubstr(": no-op"));
  EXPECT_THAT(verdict("sroa"), HasSubstr(": changed"));
}

TEST_F(Input, InAnOlderSpellingIsNoChange) {
  const std::string source = "define <2 x i32> @f(<2 x i32>* nocapture %p) {\n"
                             "  %unused = alloca i32, align 4\n"
                             "  %v = load <2 x i32>, <2 x i32>* %p, align 8\n"
                             "  %r = add <2 x i32> %v, <i32 1, i32 1>\n"
                             "  ret <2 x i32> %r\n}\n";
  const auto verdict = [&](const char *opt, const std::string &passes) {
    return firstStage(source, {opt, "-print-after-all", "-disable-verify", "-disable-output",
                               "-passes=" + passes});
  };
  for (const char *opt : {"opt-14", "opt-22"}) {
    EXPECT_THAT(verdict(opt, "lcssa"), HasSubstr(": no-op")) << opt;
    EXPECT_THAT(verdict(opt, "globaldce"), testing::Not(HasSubstr(": changed"))) << opt;
  }
  EXPECT_THAT(verdict("opt-14", "sroa"), HasSubstr(": unknown"));
  EXPECT_THAT(verdict("opt-22", "sroa"), HasSubstr(": changed"));
}

TEST_F(Input, InAnUnknownDialectIsNeverChangedBySpellingAlone) {
  const auto verdict = [&](const std::string &body) {
    return firstStage("a.func @f() {\n  a.set 1.0\n}\n",
                      {"sh", "-c", "printf %s \"$0\" >&2",
                       "// -----// IR Dump After A //----- //\na.func @f() {\n" + body + "}\n"});
  };
  EXPECT_THAT(verdict("  a.set 1.0\n"), HasSubstr(": no-op"));
  EXPECT_THAT(verdict("  a.set 1.000000e+00\n"), HasSubstr(": unknown"));
  EXPECT_THAT(verdict("  a.get\n"), HasSubstr(": changed"));
}

TEST_F(Input, MustBeIrOfTheLogsLanguage) {
  const Finished finished = runIrscope({"passes", sourcePath("sample_dumps/matmul.log"), "--input",
                                        folder.write("a.ll", typedLlvm)});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("a.ll"), HasSubstr("must be the MLIR")));
}

TEST_F(Input, ATextDiffAppliedToItsLeftSideGivesItsRight) {
  for (unsigned seed = 0; seed < 15; ++seed) {
    std::mt19937 random(seed);
    const auto program = [&] {
      std::string text = "module {\n";
      for (size_t lines = random() % 40; lines > 0; --lines)
        text += fmt::format("  %{} = a.op{}\n", random() % 2, random() % 3);
      return text + "}\n";
    };
    const std::string left = folder.write("left.mlir", program());
    const std::string right = folder.write("right.mlir", program());
    const Finished diff =
        runIrscope({"diff", left, right, "--text", "-U", std::to_string(seed % 4)});
    EXPECT_EQ(runProgram({"patch", "-s", "-F0", "-o", "-", left}, diff.out).out,
              must(readFile(right)))
        << diff.out;
  }
}

TEST_F(Input, AFileOfIrHasAnOutline) {
  EXPECT_EQ(
      runIrscope({"outline", folder.write("a.ll", "define void @_Z1fv() {\n  ret void\n}\n")}).out,
      "LINE  SYMBOL\n   1  define @f()\n");
}

TEST_F(Input, SeveralProcessesMayFillTheCacheAtOnce) {
  const std::string log =
      folder.write("a.log", must(readFile(sourcePath("sample_dumps/softmax.log"))));
  std::vector<std::future<Finished>> readers(6);
  for (std::future<Finished> &reader : readers)
    reader = std::async(std::launch::async, [&] { return runIrscope({"export", log, "--log"}); });
  for (std::future<Finished> &reader : readers)
    EXPECT_TRUE(reader.get().out == must(readFile(log)));
}

TEST_F(Input, AWriteThatFailsLeavesTheEarlierTrace) {
  const std::string trace = folder / "a.irdb";
  ASSERT_EQ(runIrscope({"ingest", folder.write("a.mlir", typedMlir), "-o", trace}).status, 0);
  const Finished finished = runProgram({"sh", "-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "sh",
                                        buildPath("bin/irscope"), "ingest",
                                        sourcePath("sample_dumps/softmax.log"), "-o", trace});
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("a.irdb"), HasSubstr("full")));
  EXPECT_EQ(runIrscope({"export", trace, "--log"}).out, typedMlir);
}

} // namespace
} // namespace irscope::test
