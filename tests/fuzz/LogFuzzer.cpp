// A libFuzzer target: any bytes go through the lexers, and through ingest and every query on its
// trace.

#include "core/ir/Demangle.h"
#include "core/ir/IrLanguage.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/Brackets.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/history/Blame.h"
#include "core/query/history/Divergence.h"
#include "core/query/history/Explanation.h"
#include "core/query/history/OpCounts.h"
#include "core/query/history/TextSearch.h"
#include "parser/Ingest.h"
#include "parser/source/LogCleaner.h"
#include "tests/fuzz/Require.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <algorithm>
#include <span>

namespace irscope::test {
namespace {

/// An answer may be refused, but never because irscope itself or its trace is broken.
template <typename T> void requireAnswer(const Result<T> &result) {
  if (!result)
    require(result.error().kind != ErrorKind::Environment &&
                !result.error().message.ends_with("; ingest its log again"),
            result.error().message);
}

template <typename Lexer> void lex(std::string_view text) {
  std::string joined;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    require(!token.text.empty() && token.text.find('\n') == std::string_view::npos,
            "a token is within a line");
    joined += token.text;
  }
  std::string visible(text);
  for (std::string *each : {&joined, &visible})
    std::erase_if(*each, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  require(joined == visible, "the tokens cover the text");
}

void query(const Trace &trace, const Stage &stage) {
  demangle(stage.symbol);
  requireAnswer(diffStage(trace, stage.index, Extent::Unit, DiffMode::Structural));
  requireAnswer(diffStage(trace, stage.index, Extent::Whole,
                          stage.index % 2 == 0 ? DiffMode::Structural : DiffMode::Text));
  requireAnswer(dumpedText(trace, stage.index, Side::After));
  const Result<ReplayModule> module = replayModule(trace, stage.index, Side::After);
  requireAnswer(module);
  if (module)
    requireAnswer(irLanguage(stage.language).listSymbols(module->text));
}

void queryHistory(const Trace &trace) {
  const Result<History> history = History::of(trace);
  requireAnswer(history);
  if (!history)
    return;
  requireAnswer(explainFailure(trace, *history, {}));
  requireAnswer(findText(trace, *history, {"a"}));
  requireAnswer(countOperations(trace, *history, [](const Stage &, const OpCounts &) {}));
  requireAnswer(blameStage(trace, *history, trace.stages().back().index, Extent::Whole));
  const Result<CompileComparison> comparison =
      compareCompiles({trace, *history}, {trace, *history});
  requireAnswer(comparison);
  require(!comparison || !comparison->divergence, "a compile never parts from itself");
}

void read(std::string_view bytes) {
  constexpr size_t queriedStages = 3;
  static const ScratchFolder folder;
  const Result<void> ingested = ingest(folder.write("log", bytes), folder / "trace");
  requireAnswer(ingested);
  if (!ingested)
    return;
  const std::shared_ptr<const Trace> trace = must(Trace::open(folder / "trace"));
  must(trace->diagnostics());
  for (const Stage &stage :
       std::span(trace->stages()).last(std::min(trace->stages().size(), queriedStages)))
    query(*trace, stage);
  queryHistory(*trace);

  std::string cleaned;
  LogCleaner cleaner([&](std::string_view text) -> Result<void> {
    cleaned += text;
    return {};
  });
  must(cleaner.feed(bytes));
  must(cleaner.finish());
  std::string exported;
  must(trace->exportLog([&](std::string_view text) { exported += text; }));
  // Other programs' lines move to the end of their dump, with a warning.
  if (!trace->warnings().empty()) {
    std::ranges::sort(cleaned);
    std::ranges::sort(exported);
  }
  // An archive starts with a byte that no log does.
  require(exported == cleaned || bytes.find_first_of("/;#*") != 0, "the trace gives the log back");
}

} // namespace
} // namespace irscope::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace irscope;
  const std::string_view bytes(reinterpret_cast<const char *>(data), size);
  test::lex<MlirLexer>(bytes);
  test::lex<LlvmLexer>(bytes);
  findUnbalancedBrackets(bytes);
  test::read(bytes);
  return 0;
}
