#include "core/query/history/llvm/Breakage.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/query/history/llvm/LlvmChecks.h"
#include "core/query/module/llvm/LlvmBlock.h"
#include "core/trace/LlvmUnits.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Text.h"

#include <algorithm>
#include <climits>
#include <map>
#include <set>

namespace irscope {
namespace {

using Doubt = Breakage::Doubt;

/// An instruction without what differs from one printing to the next: numbers and attachments.
std::string shapeOf(std::string_view instruction) {
  std::string shape;
  for (const Token &token : lexLlvm(instruction.substr(0, instruction.find(", !"))))
    if (!isNumbered(token))
      (shape += token.kind == TokenKind::Value && isNumberedValue(token.text) ? "%" : token.text) +=
          ' ';
  return shape;
}

class Search {
public:
  Search(const Trace &trace, const History &history, const Stage &last, std::string_view command,
         Breakage &breakage, const std::stop_token &stop)
      : trace_(trace), history_(history), last_(last), command_(command), breakage_(breakage),
        stop_(stop), isChecked_(std::ranges::any_of(breakage.report.lines, isStructuralRule)) {
    for (const std::string &line : breakage.report.quoted)
      if (line.starts_with("  "))
        quoted_.insert(shapeOf(line));
    for (SymbolId id = 0; id < history.symbols().size(); ++id)
      if (const TrackedSymbol &tracked = history.symbols()[id];
          tracked.compilation == last.compilation && tracked.language == Language::Llvm &&
          !tracked.isRoot)
        functions_.push_back(id);
  }

  Result<void> run() {
    for (const Stage &stage : trace_.stages())
      if (stage.compilation == last_.compilation) {
        const StageDumps dumps = TRY(trace_.dumpsOf(stage.index));
        dumped_[dumps.before] = {&stage, Side::Before};
        dumped_[dumps.after] = {&stage, Side::After};
      }
    dumped_.erase(0);
    if (!breakage_.report.pass.empty())
      return takeNamedPass();
    const std::optional<Onset> onset = TRY(findOnset());
    if (onset)
      TRY(suspectStagesUpTo(*onset));
    else if (isChecked_)
      TRY(suspectUnseenResults());
    if (!isChecked_)
      suspectEveryChange(onset.has_value());
    return {};
  }

private:
  /// The first of a function's unbroken run of broken dumps.
  struct Onset {
    SymbolId function = noSymbol;
    int dump = 0;
  };
  struct DumpedText {
    const Stage *stage = nullptr;
    Side side = Side::After;
  };

  bool commandHas(std::string_view text) const {
    return command_.find(text) != std::string_view::npos;
  }
  bool dumpsOnlySome() const {
    return !commandHas("-print-after-all") && !commandHas("-print-before-all") &&
           (commandHas("-print-after") || commandHas("-print-before") ||
            commandHas("-filter-passes"));
  }
  bool isConcerned(SymbolId function) const {
    return breakage_.function.empty() || history_.symbols()[function].symbol == breakage_.function;
  }

  /// `-verify-each` stops the compile right after the pass, so its stage is the last if it has one.
  Result<void> takeNamedPass() {
    if (last_.pass != breakage_.report.pass ||
        (last_.operation == llvm_unit::function && !breakage_.function.empty() &&
         last_.symbol != breakage_.function))
      return {};
    breakage_.culprit = last_.index;
    breakage_.suspects = {last_.index};
    const StageRecord record = TRY(trace_.stageRecord(last_.index));
    if (record.after)
      breakage_.firstShown = last_.index;
    if (record.before)
      breakage_.lastSound = {last_.index, Side::Before};
    return {};
  }

