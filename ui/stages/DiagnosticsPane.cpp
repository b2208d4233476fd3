#include "ui/stages/DiagnosticsPane.h"

#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/stages/Badges.h"

#include <QListWidget>
#include <QPainter>

namespace irscope::ui {
namespace {

constexpr int severityRole = Qt::UserRole;

/// A badge for the severity, then up to three lines of the message.
class DiagnosticDelegate : public QAbstractItemDelegate {
public:
  explicit DiagnosticDelegate(QListWidget *list) : QAbstractItemDelegate(list), list_(*list) {}

  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override {
    const QRect room(0, 0, list_.viewport()->width() - badgeWidth() - 2 * margin, 0);
    const int height =
        option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString()).height();
    return {0, std::min(height, 3 * option.fontMetrics.lineSpacing()) + 2 * margin};
  }

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    if (option.state.testFlag(QStyle::State_Selected))
      painter->fillRect(option.rect, withAlpha(option.palette.color(QPalette::Highlight), 44));
    const QString severity = index.data(severityRole).toString();
    const Tone tone = severity == "error" || severity == "crash"       ? Tone::Error
                      : severity == "warning" || severity == "irscope" ? Tone::Warning
                                                                       : Tone::Neutral;
    const QRect badge(option.rect.left(), option.rect.top() + margin, badgeWidth(),
                      option.fontMetrics.height());
    paintBadges(*painter, badge, {{severity, tone}}, colorsFor(option.palette));
    painter->setPen(option.palette.color(QPalette::Text));
    painter->drawText(option.rect.adjusted(badgeWidth() + margin, margin, -margin, -margin),
                      Qt::TextWordWrap, index.data().toString());
  }

private:
  static constexpr int margin = 7;

  int badgeWidth() const { return list_.fontMetrics().horizontalAdvance("warning") + 3 * margin; }

  const QListWidget &list_;
};

} // namespace

DiagnosticsPane::DiagnosticsPane() : list_(new QListWidget), text_(new CodeView("diagnosticText")) {
  list_->setObjectName("diagnostics");
  list_->setFrameShape(QFrame::NoFrame);
  list_->setItemDelegate(new DiagnosticDelegate(list_));
  list_->setWordWrap(true);
  list_->setResizeMode(QListView::Adjust);
  list_->setLayoutMode(QListView::Batched);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  addWidget(list_);
  addWidget(text_);
  setChildrenCollapsible(false);
  setSizes({2000, 3000});
  connect(list_, &QListWidget::currentRowChanged, this, &DiagnosticsPane::showText);
}

void DiagnosticsPane::setDiagnostics(std::vector<Diagnostic> diagnostics, int lastStage) {
  showStage(0);
  all_ = std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics));
  lastStage_ = lastStage;
}

size_t DiagnosticsPane::showStage(int stage) {
  list_->clear();
  listed_.clear();
  for (size_t index = 0; all_ && index < all_->size(); ++index) {
    const Diagnostic &diagnostic = (*all_)[index];
    if (diagnostic.stage.value_or(lastStage_) != stage)
      continue;
    listed_.push_back(index);
    auto *item = new QListWidgetItem((diagnostic.stage ? "" : "After the last dump: ") +
                                     displayText(diagnostic.message, 140));
    item->setData(severityRole, displayText(diagnostic.severity));
    list_->addItem(item);
  }
  list_->setCurrentRow(0);
  return listed_.size();
}

void DiagnosticsPane::showText(int row) {
  text_->setDocument(nullptr);
  worker_.cancel();
  if (row < 0)
    return;
  worker_.submit<SharedDocument>(
      [all = all_, index = listed_[row]](const std::stop_token &) {
        return textDocument((*all)[index].text, Language::Plain);
      },
      [this](const Result<SharedDocument> &text) { text_->setDocument(text.value_or(nullptr)); });
}

} // namespace irscope::ui
