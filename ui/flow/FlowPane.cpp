#include "ui/flow/FlowPane.h"

#include "actions/stages/FlowAction.h"
#include "actions/text/Words.h"
#include "core/ir/BriefName.h"
#include "ui/Navigator.h"
#include "ui/common/Banner.h"
#include "ui/common/PlainText.h"
#include "ui/flow/FlowView.h"
#include "ui/replay/ReplayForm.h"
#include "ui/source/LineLinker.h"

#include <QComboBox>
#include <QLayout>
#include <QToolButton>

namespace irscope::ui {
namespace {

struct Drawn {
  FlowPicture picture;
  /// These outlast a graph that is too large to draw.
  std::vector<std::string> functions;
  std::string function;
  QString summary;
  Notice notice;
};

Notice noticeOf(const Answer<FlowReport> &answer, bool counted) {
  const Tone tone = toneOf(answer.status);
  if (const std::optional<Error> &error = answer.value.runError)
    return {tone, answer.status == Status::Finding ? "Counted until the run failed" : "No counts",
            sentence(error->message)};
  if (!answer.caveats.empty())
    return {tone, counted ? "Counted on the emulator, with reservations" : "About this graph",
            sentence(describeCaveat(answer.caveats.front()))};
  return counted ? Notice{Tone::Neutral, "Counted on the emulator, over all threads"} : Notice();
}

Result<Drawn> draw(const Trace &trace, FlowRequest request, QSizeF cell,
                   const std::stop_token &stop) {
  Result<Answer<FlowReport>> found = findStageFlow(trace, request, stop);
  if (!found && found.error().kind == ErrorKind::BadInput &&
      !std::exchange(request.function, {}).empty())
    found = findStageFlow(trace, request, stop);
  Answer<FlowReport> answer = TRY(std::move(found));
  StageFlow &flow = answer.value.flow;
  Drawn drawn{{},
              flow.functions,
              flow.function,
              displayText(summarize(flow)),
              noticeOf(answer, request.run.has_value())};
  if (Result<FlowPicture> picture = drawFlow(std::move(flow), cell, stop))
    drawn.picture = std::move(*picture);
  else
    drawn.notice = failureNotice("The graph cannot be drawn", picture.error());
  return drawn;
}

} // namespace

FlowPane::FlowPane(Navigator &navigator, const LineLinker &linker, const ReplayForm &form)
    : Pane("Control Flow"), navigator_(navigator), linker_(linker), form_(form),
      functions_(comboOf("flowFunctions", 12)), banner_(new Banner("flowBanner")),
      view_(new FlowView) {
  QToolButton *counter = textButton("flowCount", "Count", [this] { count(); });
  counter->setToolTip("Run the stage on the emulator, with the Replay pane's arguments");
  setContent(columnOf({rowOf({stretched(functions_), counter,
                              textButton("flowSmaller", "−", [this] { view_->zoomBy(0.8); }),
                              textButton("flowLarger", "+", [this] { view_->zoomBy(1.25); }),
                              textButton("flowFit", "Fit", [this] { view_->fit(); })},
                             {8, 2, 6, 4}, 4),
                       banner_, stretched(view_)}));
  settle_.setSingleShot(true);
  settle_.setInterval(100);
  connect(&settle_, &QTimer::timeout, this, &FlowPane::load);
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    counts_ = false;
    view_->setPicture({});
    invalidate();
  });
  connect(functions_, &QComboBox::activated, this, [this] {
    function_ = functions_->currentData().toByteArray().toStdString();
    invalidate();
  });
  connect(&linker, &LineLinker::changed, this, &FlowPane::markPickedBlock);
  connect(view_, &FlowView::blockClicked, this, [this](size_t place) {
    const StageFlow::Block &block = view_->picture().flow.blocks[place];
    navigator_.showLine({{navigator_.stage().index, block.firstLine, block.side()}});
  });
}

void FlowPane::count() {
  counts_ = true;
  invalidate();
}

void FlowPane::refresh() {
  setSummary(counts_ ? "counting…" : "drawing…");
  banner_->setNotice({});
  settle_.start();
}

void FlowPane::load() {
  worker().submit<Drawn>(
      [trace = navigator_.trace(), stage = navigator_.stage().index, function = function_,
       counts = counts_, asked = form_.request(),
       cell = view_->cellSize()](const std::stop_token &stop) -> Result<Drawn> {
        FlowRequest request{.stage = stage, .function = function};
        if (counts)
          request.run = TRY(asked);
        return draw(*trace, std::move(request), cell, stop);
      },
      [this](Result<Drawn> result) {
        Drawn drawn = result ? std::move(*result)
                             : Drawn{.notice = failureNotice("No graph", result.error())};
        functions_->clear();
        for (const std::string &function : drawn.functions)
          functions_->addItem('@' + displayText(briefName(function)),
                              QByteArray::fromStdString(function));
        functions_->setCurrentIndex(
            functions_->findData(QByteArray::fromStdString(drawn.function)));
        setSummary(drawn.summary);
        banner_->setNotice(drawn.notice);
        // The banner decides how much room the graph has.
        widget()->layout()->activate();
        view_->setPicture(std::move(drawn.picture));
        markPickedBlock();
      });
}

void FlowPane::markPickedBlock() {
  const std::vector<StageFlow::Block> &blocks = view_->picture().flow.blocks;
  const auto blockAt = [&](Side side, int line) -> std::optional<size_t> {
    for (size_t place = 0; place < blocks.size(); ++place)
      if (blocks[place].side() == side && blocks[place].firstLine <= line &&
          line <= blocks[place].lastLine)
        return place;
    return std::nullopt;
  };
  const std::optional<LineReport> &report = linker_.report();
  std::optional<size_t> picked = report ? blockAt(report->side, report->line.number) : std::nullopt;
  if (const std::vector<int> lines = linker_.resultLines(); !picked && !lines.empty())
    picked = blockAt(Side::After, lines.front());
  view_->mark(picked);
}

} // namespace irscope::ui
