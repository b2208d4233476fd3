// Times the window as a user feels it: from a key press until the answer has been painted.
// Prints a line of JSON for each log named, or for two made-up ones of 100,000 lines.
// Times are in ms.

#include "core/support/Files.h"
#include "ui/MainWindow.h"
#include "ui/code/CodeView.h"
#include "ui/common/FlatStyle.h"

#include <QApplication>
#include <QLoggingCategory>
#include <QPlainTextEdit>
#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include <ctime>
#include <fstream>

namespace irscope::ui {
namespace {

using Json = nlohmann::ordered_json;

double millisecondsOf(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/// How long this thread has been ready to run, but without a processor.
double queuedMilliseconds() {
  double runningNs = 0;
  double queuedNs = 0;
  std::ifstream("/proc/thread-self/schedstat") >> runningNs >> queuedNs;
  return queuedNs / 1e6;
}

class Bench {
public:
  Bench() {
    window_.resize(1366, 768);
    window_.show();
    window_.activateWindow();
    QObject::connect(&code_, &CodeView::documentChanged, &window_,
                     [this] { answered_ = answered_ || !code_.document().diff.rows.empty(); });
    // Wakes the loop, so that a pause shows as a late tick.
    QObject::connect(&heartbeat_, &QTimer::timeout, &window_, [this] { noteBeat(); });
    heartbeat_.start(2);
  }

  /// Opens a log that is in no cache.
  Json open(const QString &log) {
    noteBeat();
    longestPause_ = longestOwnPause_ = 0;
    const double start = millisecondsOf(CLOCK_MONOTONIC);
    window_.openLog({log});
    awaitAnswer();
    const double first = millisecondsOf(CLOCK_MONOTONIC) - start;
    waitUntil([&] { return !window_.windowTitle().contains("(its start)"); });
    const double whole = millisecondsOf(CLOCK_MONOTONIC) - start;
    waitUntil([&] { return !window_.busy(); });
    return {{"firstStage", first},
            {"allStages", whole},
            {"allFigures", millisecondsOf(CLOCK_MONOTONIC) - start},
            {"longestPause", longestPause_},
            {"longestOwnPause", longestOwnPause_}};
  }

  void press(Qt::Key key) {
    QTest::keyClick(window_.windowHandle(), key);
    waitUntil([&] { return !window_.busy(); });
  }

  /// Goes to stage 1, then steps through at most `count` more. In a hurry, each key follows the
  /// last answer at once, which leaves the window no time to read ahead.
  Json step(int count, bool inAHurry = false) {
    press(Qt::Key_G);
    press(Qt::Key_1);
    press(Qt::Key_Return);
    std::vector<double> wall;
    std::vector<double> processor;
    SharedDocument largest = code_.sharedDocument();
    while (std::ssize(wall) < count) {
      const int stage = window_.selectedStage();
      answered_ = false;
      const double start = millisecondsOf(CLOCK_MONOTONIC);
      const double used = millisecondsOf(CLOCK_PROCESS_CPUTIME_ID);
      QTest::keyClick(window_.windowHandle(), Qt::Key_J);
      if (window_.selectedStage() == stage)
        break;
      awaitAnswer();
      wall.push_back(millisecondsOf(CLOCK_MONOTONIC) - start);
      processor.push_back(millisecondsOf(CLOCK_PROCESS_CPUTIME_ID) - used);
      waitUntil([&] { return inAHurry || !window_.busy(); });
      if (code_.document().diff.rows.size() > largest->diff.rows.size())
        largest = code_.sharedDocument();
    }
    return {{"count", wall.size()},
            {"wall", spreadOf(wall)},
            {"processor", spreadOf(processor)},
            {"baseline", timePlainEditor(largest->text(Side::After))}};
  }

private:
  static Json spreadOf(std::vector<double> times) {
    std::ranges::sort(times);
    return times.empty() ? Json()
                         : Json{{"median", times[times.size() / 2]}, {"worst", times.back()}};
  }

  /// The baseline: what Qt's own editor takes to show a text, with no diff and no colours.
  double timePlainEditor(const std::string &text) {
    QPlainTextEdit editor;
    editor.setFont(code_.font());
    editor.resize(code_.size());
    const double start = millisecondsOf(CLOCK_MONOTONIC);
    editor.setPlainText(QString::fromStdString(text));
    editor.grab();
    return millisecondsOf(CLOCK_MONOTONIC) - start;
  }

  static void waitUntil(const std::function<bool()> &done) {
    while (!done())
      QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // Layouts and painting are posted.
    QCoreApplication::processEvents();
    QCoreApplication::processEvents();
  }

  void awaitAnswer() {
    waitUntil([&] { return answered_ || !window_.busy(); });
  }

  void noteBeat() {
    const double now = millisecondsOf(CLOCK_MONOTONIC);
    const double pause = now - std::exchange(lastBeat_, now);
    const double queued = queuedMilliseconds();
    longestPause_ = std::max(longestPause_, pause);
    longestOwnPause_ =
        std::max(longestOwnPause_, pause - (queued - std::exchange(lastQueued_, queued)));
  }

  MainWindow window_;
  CodeView &code_ = *window_.findChild<CodeView *>("stageCode");
  QTimer heartbeat_;
  bool answered_ = false;
  double lastBeat_ = 0;
  double lastQueued_ = 0;
  double longestPause_ = 0;
  double longestOwnPause_ = 0;
};

/// Dumps of a module of 100,000 lines in 1,000 functions. Every other pass edits a line in each
/// of `edited` of them.
std::string largeModuleLog(int edited) {
  constexpr int passes = 20;
  std::string log;
  for (int pass = 0; pass <= passes; ++pass) {
    log += fmt::format("// -----// IR Dump After Pass{0} (pass-{0}) //----- //\nmodule {{\n", pass);
    for (int function = 0; function < 1000; ++function) {
      log += fmt::format("  func.func @f{}(%arg0: tensor<{}x64xf32>) {{\n", function, function + 1);
      for (int line = 0; line < 97; ++line)
        log += fmt::format("    %{} = arith.{} %arg0, %{} : tensor<{}x64xf32>\n", line,
                           line < pass / 2 && function % (1000 / edited) == 0 ? "mulf" : "addf",
                           line == 0 ? "arg0" : std::to_string(line - 1), function + 1);
      log += "    return\n  }\n";
    }
    log += "}\n\n";
  }
  return log;
}

} // namespace
} // namespace irscope::ui

int main(int argc, char **argv) {
  using namespace irscope::ui;
  const QTemporaryDir home;
  for (const char *variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME"})
    qputenv(variable, home.path().toLocal8Bit());
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
    qputenv("QT_QPA_PLATFORM", "offscreen");
  // The offscreen platform warns of each call that only a window manager would heed.
  QLoggingCategory::setFilterRules("default.warning=false");
  const QApplication application(argc, argv);
  QApplication::setStyle(makeFlatStyle());
  chooseTheme(Theme::Light);

  QStringList logs = QApplication::arguments().mid(1);
  if (logs.empty()) {
    for (const int edited : {10, 1000}) {
      logs << home.filePath(QString("100000-lines-%1-functions-edited.log").arg(edited));
      if (const auto written =
              irscope::writeFile(logs.back().toStdString(), largeModuleLog(edited));
          !written)
        qFatal("%s", written.error().message.c_str());
    }
  }
  for (const QString &log : logs) {
    Bench bench;
    Json report{{"log", nameOfFile(log).toStdString()},
                {"opening", bench.open(log)},
                {"unitSteps", bench.step(200)}};
    bench.press(Qt::Key_M);
    report["moduleSteps"] = bench.step(200);
    report["hurriedModuleSteps"] = bench.step(200, true);
    fmt::print("{}\n", report.dump());
  }
}
