#include "ui/Navigator.h"

namespace irscope::ui {

void Navigator::take(SharedTrace trace) {
  log_ = LoadedLog(std::move(trace));
  stage_ = log_.trace().stage(visited_[position_]).value_or(Stage());
}

void Navigator::open(SharedTrace trace, int stage) {
  visited_ = {stage};
  position_ = 0;
  lastWasStep_ = false;
  against_ = Against::Previous;
  pinned_.reset();
  other_ = {};
  take(std::move(trace));
  Q_EMIT stagesReplaced();
  Q_EMIT traceChanged(false);
  Q_EMIT baselineChanged();
  Q_EMIT stageChanged();
}

void Navigator::grow(SharedTrace trace) {
  if (trace->stages().size() < log_.trace().stages().size())
    return replace(std::move(trace));
  const Stage before = stage_;
  const bool wasLast = before.index == std::ssize(log_.trace().stages());
  take(std::move(trace));
  Q_EMIT traceChanged(true);
  // Later dumps may settle a verdict, and put a wrapper's stages before it. The last dump may have
  // been cut short.
  if (wasLast || stage_.verdict != before.verdict || stage_.line != before.line ||
      stage_.pass != before.pass)
    Q_EMIT stageChanged();
}

void Navigator::replace(SharedTrace trace) {
  const int last = trace->stages().size();
  for (int &stage : visited_)
    stage = std::min(stage, last);
  if (pinned_)
    pinned_ = std::min(*pinned_, last);
  take(std::move(trace));
  Q_EMIT stagesReplaced();
  Q_EMIT traceChanged(true);
  Q_EMIT baselineChanged();
  Q_EMIT stageChanged();
}

void Navigator::jump(int stage) {
  visit(stage, false);
}

void Navigator::showLine(const LineLink &link) {
  jump(link.target.stage);
  if (trace() && stage_.index == link.target.stage)
    Q_EMIT lineWanted(link);
}

void Navigator::step(int stage) {
  visit(stage, true);
}

void Navigator::visit(int stage, bool isStep) {
  if (!log_.sharedTrace() || stage == stage_.index || !log_.trace().stage(stage))
    return;
  if (!(std::exchange(lastWasStep_, isStep) && isStep))
    ++position_;
  visited_.resize(position_);
  visited_.push_back(stage);
  arrive();
}

void Navigator::retrace(int direction) {
  if (!canRetrace(direction))
    return;
  position_ += direction;
  lastWasStep_ = false;
  arrive();
}

void Navigator::arrive() {
  stage_ = log_.trace().stage(visited_[position_]).value_or(Stage());
  Q_EMIT stageChanged();
}

void Navigator::setAgainst(Against against) {
  against_ = against;
  if (against == Against::Pinned && !pinned_)
    pinned_ = stage_.index;
  Q_EMIT baselineChanged();
}

void Navigator::togglePin() {
  const bool unpins = pinned_ == stage_.index;
  pinned_.reset();
  setAgainst(unpins ? Against::Previous : Against::Pinned);
}

void Navigator::setOther(OtherTrace other) {
  other_ = std::move(other);
  setAgainst(other_.trace ? Against::OtherTrace : Against::Previous);
}

std::optional<Baseline> Navigator::baseline() const {
  if (against_ == Against::Pinned)
    return Baseline{log_.sharedTrace(), *pinned_};
  if (against_ == Against::Previous || !other_.trace)
    return std::nullopt;
  // A pass that only this trace runs is held against where the other trace stood by then.
  const auto next = other_.counterparts.upper_bound(stage_.index);
  const auto renamed = other_.symbols.find(stage_.symbol);
  return Baseline{other_.trace, next == other_.counterparts.begin() ? 1 : std::prev(next)->second,
                  other_.name,
                  renamed == other_.symbols.end() ? std::nullopt : std::optional(renamed->second)};
}

} // namespace irscope::ui
