#include "ui/stages/StagePane.h"

#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/stages/Badges.h"
#include "ui/stages/StageContent.h"

#include <QBoxLayout>
#include <QPainter>

namespace irscope::ui {

/// Names the stage and sizes up its diff, in two lines that elide rather than widen the window.
class StageHeading : public QWidget {
public:
  explicit StageHeading(const CodeView &code) : code_(code) {
    setFixedHeight(2 * fontMetrics().height() + 26);
    connect(&code, &CodeView::currentHunkChanged, this, qOverload<>(&QWidget::update));
  }

  void setStage(const Stage &stage) {
    stage_ = stage;
    update();
  }

protected:
  void paintEvent(QPaintEvent * /*event*/) override {
    const Colors &colors = colorsFor(palette());
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.fillRect(0, height() - 1, width(), 1, colors.rule);
    const auto write = [&](QRect box, int badgesWidth, const QString &text) {
      box.setWidth(box.width() - badgesWidth - 8);
      painter.drawText(box, Qt::AlignVCenter,
                       painter.fontMetrics().elidedText(text, Qt::ElideMiddle, box.width()));
    };

    QRect line(14, 6, width() - 28, fontMetrics().height() + 8);
    const int verdictWidth = paintBadges(painter, line, badgesOf(stage_), colors);
    painter.setFont(emphasized(font(), 1.2));
    write(line, verdictWidth, QString::number(stage_.index) + "  " + displayText(stage_.pass));

    line = {line.left(), line.bottom() + 1, line.width(), fontMetrics().height() + 6};
    painter.setFont(font());
    painter.setPen(colors.muted);
    QStringList facts{displayText(stage_.argument), unitOf(stage_),
                      QString("line %1 of the log").arg(stage_.line)};
    facts.removeAll(QString());
    write(line, paintBadges(painter, line, diffBadges(), colors), facts.join("  ·  "));
  }

private:
  std::vector<Badge> diffBadges() const {
    const Document &document = code_.document();
    if (document.hunks.empty())
      return {};
    return {{QString("hunk %1 of %2").arg(code_.currentHunk() + 1).arg(document.hunks.size()),
             Tone::Neutral},
            {QString("−%1").arg(document.diff.linesRemoved), Tone::Error},
            {QString("+%1").arg(document.diff.linesAdded), Tone::Success}};
  }

  const CodeView &code_;
  Stage stage_;
};

StagePane::StagePane() : banner_(new Banner("stageBanner")), code_(new CodeView("stageCode")) {
  heading_ = new StageHeading(*code_);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(heading_);
  layout->addWidget(banner_);
  layout->addWidget(code_, 1);

  patience_.setSingleShot(true);
  patience_.setInterval(150);
  connect(&patience_, &QTimer::timeout, this,
          [this] { showContent({nullptr, {Tone::Neutral, "Comparing…"}}); });
}

void StagePane::showStage(std::shared_ptr<const Trace> trace, int stage) {
  trace_ = std::move(trace);
  stage_ = stage;
  load();
}

void StagePane::setExtent(Extent extent) {
  extent_ = extent;
  load();
}

void StagePane::setMode(DiffMode mode) {
  mode_ = mode;
  load();
}

void StagePane::load() {
  if (!trace_)
    return;
  if (!patience_.isActive())
    patience_.start();
  worker_.submit<StageContent>(
      [trace = trace_, stage = stage_, extent = extent_, mode = mode_](const std::stop_token &) {
        return loadStage(*trace, trace->stages()[stage - 1], extent, mode);
      },
      [this](const Result<StageContent> &content) {
        patience_.stop();
        showContent(content ? *content
                            : StageContent{nullptr,
                                           {Tone::Error, "Cannot show this stage",
                                            displayText(content.error().message)}});
      });
}

void StagePane::showContent(const StageContent &content) {
  heading_->setStage(trace_->stages()[stage_ - 1]);
  banner_->setNotice(content.notice);
  // The banner decides how many lines fit, and so where the first hunk is scrolled to.
  layout()->activate();
  code_->setDocument(content.document);
}

} // namespace irscope::ui
