#include "core/query/history/Divergence.h"

#include "core/query/history/StageScope.h"
#include "core/query/history/SymbolComparer.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

using Kind = Divergence::Kind;
using Events = std::vector<SymbolEvent>;
/// A compilation and a top-level name; then that and a name within it.
using UnitName = std::pair<int, std::string_view>;
using FunctionName = std::pair<UnitName, std::string_view>;
constexpr size_t maxDiffs = 20;

/// Goes through two compiles in step, and notes where each function starts and ceases to differ.
/// Passes replace one symbol by another of its name, so it keeps count by name.
class DivergenceFinder {
public:
  DivergenceFinder(const Both<Compile> &compiles, const SymbolPairing &pairing,
                   const SymbolMap &symbols, SymbolComparer &comparer)
      : compiles_(compiles), pairing_(pairing), symbols_(symbols), comparer_(comparer) {}

  Result<std::vector<Divergence>> run(Divergences wanted, const std::stop_token &stop) && {
    const Events events = comparer_.events();
    for (std::span rest(events);
         !rest.empty() && (wanted == Divergences::All || places_.empty());) {
      if (stop.stop_requested())
        return fail(ErrorKind::Cancelled, "cancelled");
      const auto end = std::ranges::find_if(
          rest, [&](const SymbolEvent &event) { return event.stages != rest.front().stages; });
      TRY(step({rest.begin(), end}));
      rest = {end, rest.end()};
    }
    return std::move(places_);
  }

private:
  const TrackedSymbol &symbolOf(size_t side, SymbolId id) const {
    return compiles_[side].history.symbols()[id];
  }
  const TrackedSymbol &symbolOf(const SymbolEvent &event) const {
    return symbolOf(event.side, event.symbols[event.side]);
  }
  Both<SymbolId> pairOf(size_t side, SymbolId id) const {
    return side == 0 ? Both<SymbolId>{id, pairing_[0][id]} : Both<SymbolId>{pairing_[1][id], id};
  }
  SymbolId topLevelAt(const SymbolEvent &event) const {
    return topLevelOf(compiles_[event.side].history, event.symbols[event.side]);
  }

  /// In A's terms. A symbol with no name goes by its holder's.
  std::string_view nameOf(size_t side, SymbolId id) const {
    const SymbolId top = topLevelOf(compiles_[side].history, id);
    while (id != top && symbolOf(side, id).symbol.empty())
      id = symbolOf(side, id).parent;
    if (side == 1 && pairing_[1][id] != noSymbol)
      return nameOf(0, pairing_[1][id]);
    const TrackedSymbol &tracked = symbolOf(side, id);
    if (tracked.isRoot || tracked.symbol.empty())
      return tracked.isRoot ? std::string_view() : tracked.key;
    return side == 0 ? tracked.symbol : symbols_.nameInA(tracked.symbol, id);
  }
  UnitName unitOf(size_t side, SymbolId id) const {
    return {symbolOf(side, id).compilation, nameOf(side, topLevelOf(compiles_[side].history, id))};
  }
  UnitName unitOf(const SymbolEvent &event) const {
    return unitOf(event.side, event.symbols[event.side]);
  }
  FunctionName functionOf(const SymbolEvent &event) const {
    return {unitOf(event), nameOf(event.side, event.symbols[event.side])};
  }

  /// Whether each compile that has the symbol first shows it at these stages.
  bool isNew(Both<SymbolId> symbols, Both<int> stages) const {
    const auto isNewIn = [&](size_t side) {
      return symbols[side] == noSymbol ||
             symbolOf(side, symbols[side]).versions[0].stage >= stages[side];
    };
    return isNewIn(0) && isNewIn(1);
  }

