#include "ui/reports/NoOpsPane.h"

#include "ui/Navigator.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"

#include <QHeaderView>
#include <QToolButton>

namespace irscope::ui {
namespace {

enum Field { Pass, Argument, Runs, NoOps, Share, Changed, Unknown, Failed };

double numberIn(const PassTotals &totals, int field) {
  const std::array<double, Failed + 1> numbers{0,
                                               0,
                                               1.0 * totals.runs,
                                               1.0 * totals.noOps,
                                               1.0 * totals.noOps / totals.runs,
                                               1.0 * totals.changed,
                                               1.0 * totals.unknown,
                                               1.0 * totals.failed};
  return numbers[field];
}

Cell cellOf(const PassTotals &totals, int field) {
  if (field == Pass || field == Argument)
    return field == Pass ? Cell(displayText(totals.pass))
                         : Cell(displayText(totals.argument), Tone::Neutral);
  const double number = numberIn(totals, field);
  if (field == Share) {
    Cell bar(totals.wrapper ? "wrapper" : QString("%1%").arg(qRound(100 * number)), Tone::Neutral);
    bar.share = totals.wrapper ? -1 : number;
    return bar;
  }
  return {number == 0 ? "·" : QString::number(static_cast<int>(number)),
          number == 0       ? std::optional(Tone::Neutral)
          : field == Failed ? std::optional(Tone::Error)
                            : std::nullopt};
}

} // namespace

NoOpsPane::NoOpsPane(const Navigator &navigator) : Pane("No-ops"), navigator_(navigator) {
  constexpr auto number = Column::Kind::Number;
  table_ = new Listing("noOps", {{"Pass"},
                                 {"Argument"},
                                 {"Runs", number, 6},
                                 {"No-ops", number, 8},
                                 {"Share", Column::Kind::Bar, 14},
                                 {"Changed", number, 9},
                                 {"Unknown", number, 9},
                                 {"Failed", number, 7}});
  QHeaderView *header = table_->horizontalHeader();
  header->setSectionsClickable(true);
  header->setSortIndicatorShown(true);
  header->setSortIndicator(NoOps, Qt::DescendingOrder);
  setContent(table_, {textButton("exportNoOps", "Export…", [this] { Q_EMIT exportWanted(); })});
  setFocusProxy(table_);
  connect(header, &QHeaderView::sortIndicatorChanged, this, &NoOpsPane::sort);
  connect(&navigator, &Navigator::traceChanged, this, &NoOpsPane::invalidate);
  connect(table_, &Listing::rowChosen, this,
          [this](int row) { Q_EMIT passChosen(QString::fromStdString(report_.passes[row].pass)); });
}

void NoOpsPane::refresh() {
  worker().submit<NoOpsReport>(
      [trace = navigator_.trace()](const std::stop_token &) { return countNoOps(*trace).value; },
      [this](Result<NoOpsReport> report) {
        if (!report)
          return table_->setFailure(report.error());
        report_ = std::move(*report);
        setSummary(displayText(describeNoOps(report_)));
        sort();
      });
}

void NoOpsPane::sort() {
  const int field = table_->horizontalHeader()->sortIndicatorSection();
  const bool descending = table_->horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder;
  const auto key = [field](const PassTotals &totals) {
    return std::pair(numberIn(totals, field),
                     std::string_view(field == Pass       ? totals.pass
                                      : field == Argument ? totals.argument
                                                          : std::string_view()));
  };
  std::ranges::sort(report_.passes, [&](const PassTotals &a, const PassTotals &b) {
    return key(a) == key(b) ? a.pass < b.pass : (key(a) < key(b)) != descending;
  });
  table_->setRows(report_.passes.size(),
                  [this](int row, int column) { return cellOf(report_.passes[row], column); });
}

} // namespace irscope::ui
