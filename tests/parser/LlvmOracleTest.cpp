// Checks verdicts from LLVM logs of one kind of dump against the compiler's own Before and After
// text.

#include "core/ir/llvm/LlvmOutline.h"
#include "core/query/module/StageText.h"
#include "core/query/module/llvm/LlvmBlock.h"
#include "core/query/module/llvm/Unnumbered.h"
#include "core/support/Text.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

#include <set>

namespace irscope::test {
namespace {

using Command = std::vector<std::string>;

/// Whether each run changed its text, slot indexes aside, from a log of Before and After dumps.
std::vector<bool> trueChanges(std::string_view log) {
  std::vector<bool> changes;
  std::string before;
  std::string body;
  std::string_view header;
  const auto endDump = [&] {
    if (header.find("Dump After") != std::string_view::npos)
      changes.push_back(header.ends_with("(invalidated) ***") || trim(before) != trim(body));
    before = std::exchange(body, {});
  };
  for (std::string_view line : splitLines(log)) {
    if (line.substr(0, 14).find("*** IR Dump ") != std::string_view::npos) {
      endDump();
      header = line;
      continue;
    }
    if (const size_t tab = line.find('\t'); line.find_first_not_of("0123456789B") == tab)
      line.remove_prefix(tab + 1);
    // The driver has its say after the last function.
    if (body.find("\n# End machine code", body.size() - std::min<size_t>(body.size(), 300)) ==
        std::string::npos)
      body.append(line) += '\n';
  }
  endDump();
  return changes;
}

struct Tally {
  int runs = 0;
  int falseNoOps = 0;
  int wrong = 0;
  int runsOutsideLoops = 0;
  int unknownOutsideLoops = 0;
  std::string mistakes;

  void add(const Trace &trace, const std::vector<bool> &changes) {
    ASSERT_EQ(trace.stages().size(), changes.size());
    EXPECT_THAT(trace.warnings(), testing::IsEmpty());
    for (const Stage &stage : trace.stages()) {
      const bool known = stage.verdict != Verdict::Unknown;
      const bool isWrong = known && (stage.verdict == Verdict::Changed) != changes[stage.index - 1];
      ++runs;
      wrong += isWrong ? 1 : 0;
      falseNoOps += isWrong && stage.verdict == Verdict::NoOp ? 1 : 0;
      runsOutsideLoops += stage.operation == "loop" ? 0 : 1;
      unknownOutsideLoops += stage.operation == "loop" || known ? 0 : 1;
      if (isWrong)
        mistakes += fmt::format("{} {} on {}: {}\n", stage.index, stage.pass, stage.symbol,
                                nameOf(stage.verdict));
    }
  }

