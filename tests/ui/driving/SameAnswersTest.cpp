#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/support/Process.h"
#include "tests/ui/driving/WindowTest.h"
#include "ui/common/Listing.h"
#include "ui/common/Pane.h"
#include "ui/replay/HeatMap.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRegularExpression>

namespace irscope::ui {
namespace {

using namespace testing;
using Words = std::vector<std::string>;

/// A function that stores two floats.
std::string storing(const std::string &first, const std::string &second = "1.0",
                    const std::string &name = "f", int place = 1) {
  return fmt::format(R"(func.func @{}(%out: memref<2xf32>) {{
  %c0 = arith.constant 0 : index
  %place = arith.constant {} : index
  %first = arith.constant {} : f32
  %second = arith.constant {} : f32
  memref.store %first, %out[%c0] : memref<2xf32>
  memref.store %second, %out[%place] : memref<2xf32>
  return
}}
)",
                     name, place, first, second);
}

const std::string unreadable = "func.func @f() {\n  private_dialect.op\n  return\n}\n";

/// Its callee is only declared, so a replay is approximate.
const std::string callingOut = R"(module {
  func.func private @outside(i32)
  func.func @f(%n: i32) {
    func.call @outside(%n) : (i32) -> ()
    return
  }
}
)";

/// Puts one question to the window and to the real `irscope`.
class SameAnswers : public WindowTest {
protected:
  std::string log() const { return folder / "passes.log"; }

  /// Without a banner, or with a grey one, the window has nothing to say against its answer.
  Tone toneOfBanner(const char *name) {
    const Banner &shown = find<Banner>(name);
    return shown.isVisible() && shown.notice().tone != Tone::Neutral ? shown.notice().tone
                                                                     : Tone::Success;
  }

  Tone toneOfList(const char *name) {
    const Tone tone = find<Listing>(name).remarkTone();
    return tone == Tone::Neutral ? Tone::Success : tone;
  }

  static test::Finished expectBoth(Status status, Tone shown, const Words &command) {
    const test::Finished finished = test::runIrscope(command);
    EXPECT_EQ(shown, toneOf(status)) << PrintToString(command);
    EXPECT_EQ(finished.status, exitStatus(status)) << PrintToString(command) << finished.err;
    return finished;
  }

  std::string summaryOf(const char *list) {
    QWidget *pane = &find(list);
    while (dynamic_cast<Pane *>(pane) == nullptr)
      pane = pane->parentWidget();
    return static_cast<Pane *>(pane)->summary().toStdString();
  }

  QAction &command(const char *start) {
    for (QAction *action : window->findChildren<QAction *>())
      if (action->iconText().startsWith(start))
        return *action;
    throw std::runtime_error(std::string("no command starts with ") + start);
  }

  void save(const char *start, const std::filesystem::path &path) {
    chooseFile(path, [&] { command(start).trigger(); });
  }

  void useEmulator() {
    press(Qt::Key_R);
    QTest::keyClick(&find<QComboBox>("device"), Qt::Key_End);
  }

  /// Runs it in the place of the stage, and gives a file that holds it.
  std::string runEdit(const std::string &text) {
    auto &editor = find<QPlainTextEdit>("editor");
    editor.selectAll();
    editor.insertPlainText(QString::fromStdString(text));
    press(Qt::Key_F5);
    return folder.write("edit.mlir", text);
  }

  static std::map<std::string, std::string> filesIn(const std::filesystem::path &path) {
    std::map<std::string, std::string> files;
    for (const auto &file : std::filesystem::directory_iterator(path))
      files[file.path().filename()] = readFile(file).value();
    return files;
  }
};

TEST(Statuses, EachHasItsExitStatusAndTone) {
  for (const auto &[status, exit, tone] : {std::tuple{Status::Done, 0, Tone::Success},
                                           {Status::Qualified, 0, Tone::Info},
                                           {Status::CompileFailed, 0, Tone::Error},
                                           {Status::Finding, 1, Tone::Error},
                                           {Status::BadInput, 2, Tone::Warning},
                                           {Status::Incomplete, 3, Tone::Warning},
                                           {Status::Failed, 4, Tone::Error}}) {
    EXPECT_EQ(exitStatus(status), exit);
    EXPECT_EQ(toneOf(status), tone);
  }
  // The workers exit by a failure's kind alone.
  for (const ErrorKind kind : {ErrorKind::BadInput, ErrorKind::Unsupported, ErrorKind::Fault,
                               ErrorKind::Timeout, ErrorKind::Environment, ErrorKind::Cancelled})
    EXPECT_EQ(exitStatus(statusOf(kind)), exitStatus(kind));
}

