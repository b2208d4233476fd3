#include "core/history/Divergence.h"

#include "core/analysis/StageText.h"
#include "core/history/PartText.h"
#include "core/history/SameCode.h"

#include <algorithm>
#include <array>
#include <map>

namespace irscope {
namespace {

using Kind = Divergence::Kind;
constexpr size_t maxDiffs = 20;

/// One thing of A, and one of B.
template <typename T> using Both = std::array<T, 2>;

/// A moment at which one compile has a new version of a part.
struct Event {
  Both<int> stages{};
  size_t side = 0;
  const Version *version = nullptr;
  /// The other compile runs the same pass there.
  bool paired = true;
};

struct Mismatch {
  Event event;
  Kind kind = Kind::Result;
  const Part *part = nullptr;
  Both<std::string> texts;
};

class Comparer {
public:
  Comparer(const Compile &a, const Compile &b)
      : compiles_{a, b}, texts_{PartText(a.trace.pieces()), PartText(b.trace.pieces())} {
    result_.alignment = alignStages(a, b);
    for (size_t side = 0; side < 2; ++side)
      for (PartId id = 0; const std::string &name : nameParts(compiles_[side].history)) {
        const Part &part = compiles_[side].history.parts()[id];
        counterparts_.try_emplace(name, Both<PartId>{noPart, noPart}).first->second[side] = id++;
        if (part.isRoot)
          showsRoot_[part.compilation][side] = true;
      }
  }

  Result<CompileComparison> run(const std::stop_token &stop) && {
    for (const auto &[name, parts] : counterparts_) {
      if (stop.stop_requested())
        return fail(ErrorKind::Cancelled, "cancelled");
      TRY(follow(parts));
    }
    if (!first_.empty())
      result_.divergence = TRY(describe());
    findLoneFailure();
    return std::move(result_);
  }

private:
  const std::vector<int> &partnersOf(size_t side) const {
    return side == 0 ? result_.alignment.partnersOfA : result_.alignment.partnersOfB;
  }
  const Part &partOf(size_t side, PartId id) const { return compiles_[side].history.parts()[id]; }
  const Part &eitherOf(Both<PartId> parts) const {
    return parts[0] != noPart ? partOf(0, parts[0]) : partOf(1, parts[1]);
  }
  int lastStage(size_t side) const { return std::ssize(compiles_[side].trace.stages()); }

  /// The partner of the nearest stage that reaches the part, in this direction; 0 if there is none.
  int nearestPartner(size_t side, int stage, PartId part, int step) const {
    for (; stage >= 1 && stage <= lastStage(side); stage += step)
      if (partnersOf(side)[stage] != 0 && compiles_[side].history.reaches(stage, part))
        return partnersOf(side)[stage];
    return 0;
  }

  /// Only a dump of the whole program can show that a part is missing.
  bool areComparable(Both<PartId> parts) {
    const Both<bool> roots = showsRoot_[eitherOf(parts).compilation];
    const size_t lacking = parts[0] == noPart ? 0 : 1;
    return parts[lacking] != noPart || roots[lacking] || !roots[1 - lacking];
  }

  std::vector<Event> eventsOf(Both<PartId> parts) const {
    std::vector<Event> events;
    for (size_t side = 0; side < 2; ++side) {
      if (parts[side] == noPart)
        continue;
      for (const Version &version : partOf(side, parts[side]).versions) {
        if (version.cause == Cause::Spelling)
          continue;
        const int stage = std::max(version.stage, 1);
        Event &event = events.emplace_back(Event{{}, side, &version, partnersOf(side)[stage] != 0});
        event.stages[side] = stage;
        event.stages[1 - side] =
            event.paired ? partnersOf(side)[stage] : nearestPartner(side, stage, parts[side], -1);
      }
    }
    std::ranges::sort(events, {}, [](const Event &event) {
      return std::tuple(event.stages, event.side, event.version->dump);
    });
    return events;
  }

  Result<void> follow(Both<PartId> parts) {
    if (!areComparable(parts))
      return {};
    for (Event event : eventsOf(parts)) {
      if (!first_.empty() && event.stages > first_.front().event.stages)
        break;
      std::optional<Mismatch> mismatch = TRY(check(event, parts));
      if (!mismatch)
        continue;
      if (!first_.empty() && mismatch->event.stages < first_.front().event.stages)
        first_.clear();
      if (first_.empty() || mismatch->event.stages == first_.front().event.stages)
        first_.push_back(std::move(*mismatch));
      break;
    }
    return {};
  }

  /// Empty where the part is not there; nothing where the log does not show it then.
  Result<std::optional<std::string>> textAfter(size_t side, PartId part, int stage) {
    const Compile &compile = compiles_[side];
    if (stage == 0 || !TRY(compile.trace.stageRecord(stage)).after)
      return std::nullopt;
    if (part == noPart)
      return "";
    if (const Version *version = compile.history.versionAfter(part, stage))
      return TRY(texts_[side].withAliases(*version)).text;
    return partOf(side, part).versions.front().cause == Cause::FirstSight
               ? std::nullopt
               : std::optional<std::string>("");
  }

  Result<std::optional<std::string>> fragmentAfter(size_t side, int stage) const {
    const Result<std::string> text =
        comparableText(compiles_[side].trace, stage, Side::After, Extent::Unit);
    if (!text && text.error().kind != ErrorKind::Unsupported)
      return tl::unexpected(text.error());
    return text ? std::optional(*text) : std::nullopt;
  }

