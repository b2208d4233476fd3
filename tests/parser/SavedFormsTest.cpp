// Logs as shells, editors and CI systems save them.

#include "core/support/Text.h"
#include "parser/source/LogCleaner.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

using testing::HasSubstr;

const std::string clean =
    "größe.mlir:1:1: warning: 𝜋\n" + after("A (a)", "module {\n  func.func @f() {\n  }\n}\n") +
    after("B (b)", "func.func @f() {\n  x.y \"1\"\n}\n") + "12:00:00 a logger's line\n" +
    after("C Failed (c)", "func.func @f() {\n  x.y \"1\"\n}\n") +
    "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  ret void\n}\n";

std::string eachLine(std::string_view before, std::string_view after = "\n") {
  std::string saved;
  for (const std::string_view line : splitLines(clean))
    saved.append(before).append(line).append(after);
  return saved;
}

std::string through(const std::string &command, const std::string &text = clean) {
  const ScratchFolder folder;
  folder.write("a.log", text);
  const Finished finished = runProgram({"sh", "-c", "cd \"$0\" && " + command, folder.path()});
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

std::map<std::string, std::string> textForms() {
  const std::string crlf = eachLine("", "\r\n");
  const size_t secondLine = crlf.find('\n') + 1;
  const std::string powerShell = crlf.substr(0, secondLine) +
                                 "At line:1 char:1\r\n+ mlir-opt a.mlir 2> a.log\r\n+ ~~~~~~~~\r\n "
                                 "   + CategoryInfo : NotSpecified\r\n"
                                 "    + FullyQualifiedErrorId : NativeCommandError\r\n \r\n" +
                                 crlf.substr(secondLine);
  return {
      {"CRLF", crlf},
      {"BOM", "\xef\xbb\xbf" + clean},
      {"UTF-16", "\xff\xfe" + through("iconv -f UTF-8 -t UTF-16LE a.log", crlf)},
      {"UTF-16BE", "\xfe\xff" + through("iconv -f UTF-8 -t UTF-16BE a.log")},
      {"UTF-32", through("iconv -f UTF-8 -t UTF-32 a.log")},
      {"PowerShell", "\xff\xfe" + through("iconv -f UTF-8 -t UTF-16LE a.log", powerShell)},
      {"colours", eachLine("\x1b[0;1;31m", "\x1b[0m\x1b[K\r\n")},
      {"GitHub", "\xef\xbb\xbf" + eachLine("2025-03-04T05:06:07.1234567Z ")},
      {"gh", eachLine("build (linux)\tRun tests\t2025-03-04T05:06:07.1234567Z \x1b[36m")},
      {"GitLab", eachLine("2025-03-04T05:06:07.123456Z 01E ")},
      {"Jenkins", eachLine("[2025-03-04T05:06:07.123Z] ")},
      {"clock", eachLine("[05:06:07] ", "\r\n")},
      {"ts", eachLine("Mar 04 05:06:07 ")},
      {"Docker", eachLine("#12 3.456 ")},
      {"ctest", eachLine("12: ")},
      {"quotation", eachLine("> ")},
      {"indented", eachLine("    ")},
      {"Kubernetes", eachLine("2025-03-04T05:06:07.1Z stderr F ")},
      {"Markdown", "```mlir\n" + clean + "```"},
  };
}

void expectClean(const std::string &saved) {
  const auto trace = traceOf(saved);
  EXPECT_EQ(exported(*trace), clean);
  EXPECT_EQ(summaryOf(*trace), "A builtin.module @ 2 unknown\nB func.func @f 9 changed\n"
                               "C func.func @f 15 no-op failed\nSROAPass function @f 20 unknown\n");
  EXPECT_THAT(trace->warnings(), testing::IsEmpty());
}

TEST(SavedForms, TextGivesTheCleanLog) {
  expectClean(clean);
  for (const auto &[name, saved] : textForms()) {
    SCOPED_TRACE(name);
    expectClean(saved);
  }
}

TEST(SavedForms, ArchivesGiveTheCleanLog) {
  for (const char *command :
       {"gzip -c a.log", "xz -c a.log", "zstd -qc a.log", "zip -q a.zip a.log && cat a.zip",
        "zip -q - - < a.log | cat", "tar cz a.log",
        "mkdir __MACOSX && head -c 9 /dev/zero > __MACOSX/._a.log && zip -qr - __MACOSX a.log"}) {
    SCOPED_TRACE(command);
    expectClean(through(command));
    expectClean(through(command, textForms().at("UTF-16")));
  }
}

TEST(SavedForms, StrayBytesBecomeReplacementCharacters) {
  const auto trace = traceOf("caf\xe9 \xff\n" + clean);
  EXPECT_EQ(exported(*trace), "caf\ufffd \ufffd\n" + clean);
  EXPECT_EQ(verdictsOf(*trace), "ucnu");
}

TEST(SavedForms, NothingIsLostBetweenBlocks) {
  std::string log;
  std::string coloured;
  while (log.size() < 2 << 20) {
    log += clean;
    coloured += eachLine("\x1b[1;31m", "\x1b[0m\r\n");
  }
  for (const char *encoding : {"UTF-8", "UTF-16", "UTF-32"})
    EXPECT_TRUE(exported(*traceOf(
                    through(fmt::format("iconv -f UTF-8 -t {} a.log", encoding), coloured))) == log)
        << encoding;
}

TEST(SavedForms, ChunkBoundariesChangeNothing) {
  for (unsigned seed = 0; const auto &[name, saved] : textForms()) {
    for (const size_t largest : {1, 7, 200}) {
      std::mt19937 random(++seed);
      std::string text;
      LogCleaner cleaner([&](std::string_view part) -> Result<void> {
        text += part;
        return {};
      });
      for (size_t at = 0, size = 0; at < saved.size(); at += size) {
        size = 1 + random() % largest;
        must(cleaner.feed(std::string_view(saved).substr(at, size)));
      }
      must(cleaner.finish());
      EXPECT_EQ(text, clean) << name << ", seed " << seed;
    }
  }
}

TEST(SavedForms, ACutArchiveKeepsWhatItHolds) {
  std::string log;
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i)
    log += after("A", fmt::format("func.func @f() {{\n  x.y \"{}{}\"\n}}\n", random(),
                                  std::string(1000, 'a')));
  const std::string packed = through("gzip -c a.log", log);
  const auto trace = traceOf(packed.substr(0, packed.size() * 3 / 4));
  EXPECT_GT(trace->stages().size(), 1000U);
  EXPECT_THAT(log, testing::StartsWith(exported(*trace)));
  EXPECT_THAT(trace->warnings(),
              testing::Contains(testing::Field(&Warning::message, HasSubstr("the rest of"))));
}

