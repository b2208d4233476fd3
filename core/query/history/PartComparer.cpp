#include "core/query/history/PartComparer.h"

#include "core/query/equivalence/SameCode.h"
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

Divergence::Kind PartEvent::kind() const {
  using Kind = Divergence::Kind;
  if (version->cause == Cause::FirstSight)
    return Kind::FirstSight;
  return paired ? Kind::Result : side == 0 ? Kind::OnlyInA : Kind::OnlyInB;
}

PartComparer::PartComparer(const Both<Compile> &compiles, const PartPairing &pairing,
                           const StageAlignment &alignment, const SymbolMap &symbols)
    : compiles_(compiles), partners_{&alignment.partnersOfA, &alignment.partnersOfB},
      symbols_(symbols),
      texts_{PartText(compiles[0].trace.pieces()), PartText(compiles[1].trace.pieces())} {
  Both<std::set<int>> showsRoot;
  for (size_t side = 0; side < 2; ++side) {
    const History &history = compiles_[side].history;
    pairedStages_[side].resize(history.parts().size());
    caughtUp_[side].resize(history.parts().size());
    showsResult_[side].resize(lastStage(side) + 1);
    for (int stage = 1; stage <= lastStage(side); ++stage)
      for (const PartId subject : history.subjectsOf(stage))
        if ((*partners_[side])[stage] != 0)
          pairedStages_[side][subject].push_back(stage);
    for (const Part &part : history.parts())
      if (part.isRoot)
        showsRoot[side].insert(part.compilation);
  }
  for (size_t side = 0; side < 2; ++side)
    for (PartId id = 0; id < pairing[side].size(); ++id) {
      const int compilation = partOf(side, id).compilation;
      // Only a dump of the whole program can show that a part is missing.
      const bool comparable =
          pairing[side][id] != noPart
              ? side == 0
              : showsRoot[1 - side].contains(compilation) || !showsRoot[side].contains(compilation);
      if (comparable)
        pairs_.push_back(side == 0 ? Both<PartId>{id, pairing[0][id]} : Both<PartId>{noPart, id});
    }
}

