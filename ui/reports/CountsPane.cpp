#include "ui/reports/CountsPane.h"

#include "actions/LoadedLog.h"
#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

using OpCountsList = CountsPane::OpCountsList;

Result<std::vector<OpCountsList>> opCountsOf(LazyHistory &history, const std::stop_token &stop) {
  std::vector<OpCountsList> byStage(history.trace().stages().size() + 1);
  std::map<int, std::shared_ptr<const OpCounts>> byCompilation;
  const auto visit = [&](const Stage &stage, const OpCounts &counts) {
    std::shared_ptr<const OpCounts> &latest = byCompilation[stage.compilation];
    OpCountsList &both = byStage[stage.index];
    both.before = latest ? latest : std::make_shared<const OpCounts>();
    if (!latest || latest->operations != counts.operations ||
        latest->firstShown != counts.firstShown)
      latest = std::make_shared<const OpCounts>(counts);
    both.after = latest;
  };
  TRY(countOperations(history.trace(), *TRY(history.get(stop)), visit, stop));
  return byStage;
}

Cell changeCell(int change) {
  if (change == 0)
    return {};
  return {(change > 0 ? "+" : "−") + QString::number(std::abs(change)),
          change > 0 ? Tone::Success : Tone::Error};
}

} // namespace

CountsPane::CountsPane(const Navigator &navigator)
    : Pane("Counts"), navigator_(navigator),
      list_(new Listing("counts", {{"Operation"},
                                   {"Count", Column::Kind::Number, 6},
                                   {"Change", Column::Kind::Number, 6}})) {
  setContent(list_);
  setFocusProxy(list_);
  connect(&navigator, &Navigator::traceChanged, this, [this] {
    allCounts_.clear();
    invalidate();
  });
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    if (!allCounts_.empty())
      invalidate();
  });
  connect(list_, &Listing::rowChosen, this,
          [this](int row) { Q_EMIT operationChosen(QString::fromStdString(counts_[row].name)); });
}

void CountsPane::refresh() {
  if (!allCounts_.empty())
    return showStage();
  setSummary({});
  list_->setRemark("Counting…");
  worker().submit<std::vector<OpCountsList>>(
      [history = navigator_.history()](const std::stop_token &stop) {
        return opCountsOf(*history, stop);
      },
      [this](Result<std::vector<OpCountsList>> allCounts) {
        if (!allCounts)
          return list_->setRemark(sentence(allCounts.error().message));
        allCounts_ = std::move(*allCounts);
        showStage();
      });
}

void CountsPane::showStage() {
  const auto &[before, after] = allCounts_[navigator_.stage().index];
  if (!after) {
    setSummary({});
    return list_->setRemark("Operations are counted from stage 1 on.");
  }
  counts_ = countOperations(*before, *after);
  std::ranges::sort(counts_, {}, [](const OperationCount &one) {
    return std::tuple(-std::abs(one.change), -one.count, std::string_view(one.name));
  });
  int changeInAll = 0;
  for (const OperationCount &one : counts_)
    changeInAll += one.change;
  const QString change = changeCell(changeInAll).text;
  setSummary(counted(after->total, "operation", "operations") + " in the program" +
             (change.isEmpty() ? "" : ", " + change));
  list_->setRows(counts_.size(), [this](int row, int column) {
    const OperationCount &one = counts_[row];
    return column == 0   ? Cell(displayText(one.name))
           : column == 1 ? Cell(QString::number(one.count))
                         : changeCell(one.change);
  });
}

} // namespace irscope::ui
