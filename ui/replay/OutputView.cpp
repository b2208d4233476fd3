#include "ui/replay/OutputView.h"

#include "actions/replay/LaunchesAction.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/common/Widgets.h"
#include "ui/replay/ArrayModel.h"
#include "ui/replay/HeatMap.h"
#include "ui/replay/OriginView.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLayout>
#include <QSpinBox>
#include <QToolButton>

namespace irscope::ui {

OutputView::OutputView()
    : outputs_(comboOf("outputs", 7)), sliceRow_(rowOf({mutedLabel("Slice")}, {}, 4)),
      summary_(new ElidedLabel),
      differences_(textButton("showDifferences", "Differences", [this] { showSlice(); })),
      values_(new ArrayModel(this)), table_(new QTableView), map_(new HeatMap),
      origin_(new OriginView) {
  summary_->setObjectName("outputSummary");
  differences_->setCheckable(true);
  differences_->setToolTip("Map the elements that differ, and not the values");
  table_->setObjectName("values");
  table_->setModel(values_);
  table_->setFont(codeFont());
  makeCompact(*table_);
  table_->setSelectionBehavior(QAbstractItemView::SelectItems);
  table_->verticalHeader()->show();
  table_->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  fill(this,
       {rowOf({outputs_, sliceRow_, stretched(summary_), differences_}, {8, 4, 8, 4}, 8),
        stretched(splitOf({stretched(table_, 3), stretched(map_, 2), stretched(origin_, 8)}))});
  connect(outputs_, &QComboBox::currentIndexChanged, this, &OutputView::showOutput);
  connect(map_, &HeatMap::elementClicked, this, &OutputView::showElement);
  connect(map_, &HeatMap::elementClicked, this, &OutputView::followElement);
  for (const auto chosen : {&QTableView::clicked, &QTableView::activated})
    connect(table_, chosen, this,
            [this](const QModelIndex &index) { followElement(index.row(), index.column()); });
}

bool OutputView::busy() const {
  return map_->busy() || origin_->busy();
}

void OutputView::setReport(const ReplayReport &report) {
  origin_->setRun(nullptr, {});
  const QString chosen = outputs_->currentText();
  {
    const QSignalBlocker quiet(outputs_);
    outputs_->clear();
    replay_ = report.replay;
    facts_ = report.outputs;
    for (const Output &output : replay_->outputs)
      outputs_->addItem(displayText(output.name));
    const auto differing = std::ranges::find_if(
        facts_, [](const auto &facts) { return facts.firstDifference.has_value(); });
    // Results come last, and so do the buffers that a dispatch writes.
    int last = outputs_->count() - 1;
    while (last > 0 && isRestName(replay_->outputs[last].name))
      --last;
    outputs_->setCurrentIndex(differing != facts_.end()         ? differing - facts_.begin()
                              : outputs_->findText(chosen) >= 0 ? outputs_->findText(chosen)
                                                                : last);
  }
  showOutput(outputs_->currentIndex());
}

void OutputView::showOutput(int output) {
  qDeleteAll(std::exchange(slices_, {}));
  if (output < 0) {
    values_->setPlane({});
    return map_->setPlane({}, false);
  }
  const Array &array = replay_->outputs[output].value;
  const ReplayReport::OutputFacts &facts = facts_[output];
  size_t position = facts.firstDifference.value_or(0);
  size_t stride = array.elementCount();
  for (size_t dimension = 0; dimension + 2 < array.shape.size() && stride > 0; ++dimension) {
    stride /= array.shape[dimension];
    auto *box = slices_.emplace_back(new QSpinBox);
    box->setObjectName(QString("slice%1").arg(dimension));
    box->setRange(0, array.shape[dimension] - 1);
    box->setSuffix(QString(" / %1").arg(array.shape[dimension]));
    box->setButtonSymbols(QSpinBox::NoButtons);
    box->setToolTip(QString("The index in dimension %1; ↑ and ↓ step through it").arg(dimension));
    box->setValue(position / stride);
    position %= stride;
    connect(box, &QSpinBox::valueChanged, this, &OutputView::showSlice);
    sliceRow_->layout()->addWidget(box);
  }
  sliceRow_->setVisible(!slices_.empty());
  differences_->setVisible(facts.difference != nullptr);
  differences_->setChecked(facts.firstDifference.has_value());
  const char *widest =
      sizeInBytes(array.type) == 8 && !isFloat(array.type) ? "-9223372036854775808" : "-1.2345e-05";
  table_->horizontalHeader()->setDefaultSectionSize(
      table_->fontMetrics().horizontalAdvance(widest) + 10);
  showSlice();
  summary_->setText(facts.summary +
                    (values_->truncated() ? " · too large for the table to show whole" : ""));
  if (facts.firstDifference)
    showElement(position / values_->plane().columns, position % values_->plane().columns);
}

void OutputView::showSlice() {
  const int output = outputs_->currentIndex();
  size_t slice = 0;
  for (const QSpinBox *box : slices_)
    slice = slice * (box->maximum() + 1) + box->value();
  // The plane keeps the whole replay alive, and so needs no copy of the array.
  const ArrayPlane plane =
      ArrayPlane::of({replay_, &replay_->outputs[output].value}, facts_[output].difference, slice);
  values_->setPlane(plane);
  const QString lastRow =
      values_->headerData(values_->rowCount() - 1, Qt::Vertical, Qt::DisplayRole).toString();
  table_->verticalHeader()->setFixedWidth(table_->fontMetrics().horizontalAdvance(lastRow) + 20);
  map_->setPlane(plane, differences_->isChecked());
}

void OutputView::followElement(int row, int column) {
  if (const std::optional<size_t> position = values_->plane().positionOf(row, column))
    origin_->follow(replay_->outputs[outputs_->currentIndex()].name +
                    formatIndices(values_->plane().array->shape, *position));
}

void OutputView::showElement(int row, int column) {
  table_->setCurrentIndex(values_->index(row, column));
  table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter);
}

} // namespace irscope::ui