  /// A dump of a loop says nothing of the rest of its function, nor does an older dump of that.
  bool showsAllOf(const SymbolEvent &event) const {
    const auto shows = [&](size_t side) {
      const SymbolId tracked = event.symbols[side];
      const size_t count = tracked == noSymbol
                               ? 0
                               : compiles_[side].history.versionCount(tracked, event.stages[side]);
      return count == 0 || !symbolOf(side, tracked).versions[count - 1].isFragment();
    };
    return !event.version->isFragment() && shows(0) && shows(1);
  }

  /// Whether anything differs within what the event's pass ran on.
  bool ranOnDiffering(const SymbolEvent &event) const {
    const History &history = compiles_[event.side].history;
    return std::ranges::any_of(history.subjectsOf(event.stages[event.side]), [&](SymbolId subject) {
      return history.symbols()[subject].isRoot ? !differing_.empty()
                                               : units_.contains(unitOf(event.side, subject));
    });
  }

  /// Takes all the events of one moment.
  Result<void> step(std::span<const SymbolEvent> events) {
    const bool differed = ranOnDiffering(events.front());
    Events diverging;
    Events converging;
    const SymbolEvent *settled = nullptr;
    for (const SymbolEvent &event : events) {
      const bool differs = differing_.contains(event.symbols);
      if ((settled != nullptr && settled->symbols == event.symbols &&
           !event.version->isFragment()) ||
          (differs && !showsAllOf(event)))
        continue;
      const std::optional<bool> same = TRY(comparer_.isSameAt(event));
      if (!same || (!differs && !*same && TRY(comparer_.catchesUp(event))))
        continue;
      if (!event.version->isFragment())
        settled = &event;
      if (differs == *same) {
        (differs ? converging : diverging).push_back(event);
        if (differing_.erase(event.symbols) == 0)
          differing_.insert(event.symbols);
      }
    }
    keepNews(diverging, converging);
    TRY(add(diverging, false, differed));
    return add(converging, true, false);
  }

  /// Brings the counts up to date, and drops what only carries a difference on: a pass that
  /// rebuilds a dispatch, or links several, takes away symbols that differ and makes others.
  void keepNews(Events &diverging, Events &converging) {
    const auto hasGone = [](const SymbolEvent &event) { return !event.version->unit; };
    const bool someGo = std::ranges::any_of(converging, hasGone);
    bool moved = false;
    std::set<UnitName> receiving;
    Events news;
    for (const SymbolEvent &event : diverging) {
      const bool isInNewUnit = isNew(pairOf(event.side, topLevelAt(event)), event.stages);
      moved |= isInNewUnit && someGo;
      const bool carried = functions_.contains(functionOf(event)) || (isInNewUnit && someGo) ||
                           (isNew(event.symbols, event.stages) && units_.contains(unitOf(event)));
      if (carried)
        receiving.insert(unitOf(event));
      else
        news.push_back(event);
    }
    const auto count = [](auto &counts, const auto &name, int change) {
      counts[name] += change;
      if (counts[name] == 0)
        counts.erase(name);
    };
    for (const Events *events : {&diverging, &converging})
      for (const SymbolEvent &event : *events) {
        count(units_, unitOf(event), events == &diverging ? 1 : -1);
        count(functions_, functionOf(event), events == &diverging ? 1 : -1);
      }
    diverging = std::move(news);
    std::erase_if(converging, [&](const SymbolEvent &event) {
      return functions_.contains(functionOf(event)) || receiving.contains(unitOf(event)) ||
             (hasGone(event) && (moved || units_.contains(unitOf(event))));
    });
  }

