#include "ui/stages/StagePane.h"

#include "actions/history/BlameAction.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/common/Widgets.h"
#include "ui/stages/StageHeading.h"
#include "ui/stages/StageWords.h"

#include <QLayout>

namespace irscope::ui {
namespace {

Result<BlameColumn> blameColumnOf(const LoadedLog &log, int stage, Extent extent,
                                  const Document &document, const std::stop_token &stop) {
  const Blame blame = TRY(blameLines(log, {stage, extent}, stop)).value.blame;
  BlameColumn column;
  for (const DiffRow &row : document.diff.rows) {
    const size_t line = row.after.number - 1;
    const bool known = line < blame.lines.size() && !blame.lines[line].empty();
    const int author = column.stages.emplace_back(known ? blame.lines[line].back().stage : -1);
    if (known && !column.passes.contains(author)) {
      // The log may only show that the line was there by then.
      const bool sure = blame.lines[line].back().cause == Cause::Pass || author == 0;
      column.passes[author] =
          (sure ? "" : "or before: ") + passOf(TRY(log.trace().stage(author))).toStdString();
    }
  }
  return column;
}

} // namespace

StagePane::StagePane(Navigator &navigator)
    : navigator_(navigator), banner_(new Banner("stageBanner")),
      browser_(new CodeBrowser("stageCode")) {
  heading_ = new StageHeading(browser_->view());
  fill(this, {heading_, banner_, stretched(browser_)});
  setFocusProxy(browser_);
  patience_.setSingleShot(true);
  patience_.setInterval(150);
  connect(&patience_, &QTimer::timeout, this,
          [this] { showContent({nullptr, {Tone::Neutral, "Comparing…"}}); });
  connect(&navigator, &Navigator::traceChanged, this, [this](bool sameLog) {
    if (sameLog)
      return;
    shown_.reset();
    request_.anchor.reset();
  });
  connect(&navigator, &Navigator::stagesReplaced, this, [this] { offence_.reset(); });
  connect(&navigator, &Navigator::stageChanged, this, [this] {
    request_.soughtLine.clear();
    request_.link.reset();
    load();
  });
  connect(&navigator, &Navigator::lineWanted, this, [this](const LineLink &link) {
    request_.link = link;
    load();
  });
  connect(&navigator, &Navigator::baselineChanged, this, &StagePane::load);
  connect(&browser_->view(), &CodeView::blameClicked, &navigator, &Navigator::jump);
  connect(browser_, &CodeBrowser::dismissed, this, [this] {
    request_.anchor.reset();
    if (std::exchange(request_.link, {}))
      load();
  });
}

bool StagePane::busy() const {
  return worker_.busy() || aheadWorker_.busy() || blameWorker_.busy() || browser_->busy();
}

void StagePane::setExtent(Extent extent) {
  request_.extent = extent;
  load();
}

void StagePane::setMode(DiffMode mode) {
  request_.mode = mode;
  load();
}

void StagePane::setBlaming(bool blame) {
  blaming_ = blame;
  browser_->view().setBlame(blame ? std::optional(BlameColumn()) : std::nullopt);
  loadBlame();
}

void StagePane::setOffence(std::optional<Offence> offence) {
  offence_ = std::move(offence);
  if (offence_ && offence_->stage == navigator_.stage().index)
    load();
}

void StagePane::seek(int stage, std::string trimmedLine) {
  navigator_.jump(stage);
  request_.soughtLine = std::move(trimmedLine);
  load();
}

void StagePane::takeAnchor() {
  if (!shown_)
    return;
  // An operation that the user picked is looked for again after stages that lack it.
  const std::optional<Anchor> seen = browser_->view().anchor();
  const bool stillSought = request_.anchor && request_.anchor->hold == Anchor::Hold::Picked &&
                           request_.anchor->document != browser_->view().sharedDocument();
  if (stillSought && (!seen || seen->hold == Anchor::Hold::Loose))
    return;
  request_.anchor = seen;
  anchored_ = *shown_;
}

void StagePane::load() {
  if (!navigator_.trace())
    return;
  const Stage &stage = navigator_.stage();
  const int direction = shown_ && stage.index < shown_->index ? -1 : 1;
  takeAnchor();
  StageRequest request = request_;
  request.trace = navigator_.trace();
  request.stage = stage.index;
  request.baseline = navigator_.baseline();
  request.anchorStage = anchored_.index;
  if (offence_ && offence_->stage == stage.index)
    request.offence = offence_;
  // Another function's operations may look alike, and are not the same.
  if (request.link || anchored_.compilation != stage.compilation ||
      (request.extent == Extent::Unit && anchored_.operation == stage.operation &&
       anchored_.symbol != stage.symbol))
    request.anchor.reset();

  blameWorker_.cancel();
  if (!patience_.isActive())
    patience_.start();
  worker_.submit<StageContent>(
      [this, request](const std::stop_token &) -> Result<StageContent> {
        StageContent content = withPlaces(TRY(cache_.get(request)), request);
        if (!request.link || content.anchor || content.note || request.extent == Extent::Whole)
          return content;
        // The dump may hold more than the unit that the pass ran on.
        StageRequest wider = request;
        wider.extent = Extent::Whole;
        const StageContent whole = withPlaces(TRY(cache_.get(wider)), wider);
        return whole.anchor || whole.note ? whole : content;
      },
      [this, request, direction](const Result<StageContent> &content) {
        patience_.stop();
        request_.soughtLine.clear();
        if (content && !content->note)
          request_.link.reset();
        showContent(content ? *content
                            : StageContent{nullptr, failureNotice("Cannot show this stage",
                                                                  content.error())});
        readAhead(request, direction);
      });
}

void StagePane::readAhead(StageRequest request, int direction) {
  constexpr size_t fewestRows = 2000;
  if (request.baseline || browser_->view().document().diff.rows.size() < fewestRows)
    return;
  const std::vector<Stage> &stages = request.trace->stages();
  const auto exists = [&] { return request.stage >= 1 && request.stage <= std::ssize(stages); };
  do
    request.stage += direction;
  while (exists() && stages[request.stage - 1].verdict == Verdict::NoOp);
  if (exists())
    aheadWorker_.submit<StageContent>(
        [this, request](const std::stop_token &) { return cache_.get(request); },
        [](const Result<StageContent> &) {});
}

void StagePane::showContent(const StageContent &content) {
  shown_ = content.document ? std::optional(navigator_.stage()) : std::nullopt;
  content_ = content;
  if (content.anchor || content.note)
    request_.anchor.reset();
  heading_->setStage(navigator_.stage(), navigator_.baseline());
  banner_->setNotice(content.notice);
  // The banner decides how many lines fit, and so where the first hunk is scrolled to.
  layout()->activate();
  browser_->view().setDocument(content.document, content.anchor, content.note);
  loadBlame();
}

void StagePane::loadBlame() {
  if (!blaming_ || !content_.showing(Side::After) || worker_.busy())
    return blameWorker_.cancel();
  blameWorker_.submit<BlameColumn>(
      [log = navigator_.log(), stage = shown_->index, extent = content_.extent,
       document = browser_->view().sharedDocument()](const std::stop_token &stop) {
        return blameColumnOf(log, stage, extent, *document, stop);
      },
      [this](Result<BlameColumn> column) {
        if (column)
          browser_->view().setBlame(std::move(*column));
        else
          banner_->setNotice(failureNotice("No blame here", column.error()));
      });
}

} // namespace irscope::ui
