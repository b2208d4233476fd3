#include "ui/replay/BisectForm.h"

#include "actions/replay/ReplayFiles.h"
#include "core/support/ShellWords.h"
#include "ui/common/Widgets.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace irscope::ui {
namespace {

Result<std::optional<int>> parseStage(const QString &typed) {
  bool valid = false;
  const int stage = typed.toInt(&valid);
  if (!valid && !typed.isEmpty())
    return fail(ErrorKind::BadInput, "stage {}: expected a number", typed.toStdString());
  return valid ? std::optional(stage) : std::nullopt;
}

} // namespace

BisectForm::BisectForm()
    : from_(fieldOf("bisectFrom", "first")), to_(fieldOf("bisectTo", "last")),
      expected_(fieldOf("bisectExpect", "result0=@want.npy")),
      absolute_(fieldOf("bisectAtol", "atol")), relative_(fieldOf("bisectRtol", "rtol")),
      ulps_(fieldOf("bisectUlps", "ulps")),
      searchTime_(
          fieldOf("bisectSearchTime", QString("%1 seconds").arg(BisectRequest().searchSeconds))),
      jobs_(fieldOf("bisectJobs", "one for each core")),
      all_(new QCheckBox("Run every distinct stage")),
      operation_(new QCheckBox("Find the first wrong operation")),
      oneEntry_(new QCheckBox("Only the Replay pane's entry")),
      oneLaunch_(new QCheckBox("Only the Replay pane's launch")) {
  operation_->setChecked(true);
  oneLaunch_->setObjectName("bisectOneLaunch");
  oneEntry_->setObjectName("bisectOneEntry");
  expected_->setToolTip("What some outputs should be; else all are held against the first stage");
  absolute_->setToolTip("The absolute error allowed");
  relative_->setToolTip("The relative error allowed; without any limit, one that suits the type");
  ulps_->setToolTip("The error allowed, in units in the last place");
  searchTime_->setToolTip("About how many seconds of one core to spend on further inputs");
  jobs_->setToolTip("How many replays to keep in flight; with a runner, each in one that stays");
  auto *layout = new QFormLayout(this);
  layout->setContentsMargins(10, 2, 8, 8);
  layout->setVerticalSpacing(4);
  layout->addRow(mutedLabel("Stages"), rowOf({from_, mutedLabel("to"), to_}));
  layout->addRow(mutedLabel("Expect"), expected_);
  layout->addRow(mutedLabel("Allow"), rowOf({absolute_, relative_, ulps_}, {}, 4));
  layout->addRow(mutedLabel("Search"), searchTime_);
  layout->addRow(mutedLabel("Jobs"), jobs_);
  layout->addRow(QString(), all_);
  layout->addRow(QString(), operation_);
  layout->addRow(QString(), oneEntry_);
  layout->addRow(QString(), oneLaunch_);
  offerLaunch(false);
}

void BisectForm::offerLaunch(bool offers) {
  oneLaunch_->setVisible(offers);
  if (!offers)
    oneLaunch_->setChecked(false);
}

bool BisectForm::keepsToLaunch() const {
  return oneLaunch_->isChecked();
}

Result<BisectSettings> BisectForm::settings() const {
  BisectSettings settings{.absolute = typedIn(absolute_),
                          .relative = typedIn(relative_),
                          .ulps = typedIn(ulps_),
                          .searchSeconds = typedIn(searchTime_),
                          .jobs = typedIn(jobs_),
                          .all = all_->isChecked(),
                          .noOperation = !operation_->isChecked()};
  settings.expected = TRY(splitCommand("--expect", typedIn(expected_)));
  settings.from = TRY(parseStage(from_->text().trimmed()));
  settings.to = TRY(parseStage(to_->text().trimmed()));
  return settings;
}

bool BisectForm::keepsToEntry() const {
  return oneEntry_->isChecked();
}

std::vector<std::filesystem::path> BisectForm::expectedFiles() const {
  std::vector<std::filesystem::path> files;
  for (const std::string &option :
       splitCommand("--expect", typedIn(expected_)).value_or(std::vector<std::string>()))
    files.push_back(fileOfArgument(option.substr(option.find('=') + 1)));
  return files;
}

} // namespace irscope::ui