  Result<void> add(const Events &events, bool converge, bool differed) {
    if (events.empty())
      return {};
    const SymbolEvent &lead = *std::ranges::min_element(events, {}, &SymbolEvent::kind);
    Divergence place{.a = lead.stages[0],
                     .b = lead.stages[1],
                     .kind = converge ? Kind::Convergence : lead.kind(),
                     .symbolCount = events.size(),
                     .inherited =
                         differed && std::ranges::all_of(events, [&](const SymbolEvent &event) {
                           return isNew(event.symbols, event.stages);
                         })};
    place.onlyBRuns = !lead.paired && lead.side == 1;
    for (const SymbolEvent &event : std::span(events).first(std::min(events.size(), maxDiffs))) {
      const auto symbolIn = [&](size_t side) {
        return event.symbols[side] == noSymbol ? symbolOf(event).symbol
                                               : symbolOf(side, event.symbols[side]).symbol;
      };
      const TrackedSymbol &tracked = symbolOf(event);
      const UnitPtr &unit = event.version->unit;
      place.symbols.push_back({(unit ? unit : tracked.versions.front().unit)->operation,
                               symbolIn(0),
                               tracked.language,
                               converge ? Diff() : TRY(comparer_.diffAt(event)),
                               symbolIn(1),
                               {event.symbols[0] != noSymbol, event.symbols[1] != noSymbol}});
    }
    places_.push_back(std::move(place));
    return {};
  }

  Both<Compile> compiles_;
  const SymbolPairing &pairing_;
  const SymbolMap &symbols_;
  SymbolComparer &comparer_;
  std::set<Both<SymbolId>> differing_;
  /// How many of those are under each name; never 0.
  std::map<UnitName, int> units_;
  std::map<FunctionName, int> functions_;
  std::vector<Divergence> places_;
};

/// Adds the passes that failed in only one compile, where the IR does not start to differ anyway.
void addLoneFailures(const Both<Compile> &compiles, const StageAlignment &alignment,
                     std::vector<Divergence> &places) {
  std::set<Both<int>> known;
  for (const Divergence &place : places)
    if (place.kind != Kind::Convergence)
      known.insert({place.a, place.b});
  const size_t ofIr = places.size();
  // The passes that ran a failed one fail with it.
  std::set<int> wrappers;
  for (const Stage &stage : compiles[0].trace.stages()) {
    const int partner = alignment.partnersOfA[stage.index];
    if (partner == 0 || compiles[1].trace.stages()[partner - 1].failed == stage.failed)
      continue;
    if (!known.contains({stage.index, partner}) && !wrappers.contains(stage.index))
      places.push_back({stage.index, partner, Kind::Failure});
    wrappers.insert(stage.parent);
  }
  std::vector<Divergence> merged;
  const auto middle = std::make_move_iterator(places.begin() + ofIr);
  // At one stage of A, a failure comes before what only B goes on to do.
  std::merge(middle, std::make_move_iterator(places.end()), std::make_move_iterator(places.begin()),
             middle, std::back_inserter(merged),
             [](const Divergence &a, const Divergence &b) { return a.a < b.a; });
  places = std::move(merged);
}

} // namespace

Result<CompileComparison> compareCompiles(const Compile &a, const Compile &b, Divergences wanted,
                                          const std::stop_token &stop) {
  const Both<Compile> compiles{a, b};
  for (const Compile &compile : compiles)
    if (compile.history.symbols().empty() && compile.trace.stages().size() == 1)
      return fail(ErrorKind::Unsupported, "{}: the log shows no IR to compare",
                  compile.trace.sourceName());
  const SymbolPairing pairing = TRY(pairSymbols(a, b));
  const SymbolMap symbols(a, b, pairing);
  CompileComparison result{alignStages(a, b, pairing), symbols.renames()};
  SymbolComparer comparer(compiles, pairing, result.alignment, symbols);
  std::vector<Divergence> places =
      TRY(DivergenceFinder(compiles, pairing, symbols, comparer).run(wanted, stop));
  addLoneFailures(compiles, result.alignment, places);
  if (!places.empty()) {
    result.divergence = places.front();
    result.divergence->endsAlike = places.front().kind != Kind::Failure && TRY(comparer.endAlike());
  }
  if (wanted == Divergences::All)
    result.places = std::move(places);
  result.formsDiffer = comparer.formsDiffer();
  return result;
}

} // namespace irscope
