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

/// A spreadsheet would run a field that starts like a formula.
std::string csvField(const std::string &text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text)
    field.append(c == '"' ? 2 : 1, c);
  return field + '"';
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
          [this](int row) { Q_EMIT passChosen(QString::fromStdString(totals_[row].pass)); });
}

void NoOpsPane::refresh() {
  worker().submit<std::vector<PassTotals>>(
      [trace = navigator_.trace()](const std::stop_token &) {
        return totalsByPass(trace->stages());
      },
      [this](Result<std::vector<PassTotals>> totals) {
        totals_ = std::move(totals).value_or(std::vector<PassTotals>());
        const std::vector<Stage> &stages = navigator_.trace()->stages();
        setSummary(QString("%1 of %2 runs did nothing; %3 of %4 passes never did anything")
                       .arg(std::ranges::count_if(stages, &Stage::didNothing))
                       .arg(stages.size())
                       .arg(std::ranges::count_if(
                           totals_, [](const PassTotals &one) { return one.noOps == one.runs; }))
                       .arg(totals_.size()));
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
  std::ranges::sort(totals_, [&](const PassTotals &a, const PassTotals &b) {
    return key(a) == key(b) ? a.pass < b.pass : (key(a) < key(b)) != descending;
  });
  table_->setRows(totals_.size(),
                  [this](int row, int column) { return cellOf(totals_[row], column); });
}

std::string NoOpsPane::asCsv() const {
  std::string csv = "pass,argument,runs,noops,changed,unknown,failed,wrapper\n";
  for (const PassTotals &one : totals_)
    csv += fmt::format("{},{},{},{},{},{},{},{}\n", csvField(one.pass), csvField(one.argument),
                       one.runs, one.noOps, one.changed, one.unknown, one.failed, one.wrapper);
  return csv;
}

} // namespace irscope::ui
