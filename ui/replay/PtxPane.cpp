#include "ui/replay/PtxPane.h"

#include "actions/replay/PtxAction.h"
#include "actions/replay/ReplayWords.h"
#include "actions/stages/LineAction.h"
#include "ui/Navigator.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/replay/ReplayForm.h"

#include <QCheckBox>
#include <QComboBox>

namespace irscope::ui {
namespace {

struct Compiled {
  std::vector<PtxListing> listings;
  QString summary;
};

Compiled compiledOf(const Bundle &bundle) {
  QStringList facts{'@' + displayText(bundle.signature.entry)};
  if (bundle.architecture > 0)
    facts << displayText(architectureOf(bundle));
  if (!bundle.caveats.empty())
    facts << displayText(fidelityOf(bundle.caveats));
  return {listingsOf(bundle), facts.join(" · ")};
}

} // namespace

PtxPane::PtxPane(const Navigator &navigator, const ReplayForm &form)
    : Pane("PTX"), navigator_(navigator), form_(form), modules_(comboOf("ptxModules", 14)),
      interleave_(new QCheckBox("Interleave")), banner_(new Banner("ptxBanner")),
      code_(new CodeBrowser("ptx")) {
  setContent(columnOf({banner_, stretched(code_)}), {interleave_, modules_});
  interleave_->setObjectName("interleave");
  interleave_->setToolTip(
      "Show each operation, and its line of the source, above its instructions");
  connect(interleave_, &QCheckBox::toggled, this, &PtxPane::invalidate);
  settle_.setSingleShot(true);
  settle_.setInterval(150);
  connect(&settle_, &QTimer::timeout, this, &PtxPane::compile);
  connect(modules_, &QComboBox::currentIndexChanged, this, [this](int listing) {
    code_->view().setDocument(listing < 0 ? nullptr : listings_[listing].ptx);
  });
  connect(&navigator, &Navigator::stageChanged, this, &PtxPane::invalidate);
  connect(&form, &ReplayForm::entryChosen, this, &PtxPane::invalidate);
}

void PtxPane::refresh() {
  showListings({}, "compiling…");
  settle_.start();
}

void PtxPane::compile() {
  worker().submit<Compiled>(
      [trace = navigator_.trace(), stage = navigator_.stage().index, asked = form_.request(),
       interleaves = interleave_->isChecked()](const std::stop_token &stop) -> Result<Compiled> {
        PtxRequest request{
            .compile = TRY(asked).compile, .picksEntry = true, .interleaves = interleaves};
        request.compile.stage = stage;
        return compiledOf(TRY(compileToPtx(*trace, std::move(request), stop)).value.bundle);
      },
      [this](Result<Compiled> compiled) {
        if (compiled) {
          showListings(std::move(compiled->listings), compiled->summary);
          showsStage_ = true;
          return lightLinesOf(litStageLines_);
        }
        showListings({}, {});
        banner_->setNotice(failureNotice("This stage does not compile to PTX", compiled.error()));
      });
}

void PtxPane::showListings(std::vector<PtxListing> listings, const QString &summary) {
  settle_.stop();
  worker().cancel();
  showsStage_ = false;
  modules_->clear();
  listings_ = std::move(listings);
  for (const PtxListing &listing : listings_)
    modules_->addItem(listing.name);
  modules_->setVisible(!listings_.empty());
  banner_->setNotice({});
  setSummary(summary);
}

void PtxPane::lightLinesOf(std::vector<int> stageLines) {
  litStageLines_ = std::move(stageLines);
  if (!showsStage_)
    return;
  std::vector<int> lines;
  for (int step = 0; lines.empty() && step < modules_->count(); ++step) {
    const int listing = (modules_->currentIndex() + step) % modules_->count();
    lines = ptxLinesOf(listings_[listing].stageLines, litStageLines_);
    if (!lines.empty())
      modules_->setCurrentIndex(listing);
  }
  code_->view().lightLines(lines, Side::After, true);
}

} // namespace irscope::ui
