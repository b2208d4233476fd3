#include "parser/split/Diagnostics.h"
#include "parser/split/LogSplitter.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;

std::string describe(std::string_view line) {
  const HeaderText header = findMlirHeader(line).value().header;
  return fmt::format("{}{}|{}|{}|{}|{}{}", header.phase == Phase::Before ? "before " : "",
                     header.pass, header.argument, header.operation, header.symbol, header.options,
                     header.failed ? " failed" : "");
}

std::string headerOf(std::string_view text) {
  return describe(fmt::format("// -----// IR Dump {} //----- //\r\n", text));
}

TEST(MlirHeader, ReadsEachForm) {
  EXPECT_EQ(headerOf("After CSE"), "CSE||||");
  EXPECT_EQ(headerOf("Before CSE (cse)"), "before CSE|cse|||");
  EXPECT_EQ(headerOf("After (anonymous namespace)::X Failed (x)"),
            "(anonymous namespace)::X|x||| failed");
  EXPECT_EQ(headerOf("After {anonymous}::X ()"), "{anonymous}::X||||");
  EXPECT_EQ(headerOf("After CSE (cse) ('builtin.module' operation)"), "CSE|cse|builtin.module||");
  EXPECT_EQ(headerOf("After CSE (cse) ('tt.func' operation: @zeros(0, 0) h)"),
            "CSE|cse|tt.func|zeros(0, 0) h|");
  EXPECT_EQ(headerOf("After Canon Failed: canonicalize{a=1 b=(c)}"),
            "Canon|canonicalize|||a=1 b=(c) failed");
  EXPECT_EQ(describe("// *** IR Dump After CSE *** ('func' operation: @f)\n"), "CSE||func|f|");
}