/// The partner of the nearest stage that reaches the part, from this one on or back; 0 for none.
int PartComparer::nearestPartner(size_t side, int stage, PartId part, bool later) const {
  int nearest = 0;
  for (; part != noPart; part = partOf(side, part).parent) {
    const std::vector<int> &stages = pairedStages_[side][part];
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
bool PartComparer::isSeenInPassing(const PartEvent &event) const {
  const size_t side = event.side;
  const History &history = compiles_[side].history;
  if (partOf(side, event.parts[side]).language != Language::Llvm ||
      history.subjectsOf(event.stages[side]).size() != 1 ||
      history.reaches(event.stages[side], event.parts[side]))
    return false;
  const Result<StageRecord> other = compiles_[1 - side].trace.stageRecord(event.stages[1 - side]);
  return !event.paired || !other || !other->after || !other->after->path.empty();
}

void PartComparer::addEvents(Both<PartId> parts, size_t side,
                             std::vector<PartEvent> &events) const {
  const size_t other = 1 - side;
  for (const Version &version : partOf(side, parts[side]).versions) {
    if (version.cause == Cause::Spelling || (version.isFragment() && version.cause != Cause::Pass))
      continue;
    const int stage = std::max(version.stage, 1);
    const int partner = (*partners_[side])[stage];
    PartEvent event{{}, parts, side, &version, partner != 0};
    event.stages[side] = stage;
    event.stages[other] = event.paired ? partner : nearestPartner(side, stage, parts[side], false);
    if (isSeenInPassing(event))
      if (const int next = nearestPartner(side, stage, parts[side], true); next != 0) {
        event.stages[other] = next;
        event.stages[side] = (*partners_[other])[next];
        event.paired = true;
      }
    // With nothing before it to go by, the other compile's next stage stands for that moment.
    if (event.stages[other] == 0 && parts[other] == noPart)
      event.stages[other] = std::min(stage, lastStage(other));
    if (event.stages[other] != 0)
      events.push_back(event);
  }
}

std::vector<PartEvent> PartComparer::events() const {
  std::vector<PartEvent> events;
  for (const Both<PartId> parts : pairs_)
    for (size_t side = 0; side < 2; ++side)
      if (parts[side] != noPart)
        addEvents(parts, side, events);
  std::ranges::sort(events, {}, [](const PartEvent &event) {
    return std::tie(event.stages, event.parts, event.side, event.version->dump);
  });
  return events;
}

/// Empty where the part is not there; nothing where the log does not show it then.
Result<std::optional<std::string>> PartComparer::textAfter(size_t side, PartId part, int stage) {
  const Compile &compile = compiles_[side];
  std::optional<bool> &shown = showsResult_[side][stage];
  if (!shown)
    shown = TRY(compile.trace.stageRecord(stage)).after.has_value();
  if (!*shown)
    return std::nullopt;
  if (part == noPart)
    return "";
  if (const Version *version = compile.history.versionAfter(part, stage))
    return TRY(texts_[side].withAliases(*version)).text;
  return partOf(side, part).versions.front().cause == Cause::FirstSight
             ? std::nullopt
             : std::optional<std::string>("");
}

Result<std::optional<Both<std::string>>> PartComparer::textsAt(const PartEvent &event) {
  Both<std::string> texts;
  for (size_t side = 0; side < 2; ++side) {
    std::optional<std::string> text =
        TRY(event.version->isFragment() ? fragmentAfter(compiles_[side].trace, event.stages[side])
                                        : textAfter(side, event.parts[side], event.stages[side]));
    if (!text)
      return std::nullopt;
    texts[side] = std::move(*text);
  }
  return texts;
}

Result<std::optional<bool>> PartComparer::areSame(const Both<std::string> &texts,
                                                  Both<PartId> parts) {
  const size_t side = parts[0] != noPart ? 0 : 1;
  const bool renames = !symbols_.renames().empty() && parts[1] != noPart && !texts[0].empty();
  const std::string renamed = renames ? symbols_.apply(texts[1], parts[1]) : "";
  const std::optional<bool> same =
      TRY(isSameCode(texts[0], renames ? renamed : texts[1], partOf(side, parts[side]).language));
  formsDiffer_ |= !same;
  return same;
}

Result<std::optional<bool>> PartComparer::isSameAt(const PartEvent &event) {
  const std::optional<Both<std::string>> texts = TRY(textsAt(event));
  if (!texts)
    return std::nullopt;
  return areSame(*texts, event.parts);
}

Result<bool> PartComparer::catchesUp(const PartEvent &event) {
  const size_t own = event.side;
  const size_t other = 1 - own;
  const PartId part = event.parts[other];
  if (event.paired || part == noPart || event.version->isFragment())
    return false;
  Both<std::string> texts = TRY(textsAt(event)).value_or(Both<std::string>());
  const int inStep = nearestPartner(own, event.stages[own], event.parts[own], true);
  const std::string &pass = compiles_[own].trace.stages()[event.stages[own] - 1].pass;
  const std::vector<Version> &versions = partOf(other, part).versions;
  const size_t known = compiles_[other].history.versionCount(part, event.stages[other]);
  size_t &caughtUp = caughtUp_[other][part];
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
      if (TRY(areSame(texts, event.parts)) != false) {
        caughtUp = i;
        return true;
      }
    }
  return false;
}

Result<bool> PartComparer::endAlike() {
  std::vector<std::pair<Both<const Version *>, Both<PartId>>> lasts;
  for (const Both<PartId> parts : pairs_) {
    Both<const Version *> &versions = lasts.emplace_back(Both<const Version *>(), parts).first;
    for (size_t side = 0; side < 2; ++side)
      if (parts[side] != noPart)
        versions[side] = compiles_[side].history.versionAfter(parts[side], lastStage(side));
  }
  // In log order, each dump's aliases are read once.
  std::ranges::sort(lasts, {}, [](const auto &last) {
    return last.first[0] == nullptr ? 0 : last.first[0]->dump;
  });
  for (const auto &[versions, parts] : lasts) {
    Both<std::string> texts;
    for (size_t side = 0; side < 2; ++side)
      if (versions[side] != nullptr)
        texts[side] = TRY(texts_[side].withAliases(*versions[side])).text;
    if (TRY(areSame(texts, parts)) == false)
      return false;
  }
  return true;
}

Result<Diff> PartComparer::diffAt(const PartEvent &event) {
  const Both<std::string> texts = TRY(textsAt(event)).value_or(Both<std::string>());
  return diffTexts(texts[0], texts[1], DiffMode::Structural,
                   partOf(event.side, event.parts[event.side]).language);
}

} // namespace irscope
