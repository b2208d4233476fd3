// Skipping the units that earlier dumps showed must change nothing.

#include "core/support/Text.h"
#include "parser/split/mlir/MlirSplitter.h"
#include "tests/parser/Logs.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <gtest/gtest.h>

#include <random>

namespace irscope::test {
namespace {

std::string describe(const Unit &unit, PieceWriter &pieces) {
  std::string text = fmt::format("<{} {} {}>{}", unit.operation, unit.symbol, unit.flags,
                                 must(pieces.read(unit.head)));
  for (const UnitPtr &child : unit.children)
    text += describe(*child, pieces);
  return text + "</>" + must(pieces.read(unit.tail));
}

std::string describe(const Result<SplitDump> &dump, PieceWriter &pieces) {
  if (!dump)
    return dump.error().message;
  must(pieces.flush());
  return fmt::format("{}|{}|{} {} {}", must(pieces.read(dump->margins.prologue)),
                     describe(*dump->unit, pieces), dump->hasDefinitions, dump->spacedLikeRoot,
                     dump->operationKinds.to_string());
}

/// Drops a line, or repeats one elsewhere, which may put a function inside another.
std::string damaged(std::string_view body, std::mt19937 &random) {
  std::vector<std::string_view> lines = splitLines(body);
  const std::string_view other = lines[random() % lines.size()];
  const auto place = lines.begin() + random() % lines.size();
  if (random() % 2 == 0)
    lines.erase(place);
  else
    lines.insert(place, other);
  std::string text;
  for (const std::string_view line : lines)
    text.append(line).append("\n");
  return text;
}

TEST(KnownUnits, GiveWhatLexingTheWholeDumpDoes) {
  const ScratchFolder folder;
  const std::unique_ptr<TraceWriter> writer = must(TraceWriter::create(folder / "a"));
  const std::unique_ptr<TraceWriter> plainWriter = must(TraceWriter::create(folder / "b"));
  MlirSplitter remembering(*writer);
  std::mt19937 random(1);
  int compared = 0;
  for (const char *program : {"functions", "namesakes"})
    for (const char *form : {"--verify-each", "--mlir-print-op-generic", "--mlir-print-debuginfo"})
      for (const std::string &dump :
           cutAtHeaders(runMlirOpt(fmt::format("tests/parser/programs/{}.mlir", program),
                                   "any(cse,canonicalize),symbol-dce",
                                   {"--mlir-print-ir-after-all", "--mlir-print-ir-module-scope",
                                    "--mlir-disable-threading", form}))) {
        const std::string body = dump.substr(dump.find('\n') + 1);
        for (const std::string &text : {body, damaged(body, random), damaged(body, random)}) {
          ASSERT_EQ(describe(remembering.split(text, false), writer->pieces()),
                    describe(MlirSplitter(*plainWriter).split(text, false), plainWriter->pieces()));
          ++compared;
        }
      }
  EXPECT_GT(compared, 100);
}

} // namespace
} // namespace irscope::test
