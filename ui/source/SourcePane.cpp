#include "ui/source/SourcePane.h"

#include "core/query/source/SourceFile.h"
#include "core/support/Text.h"
#include "ui/Navigator.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/Banner.h"
#include "ui/common/Listing.h"
#include "ui/common/PlainText.h"
#include "ui/source/LineLinker.h"

#include <QComboBox>
#include <QSplitter>

namespace irscope::ui {

SourcePane::SourcePane(Navigator &navigator, const LineLinker &linker, CodeView &stageCode)
    : Pane("Source"), navigator_(navigator), linker_(linker), stageCode_(stageCode),
      frames_(comboOf("sourceFrames", 20)), banner_(new Banner("sourceBanner")),
      code_(new CodeBrowser("source")),
      list_(
          new Listing("counterparts", {{{}, Column::Kind::Number, 5}, {{}, Column::Kind::Code}})) {
  frames_->setToolTip("The line's own place, and then the calls that were inlined");
  auto *split = new QSplitter(Qt::Vertical);
  split->addWidget(columnOf({banner_, stretched(code_)}));
  split->addWidget(list_);
  split->setSizes({3000, 2000});
  setContent(split, {frames_});
  connect(&linker, &LineLinker::changed, this, &SourcePane::invalidate);
  connect(&navigator, &Navigator::stagesReplaced, this, [this] {
    file_.clear();
    code_->view().setDocument(nullptr);
  });
  connect(frames_, &QComboBox::activated, this, &SourcePane::showFrame);
  connect(&code_->view(), &CodeView::linePicked, this, &SourcePane::lightStageLines);
  connect(list_, &Listing::rowChosen, this,
          [this](int row) { navigator_.showLine({rows_[row].target}); });
  invalidate();
}

bool SourcePane::busy() const {
  return Pane::busy() || linker_.busy() || code_->busy();
}

void SourcePane::refresh() {
  const std::optional<LineReport> &report = linker_.report();
  const SourceLocation location =
      report ? report->location.value_or(SourceLocation()) : SourceLocation();
  listCounterparts();
  setSummary(displayText(location.name));
  frames_->clear();
  for (const SourceFrame &frame : location.frames)
    frames_->addItem((frames_->count() == 0 ? "" : "from ") + displayText(frame.brief()));
  frames_->setVisible(!location.frames.empty());
  code_->view().lightLines({}, Side::After, false);
  if (!location.frames.empty())
    return showFrame(static_cast<int>(&location.place() - location.frames.data()));
  banner_->setNotice(linker_.failure() ? failureNotice("No links", *linker_.failure())
                     : report          ? Notice{Tone::Neutral, "The log gives this line no source"}
                                       : Notice{Tone::Neutral, "Click a line of the stage"});
}

void SourcePane::listCounterparts() {
  rows_.clear();
  const std::optional<LineReport> &report = linker_.report();
  if (!report)
    return list_->setRemark({});
  for (const std::optional<Counterparts> &found : {report->before, report->after}) {
    if (!found)
      continue;
    rows_.push_back({displayText(describePlace(*navigator_.trace(), *found) + ": " +
                                 describeBasis(*found, report->location.has_value())),
                     {found->stage, 0, found->side}});
    for (const auto &[number, text] : found->lines)
      rows_.push_back({displayText(text), {found->stage, number, found->side}});
  }
  if (rows_.empty())
    return list_->setRemark("No other pass changes this line's unit");
  list_->setRows(rows_.size(), [this](int row, int column) -> Cell {
    const auto &[text, target] = rows_[row];
    if (column == 0)
      return {target.line == 0 ? "" : QString::number(target.line), Tone::Neutral};
    return {text, target.line == 0 ? std::optional(Tone::Info) : std::nullopt};
  });
}

void SourcePane::showFrame(int index) {
  const std::optional<LineReport> &report = linker_.report();
  if (!report || !report->location || index >= std::ssize(report->location->frames))
    return;
  frames_->setCurrentIndex(index);
  const SourceFrame frame = report->location->frames[index];
  const auto light = [this, line = frame.line, isInferred = report->isInferred] {
    banner_->setNotice(line > code_->view().document().lastLineNumber
                           ? Notice{Tone::Warning, QString("The file has no line %1").arg(line),
                                    "It may have changed since the compile."}
                       : isInferred
                           ? Notice{Tone::Neutral, "Inferred", sentence(inferredLocationNote)}
                           : Notice());
    code_->view().lightLines({line}, Side::After, true);
  };
  if (frame.file == file_) {
    worker().cancel();
    return light();
  }
  worker().submit<SharedDocument>(
      [trace = navigator_.trace(), frame](const std::stop_token &) -> Result<SharedDocument> {
        return sourceDocument(TRY(readSource(*trace, frame.file)));
      },
      [this, frame, light](const Result<SharedDocument> &document) {
        file_ = document ? frame.file : "";
        code_->view().setDocument(document.value_or(nullptr));
        if (document)
          light();
        else
          banner_->setNotice(
              {Tone::Neutral, "The source cannot be shown", displayText(document.error().message)});
      });
}

void SourcePane::lightStageLines() {
  const std::optional<Place> picked = code_->view().pickedLine();
  if (!picked)
    return;
  const std::string wanted = SourceFrame{file_, static_cast<int>(picked->row) + 1}.brief() + ':';
  std::vector<int> lines;
  for (const DiffRow &row : stageCode_.document().diff.rows)
    if ((' ' + row.after.source + ':').find(' ' + wanted) != std::string::npos)
      lines.push_back(row.after.number);
  code_->view().lightLines({}, Side::After, false);
  stageCode_.lightLines(lines, Side::After, true);
}

} // namespace irscope::ui
