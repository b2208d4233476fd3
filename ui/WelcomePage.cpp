#include "ui/WelcomePage.h"

#include "actions/replay/DoctorAction.h"
#include "core/producers/Producer.h"
#include "ui/TraceOpener.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/common/Settings.h"
#include "ui/common/Widgets.h"

#include <QAction>
#include <QDir>
#include <QHeaderView>
#include <QLabel>
#include <QScrollArea>
#include <QSettings>
#include <QToolButton>

namespace irscope::ui {
namespace {

constexpr int mostRecentLogs = 10;

QLabel *heading(const QString &text, qreal scale) {
  QLabel *label = plainLabel(text);
  label->setFont(emphasized(label->font(), scale));
  return label;
}

QWidget *recipeCard(const Recipe &recipe) {
  QLabel *command = plainLabel(QString::fromUtf8(recipe.command));
  command->setFont(codeFont());
  command->setTextInteractionFlags(Qt::TextSelectableByMouse);
  QWidget *card =
      columnOf({mutedLabel(QString::fromUtf8(recipe.compiler)), command}, {12, 8, 12, 9}, 4);
  card->setAutoFillBackground(true);
  card->setBackgroundRole(QPalette::Base);
  return card;
}

QWidget *fileList(const char *name, const QStringList &paths, int mostRows,
                  const std::function<QString(const QFileInfo &)> &remarkOn,
                  const std::function<void(const QString &)> &open) {
  auto *list = new Listing(name, {{{}, Column::Kind::Text, 18}, {}});
  QStringList remarks;
  for (const QString &path : paths)
    remarks << displayText(remarkOn(QFileInfo(path)).toStdString());
  list->setRows(paths.size(), [paths, remarks](int row, int column) {
    return column == 0 ? Cell(nameOfFile(paths[row]), Tone::Info)
                       : Cell(remarks[row], Tone::Neutral);
  });
  list->setFixedHeight(std::min<int>(paths.size(), mostRows) *
                       list->verticalHeader()->defaultSectionSize());
  list->viewport()->setCursor(Qt::PointingHandCursor);
  QObject::connect(list, &Listing::rowChosen, list, [paths, open](int row) { open(paths[row]); });
  return list;
}

QString folderOf(const QFileInfo &file) {
  return file.dir().dirName();
}

QString describeSample(const QFileInfo &file) {
  return QSettings(file.dir().filePath("about.ini"), QSettings::IniFormat)
      .value(file.fileName())
      .toString();
}

QStringList samplesNear(const std::filesystem::path &programFolder) {
  QStringList paths;
  if (const std::filesystem::path folder = findSamples(programFolder); !folder.empty())
    for (const QFileInfo &file : QDir(folder).entryInfoList({"*.log"}))
      paths << file.filePath();
  return paths;
}

} // namespace

QWidget *makeWelcomePage(QAction *choose, QAction *record,
                         const std::filesystem::path &programFolder,
                         const std::function<void(const QString &)> &open) {
  QToolButton *button = textButton("chooseLog", "Open a Log…", [choose] { choose->trigger(); });
  QToolButton *recordButton =
      textButton("record", "Record a Compile…", [record] { record->trigger(); });
  for (QToolButton *each : {button, recordButton})
    each->setMinimumSize(each->sizeHint() + QSize(28, 10));
  std::vector<Part> files;
  if (const QStringList recent = recentLogs(); !recent.empty())
    files.insert(files.end(),
                 {heading("Recent", 1.15), fileList("recent", recent, 5, folderOf, open)});
  if (const QStringList samples = samplesNear(programFolder); !samples.empty())
    files.insert(files.end(), {heading("Samples", 1.15),
                               fileList("samples", samples, 12, describeSample, open)});
  files.push_back(stretched());
  QWidget *offers = columnOf(files, {}, 8);
  offers->setFixedWidth(offers->fontMetrics().averageCharWidth() * 80);

  std::vector<Part> making{heading("Or make a log yourself", 1.15)};
  for (const Producer &producer : producers())
    for (const Recipe &recipe : producer.recipes)
      making.emplace_back(recipeCard(recipe));
  making.push_back(stretched());

  QWidget *column = columnOf(
      {stretched(nullptr, 2),
       columnOf({heading("irscope", 2.6),
                 mutedLabel("See what each compiler pass changed, and run the IR at any stage.")},
                {}, 2),
       rowOf({recordButton, button,
              stretched(mutedLabel("or drop a log, a trace or a folder of dumps here"))},
             {}, 12),
       rowOf({columnOf(making, {}, 8), offers}, {}, 28), stretched(nullptr, 3)},
      {16, 8, 16, 8}, 20);
  offers->setVisible(files.size() > 1);
  return scrolling(rowOf({stretched(), column, stretched()}));
}

QStringList recentLogs() {
  return savedSetting("recentLogs").toStringList();
}

void addRecentLog(const QString &path) {
  const QFileInfo file(path);
  // A pipe cannot be opened again.
  if (!file.isFile() && !file.isDir())
    return;
  QStringList recent = recentLogs();
  recent.removeAll(file.absoluteFilePath());
  recent.prepend(file.absoluteFilePath());
  saveSetting("recentLogs", recent.mid(0, mostRecentLogs));
}

} // namespace irscope::ui
