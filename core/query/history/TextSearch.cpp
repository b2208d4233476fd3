#include "core/query/history/TextSearch.h"

#include "core/query/history/LineMatcher.h"
#include "core/query/module/StageText.h"

#include <algorithm>

namespace irscope {
namespace {

using Lines = std::vector<std::string>;

/// The first line that `others` lacks; else just the first, since renumbering can hide which it is.
std::string firstNotIn(const Lines &lines, const Lines &others) {
  const std::set<std::string_view> known(others.begin(), others.end());
  const auto found =
      std::ranges::find_if(lines, [&](const std::string &line) { return !known.contains(line); });
  return found != lines.end() ? *found : lines.empty() ? "" : lines.front();
}

class Searcher {
public:
  Searcher(const Trace &trace, LineMatcher matcher) : trace_(trace), matcher_(std::move(matcher)) {}

  Result<void> follow(const TrackedSymbol &tracked) {
    int count = 0;
    const Version *previous = nullptr;
    for (const Version &version : tracked.versions) {
      const int shown = TRY(matcher_.countIn(version));
      if (version.isFragment()) {
        if (shown + count > 0 && version.cause == Cause::Pass)
          count += TRY(takeFragment(tracked, version));
        continue;
      }
      if (Sighting *sighting = note(tracked, version, shown - count)) {
        const Lines before = previous != nullptr ? TRY(matcher_.linesIn(*previous)) : Lines();
        describe(*sighting, tracked, shown - count, before, TRY(matcher_.linesIn(version)));
      }
      count = shown;
      previous = &version;
    }
    return {};
  }

  std::vector<Sighting> finish() && {
    std::vector<Sighting> found;
    std::map<int, int> totals;
    for (auto &[stage, change] : changes_) {
      int &total = totals[change.compilation];
      total += change.net;
      for (auto &[cause, sighting] : change.sightings)
        found.emplace_back(std::move(sighting)).total = total;
    }
    return found;
  }

private:
  struct Change {
    int compilation = 1;
    int net = 0;
    std::map<Cause, Sighting> sightings;
  };

  /// Gives the sighting where it still lacks a line of this kind to show.
  Sighting *note(const TrackedSymbol &tracked, const Version &version, int gained) {
    if (gained == 0)
      return nullptr;
    Change &change = changes_[version.stage];
    change.compilation = tracked.compilation;
    change.net += gained;
    if (version.cause == Cause::Spelling)
      return nullptr;
    Sighting &sighting =
        change.sightings.try_emplace(version.cause, Sighting{version.stage, version.cause})
            .first->second;
    (gained > 0 ? sighting.appeared : sighting.disappeared) += std::abs(gained);
    return (gained > 0 ? sighting.newLine : sighting.oldLine).empty() ? &sighting : nullptr;
  }

  static void describe(Sighting &sighting, const TrackedSymbol &tracked, int gained,
                       const Lines &before, const Lines &after) {
    if (gained > 0)
      sighting.newLine = firstNotIn(after, before);
    else
      sighting.oldLine = firstNotIn(before, after);
    if (gained > 0 || sighting.newLine.empty())
      sighting.symbol = tracked.symbol;
  }

  Result<int> takeFragment(const TrackedSymbol &tracked, const Version &version) {
    std::array<Lines, 2> sides;
    for (const Side side : {Side::Before, Side::After}) {
      const Result<std::string> text = comparableText(trace_, version.stage, side, Extent::Unit);
      if (!text)
        return text.error().kind == ErrorKind::Unsupported ? Result<int>(0)
                                                           : tl::unexpected(text.error());
      for (const std::string_view line : matcher_.linesIn(*text))
        sides[side == Side::Before ? 0 : 1].emplace_back(line);
    }
    const int gained = std::ssize(sides[1]) - std::ssize(sides[0]);
    if (Sighting *sighting = note(tracked, version, gained))
      describe(*sighting, tracked, gained, sides[0], sides[1]);
    return gained;
  }

  const Trace &trace_;
  LineMatcher matcher_;
  std::map<int, Change> changes_;
};

} // namespace

Result<std::vector<Sighting>> findText(const Trace &trace, const History &history,
                                       const Pattern &pattern, const std::stop_token &stop) {
  Searcher searcher(trace, TRY(LineMatcher::create(trace.pieces(), pattern, stop)));
  for (const TrackedSymbol &tracked : history.symbols()) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    TRY(searcher.follow(tracked));
  }
  return std::move(searcher).finish();
}

} // namespace irscope