TEST_F(SameAnswers, Passes) {
  open(log());
  expectBoth(Status::BadInput, toneOfBanner("notice"), {"passes", log()});
  openText(fiveStages());
  expectBoth(Status::Done, toneOfBanner("notice"), {"passes", log()});
  press(Qt::Key_8, Qt::AltModifier);
  expectBoth(Status::Done, toneOfList("phases"), {"passes", log(), "--outline"});
}

TEST_F(SameAnswers, ControlFlowAndLinks) {
  openText(dump("A", storing("1.0")) + dump("B", storing("2.0")) + dump("C", unreadable));
  press(Qt::Key_G, Qt::ShiftModifier);
  expectBoth(Status::Done, toneOfBanner("flowBanner"), {"cfg", log(), "2"});
  EXPECT_THAT(test::runIrscope({"cfg", log(), "2"}).out, HasSubstr(summaryOf("flowGraph")));
  goTo(1);
  expectBoth(Status::Qualified, toneOfBanner("flowBanner"), {"cfg", log(), "1"});
  press(Qt::Key_S);
  click(*code().viewport(), positionOf("%first = "));
  const std::string printed =
      expectBoth(Status::Done, toneOfBanner("sourceBanner"), {"show", log(), "1", "--line", "4"})
          .out;
  EXPECT_THAT(column("counterparts", 1), ElementsAre(EndsWith("edited"), HasSubstr("2.0")));
  for (const std::string &row : column("counterparts", 1))
    EXPECT_THAT(printed, HasSubstr(row));
  goTo(3);
  click(find("flowCount"));
  expectBoth(Status::Incomplete, toneOfBanner("flowBanner"), {"cfg", log(), "3", "--counts"});
}

TEST_F(SameAnswers, ShowOutlineDiffAndBlame) {
  openText(fiveStages() + dumpBefore("F", function(9, {1, 7})));
  goTo(3);
  expectBoth(Status::Done, toneOfBanner("stageBanner"), {"diff", log(), "3"});
  EXPECT_EQ(textOf("stageCode"), test::runIrscope({"show", log(), "3"}).out);
  press(Qt::Key_B);
  expectBoth(Status::Done, toneOfBanner("stageBanner"), {"blame", log(), "3"});
  press(Qt::Key_O);
  expectBoth(Status::Done, toneOfList("outline"), {"outline", log(), "3"});
  goTo(1);
  expectBoth(Status::Qualified, toneOfBanner("stageBanner"), {"diff", log(), "1"});

  // The log ends before stage 6 has a result.
  press(Qt::Key_P, Qt::ShiftModifier);
  goTo(6);
  expectBoth(Status::Incomplete, toneOfBanner("stageBanner"), {"diff", log(), "1", "6"});
  press(Qt::Key_E);
  expectBoth(Status::Incomplete, toneOfBanner("editBanner"), {"show", log(), "6"});
}

TEST_F(SameAnswers, Explain) {
  openText(fiveStages());
  press(Qt::Key_1, Qt::AltModifier);
  EXPECT_EQ(expectBoth(Status::Done, toneOfBanner("failureBanner"), {"explain", log()}).out,
            std::string(trim(banner("failureBanner"))) + ".\n");
  openText(dump("A", function(1)) + "in.mlir:2:3: error: illegal\n" +
           dump("B Failed", function(1)));
  expectBoth(Status::CompileFailed, toneOfBanner("failureBanner"), {"explain", log()});
  expectBoth(Status::CompileFailed, toneOfBanner("stageBanner"), {"diff", log(), "2"});
}

TEST_F(SameAnswers, Compare) {
  const auto compiled = [&](const std::string &program, const Words &flags) {
    Words words{"mlir-opt-22", "--cse", "--canonicalize", "--mlir-print-ir-after-all"};
    words.insert(words.end(), flags.begin(), flags.end());
    return test::runProgram(words, program).err;
  };
  const std::string ours = compiled(storing("2.0"), {});
  const auto compare = [&](Status status, const std::string &theirs) {
    const std::string other = folder.write("other.log", theirs);
    window->openLog({folder.write("passes.log", ours).c_str()}, other.c_str());
    settle();
    return expectBoth(status, toneOfBanner("compareBanner"), {"compare", log(), other});
  };
  compare(Status::Done, ours);
  compare(Status::Finding, compiled(storing("3.0"), {}));
  compare(Status::BadInput, "This is no log.\n");

  const char *remedy = "give both compiles --mlir-print-op-generic";
  EXPECT_THAT(
      compare(Status::Incomplete, compiled(storing("2.0"), {"--mlir-print-op-generic"})).err,
      HasSubstr(remedy));
  EXPECT_THAT(banner("compareBanner"), AllOf(StartsWith("Only partly"), HasSubstr(remedy)));

  const char *counts = "(A has 1, and B has 2)";
  EXPECT_THAT(compare(Status::Qualified, ours + compiled(storing("2.0", "1.0", "g"), {})).out,
              HasSubstr(counts));
  EXPECT_THAT(banner("compareBanner"), HasSubstr(counts));
}