  Result<bool> differ(const Both<std::string> &texts, Language language) {
    const std::optional<bool> same = TRY(isSameCode(texts[0], texts[1], language));
    result_.formsDiffer |= !same;
    return same == false;
  }

  Result<std::optional<Mismatch>> check(Event event, Both<PartId> parts) {
    const size_t own = event.side;
    const size_t other = 1 - own;
    const bool fragment = event.version->isFragment();
    // With nothing before it to go by, the other compile's next stage stands for that moment.
    if (event.stages[other] == 0 && parts[other] == noPart)
      event.stages[other] = std::min(event.stages[own], lastStage(other));
    if (event.stages[other] == 0 || (fragment && event.version->cause != Cause::Pass))
      return std::nullopt;

    Mismatch mismatch{event, Kind::Result, &eitherOf(parts)};
    for (size_t side = 0; side < 2; ++side) {
      const std::optional<std::string> text =
          TRY(fragment ? fragmentAfter(side, event.stages[side])
                       : textAfter(side, parts[side], event.stages[side]));
      if (!text)
        return std::nullopt;
      mismatch.texts[side] = *text;
    }
    if (!TRY(differ(mismatch.texts, mismatch.part->language)) ||
        (!event.paired && TRY(catchesUp(mismatch, parts))))
      return std::nullopt;
    if (event.version->cause == Cause::FirstSight)
      mismatch.kind = Kind::FirstSight;
    else if (!event.paired)
      mismatch.kind = own == 0 ? Kind::OnlyInA : Kind::OnlyInB;
    return mismatch;
  }

  /// Whether the other compile does the same next, by a pass of another name or by a later run of
  /// this one, before the two are in step again.
  Result<bool> catchesUp(const Mismatch &mismatch, Both<PartId> parts) {
    const Event &event = mismatch.event;
    const size_t other = 1 - event.side;
    if (parts[other] == noPart || event.version->isFragment())
      return false;
    const int inStep = nearestPartner(event.side, event.stages[event.side], parts[event.side], 1);
    const std::vector<Version> &versions = partOf(other, parts[other]).versions;
    const size_t known = compiles_[other].history.versionCount(parts[other], event.stages[other]);
    const Stage &own = compiles_[event.side].trace.stages()[event.stages[event.side] - 1];
    for (const Version &next : std::span(versions).subspan(known)) {
      if (inStep != 0 && next.stage > inStep)
        break;
      if (next.isFragment() || (partnersOf(other)[next.stage] != 0 &&
                                compiles_[other].trace.stages()[next.stage - 1].pass != own.pass))
        continue;
      Both<std::string> texts = mismatch.texts;
      texts[other] = TRY(texts_[other].withAliases(next)).text;
      if (!TRY(differ(texts, mismatch.part->language)))
        return true;
    }
    return false;
  }

  Result<bool> endAlike() {
    for (const auto &[name, parts] : counterparts_) {
      Both<std::string> texts;
      for (size_t side = 0; side < 2; ++side)
        if (parts[side] != noPart)
          texts[side] = TRY(texts_[side].withAliases(*compiles_[side].history.versionAfter(
                                parts[side], lastStage(side))))
                            .text;
      if (areComparable(parts) && TRY(differ(texts, eitherOf(parts).language)))
        return false;
    }
    return true;
  }

  Result<Divergence> describe() {
    const Mismatch &lead = *std::ranges::min_element(first_, {}, &Mismatch::kind);
    Divergence divergence{.a = lead.event.stages[0],
                          .b = lead.event.stages[1],
                          .kind = lead.kind,
                          .partCount = first_.size(),
                          .endsAlike = TRY(endAlike())};
    for (const Mismatch &mismatch : std::span(first_).first(std::min(first_.size(), maxDiffs))) {
      const Part &part = *mismatch.part;
      const UnitPtr &unit = mismatch.event.version->unit;
      divergence.parts.push_back({(unit ? unit : part.versions.front().unit)->operation,
                                  part.symbol, part.language,
                                  TRY(diffTexts(mismatch.texts[0], mismatch.texts[1],
                                                DiffMode::Structural, part.language))});
    }
    return divergence;
  }

  void findLoneFailure() {
    for (const Stage &stage : compiles_[0].trace.stages()) {
      const int partner = partnersOf(0)[stage.index];
      if (result_.divergence && result_.divergence->a <= stage.index &&
          (result_.divergence->a < stage.index || result_.divergence->b == partner))
        return;
      if (partner != 0 && compiles_[1].trace.stages()[partner - 1].failed != stage.failed) {
        result_.divergence = {stage.index, partner, Kind::Failure};
        return;
      }
    }
  }

  Both<Compile> compiles_;
  Both<PartText> texts_;
  std::map<std::string, Both<PartId>> counterparts_;
  std::map<int, Both<bool>> showsRoot_;
  /// The parts that differ at the earliest pair of stages so far.
  std::vector<Mismatch> first_;
  CompileComparison result_;
};

} // namespace

Result<CompileComparison> compareCompiles(const Compile &a, const Compile &b,
                                          const std::stop_token &stop) {
  for (const Compile *compile : {&a, &b})
    if (compile->history.parts().empty() && compile->trace.stages().size() == 1)
      return fail(ErrorKind::Unsupported, "{}: the log shows no IR to compare",
                  compile->trace.sourceName());
  return Comparer(a, b).run(stop);
}

} // namespace irscope
