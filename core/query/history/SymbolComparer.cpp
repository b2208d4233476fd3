#include "core/query/history/SymbolComparer.h"

#include "core/ir/IrLanguage.h"
#include "core/query/module/StageText.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

/// How many of the other compile's versions are tried for one that catches up.
constexpr size_t lookahead = 32;

Result<std::optional<std::string>> fragmentAfter(const Trace &trace, int stage) {
  const Result<std::string> text = comparableText(trace, stage, Side::After, Extent::Unit);
  if (!text && text.error().kind != ErrorKind::Unsupported)
    return tl::unexpected(text.error());
  return text ? std::optional(*text) : std::nullopt;
}

} // namespace

Divergence::Kind SymbolEvent::kind() const {
  using Kind = Divergence::Kind;
  if (version->cause == Cause::FirstSight)
    return Kind::FirstSight;
  return paired ? Kind::Result : side == 0 ? Kind::OnlyInA : Kind::OnlyInB;
}

SymbolComparer::SymbolComparer(const Both<Compile> &compiles, const SymbolPairing &pairing,
                               const StageAlignment &alignment, const SymbolMap &symbols)
    : compiles_(compiles), partners_{&alignment.partnersOfA, &alignment.partnersOfB},
      symbols_(symbols),
      texts_{TrackedText(compiles[0].trace.pieces()), TrackedText(compiles[1].trace.pieces())} {
  Both<std::set<int>> showsRoot;
  for (size_t side = 0; side < 2; ++side) {
    const History &history = compiles_[side].history;
    pairedStages_[side].resize(history.symbols().size());
    caughtUp_[side].resize(history.symbols().size());
    showsResult_[side].resize(lastStage(side) + 1);
    for (int stage = 1; stage <= lastStage(side); ++stage)
      for (const SymbolId subject : history.subjectsOf(stage))
        if ((*partners_[side])[stage] != 0)
          pairedStages_[side][subject].push_back(stage);
    for (const TrackedSymbol &tracked : history.symbols())
      if (tracked.isRoot)
        showsRoot[side].insert(tracked.compilation);
  }
  for (size_t side = 0; side < 2; ++side)
    for (SymbolId id = 0; id < pairing[side].size(); ++id) {
      const int compilation = symbolOf(side, id).compilation;
      // Only a dump of the whole program can show that a symbol is missing.
      const bool comparable =
          pairing[side][id] != noSymbol
              ? side == 0
              : showsRoot[1 - side].contains(compilation) || !showsRoot[side].contains(compilation);
      if (comparable)
        pairs_.push_back(side == 0 ? Both<SymbolId>{id, pairing[0][id]}
                                   : Both<SymbolId>{noSymbol, id});
    }
}

/// The partner of the nearest stage that reaches the symbol, from this one on or back; 0 for none.
int SymbolComparer::nearestPartner(size_t side, int stage, SymbolId tracked, bool later) const {
  int nearest = 0;
  for (; tracked != noSymbol; tracked = symbolOf(side, tracked).parent) {
    const std::vector<int> &stages = pairedStages_[side][tracked];
    const auto next = std::ranges::lower_bound(stages, later ? stage : stage + 1);
    if (later && next != stages.end() && (nearest == 0 || *next < nearest))
      nearest = *next;
    if (!later && next != stages.begin())
      nearest = std::max(nearest, *std::prev(next));
  }
  return (*partners_[side])[nearest];
}

/// One of LLVM's loop passes may print the whole module, and so show what earlier passes did to
/// other functions. A log that does not print it there shows that only later.
bool SymbolComparer::isSeenInPassing(const SymbolEvent &event) const {
  const size_t side = event.side;
  const History &history = compiles_[side].history;
  const IrLanguage &language = irLanguage(symbolOf(side, event.symbols[side]).language);
  if (language.scope != DumpScope::Function || language.moduleLanguage != language.id ||
      history.subjectsOf(event.stages[side]).size() != 1 ||
      history.reaches(event.stages[side], event.symbols[side]))
    return false;
  const Result<StageRecord> other = compiles_[1 - side].trace.stageRecord(event.stages[1 - side]);
  return !event.paired || !other || !other->after || !other->after->path.empty();
}

void SymbolComparer::addEvents(Both<SymbolId> symbols, size_t side,
                               std::vector<SymbolEvent> &events) const {
  const size_t other = 1 - side;
  for (const Version &version : symbolOf(side, symbols[side]).versions) {
    if (version.cause == Cause::Spelling || (version.isFragment() && version.cause != Cause::Pass))
      continue;
    const int stage = std::max(version.stage, 1);
    const int partner = (*partners_[side])[stage];
    SymbolEvent event{{}, symbols, side, &version, partner != 0};
    event.stages[side] = stage;
    event.stages[other] =
        event.paired ? partner : nearestPartner(side, stage, symbols[side], false);
    if (isSeenInPassing(event))
      if (const int next = nearestPartner(side, stage, symbols[side], true); next != 0) {
        event.stages[other] = next;
        event.stages[side] = (*partners_[other])[next];
        event.paired = true;
      }
    // With nothing before it to go by, the other compile's next stage stands for that moment.
    if (event.stages[other] == 0 && symbols[other] == noSymbol)
      event.stages[other] = std::min(stage, lastStage(other));
    if (event.stages[other] != 0)
      events.push_back(event);
  }
}