/// Stages of different units may come in another order, so each unit's are compared.
std::map<std::string, std::string> verdictsByUnit(const Trace &trace) {
  std::map<std::string, std::string> verdicts;
  for (const Stage &stage : trace.stages())
    verdicts[stage.operation + '@' + stage.symbol] +=
        stage.pass + ':' + std::string(nameOf(stage.verdict)) + ' ';
  return verdicts;
}

TEST(Folders, ATreeOfMlirDumpsGivesTheLogsVerdicts) {
  const std::map<std::string, std::string> pipelines{
      {"functions",
       "cse,func.func(canonicalize,cse),cse,cse,cse,cse,cse,cse,cse,cse,cse,symbol-dce,"
       "func.func(convert-linalg-to-loops),canonicalize"},
      {"namesakes", "cse,gpu.module(gpu.func(canonicalize),cse,gpu.func(cse)),cse"}};
  for (const auto &[name, pipeline] : pipelines) {
    for (const char *also : {"--mlir-print-ir-after-all", "--mlir-print-ir-before-all"}) {
      const std::string program = "tests/parser/programs/" + name + ".mlir";
      std::vector<std::string> flags{"--mlir-disable-threading", "--mlir-print-ir-after-all", also};
      const auto log = traceOf(runMlirOpt(program, pipeline, flags));
      const ScratchFolder folder;
      flags.push_back("--mlir-print-ir-tree-dir=" + folder.path().string());
      runMlirOpt(program, pipeline, flags);
      EXPECT_EQ(verdictsByUnit(*traceOfFile(folder.path())), verdictsByUnit(*log));
      EXPECT_EQ(verdictsByUnit(*traceOfFile(folder / "builtin_module_no-symbol-name/")),
                verdictsByUnit(*log));
    }
  }
}

TEST(Folders, LlvmsDumpDirectoryGivesTheLogsVerdicts) {
  const std::string ir = llvmIrOf("numeric.c", {"-O2", "-Xclang", "-disable-llvm-passes"});
  for (const char *also : {"-print-after-all", "-print-before-all"}) {
    std::vector<std::string> command{"opt-22", "-O1", "-o", "/dev/null", "-print-after-all", also};
    const auto log = traceOf(runProgram(command, ir).err);
    const ScratchFolder folder;
    command.push_back("-ir-dump-directory=" + folder.path().string());
    runProgram(command, ir);
    EXPECT_EQ(verdictsByUnit(*traceOfFile(folder.path())), verdictsByUnit(*log));
  }
}

TEST(Folders, OtherFilesAreReadInTheOrderOfTheirNames) {
  const ScratchFolder folder;
  folder.write("part10.log", after("B", "func.func @f() {\n  x.y\n}"));
  folder.write("part9.log", "// -----// IR Dump After A //----- //\r\nfunc.func @f() {\r\n}");
  folder.write(".hidden", after("C", "func.func @f() {\n}\n"));
  EXPECT_EQ(summaryOf(*traceOfFile(folder.path())),
            "A func.func @f 1 unknown\nB func.func @f 4 changed\n");
}

} // namespace
} // namespace irscope::test
