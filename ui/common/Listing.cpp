#include "ui/common/Listing.h"

#include "ui/common/Badges.h"
#include "ui/common/PlainText.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

namespace irscope::ui {
namespace {

constexpr int cellMargin = 8;

Qt::Alignment alignmentOf(const Column &column) {
  return column.kind == Column::Kind::Number ? Qt::AlignRight : Qt::AlignLeft;
}

} // namespace

class Listing::Model : public QAbstractTableModel {
public:
  Model(std::vector<Column> columns, QObject *parent)
      : QAbstractTableModel(parent), columns_(std::move(columns)) {}

  const Column &column(int index) const { return columns_[index]; }
  Cell cell(const QModelIndex &index) const { return cells_(index.row(), index.column()); }

  void setRows(size_t count, Cells cells) {
    beginResetModel();
    count_ = count;
    cells_ = std::move(cells);
    endResetModel();
  }

  void setTitle(int index, const QString &title) {
    columns_[index].title = title;
    Q_EMIT headerDataChanged(Qt::Horizontal, index, index);
  }

  int rowCount(const QModelIndex &parent) const override { return parent.isValid() ? 0 : count_; }
  int columnCount(const QModelIndex &parent) const override {
    return parent.isValid() ? 0 : columns_.size();
  }

  QVariant data(const QModelIndex &index, int role) const override {
    if (index.isValid() && role == Qt::DisplayRole)
      return cell(index).text;
    if (index.isValid() && role == Qt::ToolTipRole && cell(index).text.size() > 24)
      return plainToolTip(cell(index).text);
    return {};
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
      return columns_[section].title;
    if (orientation == Qt::Horizontal && role == Qt::TextAlignmentRole)
      return (alignmentOf(columns_[section]) | Qt::AlignVCenter).toInt();
    return {};
  }

private:
  std::vector<Column> columns_;
  int count_ = 0;
  Cells cells_;
};

class Listing::Delegate : public QAbstractItemDelegate {
public:
  explicit Delegate(Model *model) : QAbstractItemDelegate(model), model_(*model) {}

  QSize sizeHint(const QStyleOptionViewItem & /*option*/,
                 const QModelIndex & /*index*/) const override {
    return {};
  }

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    const Colors &colors = colorsFor(option.palette);
    const Column &column = model_.column(index.column());
    const Cell cell = model_.cell(index);
    paintRowBackground(*painter, option, index.column() == 0);
    QRect box = option.rect.adjusted(cellMargin, 0, -cellMargin, 0);
    if (column.kind == Column::Kind::Badge) {
      painter->setFont(scaled(option.font, 0.9));
      box.setWidth(painter->fontMetrics().horizontalAdvance(cell.text) + 10);
      if (!cell.text.isEmpty())
        paintBadges(*painter, box, {{cell.text, cell.tone.value_or(Tone::Neutral)}}, colors);
      return;
    }
    painter->setFont(column.kind == Column::Kind::Code ? codeFont_ : option.font);
    if (column.kind == Column::Kind::Bar && cell.share >= 0) {
      const int label = option.fontMetrics.horizontalAdvance("100%") + cellMargin;
      QRectF bar(box.left() + label, box.center().y() - 2, box.width() - label, 6);
      painter->fillRect(bar, colors.shade);
      bar.setWidth(bar.width() * cell.share);
      painter->fillRect(bar, withAlpha(colors.info, 150));
    }
    paintElided(*painter, box, cell.text,
                cell.tone ? colors.of(*cell.tone) : option.palette.color(QPalette::Text),
                Qt::ElideRight, alignmentOf(column));
  }

private:
  const Model &model_;
  const QFont codeFont_ = codeFont();
};

void makeCompact(QTableView &table) {
  table.setFrameShape(QFrame::NoFrame);
  table.setShowGrid(false);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.setCornerButtonEnabled(false);
  table.setSelectionBehavior(QAbstractItemView::SelectRows);
  table.setSelectionMode(QAbstractItemView::SingleSelection);
  table.horizontalHeader()->setHighlightSections(false);
  table.verticalHeader()->setHighlightSections(false);
  table.verticalHeader()->hide();
  table.verticalHeader()->setMinimumSectionSize(1);
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
}

void paintRowBackground(QPainter &painter, const QStyleOptionViewItem &option, bool firstColumn) {
  if (!option.state.testFlag(QStyle::State_Selected))
    return;
  const QRect &box = option.rect;
  const QColor accent = colorsFor(option.palette).info;
  painter.fillRect(box, option.palette.base());
  painter.fillRect(box, withAlpha(accent, 40));
  if (firstColumn)
    painter.fillRect(box.left(), box.top(), 2, box.height(), accent);
}

Listing::Listing(const char *name, const std::vector<Column> &columns)
    : model_(new Model(columns, this)) {
  setObjectName(name);
  setModel(model_);
  setItemDelegate(new Delegate(model_));
  makeCompact(*this);
  QHeaderView &header = *horizontalHeader();
  header.setVisible(
      std::ranges::any_of(columns, [](const Column &column) { return !column.title.isEmpty(); }));
  header.setSectionsClickable(false);
  for (int index = 0; const Column &column : columns) {
    if (column.width == 0)
      header.setSectionResizeMode(index, QHeaderView::Stretch);
    else
      header.resizeSection(index,
                           column.width * fontMetrics().horizontalAdvance(u'0') + 2 * cellMargin);
    ++index;
  }
  connect(this, &QTableView::clicked, this,
          [this](const QModelIndex &index) { Q_EMIT rowChosen(index.row()); });
}

void Listing::setRows(size_t count, Cells cells) {
  remark_.clear();
  remarkTone_ = Tone::Neutral;
  model_->setRows(count, std::move(cells));
}

void Listing::setRemark(const QString &remark, Tone tone) {
  model_->setRows(0, {});
  remark_ = remark;
  remarkTone_ = tone;
  viewport()->update();
}

void Listing::setFailure(const Error &error) {
  setRemark(sentence(error.message), toneOf(statusOf(error.kind)));
}

void Listing::setTitle(int column, const QString &title) {
  model_->setTitle(column, title);
}

void Listing::markRow(int row) {
  setCurrentIndex(model_->index(row, 0));
}

void Listing::paintEvent(QPaintEvent *event) {
  QTableView::paintEvent(event);
  QPainter painter(viewport());
  painter.setPen(colorsFor(palette()).of(remarkTone_));
  painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   remark_);
}

void Listing::keyPressEvent(QKeyEvent *event) {
  const int row = currentIndex().row();
  QTableView::keyPressEvent(event);
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (currentIndex().isValid() && (enter || currentIndex().row() != row))
    Q_EMIT rowChosen(currentIndex().row());
}

} // namespace irscope::ui