TEST(MlirHeader, IsNotFoundInAString) {
  EXPECT_FALSE(findMlirHeader(R"(x.y "// -----// IR Dump After A (a) //----- //")"));
  EXPECT_FALSE(findMlirHeader("// -----// LLVM IR Dump //----- //"));
}

/// Writes down what a splitter passes on.
struct Recorder : LogSink {
  std::vector<std::string> events;
  std::string bytes;

  Result<void> onDump(const RawDump &dump) override {
    events.push_back(fmt::format("{} {}{}: {}", dump.line, dump.header.pass,
                                 dump.damage == Damage::None ? "" : " damaged", dump.body));
    bytes.append(dump.headerText).append(dump.body);
    return {};
  }
  Result<void> onOther(std::string_view text, int64_t line) override {
    events.push_back(fmt::format("{} other: {}", line, text));
    bytes += text;
    return {};
  }
  Result<void> onForeign(std::string_view text, int64_t line) override {
    events.push_back(fmt::format("{} foreign: {}", line, text));
    bytes += text;
    return {};
  }
  void onMixing(int64_t firstLine, int64_t lastLine) override {
    events.push_back(fmt::format("{} mixed to {}", firstLine, lastLine));
  }
  void onWarning(Warning warning) override {
    events.push_back(fmt::format("{} warning", warning.line));
  }
};

Recorder split(std::string_view log, size_t chunkBytes = 1 << 20, size_t limit = 1 << 20) {
  Recorder recorder;
  LogSplitter splitter(recorder, {.maxBytes = limit});
  for (size_t at = 0; at < log.size(); at += chunkBytes)
    must(splitter.feed(log.substr(at, chunkBytes)));
  must(splitter.finish());
  return recorder;
}

const std::string rootBody =
    "#map = 1\nmodule {\n\n  x.y \"}\"\n} loc(#loc)\n#loc = loc(unknown)\n\n{-#\n a: 1\n#-}\n";
const std::string mixedLog = "chatter\ntest.py " + after("A", rootBody) + "#0 0x55 frame\n" +
                             after("B", "func.func private @f()\n") + "func.func @g() {\n}\n" +
                             after("C", "func.func @f() {\n  x.y") + after("D", "") + "tail";

TEST(LogSplitter, EndsEachDumpWhereItsIrDoes) {
  EXPECT_THAT(split(mixedLog).events,
              ElementsAre("1 other: chatter\n", "2 other: test.py ", "2 A: " + rootBody + "\n",
                          "14 other: #0 0x55 frame\n", "15 B: func.func private @f()\n\n",
                          "18 other: func.func @g() {\n}\n",
                          "20 C damaged: func.func @f() {\n  x.y\n", "23 D damaged: \n",
                          "25 other: tail"));
}

TEST(LogSplitter, TakesAnAliasThatSpansLines) {
  const std::string body = "#c = #a.list<8, [\n    dense<[1, 2]>,\n]>\nmodule {\n}\n";
  EXPECT_THAT(split(after("A", body)).events, ElementsAre("1 A: " + body + "\n"));
}

TEST(LogSplitter, KeepsTextAfterAHeaderThatHasNoIr) {
  const std::string log = "*** IR Dump After A on f omitted because no change ***; More\n";
  EXPECT_EQ(split(log).bytes, log);
}

TEST(LogSplitter, ChunksAndCutsLoseNothing) {
  EXPECT_TRUE(rc::check([] {
    const std::string log = mixedLog.substr(0, *rc::gen::inRange<size_t>(0, mixedLog.size() + 1));
    const Recorder chunked = split(log, *rc::gen::inRange<size_t>(1, 40));
    RC_ASSERT(chunked.events == split(log).events);
    RC_ASSERT(chunked.bytes == log);
  }));
}

TEST(LogSplitter, RefusesOnlyTheDumpPastTheLimit) {
  const std::string log = after("A", "module {\n  x.y \"" + std::string(500, 'a') + "\"\n}\n") +
                          after("B", "module {\n}\n");
  const Recorder recorder = split(log, 7, 100);
  EXPECT_EQ(recorder.events.front(), "1 A damaged: ");
  EXPECT_EQ(recorder.events.back(), "7 B: module {\n}\n\n\n");
  EXPECT_EQ(recorder.events.size(), 2U);
}

TEST(LogSplitter, DropsALongLinePastTheLimitAsItComes) {
  const std::string log = after("A", "module {\n  x.y \"" + std::string(3 << 20, 'a') + "\"\n}\n") +
                          "a.mlir:1:1: error: late\n" + after("B", "module {\n}\n");
  EXPECT_THAT(
      split(log, 1 << 16).events,
      ElementsAre("1 A damaged: ", "7 other: a.mlir:1:1: error: late\n", "8 B: module {\n}\n\n\n"));
}

TEST(LogSplitter, PutsForeignLinesAfterTheirDump) {
  const std::string log =
      after("A", "func.func @f() {\nninja: no work to do.\n  x.y\n}\n") + "the tail\n";
  for (const size_t chunkBytes : {1, 5, 1000})
    EXPECT_THAT(split(log, chunkBytes).events,
                ElementsAre("1 A: func.func @f() {\n  x.y\n}\n\n",
                            "3 foreign: ninja: no work to do.\n", "7 other: the tail\n"));
}

TEST(Diagnostics, KeepWhatTheyQuote) {
  std::vector<std::string> runs;
  for (const OutputRun &run : splitDiagnostics("make: error: not ours\n"
                                               "C:\\a.mlir:3:1: error: bad: thing\n  x.y\n  ^\n"
                                               "a.mlir:3:1: note: see current operation: \n"
                                               "\"x.y\"() ({\n  \"x.z\"()\n}) : () -> ()\n"
                                               "other\nloc(\"n\"): warning: hm\nerror: bare\n"))
    runs.push_back(fmt::format("{}|{}|{}|{}", run.severity, run.location, run.message,
                               std::ranges::count(run.text, '\n')));
  EXPECT_THAT(runs, ElementsAre("|||1", "error|C:\\a.mlir:3:1|bad: thing|3",
                                "note|a.mlir:3:1|see current operation:|4", "|||1",
                                "warning|loc(\"n\")|hm|1", "error||bare|1"));
}

} // namespace
} // namespace irscope::test