  Result<bool> isBroken(const Unit &function) const {
    if (stop_.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    const std::string text = TRY(trace_.pieces().read(function));
    if (isChecked_)
      return function.operation == llvm_unit::loop ? loopBreaksStructuralRule(text)
                                                   : breaksStructuralRule(text);
    std::set<std::string> missing = quoted_;
    for (const std::string_view line : splitLines(text))
      missing.erase(shapeOf(line));
    return !quoted_.empty() && missing.empty();
  }

  /// None unless the function's last dump before `end` is broken.
  Result<std::optional<Onset>> onsetOf(SymbolId function, int end) const {
    std::optional<Onset> onset;
    const std::vector<Version> &versions = history_.symbols()[function].versions;
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      if (version->dump >= end || version->isFragment())
        continue;
      if (!version->unit || !TRY(isBroken(*version->unit)))
        break;
      onset = {function, version->dump};
    }
    return onset;
  }

  /// The inliner copies broken code, so this goes back for as long as any function was broken.
  Result<std::optional<Onset>> findOnset() const {
    std::optional<Onset> earliest;
    for (int end = INT_MAX;; end = earliest->dump) {
      for (const SymbolId function : functions_)
        if (isChecked_ || end != INT_MAX || isConcerned(function))
          if (const std::optional<Onset> onset = TRY(onsetOf(function, end));
              onset && (!earliest || onset->dump < earliest->dump))
            earliest = onset;
      if (!earliest || earliest->dump == end)
        return earliest;
    }
  }

  /// Adds the stages that ran on the function between its last whole dump and the dump `end`. Gives
  /// that last dump.
  Result<std::optional<DumpedText>> suspectStagesBefore(SymbolId function, int end) {
    const std::string &symbol = history_.symbols()[function].symbol;
    for (auto each = std::make_reverse_iterator(dumped_.lower_bound(end)); each != dumped_.rend();
         ++each) {
      const auto &[stage, side] = each->second;
      const UnitPtr unit = TRY(trace_.dump(each->first)).unit;
      const bool isWhole =
          unit &&
          (unit->isModule() || std::ranges::count(functionsOf(unit), symbol, &Unit::symbol) > 0);
      const bool ranOnIt = history_.reaches(stage->index, function);
      // A loop's dump lacks the rest of its function, so only a header can vouch for a no-op.
      if (isWhole ? side == Side::Before && ranOnIt
                  : ranOnIt && (unit || stage->verdict != Verdict::NoOp))
        suspects_.insert(stage->index);
      if (isWhole)
        return each->second;
    }
    return std::nullopt;
  }

  /// Where a suspect's dump of its loop shows the fault, it is the likeliest, and later ones are
  /// not to blame.
  Result<void> narrowByLoopDumps() {
    for (const int suspect : suspects_) {
      const int dump = TRY(trace_.dumpsOf(suspect)).after;
      const UnitPtr unit = dump == 0 ? nullptr : TRY(trace_.dump(dump)).unit;
      if (unit && unit->operation == llvm_unit::loop && TRY(isBroken(*unit))) {
        breakage_.firstShown = suspect;
        if (!dumpsOnlySome())
          breakage_.culprit = suspect;
        suspects_.erase(suspects_.upper_bound(suspect), suspects_.end());
        break;
      }
    }
    breakage_.suspects.assign(suspects_.begin(), suspects_.end());
    return {};
  }

  Result<void> suspectStagesUpTo(const Onset &onset) {
    breakage_.function = history_.symbols()[onset.function].symbol;
    const auto shown = dumped_.find(onset.dump);
    // The input has no dump of its own.
    if (shown == dumped_.end()) {
      breakage_.doubt = Doubt::BrokenInput;
      return {};
    }
    const Stage &stage = *shown->second.stage;
    breakage_.firstShown = stage.index;
    const std::optional<DumpedText> sound = TRY(suspectStagesBefore(onset.function, onset.dump));
    if (shown->second.side == Side::After && (stage.verdict != Verdict::NoOp || suspects_.empty()))
      suspects_.insert(stage.index);
    TRY(narrowByLoopDumps());

    const bool hasInput = stage.compilation == 1 && trace_.stage(0);
    if (sound)
      breakage_.lastSound = {sound->stage->index, sound->side};
    else if (hasInput)
      breakage_.lastSound = {0, Side::After};
    if (dumpsOnlySome() && (!sound || sound->stage != &stage))
      breakage_.doubt = Doubt::UnseenPasses;
    else if (suspects_.empty())
      breakage_.doubt = breakage_.lastSound ? Doubt::UnseenPasses : Doubt::BrokenInput;
    else if (suspects_.size() > 1)
      breakage_.doubt = Doubt::UnseenResults;
    // LLVM's tools verify their input unless told not to.
    else if (!breakage_.lastSound && (command_.empty() || commandHas("-disable-verify")))
      breakage_.doubt = Doubt::UnseenInput;
    if (breakage_.doubt == Doubt::None ||
        (breakage_.doubt == Doubt::UnseenInput && command_.empty()))
      breakage_.culprit = *suspects_.begin();
    return {};
  }

