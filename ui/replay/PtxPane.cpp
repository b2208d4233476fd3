#include "ui/replay/PtxPane.h"

#include "ui/Navigator.h"
#include "ui/code/CodeBrowser.h"
#include "ui/code/CodeView.h"
#include "ui/common/PlainText.h"
#include "ui/replay/ReplayForm.h"

#include <QComboBox>

namespace irscope::ui {
namespace {

struct Compiled {
  std::vector<PtxListing> listings;
  QString summary;
};

/// Without the form's choice of an entry, the stage's own function, or else the first.
Result<Compiled> compileForShow(const Trace &trace, CompileRequest request,
                                const std::string &symbol) {
  const std::vector<Signature> entries = TRY(findEntries(trace, request));
  const auto has = [&](const std::string &entry) {
    return std::ranges::count(entries, entry, &Signature::entry) > 0;
  };
  if (!has(request.entry))
    request.entry = has(symbol) ? symbol : entries.empty() ? "" : entries.front().entry;
  const Bundle bundle = TRY(compileStage(trace, request));
  QStringList facts{'@' + displayText(bundle.signature.entry)};
  if (bundle.architecture > 0)
    facts << QString("sm_%1").arg(bundle.architecture);
  if (!bundle.caveats.empty())
    facts << "approximate";
  return Compiled{listingsOf(bundle), facts.join(" · ")};
}

} // namespace

PtxPane::PtxPane(const Navigator &navigator, const ReplayForm &form)
    : Pane("PTX"), navigator_(navigator), form_(form), modules_(comboOf("ptxModules", 14)),
      banner_(new Banner("ptxBanner")), code_(new CodeBrowser("ptx")) {
  setContent(columnOf({banner_, stretched(code_)}), {modules_});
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
      [trace = navigator_.trace(), stage = navigator_.stage(),
       asked = form_.request()](std::stop_token stop) -> Result<Compiled> {
        CompileRequest request = TRY(asked).compile;
        request.stage = stage.index;
        request.stop = std::move(stop);
        return compileForShow(*trace, std::move(request), stage.symbol);
      },
      [this](Result<Compiled> compiled) {
        if (compiled)
          return showListings(std::move(compiled->listings), compiled->summary);
        showListings({}, {});
        banner_->setNotice({Tone::Warning, "This stage does not compile to PTX",
                            displayText(compiled.error().message, 600)});
      });
}

void PtxPane::showListings(std::vector<PtxListing> listings, const QString &summary) {
  settle_.stop();
  worker().cancel();
  modules_->clear();
  listings_ = std::move(listings);
  for (const PtxListing &listing : listings_)
    modules_->addItem(listing.name);
  modules_->setVisible(!listings_.empty());
  banner_->setNotice({});
  setSummary(summary);
}

} // namespace irscope::ui
