#include "ui/source/LineLinker.h"

#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/stages/StagePane.h"

namespace irscope::ui {
namespace {

struct Links {
  std::optional<LineReport> report;
  /// On the document's other side.
  std::vector<int> litLines;
};

/// The line's counterparts on the other side of its own stage.
std::vector<int> linesAcross(const LineReport &report) {
  const std::optional<Counterparts> &other =
      report.side == Side::After ? report.before : report.after;
  std::vector<int> lines;
  if (other && other->stage == report.stage.index)
    for (const NumberedLine &line : other->lines)
      lines.push_back(line.number);
  return lines;
}

Side opposite(Side side) {
  return side == Side::After ? Side::Before : Side::After;
}

Result<Links> linksOf(const Trace &trace, const StageContent &content, const Place &place,
                      const std::stop_token &stop) {
  const std::optional<ShownLine> shown = TRY(shownLineAt(trace, content, place));
  if (!shown)
    return fail(ErrorKind::Unsupported, "this line is not in the stage's own dump");
  Links links{TRY(describeLine(trace, {shown->stage, shown->side, shown->line}, stop)).value};
  // An unchanged line has its counterpart on its own row.
  if (content.document->diff.rows[place.row].kind != RowKind::Same)
    links.litLines =
        TRY(documentLinesOf(trace, content, opposite(shown->side), linesAcross(*links.report)));
  return links;
}

} // namespace

LineLinker::LineLinker(const Navigator &navigator, StagePane &stage)
    : QObject(&stage), navigator_(navigator), stage_(stage) {
  connect(&stage.browser().view(), &CodeView::linePicked, this, &LineLinker::follow);
  connect(&stage.browser().view(), &CodeView::documentChanged, this, &LineLinker::follow);
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    worker_.cancel();
    report_.reset();
  });
}

std::vector<int> LineLinker::resultLines() const {
  if (!report_)
    return {};
  return report_->side == Side::After ? std::vector{report_->line.number} : linesAcross(*report_);
}

void LineLinker::follow() {
  CodeView &view = stage_.browser().view();
  const std::optional<Place> place = view.pickedLine();
  view.lightLines({}, Side::After, false);
  if (!place || !stage_.content().document) {
    worker_.cancel();
    report_.reset();
    failure_.reset();
    Q_EMIT changed();
    return;
  }
  worker_.submit<Links>(
      [trace = navigator_.trace(), content = stage_.content(), place](const std::stop_token &stop) {
        return linksOf(*trace, content, *place, stop);
      },
      [this, &view, place](Result<Links> links) {
        report_ = links ? std::move(links->report) : std::nullopt;
        failure_ = links ? std::nullopt : std::optional(links.error());
        if (links)
          view.lightLines(links->litLines, opposite(place->side), false);
        Q_EMIT changed();
      });
}

} // namespace irscope::ui
