#include "ui/replay/BisectForm.h"

#include "actions/replay/BisectOptions.h"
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

Result<BisectRequest> BisectSettings::requestFor(ReplayRequest replay) const {
  return BisectRequest{.replay = std::move(replay),
                       .expected = TRY(loadExpected(TRY(splitCommand("--expect", expected)))),
                       .tolerance = TRY(parseTolerance(absolute, relative, ulps)),
                       .all = all,
                       .from = TRY(parseStage(from)),
                       .to = TRY(parseStage(to))};
}

BisectForm::BisectForm()
    : from_(fieldOf("bisectFrom", "first")), to_(fieldOf("bisectTo", "last")),
      expected_(fieldOf("bisectExpect", "result0=@want.npy")),
      absolute_(fieldOf("bisectAtol", "atol")), relative_(fieldOf("bisectRtol", "rtol")),
      ulps_(fieldOf("bisectUlps", "ulps")), all_(new QCheckBox("Run every distinct stage")) {
  expected_->setToolTip("What some outputs should be; else all are held against the first stage");
  absolute_->setToolTip("The absolute error allowed");
  relative_->setToolTip("The relative error allowed; without any limit, one that suits the type");
  ulps_->setToolTip("The error allowed, in units in the last place");
  auto *layout = new QFormLayout(this);
  layout->setContentsMargins(10, 2, 8, 8);
  layout->setVerticalSpacing(4);
  layout->addRow(mutedLabel("Stages"), rowOf({from_, mutedLabel("to"), to_}));
  layout->addRow(mutedLabel("Expect"), expected_);
  layout->addRow(mutedLabel("Allow"), rowOf({absolute_, relative_, ulps_}, {}, 4));
  layout->addRow(QString(), all_);
}

BisectSettings BisectForm::settings() const {
  return {from_->text().trimmed(), to_->text().trimmed(), typedIn(expected_), typedIn(absolute_),
          typedIn(relative_),      typedIn(ulps_),        all_->isChecked()};
}

} // namespace irscope::ui
