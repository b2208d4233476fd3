#include "ui/stages/StageHeading.h"

#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/stages/StageWords.h"

#include <QPainter>

namespace irscope::ui {

StageHeading::StageHeading(const CodeView &code) : code_(code) {
  setFixedHeight(2 * fontMetrics().height() + 22);
  connect(&code, &CodeView::currentHunkChanged, this, qOverload<>(&QWidget::update));
}

void StageHeading::setStage(const Stage &stage, std::optional<Baseline> baseline) {
  stage_ = stage;
  setToolTip(plainToolTip((describe(stage) + '\n' + displayText(stage.options, 800)).trimmed()));
  baseline_ = std::move(baseline);
  update();
}

void StageHeading::paintEvent(QPaintEvent * /*event*/) {
  const Colors &colors = colorsFor(palette());
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  painter.fillRect(0, height() - 1, width(), 1, colors.rule);
  if (!stage_)
    return;

  QRect line(12, 4, width() - 24, fontMetrics().height() + 8);
  line.setWidth(line.width() - 8 - paintBadges(painter, line, badgesOf(*stage_), colors));
  painter.setFont(scaled(font(), 1.2));
  line.setLeft(line.left() + 8 +
               paintElided(painter, line, QString::number(stage_->index), colors.muted));
  painter.setFont(emphasized(font(), 1.2));
  paintElided(painter, line, passOf(*stage_), palette().color(QPalette::Text), Qt::ElideMiddle);

  line = {12, line.bottom() + 1, width() - 24, fontMetrics().height() + 6};
  painter.setFont(font());
  line.setWidth(line.width() - 8 - paintBadges(painter, line, diffBadges(), colors));
  QStringList facts{displayText(stage_->argument), unitOf(*stage_)};
  if (stage_->line > 0)
    facts << QString("log line %1").arg(stage_->line);
  facts << displayText(stage_->options);
  facts.removeAll(QString());
  paintElided(painter, line, facts.join("  ·  "), colors.muted);
}

std::vector<Badge> StageHeading::diffBadges() const {
  std::vector<Badge> badges;
  if (baseline_) {
    const QString trace = baseline_->name.isEmpty() ? "" : " of " + baseline_->name.left(40);
    badges.push_back({QString("against stage %1").arg(baseline_->stage) + trace, Tone::Warning});
  }
  const Document &document = code_.document();
  if (document.hunks.size() > 1)
    badges.push_back(
        {QString("hunk %1 of %2").arg(code_.currentHunk() + 1).arg(document.hunks.size()),
         Tone::Neutral});
  if (document.diff.linesAdded > 0)
    badges.push_back({QString("+%1").arg(document.diff.linesAdded), Tone::Success});
  if (document.diff.linesRemoved > 0)
    badges.push_back({QString("−%1").arg(document.diff.linesRemoved), Tone::Error});
  return badges;
}

} // namespace irscope::ui
