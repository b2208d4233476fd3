#include "core/query/history/Blame.h"
#include "core/query/module/StageText.h"
#include "core/query/module/mlir/MlirText.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace irscope::test {
namespace {

std::string function(std::string_view name, std::string_view value, std::string_view indent = "") {
  return fmt::format("{2}func.func @{0}() {{\n{2}  a.use {1}\n{2}}}\n", name, value, indent);
}

std::string gpuModule(int number, std::string_view name, std::string_view value,
                      const std::string &indent = "") {
  return fmt::format("{0}gpu.module @m{1} {{\n{2}{0}}}\n", indent, number,
                     function(name, value, indent + "  "));
}

/// Dumps of functions, of their GPU modules and of the root, in any order.
std::string randomLog(std::mt19937 &random) {
  constexpr int modules = 4;
  std::string log;
  for (int dump = 0; dump < 40; ++dump) {
    const int number = static_cast<int>(random() % modules);
    const std::string name = fmt::format("f{}", number);
    const std::string value = std::to_string(random() % 3);
    std::string body = random() % 3 == 0 ? gpuModule(number, name, value) : function(name, value);
    if (random() % 10 == 0) {
      body = fmt::format("#a = {}\nmodule {{\n", value);
      for (int each = 0; each < modules; ++each)
        body += gpuModule(each, fmt::format("f{}", each), "#a", "  ");
      body += "}\n";
    }
    log += (random() % 4 == 0 ? before : after)(fmt::format("P{}", dump), body);
  }
  return log;
}

std::vector<int> walkToWhole(const Trace &trace, int first, int step, int member) {
  std::vector<int> units;
  for (int number = first; trace.dump(number); number += step) {
    const DumpRecord dump = must(trace.dump(number));
    if (dump.compilation != must(trace.dump(member)).compilation)
      continue;
    units.push_back(dump.unit->id);
    if (dump.path.empty())
      break;
  }
  if (step < 0)
    std::ranges::reverse(units);
  return units;
}

std::vector<int> unitsOf(const std::vector<DumpRecord> &dumps) {
  std::vector<int> units;
  units.reserve(dumps.size());
  for (const DumpRecord &dump : dumps)
    units.push_back(dump.unit->id);
  return units;
}

TEST(ManyUnits, TheDumpsInForceAreThoseThatAWalkFinds) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const auto trace = traceOf(randomLog(random));
    for (int dump = 1; trace->dump(dump); ++dump) {
      ASSERT_EQ(unitsOf(must(trace->dumpsInForce(dump))), walkToWhole(*trace, dump, -1, dump));
      ASSERT_EQ(unitsOf(must(trace->dumpsAfter(dump))), walkToWhole(*trace, dump + 1, 1, dump));
    }
  }
}

TEST(ManyUnits, AUnitAloneIsAsItStandsInTheWholeProgram) {
  int compared = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto trace = traceOf(randomLog(random));
    for (const Stage &stage : trace->stages()) {
      const StageRecord record = must(trace->stageRecord(stage.index));
      for (const std::optional<Snapshot> &side : {record.before, record.after}) {
        if (!side || side->path.empty())
          continue;
        const ProgramState state = must(programAt(*trace, *side));
        ASSERT_EQ(must(mlirText(*trace, *side, Extent::Unit)),
                  must(renderWithAliases(trace->pieces(), *state.at(side->path), state.margins())))
            << "seed " << seed << ", stage " << stage.index;
        ++compared;
      }
    }
  }
  EXPECT_GT(compared, 1000);
}

/// Many kernels named `k`, and what the dumps of their passes should be judged.
struct Kernels {
  explicit Kernels(int count) : values(count) {
    std::string module = "module {\n";
    for (int number = 0; number < count; ++number)
      module += gpuModule(number, "k", std::to_string(values[number] = 10 * number), "  ");
    log = after("First", module + "}\n");
  }

  void run(std::string_view pass, int number, bool changes) {
    log += after(pass, function("k", std::to_string(values[number] += changes ? 1 : 0)));
    truth += changes ? 'c' : 'n';
  }

  std::vector<int> values;
  std::string log;
  std::string truth = "u";
};

TEST(ManyUnits, DuplicateSymbolsInTurnGetTheirVerdicts) {
  std::mt19937 random(1);
  Kernels kernels(200);
  for (int number = 0; number < 200; ++number)
    for (const char *pass : {"A", "B", "C"})
      kernels.run(pass, number, random() % 2 == 0);
  EXPECT_EQ(verdictsOf(*traceOf(kernels.log)), kernels.truth);
}

TEST(ManyUnits, InterleavedDuplicateSymbolsAreNeverAFalseNoOp) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    const int count = seed % 2 == 0 ? 40 : 152;
    Kernels kernels(count);
    for (int batch = 0; batch < count; batch += 4)
      for (const char *pass : {"A", "B", "C"}) {
        std::array order{0, 1, 2, 3};
        std::ranges::shuffle(order, random);
        for (const int thread : order)
          kernels.run(pass, batch + thread, random() % 4 == 0);
      }
    const std::string verdicts = verdictsOf(*traceOf(kernels.log));
    ASSERT_EQ(verdicts.size(), kernels.truth.size());
    for (size_t i = 0; i < verdicts.size(); ++i)
      ASSERT_TRUE(verdicts[i] != 'n' || kernels.truth[i] == 'n') << seed << ": stage " << i + 1;
  }
}

TEST(ManyUnits, AnUnnamedModuleIsFoundByItsOwnSymbolAmongCommonOnes) {
  constexpr int count = 200;
  const auto module = [](int number, std::string_view value, const std::string &indent) {
    return fmt::format("{0}module {{\n{1}{2}{0}}}\n", indent,
                       function(fmt::format("own{}", number), value, indent + "  "),
                       number % 2 == 0 ? function("common", "0", indent + "  ") : "");
  };
  std::string root = "module {\n";
  for (int number = 0; number < count; ++number)
    root += module(number, "0", "  ");
  std::string log = after("First", root + "}\n");
  std::string truth = "u";
  for (int number = count; number-- > 0;) {
    log += "// -----// IR Dump After A (a) //----- //\n" +
           module(number, number % 3 == 0 ? "1" : "0", "") + '\n';
    truth += number % 3 == 0 ? 'c' : 'n';
  }
  EXPECT_EQ(verdictsOf(*traceOf(log)), truth);
}

TEST(ManyUnits, AChainOfCalleesIsBorrowedInTheOrderOfNeed) {
  std::string log = after("A", function("f0", "@f1"));
  for (const char *name : {"unused", "f3", "f2", "f1"})
    log +=
        after("A", function(name, name[0] == 'f' ? fmt::format("@f{}", name[1] - '0' + 1) : "0"));
  EXPECT_THAT(must(replayModule(*traceOf(log), 1, Side::After)).borrowedSymbols,
              testing::ElementsAre("f1", "f2", "f3"));
}

TEST(ManyUnits, BlameTellsDuplicateSymbolsApart) {
  Kernels kernels(100);
  for (int number = 0; number < 100; ++number)
    kernels.run("A", number, true);
  const auto trace = traceOf(kernels.log);
  const Blame blame = must(blameStage(*trace, must(History::of(*trace)), 101, Extent::Whole));
  constexpr size_t linesEach = 5;
  for (size_t number = 0; number < 100; ++number)
    ASSERT_EQ(blame.lines.at(3 + linesEach * number).back().stage, number + 2);
}

} // namespace
} // namespace irscope::test
