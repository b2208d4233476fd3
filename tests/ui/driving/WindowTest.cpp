#include "tests/ui/driving/WindowTest.h"

#include "ui/common/Settings.h"
#include "ui/common/Widgets.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>

namespace irscope::ui {
namespace {

std::string dumpAt(const char *moment, const std::string &pass, const std::string &ir) {
  const QString argument = QString::fromStdString(pass).section(' ', 0, 0).toLower();
  return fmt::format("// -----// IR Dump {} {} ({}) //----- //\n{}\n", moment, pass,
                     argument.toStdString(), ir);
}

} // namespace

void WindowTest::SetUp() {
  forgetSettings();
  makeWindow();
}

void WindowTest::makeWindow(const std::filesystem::path &programFolder) {
  window = std::make_unique<MainWindow>(programFolder);
  for (const QAbstractItemView *view : window->findChildren<QAbstractItemView *>())
    if (!view->objectName().isEmpty())
      new QAbstractItemModelTester(
          view->model(), QAbstractItemModelTester::FailureReportingMode::Warning, view->model());
  window->resize(1366, 768);
  window->show();
  window->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), patienceMs));
}

bool WindowTest::eventually(const std::function<bool()> &holds) {
  return QTest::qWaitFor(holds, patienceMs);
}

void WindowTest::settle() {
  // A pane learns that it is in sight from a posted layout.
  QCoreApplication::processEvents();
  ASSERT_TRUE(eventually([this] { return !window->busy(); }));
  QCoreApplication::processEvents();
}

void WindowTest::open(const std::filesystem::path &log) {
  window->openLog({log.c_str()});
  settle();
}

void WindowTest::openSample(const std::string &name) {
  open(test::sourcePath("sample_dumps/" + name));
}

void WindowTest::openText(const std::string &log) {
  open(folder.write("passes.log", log));
}

void WindowTest::tap(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window->windowHandle(), key, modifiers);
}

void WindowTest::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  tap(key, modifiers);
  settle();
}

void WindowTest::type(std::string_view text) {
  for (const char character : text)
    QTest::keyClick(window->windowHandle(), character);
  settle();
}

void WindowTest::type(const char *field, std::string_view text) {
  find(field).setFocus();
  tap(Qt::Key_A, Qt::ControlModifier);
  tap(Qt::Key_Delete);
  type(text);
}

void WindowTest::goTo(int stage) {
  tap(Qt::Key_G, Qt::ControlModifier);
  type(std::to_string(stage));
  press(Qt::Key_Return);
}

void WindowTest::click(QWidget &widget, QPoint position) {
  ASSERT_TRUE(widget.isVisible());
  QTest::mouseClick(
      window->windowHandle(), Qt::LeftButton, {},
      widget.mapTo(window.get(), position.isNull() ? widget.rect().center() : position));
  settle();
}

void WindowTest::clickRow(const char *view, int row) {
  auto &list = find<QAbstractItemView>(view);
  const QModelIndex index = list.model()->index(row, 0);
  list.scrollTo(index);
  click(*list.viewport(), list.visualRect(index).center());
}

QPoint WindowTest::positionOf(std::string_view line, std::string_view part) {
  const std::vector<DiffRow> &rows = code().document().diff.rows;
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::string &text = rows[row].after.text;
    if (const size_t at = text.find(line); at != std::string::npos)
      return code().positionOf({row, Side::After, {at + line.find(part)}}).value();
  }
  throw std::runtime_error("no such line");
}

void WindowTest::chooseFile(const std::filesystem::path &path, const std::function<void()> &act) {
  QTimer typist;
  QObject::connect(&typist, &QTimer::timeout, [&] {
    if (auto *dialog = qobject_cast<QFileDialog *>(QApplication::activeModalWidget())) {
      typist.stop();
      auto *name = dialog->findChild<QLineEdit *>("fileNameEdit");
      name->setText(path.c_str());
      QTest::keyClick(name, Qt::Key_Return);
    }
  });
  typist.start(10);
  act();
  window->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), patienceMs));
  settle();
}

std::string WindowTest::banner(const char *name) {
  const Banner &shown = find<Banner>(name);
  return shown.isVisible() ? (shown.notice().title + '\n' + shown.notice().detail).toStdString()
                           : "";
}

std::string WindowTest::label(const char *name) {
  const auto &shown = find<ElidedLabel>(name);
  return shown.isVisible() ? shown.text().toStdString() : "";
}

std::string WindowTest::cell(const char *view, int row, int column) {
  return find<QAbstractItemView>(view).model()->index(row, column).data().toString().toStdString();
}

std::vector<std::string> WindowTest::column(const char *view, int column) {
  std::vector<std::string> cells(rowCount(view));
  for (size_t row = 0; row < cells.size(); ++row)
    cells[row] = cell(view, row, column);
  return cells;
}

int WindowTest::rowCount(const char *view) {
  return find<QAbstractItemView>(view).model()->rowCount();
}

std::string WindowTest::textOf(const char *view, Side side) {
  return find<CodeView>(view).document().text(side);
}

std::string WindowTest::onScreen() {
  std::string text;
  for (const ScreenLine &line : code().linesOnScreen()) {
    const ByteRange bytes = line.after.bytes;
    if (line.shows(Side::After))
      text += code()
                  .document()
                  .line(line.row, Side::After)
                  .text.substr(bytes.begin, bytes.end - bytes.begin);
  }
  return text;
}

std::string WindowTest::noteOnScreen() {
  std::string text;
  for (const ScreenLine &line : code().linesOnScreen())
    if (const auto [begin, end] = line.after.bytes; line.kind == ScreenLine::Kind::Note)
      text += code().note()->text.substr(begin, end - begin);
  return text;
}

std::string WindowTest::pickedLine() {
  const auto &selection = code().overlay().selection;
  return selection ? code().document().line(selection->cursor.row, selection->side).text : "";
}

std::string WindowTest::dump(const std::string &pass, const std::string &ir) {
  return dumpAt("After", pass, ir);
}

std::string WindowTest::dumpBefore(const std::string &pass, const std::string &ir) {
  return dumpAt("Before", pass, ir);
}

std::string WindowTest::function(int count, const std::set<int> &edited, const std::string &name) {
  std::string ir = "func.func @" + name + "() {\n";
  for (int line = 0; line < count; ++line)
    ir += fmt::format("  test.op {} {}\n", line, edited.contains(line) ? "new" : "old");
  return ir + "  return\n}\n";
}

std::string WindowTest::fiveStages() {
  return dump("A", function(9)) + dump("B", function(9)) + dump("C", function(9, {1})) +
         dump("D", function(9, {1})) + dump("E", function(9, {1, 7}));
}

} // namespace irscope::ui
