#include "ui/reports/CountsPane.h"

#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"

namespace irscope::ui {
namespace {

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
    stages_.clear();
    invalidate();
  });
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    if (!stages_.empty())
      invalidate();
  });
  connect(list_, &Listing::rowChosen, this,
          [this](int row) { Q_EMIT operationChosen(QString::fromStdString(counts_[row].name)); });
}

void CountsPane::refresh() {
  if (!stages_.empty())
    return showStage();
  setSummary({});
  list_->setRemark("Counting…");
  worker().submit<Answer<std::vector<StageStats>>>(
      std::bind_front(countStages, navigator_.log(), StatsRequest{.inFull = true}),
      [this](Result<Answer<std::vector<StageStats>>> answer) {
        if (!answer)
          return list_->setFailure(answer.error());
        stages_ = std::move(answer->value);
        showStage();
      });
}

void CountsPane::showStage() {
  if (navigator_.stage().index == 0) {
    setSummary({});
    return list_->setRemark("Operations are counted from stage 1 on.");
  }
  const StageStats &stats = stages_[navigator_.stage().index - 1];
  counts_ = operationsOf(stats);
  std::ranges::sort(counts_, {}, [](const OperationCount &one) {
    return std::tuple(-std::abs(one.change), -one.count, std::string_view(one.name));
  });
  const QString change = changeCell(stats.change).text;
  setSummary(counted(stats.total, "operation", "operations") + " in the program" +
             (change.isEmpty() ? "" : ", " + change));
  list_->setRows(counts_.size(), [this](int row, int column) {
    const OperationCount &one = counts_[row];
    return column == 0   ? Cell(displayText(one.name))
           : column == 1 ? Cell(QString::number(one.count))
                         : changeCell(one.change);
  });
}

} // namespace irscope::ui
