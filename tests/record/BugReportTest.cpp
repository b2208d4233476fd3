#include "actions/export/RecordedOptions.h"
#include "core/support/Files.h"
#include "tests/app/Running.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <QString>

#include <regex>

namespace irscope::test {
namespace {

using namespace testing;

const Words tiling{"mlir-opt-22", sourcePath("sample_dumps/programs/tiling-bug.mlir"),
                   "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 no-min-max-bounds=true",
                   "-o", "/dev/null"};

class BugReport : public Test {
protected:
  Finished shell(const std::string &command) const {
    return runProgram(
        {"sh", "-c", R"(cd "$0" && PATH=$1:$PATH && )" + command, folder.path(), buildPath("bin")});
  }

  Finished bisectTiling(Words options) const {
    options.insert(options.begin(), {"bisect", "-o", folder / "run 1.irdb", "--device=cpu"});
    options.emplace_back("--");
    options.insert(options.end(), tiling.begin(), tiling.end());
    return runIrscope(options);
  }

  /// What a browser shows in the first block after `heading`.
  std::string blockAfter(std::string_view heading) const {
    const std::string page = readFile(file).value();
    const size_t start = page.find("<pre>", page.find(heading)) + 5;
    return QString::fromStdString(page.substr(start, page.find("</pre>", start) - start))
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", "\"")
        .replace("&amp;", "&")
        .toStdString();
  }

  ScratchFolder folder;
  std::filesystem::path file = folder / "bug.html";
};

TEST_F(BugReport, HasWhatAMaintainerNeeds) {
  ASSERT_EQ(bisectTiling({"--report", file}).status, 1);
  EXPECT_THAT(readFile(file).value(),
              AllOf(HasSubstr("<h1>Culprit: Stage 1, scf-parallel-loop-tiling"),
                    ContainsRegex("<ins class=wrong>[^/]*arith.cmpi ult"),
                    Not(HasSubstr("<script"))));
  EXPECT_THAT(blockAfter("First wrong operation"), HasSubstr("arith.cmpi ult"));
  EXPECT_THAT(blockAfter(">Input<"), HasSubstr("arg0 = 10xf32 ["));
  EXPECT_THAT(blockAfter(">Versions<"),
              AllOf(ContainsRegex("compiler .* 22\\."), HasSubstr("mlir-opt-22 ")));
}

TEST_F(BugReport, ItsCommandsWorkWhenPasted) {
  ASSERT_EQ(bisectTiling({"--report", file, "--arg=0=10xf32=0"}).status, 1);
  EXPECT_THAT(shell(blockAfter("To see it")).out, HasSubstr("[1, 0, 1, 0, 1, 0, 0, 0, 1, 0]"));
  folder.write("reproducer.mlir", blockAfter("<summary>reproducer.mlir"));
  // Without the pass's options there is no such check.
  EXPECT_THAT(shell(blockAfter("To run the pass alone")).out, HasSubstr("arith.cmpi ult"));
}

TEST_F(BugReport, LeavesOutTheUsersData) {
  ASSERT_EQ(runIrscope({"replay", sourcePath("sample_dumps/tiling-bug.log"), "2",
                        "--arg=0=10xf32=0,4242", "-o", folder.path()})
                .status,
            0);
  ASSERT_EQ(
      bisectTiling({"--report", file, "--arg", "0=@" + (folder / "arg0.npy").string()}).status, 1);
  EXPECT_THAT(blockAfter(">Input<"), HasSubstr("10xf32, your own data"));
  EXPECT_THAT(readFile(file).value(), Not(HasSubstr("4242")));
}

TEST_F(BugReport, TheTextIsThatOfTheTerminal) {
  const Finished finished = bisectTiling({"--report", folder / "bug.txt"});
  EXPECT_EQ(readFile(folder / "bug.txt").value(), finished.out);
}

TEST_F(BugReport, TextOfALogStaysText) {
  const auto log =
      folder.write("<i>.log", std::regex_replace(sourceText("sample_dumps/tiling-bug.log"),
                                                 std::regex("@entry"), R"(@"</pre><i>")"));
  ASSERT_EQ(runIrscope({"bisect", log, "--report", file}).status, 1);
  EXPECT_THAT(readFile(file).value(), AllOf(HasSubstr("&lt;i&gt;"), Not(HasSubstr("<i>"))));
}

TEST_F(BugReport, IsWrittenWithNoCulpritToo) {
  ASSERT_EQ(runIrscope({"bisect", sourcePath("sample_dumps/tiling-bug.log"), "--from=2", "--to=3",
                        "--report", file})
                .status,
            0);
  EXPECT_THAT(readFile(file).value(), HasSubstr("<h1>Agree: "));
}

TEST_F(BugReport, ReplacesNoInput) {
  const std::string text = sourceText("sample_dumps/tiling-bug.log");
  const auto log = folder.write("a.log", text);
  EXPECT_EQ(runIrscope({"bisect", log, "--report", log}).status, 2);
  EXPECT_EQ(runIrscope({"bisect", "--report", log, "--", "mlir-opt-22", log}).status, 2);
  EXPECT_EQ(readFile(log).value(), text);
  EXPECT_EQ(bisectTiling({"--report", folder / "run 1.irdb"}).status, 2);
}

TEST(RecordedOptions, ComeFromAFlagOrAPipeline) {
  EXPECT_EQ(optionsInCommand("opt '--tile=a=4 b=true' x.mlir", "tile"), "a=4 b=true");
  EXPECT_EQ(optionsInCommand("opt -tile --tile-more=c=1", "tile"), "");
  EXPECT_EQ(optionsInCommand("opt '--pass-pipeline=m(f( tile{a=1,2 b={c}}),cse)'", "tile"),
            "a=1,2 b={c}");
  EXPECT_EQ(optionsInCommand("opt --pass-pipeline 'm(tile{a=1},cse)'", "cse"), "");
  EXPECT_EQ(optionsInCommand(R"(opt '--tile=a='\''$HOME'\''')", "tile"), "a='$HOME'");
}

TEST(RecordedOptions, OfLlvmTunePassesAndDoNothingElse) {
  EXPECT_THAT(llvmFlagsInCommand(
                  "clang -O2 -fno-unroll-loops -mllvm -unroll-count=4 -mllvm -print-after-all"),
              ElementsAre("-unroll-count=4"));
  EXPECT_THAT(llvmFlagsInCommand("/bin/opt-22 -passes=a-b -S -unroll-count 4 -disable-output a.ll "
                                 "-load-pass-plugin=x -stats-file=x -some-path=/etc/x"),
              ElementsAre("-unroll-count=4"));
  EXPECT_EQ(versionSuffixInCommand("/usr/bin/clang++-22 a.cc"), "-22");
  EXPECT_EQ(versionSuffixInCommand("'opt-2; reboot' a.ll"), "");
}

TEST(RecordedOptions, AreNotGuessed) {
  EXPECT_EQ(optionsInCommand("opt --tile=a=1 --tile=a=2", "tile"), std::nullopt);
  EXPECT_EQ(optionsInCommand("opt --some-pipeline tile", "tile"), std::nullopt);
  EXPECT_EQ(optionsInCommand("opt '--pass-pipeline=m(inline{p=tile})' -- - '", "tile"),
            std::nullopt);
}

} // namespace
} // namespace irscope::test
