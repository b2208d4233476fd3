#include "replay/bisect/Clearance.h"

#include "core/ir/IrLanguage.h"
#include "core/trace/ShippedStage.h"
#include "replay/bisect/Doubts.h"
#include "replay/bisect/Slowdown.h"
#include "replay/bisect/Wording.h"

#include <algorithm>
#include <ranges>

namespace irscope::bisection {
namespace {

bool lowersWith(const RunResult &result, const Stage &stage) {
  return std::ranges::any_of(result.loweringPasses,
                             [&](const std::string &name) { return isNamed(stage, name); });
}

bool borrowsFrom(const RunResult &result, const PassScope &scope) {
  return std::ranges::any_of(result.caveats, [&](const Caveat &caveat) {
    return caveat.kind == CaveatKind::BorrowedCode &&
           std::ranges::any_of(caveat.subjects,
                               [&](const std::string &symbol) { return scope.defines(symbol); });
  });
}

Doubt doubtFrom(const Caveat &caveat) {
  if (caveat.kind == CaveatKind::MadeUpConstants)
    return elidedConstants(
        "the log leaves out the data of constants that were made or reordered here");
  return {caveat.kind, caveat.message,
          "this pass can be checked only if a later stage keeps that information and can be run"};
}

/// For a point that was tried, and is not right.
Doubt doubtFrom(int index, const RunResult &result, std::string_view unrunnableRemedy) {
  if (!result.ran())
    return {CaveatKind::CannotRun,
            fmt::format("{} cannot be run: {}", stageName(index), result.reason),
            std::string(unrunnableRemedy)};
  if (result.status == StageStatus::Ok)
    return {CaveatKind::CannotRun,
            fmt::format("{} launches no kernel to measure", stageName(index)),
            "--from and --to leave such stages out"};
  return {CaveatKind::EntryNotRun,
          fmt::format("{} does not run to its end on these inputs: {}", stageName(index),
                      result.reason),
          inputsRemedy(result)};
}

} // namespace

bool concerns(const StageSpan &compilation, const Entry &entry, const Stage &stage) {
  const bool isStart = compilation.startsAtResult && &stage == compilation.stages.front();
  if (isStart || isInput(stage) || !mayChange(stage, entry))
    return false;
  const std::string &name = entry.signature.entry;
  const std::string_view symbol = std::string_view(name).substr(name.rfind(':') + 1);
  return !entry.isPiece || stage.symbol == symbol ||
         compilation.scopes->at(stage.index).defines(symbol);
}

std::optional<Doubt> doubtWhateverRuns(const StageSpan &compilation, const Stage &stage) {
  const PassScope &scope = compilation.scopes->at(stage.index);
  if (!scope.shownAt && !irLanguage(stage.language).isRunnable)
    return Doubt{CaveatKind::CannotRun,
                 fmt::format("{} cannot be run", irLanguage(stage.language).title),
                 "for an NVIDIA target, `irscope record` keeps the PTX, which checks the back end. "
                 "Otherwise, suspect the back end if `irscope replay` of the last IR stage is "
                 "right and the compiled program is wrong"};
  if (!scope.shownAt && scope.dumpsLoop)
    return Doubt{CaveatKind::SplicedLoop,
                 "the dump shows only a loop, and no later one shows the rest of its function",
                 "log with -print-module-scope"};
  if (!scope.shownAt)
    return Doubt{CaveatKind::CannotRun,
                 "the pass ran on code outside the program, such as a nested compile, and no later "
                 "dump shows its effect on the program",
                 "bisect a log, and a range of stages, that goes on to the program's next dump"};
  return std::nullopt;
}

ClearanceRules::ClearanceRules(const StageSpan &compilation, const Entry &entry,
                               const ProbeLog &probes, PassEdits &edits, bool byTime)
    : compilation_(compilation), entry_(entry), probes_(probes), edits_(edits),
      comparesWithExpected_(
          (probes.hasExpected || probes.interpreter.kind == OutsideMatch::Kind::Matches) &&
          !byTime) {
  for (size_t position = 0; position < probes.results.size(); ++position) {
    const std::optional<RunResult> &result = probes.results[position];
    if (byTime ? result && isMeasured(result->cost) : probes.isOk(position))
      right_.push_back(position);
  }
}

std::optional<Doubt> ClearanceRules::doubtOf(const Stage &stage) const {
  std::optional<Doubt> doubt = doubtOfLaterSide(stage);
  if (!doubt && !comparesWithExpected_)
    doubt = doubtOfEarlierSide(stage);
  if (!doubt && edits_.rearrangesElidedConstants(stage))
    doubt = doubtFrom({CaveatKind::MadeUpConstants});
  return doubt;
}

std::optional<Doubt> ClearanceRules::doubtOfLaterSide(const Stage &stage) const {
  if (std::optional<Doubt> doubt = doubtWhateverRuns(compilation_, stage))
    return doubt;
  const PassScope &scope = compilation_.scopes->at(stage.index);
  const Caveat *hiding = nullptr;
  for (const size_t position : right_ | std::views::reverse) {
    if (probes_.indexAt(position) < *scope.shownAt)
      break;
    hiding = edits_.hiddenBy(stage, resultAt(position).caveats);
    if (hiding == nullptr)
      return doubtOfOtherOutputs(stage);
  }
  return hiding != nullptr ? doubtFrom(*hiding) : whyNothingFollows(stage, *scope.shownAt);
}

std::optional<Doubt> ClearanceRules::doubtOfEarlierSide(const Stage &stage) const {
  const PassScope &scope = compilation_.scopes->at(stage.index);
  if (scope.precedesProgram && !scope.hasInput)
    return unseenInput(stage);
  std::optional<Doubt> doubt;
  for (const size_t position : right_) {
    if (probes_.indexAt(position) >= stage.index)
      break;
    const RunResult &result = resultAt(position);
    if (scope.revealsProgram && hasCaveat(result.caveats, CaveatKind::BorrowedCode))
      doubt = unseenInput(stage);
    else if ((isShipped(stage) || lowersWith(result, stage)) &&
             probes_.interpreter.kind == OutsideMatch::Kind::Misses)
      doubt = {
          CaveatKind::SharedLowering,
          "the replay lowers the earlier stages with the same pass, whose fault could be why "
          "they miss the results of Triton's interpreter",
          "see which is right by your own reference, or compare with another version of Triton"};
    else if (isShipped(stage))
      doubt = {CaveatKind::SharedLowering,
               "the shipped PTX gives the same results, but irscope also uses LLVM's back end, so "
               "a bug in instruction selection would affect both",
               outsideRemedy()};
    else if (lowersWith(result, stage))
      doubt = {CaveatKind::SharedLowering,
               "irscope itself uses this pass to run the earlier stages, so a bug in it would "
               "affect both sides of the comparison",
               outsideRemedy()};
    else
      return std::nullopt;
  }
  return doubt ? *doubt : whyNothingPrecedes(stage);
}

/// Expected values for one output do not clear a pass that is seen to change another.
std::optional<Doubt> ClearanceRules::doubtOfOtherOutputs(const Stage &stage) const {
  const auto changed = std::ranges::find_if(right_.rbegin(), right_.rend(), [&](size_t position) {
                         return resultAt(position).otherChange.empty();
                       }).base();
  if (changed == right_.begin() || changed == right_.end() ||
      stage.index <= probes_.indexAt(changed[-1]) || stage.index > probes_.indexAt(*changed))
    return std::nullopt;
  return Doubt{CaveatKind::WrongAlready,
               fmt::format("an output that has no expected values changes by stage {}: {}",
                           probes_.indexAt(*changed), resultAt(*changed).otherChange),
               "leave out --expect, or give that output's values too"};
}

Doubt ClearanceRules::whyNothingFollows(const Stage &stage, int shownAt) const {
  if (stage.failed)
    return {CaveatKind::CannotRun, "the pass failed, and left its work half done",
            "`irscope explain` says why it failed"};
  if (!compilation_.scopes->at(stage.index).hasResult && &stage == compilation_.stages.back())
    return {CaveatKind::CannotRun, "the log ends before it shows the result",
            fmt::format("log After dumps too, if the compiler can; --to {} leaves the pass out",
                        stage.index - 1)};
  if (const std::optional<size_t> bad = probes_.searched.firstBad;
      bad && !probes_.isOk(probes_.searched.end)) {
    const int index = probes_.indexAt(*bad);
    // All stages may be wrong only because the replay lowers them with the guilty pass.
    if (!probes_.searched.lastGood && lowersWith(resultAt(*bad), stage))
      return {CaveatKind::SharedLowering,
              fmt::format("{} does not give the expected values, but irscope uses this same pass "
                          "to run it, so the pass may be the cause",
                          stageName(index)),
              "compare the outputs of the program from another version of the compiler; for IREE, "
              "bisect again with IREE_OPT set to the iree-opt of that version"};
    if (index == 0)
      return {CaveatKind::WrongAlready, "the input itself does not give the expected values",
              "check that the --expect values belong to these arguments and this grid, or leave "
              "out --expect"};
    return {CaveatKind::WrongAlready, fmt::format("the results are wrong by stage {}", index),
            fmt::format("--from {}{} looks for a second fault", index,
                        probes_.hasExpected ? ", without --expect," : "")};
  }
  const auto [index, failure] =
      failureFrom(right_.empty() ? 0 : probes_.indexAt(right_.back()) + 1);
  if (failure == nullptr)
    return {CaveatKind::CannotRun, fmt::format("no stage from {} on can be run", shownAt),
            std::string(frontEndRemedy)};
  return doubtFrom(index, *failure, frontEndRemedy);
}

Doubt ClearanceRules::whyNothingPrecedes(const Stage &stage) const {
  const auto [index, failure] = failureFrom(0);
  const PassScope &scope = compilation_.scopes->at(stage.index);
  const bool entryIsUnseen =
      scope.precedesProgram && !scope.hasInput && entry_.definedAt >= stage.index;
  if (failure != nullptr && index < stage.index && !(entryIsUnseen && !failure->ran()))
    return doubtFrom(index, *failure, outsideRemedy());
  if (entry_.firstStage > compilation_.stages.front()->index)
    return {
        CaveatKind::CannotRun,
        fmt::format("{} starts only at stage {}", spell(entry_.signature.entry), entry_.firstStage),
        outsideRemedy()};
  return unseenInput(stage);
}

std::string ClearanceRules::outsideRemedy() const {
  if (!probes_.launches.empty() && probes_.interpreter.kind == OutsideMatch::Kind::Unknown)
    return fmt::format("record with --interpret, or {}", expectRemedy);
  if (!resultAt(*probes_.reference).differences.outputs.empty())
    return std::string(expectRemedy);
  return fmt::format(
      "the entry only prints, so see whether `irscope replay` of stage {} prints the right text",
      probes_.indexAt(probes_.searched.end));
}

std::pair<int, const RunResult *> ClearanceRules::failureFrom(int index) const {
  for (size_t position = 0; position < probes_.results.size(); ++position)
    if (probes_.results[position] && probes_.indexAt(position) >= index &&
        !std::ranges::binary_search(right_, position))
      return {probes_.indexAt(position), &resultAt(position)};
  return {};
}

std::vector<int> ClearanceRules::suspectsOf(std::optional<size_t> lastGood, size_t firstBad) const {
  const int good = lastGood ? probes_.indexAt(*lastGood) : 0;
  const int bad = probes_.indexAt(firstBad);
  std::vector<int> suspects;
  for (const Stage *stage : compilation_.stages) {
    const bool changes = mayChange(*stage, entry_);
    // Of the stages that run, only shipped PTX holds the work of a pass on Machine IR.
    if (stage->index > bad || (!irLanguage(stage->language).isRunnable &&
                               (!changes || compilation_.scopes->at(stage->index).shownAt != bad)))
      continue;
    if (stage->index > good) {
      if (changes)
        suspects.push_back(stage->index);
      continue;
    }
    // An earlier pass is a suspect where the bad stage is the first to show its work. One whose
    // work the replay redoes may be guilty of doing nothing.
    const std::optional<int> shownAt =
        changes ? compilation_.scopes->at(stage->index).shownAt : stage->index;
    if (!shownAt || *shownAt > bad || (!changes && stage->verdict != Verdict::NoOp))
      continue;
    const auto showsIt = [&](size_t position) {
      Caveats caveats = resultAt(position).caveats;
      // Made-up constants that both sides have are as good as any other input.
      std::erase_if(caveats,
                    [](const Caveat &each) { return each.kind == CaveatKind::MadeUpConstants; });
      return probes_.indexAt(position) >= *shownAt && edits_.hiddenBy(*stage, caveats) == nullptr;
    };
    if (std::ranges::none_of(right_ | std::views::reverse, showsIt) && showsIt(firstBad))
      suspects.push_back(stage->index);
  }
  if (suspects.empty() || (suspects.back() <= good))
    suspects.push_back(bad);
  // What the first stage borrows from a later dump has been through that dump's pass.
  if (!lastGood)
    for (const auto &[index, scope] : *compilation_.scopes)
      if (index > bad && !scope.hasInput && borrowsFrom(resultAt(firstBad), scope))
        suspects.push_back(index);
  return suspects;
}

} // namespace irscope::bisection