std::vector<SymbolEvent> SymbolComparer::events() const {
  std::vector<SymbolEvent> events;
  for (const Both<SymbolId> symbols : pairs_)
    for (size_t side = 0; side < 2; ++side)
      if (symbols[side] != noSymbol)
        addEvents(symbols, side, events);
  std::ranges::sort(events, {}, [](const SymbolEvent &event) {
    return std::tie(event.stages, event.symbols, event.side, event.version->dump);
  });
  return events;
}

/// Empty where the symbol is not there; nothing where the log does not show it then.
Result<std::optional<std::string>> SymbolComparer::textAfter(size_t side, SymbolId tracked,
                                                             int stage) {
  const Compile &compile = compiles_[side];
  std::optional<bool> &shown = showsResult_[side][stage];
  if (!shown)
    shown = TRY(compile.trace.stageRecord(stage)).after.has_value();
  if (!*shown)
    return std::nullopt;
  if (tracked == noSymbol)
    return "";
  if (const Version *version = compile.history.versionAfter(tracked, stage))
    return TRY(texts_[side].withAliases(*version)).text;
  return symbolOf(side, tracked).versions.front().cause == Cause::FirstSight
             ? std::nullopt
             : std::optional<std::string>("");
}

Result<std::optional<Both<std::string>>> SymbolComparer::textsAt(const SymbolEvent &event) {
  Both<std::string> texts;
  for (size_t side = 0; side < 2; ++side) {
    std::optional<std::string> text =
        TRY(event.version->isFragment() ? fragmentAfter(compiles_[side].trace, event.stages[side])
                                        : textAfter(side, event.symbols[side], event.stages[side]));
    if (!text)
      return std::nullopt;
    texts[side] = std::move(*text);
  }
  return texts;
}

Result<std::optional<bool>> SymbolComparer::areSame(const Both<std::string> &texts,
                                                    Both<SymbolId> symbols) {
  const size_t side = symbols[0] != noSymbol ? 0 : 1;
  const bool renames = !symbols_.renames().empty() && symbols[1] != noSymbol && !texts[0].empty();
  const std::string renamed = renames ? symbols_.apply(texts[1], symbols[1]) : "";
  const std::optional<bool> same = TRY(irLanguage(symbolOf(side, symbols[side]).language)
                                           .isSameCode(texts[0], renames ? renamed : texts[1]));
  formsDiffer_ |= !same;
  return same;
}

Result<std::optional<bool>> SymbolComparer::isSameAt(const SymbolEvent &event) {
  const std::optional<Both<std::string>> texts = TRY(textsAt(event));
  if (!texts)
    return std::nullopt;
  return areSame(*texts, event.symbols);
}

Result<bool> SymbolComparer::catchesUp(const SymbolEvent &event) {
  const size_t own = event.side;
  const size_t other = 1 - own;
  const SymbolId tracked = event.symbols[other];
  if (event.paired || tracked == noSymbol || event.version->isFragment())
    return false;
  Both<std::string> texts = TRY(textsAt(event)).value_or(Both<std::string>());
  const int inStep = nearestPartner(own, event.stages[own], event.symbols[own], true);
  const std::string &pass = compiles_[own].trace.stages()[event.stages[own] - 1].pass;
  const std::vector<Version> &versions = symbolOf(other, tracked).versions;
  const size_t known = compiles_[other].history.versionCount(tracked, event.stages[other]);
  size_t &caughtUp = caughtUp_[other][tracked];
  // In a long run of passes that have other names, the match lies just after the last one.
  for (const size_t start : std::set<size_t, std::greater<>>{known, std::max(known, caughtUp)})
    for (size_t i = start; i < std::min(versions.size(), start + lookahead); ++i) {
      const Version &next = versions[i];
      if (inStep != 0 && next.stage > inStep)
        break;
      if (next.isFragment() || ((*partners_[other])[next.stage] != 0 &&
                                compiles_[other].trace.stages()[next.stage - 1].pass != pass))
        continue;
      texts[other] = TRY(texts_[other].withAliases(next)).text;
      if (TRY(areSame(texts, event.symbols)) != false) {
        caughtUp = i;
        return true;
      }
    }
  return false;
}

Result<bool> SymbolComparer::endAlike() {
  std::vector<std::pair<Both<const Version *>, Both<SymbolId>>> lasts;
  for (const Both<SymbolId> symbols : pairs_) {
    Both<const Version *> &versions = lasts.emplace_back(Both<const Version *>(), symbols).first;
    for (size_t side = 0; side < 2; ++side)
      if (symbols[side] != noSymbol)
        versions[side] = compiles_[side].history.versionAfter(symbols[side], lastStage(side));
  }
  // In log order, each dump's aliases are read once.
  std::ranges::sort(lasts, {}, [](const auto &last) {
    return last.first[0] == nullptr ? 0 : last.first[0]->dump;
  });
  for (const auto &[versions, symbols] : lasts) {
    Both<std::string> texts;
    for (size_t side = 0; side < 2; ++side)
      if (versions[side] != nullptr)
        texts[side] = TRY(texts_[side].withAliases(*versions[side])).text;
    if (TRY(areSame(texts, symbols)) == false)
      return false;
  }
  return true;
}

Result<Diff> SymbolComparer::diffAt(const SymbolEvent &event) {
  const Both<std::string> texts = TRY(textsAt(event)).value_or(Both<std::string>());
  return diffTexts(texts[0], texts[1], DiffMode::Structural,
                   symbolOf(event.side, event.symbols[event.side]).language);
}

} // namespace irscope