  void check(std::string_view name, int maxUnknownPercent) const {
    fmt::print("{}: {} runs, {} false no-ops, {} wrong, {:.1f}% unknown outside loops\n{}", name,
               runs, falseNoOps, wrong, 100.0 * unknownOutsideLoops / runsOutsideLoops, mistakes);
    EXPECT_GT(runs, 500);
    EXPECT_EQ(falseNoOps, 0);
    EXPECT_LE(wrong * 1000, runs);
    EXPECT_LE(unknownOutsideLoops * 100, maxUnknownPercent * runsOutsideLoops);
  }
};

struct Tool {
  std::string name;
  /// `-` is the IR of each C and C++ program, which `clangFlags` make.
  Command command;
  Command clangFlags;
};

const Command unoptimized{"-O2", "-Xclang", "-disable-llvm-passes"};

const std::vector<Tool> tools{
    {"OptO2", {"opt-22", "-O2", "-o", "/dev/null"}, unoptimized},
    {"OptO3", {"opt-22", "-O3", "-o", "/dev/null"}, unoptimized},
    {"OptO2WithDebugInfo",
     {"opt-22", "-O2", "-o", "/dev/null"},
     {"-g", "-O2", "-Xclang", "-disable-llvm-passes"}},
    {"LlcX86", {"llc-22", "-o", "/dev/null"}, {"-O2", "--target=x86_64-linux-gnu"}},
    {"LlcAArch64", {"llc-22", "-o", "/dev/null"}, {"-O2", "--target=aarch64-linux-gnu"}},
};

std::string logOf(Command command, const Command &flags, std::string_view input = {}) {
  command.insert(command.end(), flags.begin(), flags.end());
  const Finished finished = runProgram(command, input);
  EXPECT_EQ(finished.status, 0) << finished.err.substr(0, 1000);
  return finished.err;
}

class LlvmOracle : public testing::TestWithParam<Tool> {};

TEST_P(LlvmOracle, VerdictsAgreeWithBeforeAndAfterText) {
  const Tool &tool = GetParam();
  Tally afterOnly;
  Tally beforeOnly;
  Tally both;
  for (const char *program : {"sorting.c", "numeric.c", "shapes.cc"}) {
    const std::string ir = llvmIrOf(program, tool.clangFlags);
    const std::string full = logOf(tool.command, {"-print-before-all", "-print-after-all"}, ir);
    const std::vector<bool> changes = trueChanges(full);
    afterOnly.add(*traceOf(logOf(tool.command, {"-print-after-all"}, ir)), changes);
    beforeOnly.add(*traceOf(logOf(tool.command, {"-print-before-all"}, ir)), changes);
    both.add(*traceOf(full), changes);
  }
  afterOnly.check("After dumps", 3);
  beforeOnly.check("Before dumps", 10);
  both.check("both", 0);
}

INSTANTIATE_TEST_SUITE_P(Llvm22, LlvmOracle, testing::ValuesIn(tools),
                         [](const auto &info) { return info.param.name; });

TEST(ClangCudaOracle, VerdictsAgreeAndCompilationsAreKeptApart) {
  Tally tally;
  for (const char *program : {"reduce.cu", "stencil.cu"}) {
    const ScratchFolder folder;
    const Command clang{"clang++-22",
                        "-x",
                        "cuda",
                        "--cuda-path=/nonexistent",
                        "-nocudainc",
                        "-nocudalib",
                        "--cuda-gpu-arch=sm_80",
                        "--cuda-gpu-arch=sm_90",
                        "--cuda-feature=+ptx80",
                        "-O3",
                        "-S",
                        "-working-directory",
                        folder.path(),
                        sourcePath("tests/parser/programs") / program,
                        "-mllvm",
                        "-print-after-all"};
    // In one command, clang would need the CUDA Toolkit to pack the kernels for the host.
    const auto bothSides = [&](Command flags) {
      flags.emplace_back("--cuda-device-only");
      const std::string device = logOf(clang, flags);
      flags.back() = "--cuda-host-only";
      return device + logOf(clang, flags);
    };
    const auto trace = traceOf(bothSides({}));
    tally.add(*trace, trueChanges(bothSides({"-mllvm", "-print-before-all"})));

    std::vector<std::string> targets;
    for (const Stage &stage : trace->stages()) {
      if (stage.compilation == std::ssize(targets))
        continue;
      EXPECT_EQ(stage.verdict, Verdict::Unknown);
      const std::string text = must(dumpedText(*trace, stage.index, Side::After));
      const size_t start = text.find("\"sm_");
      targets.push_back(start == std::string::npos ? "host" : text.substr(start + 1, 5));
    }
    EXPECT_THAT(targets, testing::UnorderedElementsAre("sm_80", "sm_90", "host"));
  }
  tally.check("After dumps", 3);
}

TEST(LlvmStages, GiveWholeModulesThatLlvmAccepts) {
  for (const auto &[program, tool] :
       {std::pair("sorting.c", tools[2]), std::pair("shapes.cc", tools[0])}) {
    const auto trace =
        traceOf(logOf(tool.command, {"-print-after-all"}, llvmIrOf(program, tool.clangFlags)));
    int assembled = 0;
    for (int changes = 0; const Stage &stage : trace->stages()) {
      if (stage.verdict != Verdict::Changed || ++changes % 3 != 0)
        continue;
      const Result<ReplayModule> module = replayModule(*trace, stage.index, Side::After);
      if (!module) {
        EXPECT_THAT(module.error().message, testing::HasSubstr("-print-module-scope"));
        continue;
      }
      const Finished verified = runProgram({"llvm-as-22", "-o", "/dev/null"}, module->text);
      ASSERT_EQ(verified.status, 0) << program << ' ' << stage.index << '\n' << verified.err;
      assembled += module->caveats.empty() ? 0 : 1;
    }
    EXPECT_GT(assembled, 10);
  }
}

/// The instructions of each block of a function, without `#3` and `!3`.
std::multiset<std::vector<std::string>> codeOf(std::string_view module, std::string_view name) {
  const LlvmOutline outline = outlineLlvm(module);
  const std::string function =
      withoutNumbers(std::ranges::find(outline.functions, name, &LlvmFunction::name)->text, {});
  std::multiset<std::vector<std::string>> blocks;
  for (const std::string_view block : splitBlocks(function))
    blocks.insert(LlvmBlock::read(block).instructions);
  return blocks;
}

TEST(LlvmStages, SplicedLoopsGiveTheFunctionThatLlvmHad) {
  int spliced = 0;
  for (const char *program : {"sorting.c", "numeric.c"}) {
    const std::string ir = llvmIrOf(program, unoptimized);
    const auto partial = traceOf(logOf(tools[0].command, {"-print-after-all"}, ir));
    const auto whole =
        traceOf(logOf(tools[0].command, {"-print-after-all", "-print-loop-func-scope"}, ir));
    for (const Stage &stage : partial->stages()) {
      if (stage.operation != "loop" || stage.verdict == Verdict::NoOp)
        continue;
      const Result<ReplayModule> module = replayModule(*partial, stage.index, Side::After);
      if (!module || module->caveats.size() < 2)
        continue;
      ++spliced;
      ASSERT_EQ(codeOf(module->text, stage.symbol),
                codeOf(must(dumpedText(*whole, stage.index, Side::After)), stage.symbol))
          << program << ' ' << stage.index;
    }
  }
  EXPECT_GT(spliced, 15);
}

} // namespace
} // namespace irscope::test
