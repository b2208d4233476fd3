#include "ui/replay/ReplayTabs.h"

#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/replay/ArrayModel.h"
#include "ui/replay/LaunchModel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QTabBar>
#include <QTableView>

namespace irscope::ui {
namespace {

constexpr int mostSummariesInSight = 3;

QTableView *makeTable(const char *name, QAbstractItemModel *model) {
  auto *table = new QTableView;
  table->setObjectName(name);
  table->setModel(model);
  table->setFrameShape(QFrame::NoFrame);
  table->setWordWrap(false);
  table->setTabKeyNavigation(false);
  table->setCornerButtonEnabled(false);
  table->horizontalHeader()->setHighlightSections(false);
  table->verticalHeader()->setHighlightSections(false);
  table->verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 7);
  return table;
}

QWidget *stacked(std::initializer_list<QWidget *> parts) {
  auto *page = new QWidget;
  auto *layout = new QVBoxLayout(page);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->setSpacing(4);
  for (QWidget *part : parts)
    layout->addWidget(part);
  return page;
}

QString titled(const char *name, size_t count) {
  return count == 0 ? name : QString("%1 (%2)").arg(name).arg(count);
}

} // namespace

ReplayTabs::ReplayTabs()
    : launches_(new LaunchModel(this)), messages_(new CodeView("replayWarnings")),
      printed_(new CodeView("printed")) {
  setObjectName("replayTabs");
  setDocumentMode(true);
  launchTable_ = makeTable("launches", launches_);
  launchTable_->setSelectionBehavior(QAbstractItemView::SelectRows);
  launchTable_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  launchTable_->horizontalHeader()->setResizeContentsPrecision(50);
  launchTable_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  launchTable_->horizontalHeader()->setSectionResizeMode(LaunchModel::Kernel, QHeaderView::Stretch);
  addTab(makeOutputsTab(), {});
  addTab(makePtxTab(), "PTX");
  addTab(launchTable_, {});
  addTab(messages_, {});
  addTab(printed_, "Printed");
  connect(this, &QTabWidget::currentChanged, this, [this](int tab) { chosenTab_ = tab; });
  setReport({});
}

QWidget *ReplayTabs::makeOutputsTab() {
  outputs_ = new QListWidget;
  outputs_->setObjectName("outputs");
  outputs_->setFont(codeFont());
  outputs_->setFrameShape(QFrame::NoFrame);
  outputs_->setSpacing(2);
  outputs_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(outputs_, &QListWidget::currentRowChanged, this, &ReplayTabs::showOutput);

  values_ = new ArrayModel(this);
  valueTable_ = makeTable("values", values_);
  valueTable_->setFont(codeFont());
  valueTable_->horizontalHeader()->setDefaultSectionSize(
      valueTable_->fontMetrics().horizontalAdvance("-1.23456e-05") + 10);
  truncation_ =
      plainLabel("The table shows the first " + counted(ArrayModel::maxRows, "row", "rows") +
                 " and " + counted(ArrayModel::maxColumns, "column", "columns") + '.');
  return stacked({outputs_, valueTable_, truncation_});
}

QWidget *ReplayTabs::makePtxTab() {
  listings_ = new QComboBox;
  listings_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  ptx_ = new CodeView("ptx");
  connect(listings_, &QComboBox::currentIndexChanged, this, [this](int listing) {
    ptx_->setDocument(listing < 0 ? nullptr : report_.listings[listing].ptx);
  });
  return stacked({listings_, ptx_});
}

void ReplayTabs::showOutput(int output) {
  // The table keeps the whole replay alive, and so needs no copy of the array.
  values_->setArray(output < 0 ? nullptr
                               : std::shared_ptr<const Array>(
                                     report_.replay, &report_.replay->outputs[output].value));
  truncation_->setVisible(values_->truncated());
}

void ReplayTabs::setReport(ReplayReport report) {
  outputs_->clear();
  listings_->clear();
  report_ = std::move(report);
  const Replay &replay = *report_.replay;

  outputs_->addItems(report_.summaries);
  outputs_->setFixedHeight(std::min(outputs_->count(), mostSummariesInSight) *
                           (outputs_->sizeHintForRow(0) + 2 * outputs_->spacing()));
  // Results come last, and so do the buffers that a dispatch writes.
  outputs_->setCurrentRow(outputs_->count() - 1);
  for (const ReplayReport::Listing &listing : report_.listings)
    listings_->addItem(listing.name);
  launches_->setReplay(report_.replay);
  messages_->setDocument(report_.messages);
  printed_->setDocument(report_.printed);

  setTabText(Outputs, titled("Outputs", replay.outputs.size()));
  setTabText(Launches, titled("Launches", replay.launches.size()));
  setTabText(Warnings, titled("Warnings", report_.messageCount));
  const std::array filled{!replay.outputs.empty(), !report_.listings.empty(),
                          !replay.launches.empty(), report_.messageCount > 0,
                          !replay.printed.empty()};
  const int chosen = chosenTab_;
  for (int tab = 0; tab < count(); ++tab)
    setTabEnabled(tab, filled[tab]);
  const int firstFilled = std::ranges::find(filled, true) - filled.begin();
  setCurrentIndex(filled[chosen] ? chosen : replay.error ? Warnings : firstFilled);
  chosenTab_ = chosen;
  setVisible(firstFilled < count());
}

} // namespace irscope::ui