TEST_F(SameAnswers, Find) {
  openText(fiveStages());
  press(Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
  click(find("regular"), {8, 8});
  type("pattern", "new");
  expectBoth(Status::Done, toneOfList("sightings"), {"find", log(), "new"});
  type("pattern", "new(");
  expectBoth(Status::BadInput, toneOfList("sightings"), {"find", log(), "new("});
}

TEST_F(SameAnswers, NoOps) {
  openText(fiveStages());
  press(Qt::Key_4, Qt::AltModifier);
  EXPECT_THAT(expectBoth(Status::Done, toneOfList("noOps"), {"noops", log()}).out,
              EndsWith('\n' + summaryOf("noOps") + '\n'));
  chooseFile(folder / "noops.csv", [&] { click(find("exportNoOps")); });
  EXPECT_EQ(expectBoth(Status::Done, toneOfBanner("notice"), {"noops", log(), "--csv"}).out,
            readFile(folder / "noops.csv").value());
}

TEST_F(SameAnswers, Stats) {
  // Stage 2 is the first to show @g, which is no change of its own.
  openText(dump("A", function(3)) + dump("A", function(5, {}, "g")) + dump("B", function(1)));
  press(Qt::Key_C);
  for (const auto &[stage, row] : {std::pair{2, "8 +test.op"}, {3, "6 +-2 +test.op"}}) {
    goTo(stage);
    EXPECT_THAT(
        expectBoth(Status::Done, toneOfList("counts"), {"stats", log(), std::to_string(stage)}).out,
        ContainsRegex(row));
    EXPECT_EQ(cell("counts", 0, 1) + cell("counts", 0, 2), stage == 2 ? "8" : "6−2");
  }
}

TEST_F(SameAnswers, Exports) {
  openText(dumpBefore("CSE", storing("2.0")) + dump("CSE", storing("3.0")));
  const std::string theirs = folder / "theirs";
  const auto both = [&](Status status, const char *item, const Words &words) {
    const std::filesystem::path ours = folder / (item + std::string(".out"));
    save(item, ours);
    expectBoth(status, toneOfBanner("notice"), words);
    EXPECT_EQ(readFile(ours).value(), readFile(theirs).value()) << item;
  };
  both(Status::Done, "Report as HTML", {"export", log(), "--html", "-o", theirs});
  both(Status::Done, "The Log", {"export", log(), "--log", "-o", theirs});
  both(Status::Qualified, "Reproducer", {"export", log(), "--reproducer", "1", "-o", theirs});
  both(Status::Qualified, "Pipeline", {"export", log(), "--pipeline", "-o", theirs});
  both(Status::Done, "Bundle", {"bundle", log(), "1", "-o", theirs});

  save("The Trace", folder / "ours.irdb");
  expectBoth(Status::Done, toneOfBanner("notice"), {"ingest", log(), "-o", folder / "theirs.irdb"});
  std::filesystem::create_directory(folder / "a");
  save("Every Stage", folder / "a");
  expectBoth(Status::Done, toneOfBanner("notice"), {"export", log(), "--stages", folder / "b"});
  EXPECT_EQ(filesIn(folder / "a"), filesIn(folder / "b"));

  openText(dump("A", unreadable));
  save("Reproducer", folder / "none");
  expectBoth(Status::Incomplete, toneOfBanner("notice"), {"export", log(), "--reproducer", "1"});
  save("Bundle", folder / "none");
  expectBoth(Status::Incomplete, toneOfBanner("notice"), {"bundle", log(), "1", "-o", theirs});
}

TEST_F(SameAnswers, ThePipelineHasTheWarningsOfEveryCompilation) {
  openText(dump("CSE", storing("2.0")) +
           "; *** IR Dump After InstCombinePass on g ***\ndefine void @g() {\n  ret void\n}\n");
  save("Pipeline", folder / "pipeline.txt");
  const char *ofTheSecond = "LLVM's log lacks the options";
  EXPECT_THAT(
      expectBoth(Status::Qualified, toneOfBanner("notice"), {"export", log(), "--pipeline"}).err,
      HasSubstr(ofTheSecond));
  EXPECT_THAT(banner("notice"), HasSubstr(ofTheSecond));
}

TEST_F(SameAnswers, Ptx) {
  openText(dump("A", storing("2.0")));
  press(Qt::Key_X);
  EXPECT_THAT(textOf("ptx"), HasSubstr("host_f"));
  expectBoth(Status::Done, toneOfBanner("ptxBanner"), {"ptx", log(), "1", "--host"});
  openText(dump("A", unreadable));
  expectBoth(Status::Incomplete, toneOfBanner("ptxBanner"), {"ptx", log(), "1"});
}

TEST_F(SameAnswers, Replay) {
  const Words replay{"replay", log(), "1", "--device=cpu"};
  for (const auto &[status, program] : {std::pair{Status::Done, storing("2.0")},
                                        {Status::Qualified, callingOut},
                                        {Status::Finding, storing("2.0", "1.0", "f", 99)},
                                        {Status::Incomplete, unreadable}}) {
    openText(dump("A", program));
    if (status == Status::Done)
      useEmulator();
    press(Qt::Key_F5);
    expectBoth(status, toneOfBanner("replayBanner"), replay);
  }
  openText(dump("A", "func.func @f(%a: memref<?xf32>) {\n  return\n}\n"));
  press(Qt::Key_F5);
  expectBoth(Status::BadInput, toneOfBanner("replayBanner"), replay);
}

TEST_F(SameAnswers, Values) {
  for (const auto &[status, place] : {std::pair{Status::Done, 1}, {Status::Finding, 99}}) {
    openText(dump("A", storing("2.5", "1.0", "f", place)));
    if (status == Status::Done)
      useEmulator();
    press(Qt::Key_F5);
    press(Qt::Key_V);
    click(*code().viewport(), positionOf("memref.store %first", "%first"));
    EXPECT_EQ(cell("valueSamples", 0, 4), "2.5");
    chooseFile(folder / "a.npy", [&] { click(find("saveValues")); });
    expectBoth(status, toneOfBanner("valuesBanner"),
               {"values", log(), "1", "--line=4", "-o", folder / "b.npy"});
    EXPECT_EQ(readFile(folder / "a.npy").value(), readFile(folder / "b.npy").value());
    std::filesystem::remove(folder / "a.npy");
  }
  click(*code().viewport(), positionOf("return"));
  expectBoth(Status::BadInput, toneOfBanner("valuesBanner"), {"values", log(), "1", "--line=8"});
}

TEST_F(SameAnswers, SavedOutputsHaveTheTensorsThatWentIn) {
  openText(dump("A", "func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> {\n"
                     "  return %a : tensor<2xf32>\n}\n"));
  useEmulator();
  press(Qt::Key_F5);
  std::filesystem::create_directory(folder / "a");
  save("Outputs", folder / "a");
  expectBoth(Status::Done, toneOfBanner("notice"),
             {"replay", log(), "1", "--device=cpu", "-o", folder / "b"});
  EXPECT_THAT(filesIn(folder / "a"), AllOf(Contains(Key("arg0.npy")), filesIn(folder / "b")));
}

TEST_F(SameAnswers, ReplayOfAnEdit) {
  const auto both = [&](Status status, const std::string &edit, const std::string &runner = {}) {
    find<QLineEdit>("runner").setText(runner.c_str());
    const std::string file = runEdit(edit);
    std::filesystem::remove(folder / "ran");
    expectBoth(status, toneOfBanner("replayBanner"),
               {"replay", log(), "1", "--device=cpu", "--edit", file, "--runner", runner});
  };
  openText(dump("A", storing("2.0")));
  useEmulator();
  press(Qt::Key_E);
  both(Status::Done, storing("2.00"));
  both(Status::Finding, storing("3.0"));
  // This runner serves the edit, and has gone by the time of the original.
  both(Status::Failed, storing("3.0"),
       fmt::format("sh -c 'mkdir {} && exec {} \"$@\"' sh", (folder / "ran").string(),
                   test::buildPath("bin/irscope-run").string()));

  openText(dump("A", storing("2.0", "1.0", "f", 99)));
  both(Status::Incomplete, storing("2.0"));
}

TEST_F(SameAnswers, Bisect) {
  const std::string input = dumpBefore("A", storing("2.0"));
  for (const auto &[status, text] : {std::pair{Status::Done, input + dump("A", storing("2.0"))},
                                     {Status::Finding, input + dump("A", storing("3.0"))},
                                     {Status::Incomplete, input + dump("A", unreadable)}}) {
    openText(text);
    if (status == Status::Done)
      useEmulator();
    press(Qt::Key_F6);
    expectBoth(status, toneOfBanner("bisectBanner"), {"bisect", log(), "--device=cpu"});
  }
  find<QLineEdit>("bisectAtol").setText("much");
  press(Qt::Key_F6);
  expectBoth(Status::BadInput, toneOfBanner("bisectBanner"), {"bisect", log(), "--atol=much"});
}

TEST_F(SameAnswers, BugReport) {
  openText(dumpBefore("CSE", storing("2.0")) + dump("CSE", storing("3.0")));
  useEmulator();
  press(Qt::Key_F6);
  chooseFile(folder / "ours.html", [&] { click(find("bisectReport")); });
  expectBoth(Status::Finding, toneOfBanner("bisectBanner"),
             {"bisect", log(), "--device=cpu", "--report", folder / "theirs.html"});
  // The second bisection finds the first one's answers in the cache.
  const auto pageOf = [&](const char *name) {
    return QString::fromStdString(readFile(folder / name).value())
        .remove(QRegularExpression("Device: .*"))
        .toStdString();
  };
  EXPECT_THAT(pageOf("ours.html"), HasSubstr("<h1>Culprit: Stage 1"));
  EXPECT_EQ(pageOf("ours.html"), pageOf("theirs.html"));
}

TEST_F(SameAnswers, BisectChecksEveryEntryUnlessToldOtherwise) {
  const auto module = [](const char *value) {
    return "module {\n" + storing("2.0") + storing(value, "1.0", "g") + "}\n";
  };
  openText(dumpBefore("A", module("2.0")) + dump("A", module("3.0")));
  useEmulator();
  ASSERT_EQ(find<QComboBox>("entry").currentText(), "@f");
  press(Qt::Key_F6);
  expectBoth(Status::Finding, toneOfBanner("bisectBanner"), {"bisect", log(), "--device=cpu"});

  click(find("bisectOptions"));
  click(find("bisectOneEntry"), {8, 8});
  press(Qt::Key_F6);
  expectBoth(Status::Done, toneOfBanner("bisectBanner"),
             {"bisect", log(), "--device=cpu", "--entry=f"});
}

TEST_F(SameAnswers, TheElementsThatDifferAreThoseThatTheBisectionCounted) {
  openText(dumpBefore("A", storing("2.0", "1.0")) + dump("A", storing("2.5", "9.0")));
  useEmulator();
  find<QLineEdit>("bisectAtol").setText("1");
  press(Qt::Key_F6);
  EXPECT_THAT(expectBoth(Status::Finding, toneOfBanner("bisectBanner"),
                         {"bisect", log(), "--device=cpu", "--atol=1"})
                  .out,
              HasSubstr("1 of 2 elements differs"));
  click(find("bisectDifferences"));
  EXPECT_THAT(label("outputSummary"), StartsWith("1 element differs")) << banner("replayBanner");
  const uchar *map = find<HeatMap>("heatMap").picture().image.constScanLine(0);
  EXPECT_EQ(map[0], HeatMap::Same);
  EXPECT_EQ(map[1], HeatMap::Differs);
}

TEST_F(SameAnswers, Doctor) {
  command("Devices and Tools").trigger();
  settle();
  const std::string rows = expectBoth(Status::Done, toneOfBanner("notice"), {"doctor"}).out;
  ASSERT_THAT(rows, AllOf(HasSubstr("libdevice"), HasSubstr("older MLIR")));
  for (const std::string_view row : splitLines(rows))
    EXPECT_THAT(banner("notice"),
                HasSubstr(fmt::format("{}: {}", trim(row.substr(0, 12)), row.substr(13))));

  // In this folder, both lack the workers.
  std::filesystem::copy(test::buildPath("bin/irscope"), folder.path());
  makeWindow(folder.path());
  command("Devices and Tools").trigger();
  settle();
  EXPECT_EQ(toneOfBanner("notice"), toneOf(Status::Failed));
  EXPECT_EQ(test::runProgram({folder / "irscope", "doctor"}).status, exitStatus(Status::Failed));
}

} // namespace
} // namespace irscope::ui