  /// Where every dump is sound.
  Result<void> suspectUnseenResults() {
    for (const SymbolId function : functions_)
      if (isConcerned(function))
        TRY(suspectStagesBefore(function, INT_MAX));
    TRY(narrowByLoopDumps());
    if (suspects_.empty() || dumpsOnlySome() || commandHas("-filter-print-funcs")) {
      breakage_.doubt = Doubt::UnseenPasses;
    } else if (suspects_.size() > 1) {
      breakage_.doubt = Doubt::UnseenResults;
    } else {
      breakage_.culprit = *suspects_.begin();
      if (TRY(trace_.stageRecord(*breakage_.culprit)).before)
        breakage_.lastSound = {*breakage_.culprit, Side::Before};
    }
    return {};
  }

  /// The quoted code may have been broken in another form before it appeared, or sound until its
  /// surroundings changed. So only a lone change is sure to be the cause.
  void suspectEveryChange(bool wasFound) {
    const bool appeared = breakage_.lastSound.has_value();
    for (const Stage &stage : trace_.stages())
      if (stage.compilation == last_.compilation && stage.verdict != Verdict::NoOp &&
          std::ranges::any_of(functions_, [&](SymbolId function) {
            return isConcerned(function) && history_.reaches(stage.index, function);
          }))
        suspects_.insert(stage.index);
    breakage_.suspects.assign(suspects_.begin(), suspects_.end());
    if (wasFound && suspects_.size() == 1 && breakage_.doubt != Doubt::BrokenInput)
      return;
    breakage_.doubt = suspects_.empty() ? Doubt::UnseenPasses : Doubt::UncheckedRule;
    breakage_.lastSound.reset();
    if (!appeared)
      breakage_.culprit.reset();
  }

  const Trace &trace_;
  const History &history_;
  const Stage &last_;
  std::string_view command_;
  Breakage &breakage_;
  const std::stop_token &stop_;
  /// Whether dumps are held to the rule itself, and not searched for `quoted_`.
  bool isChecked_;
  std::set<std::string> quoted_;
  std::vector<SymbolId> functions_;
  /// By dump.
  std::map<int, DumpedText> dumped_;
  std::set<int> suspects_;
};

} // namespace

Result<std::optional<Breakage>> findBreakage(const Trace &trace, const History &history,
                                             const Diagnostic &crash, const std::stop_token &stop) {
  std::string text;
  for (OtherOutput &output : TRY(trace.otherOutput()))
    if (output.line + std::ranges::count(output.text, '\n') == crash.line)
      text = std::move(output.text);
  std::optional<VerifierReport> report = readVerifierReport(text + crash.text);
  if (!report)
    return std::nullopt;
  Breakage breakage{.report = *report, .function = report->function};

  const std::vector<Stage> &stages = trace.stages();
  const auto next = std::ranges::upper_bound(stages, crash.line, {}, &Stage::line);
  const Stage *last = crash.stage              ? &stages.at(*crash.stage - 1)
                      : next == stages.begin() ? nullptr
                                               : &next[-1];
  if (last != nullptr && !irLanguage(last->language).nestsOperations())
    TRY(Search(trace, history, *last, crashedCommand(crash.text), breakage, stop).run());
  else if (report->pass.empty())
    breakage.doubt = Doubt::UnseenPasses;
  return breakage;
}

} // namespace irscope
