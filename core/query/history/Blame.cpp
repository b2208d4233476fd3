#include "core/query/history/Blame.h"

#include "core/query/history/LineTracker.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace irscope {
namespace {

/// The symbols whose text the stage shows: the leaves first, since a lone `}` could be anyone's.
Result<std::vector<SymbolId>> symbolsShown(const Trace &trace, const History &history, int stage,
                                           Extent extent) {
  const StageRecord record = TRY(trace.stageRecord(stage));
  const bool whole = extent == Extent::Whole || record.after->path.empty();
  std::vector<SymbolId> shown;
  for (SymbolId id = 0; id < history.symbols().size(); ++id) {
    const TrackedSymbol &tracked = history.symbols()[id];
    if (tracked.compilation != record.stage.compilation ||
        tracked.language != record.stage.language)
      continue;
    const Version *version = history.versionAfter(id, stage);
    if (version != nullptr && version->unit && (whole || history.reaches(stage, id)))
      shown.push_back(id);
  }
  std::ranges::sort(shown, {}, [&](SymbolId id) {
    return std::pair(history.versionAfter(id, stage)->unit->has(Unit::Container), id);
  });
  return shown;
}

struct Step {
  SymbolId tracked = noSymbol;
  const Version *version = nullptr;
};

/// The versions of these symbols up to the stage, and of those that a pass may have made them from.
std::vector<Step> stepsUpTo(const History &history, std::vector<SymbolId> pending, int stage) {
  std::unordered_map<int, std::vector<SymbolId>> changedIn;
  for (SymbolId id = 0; id < history.symbols().size(); ++id)
    for (const Version &version : history.symbols()[id].versions)
      if (version.cause == Cause::Pass)
        changedIn[version.dump].push_back(id);
  std::vector<Step> steps;
  std::set<SymbolId> taken(pending.begin(), pending.end());
  while (!pending.empty()) {
    const SymbolId id = pending.back();
    pending.pop_back();
    const std::vector<Version> &versions = history.symbols()[id].versions;
    for (const Version &version : std::span(versions).first(history.versionCount(id, stage)))
      steps.push_back({id, &version});
    if (versions.front().cause != Cause::Pass)
      continue;
    for (const SymbolId source : std::exchange(changedIn[versions.front().dump], {}))
      if (taken.insert(source).second)
        pending.push_back(source);
  }
  std::ranges::sort(steps, {}, [](const Step &step) {
    return std::tuple(step.version->dump, step.tracked, step.version);
  });
  return steps;
}

/// Finds the lines of symbols within a text that holds them, however they are indented there.
class Placer {
public:
  explicit Placer(Blame &blame) : blame_(blame) {
    for (size_t number = 0; const std::string_view line : splitLines(blame.text)) {
      if (!codeOf(line).empty()) {
        free_[codeOf(line)].insert(code_.size());
        code_.emplace_back(codeOf(line), number);
      }
      ++number;
    }
    taken_.resize(code_.size());
  }

  /// Takes as many of `histories` as `text` has lines.
  void place(std::string_view text, std::span<const LineHistory> &histories) {
    std::vector<std::pair<std::string_view, const LineHistory *>> own;
    for (const std::string_view line : splitLines(text)) {
      if (histories.empty())
        break;
      if (!codeOf(line).empty())
        own.emplace_back(codeOf(line), &histories.front());
      histories = histories.subspan(1);
    }
    if (own.empty())
      return;
    // Many symbols may start alike, so the search starts from the rarest line.
    const auto rarest = std::ranges::min_element(
        own, {}, [&](const auto &line) { return free_[line.first].size(); });
    const size_t above = rarest - own.begin();
    const std::set<size_t> &places = free_[rarest->first];
    for (auto place = places.lower_bound(above); place != places.end(); ++place) {
      const size_t first = *place - above;
      size_t length = 0;
      while (length < own.size() && first + length < code_.size() && !taken_[first + length] &&
             code_[first + length].first == own[length].first)
        ++length;
      if (length < own.size())
        continue;
      for (size_t i = 0; i < length; ++i) {
        taken_[first + i] = true;
        free_[own[i].first].erase(first + i);
        blame_.lines[code_[first + i].second] = *own[i].second;
      }
      return;
    }
  }

private:
  static std::string_view codeOf(std::string_view line) {
    line = trim(line);
    takePrefix(line, "builtin.");
    return line;
  }

  Blame &blame_;
  /// The lines that are not blank, with their numbers.
  std::vector<std::pair<std::string_view, size_t>> code_;
  /// Where each of them stands and is not yet taken.
  std::unordered_map<std::string_view, std::set<size_t>> free_;
  std::vector<bool> taken_;
};

} // namespace

Result<Blame> blameStage(const Trace &trace, const History &history, int stage, Extent extent,
                         const std::stop_token &stop) {
  Blame blame{TRY(comparableText(trace, stage, Side::After, extent))};
  const std::vector<std::string_view> lines = splitLines(blame.text);
  blame.lines.resize(lines.size());
  const std::vector<SymbolId> shown = TRY(symbolsShown(trace, history, stage, extent));

  LineTracker tracker(trace);
  const std::vector<Step> steps = stepsUpTo(history, shown, stage);
  for (size_t i = 0; i < steps.size(); ++i) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    TRY(tracker.take(steps[i].tracked, history.symbols()[steps[i].tracked].language,
                     *steps[i].version));
    // A damaged dump may show one function twice.
    if (i + 1 == steps.size() || steps[i + 1].version->dump != steps[i].version->dump ||
        steps[i + 1].tracked == steps[i].tracked)
      tracker.endDump();
  }

  Placer placer(blame);
  for (const SymbolId id : shown) {
    const Unit &unit = *history.versionAfter(id, stage)->unit;
    std::span<const LineHistory> histories = tracker.linesOf(id);
    for (const PieceId piece : {unit.head, unit.tail})
      placer.place(TRY(trace.pieces().read(piece)), histories);
  }
  if (shown.size() == 1 && TRY(trace.stage(stage)).operation == llvm_unit::loop)
    tracker.blameLoop(shown.front(), lines, blame.lines);
  return blame;
}

} // namespace irscope
