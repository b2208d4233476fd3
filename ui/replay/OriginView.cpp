#include "ui/replay/OriginView.h"

#include "ui/common/Banner.h"
#include "ui/common/PlainText.h"
#include "ui/common/Widgets.h"
#include "ui/replay/OperationList.h"

namespace irscope::ui {

OriginView::OriginView()
    : banner_(new Banner("originBanner")), operations_(new OperationList("originChain")) {
  fill(this, {banner_, stretched(operations_)});
  hide();
}

void OriginView::setRun(std::shared_ptr<const Trace> trace, ReplayRequest request, bool ranOnGpu) {
  worker_.cancel();
  trace_ = std::move(trace);
  request_ = std::move(request);
  // So that the answer says where it ran instead.
  if (ranOnGpu)
    request_.device = "cuda";
  hide();
}

void OriginView::follow(const std::string &element) {
  show();
  operations_->setOperations(0, {});
  if (!trace_)
    return banner_->setNotice({Tone::Neutral, "The elements of an edit cannot be followed"});
  banner_->setNotice({Tone::Info, "Following " + displayText(element) + "…"});
  worker_.submit<Answer<OriginReport>>(
      [trace = trace_, request = OriginRequest{request_, element}](const std::stop_token &stop) {
        return findOrigin(*trace, request, stop);
      },
      std::bind_front(&OriginView::showAnswer, this));
}

void OriginView::showAnswer(const Result<Answer<OriginReport>> &answer) {
  if (!answer)
    return banner_->setNotice(failureNotice("Cannot follow the element", answer.error()));
  const Chain &chain = answer->value.chain;
  QStringList details;
  if (chain.guard)
    details << displayText(describeGuard(chain.element) + ": " + describeLine(*chain.guard) + '.');
  // The Warnings tab has the replay's own.
  for (const Caveat &caveat : chain.caveats)
    if (caveat.kind == CaveatKind::Note)
      details << sentence(caveat.message);
  banner_->setNotice({toneOf(answer->status), displayText(summaryOf(chain)), details.join(' ')});
  std::vector<OperationList::Row> rows;
  rows.reserve(chain.links.size());
  for (const auto &[execution, role, depth, count] : chain.links)
    rows.push_back({{execution},
                    displayText(nameOf(role)),
                    role == Chain::Link::Role::Value ? Tone::Info : Tone::Neutral,
                    depth});
  operations_->setOperations(answer->value.stage, std::move(rows));
}

} // namespace irscope::ui
