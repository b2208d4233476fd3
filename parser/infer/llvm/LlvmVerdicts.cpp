#include "parser/infer/llvm/LlvmVerdicts.h"

#include "parser/infer/llvm/FunctionHistory.h"
#include "parser/infer/llvm/HiddenEdits.h"
#include "parser/infer/llvm/LlvmRun.h"
#include "parser/split/llvm/LlvmSplitter.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace irscope {
namespace {

constexpr std::string_view argumentPromotion = "ArgumentPromotionPass";
/// The passes on call graph components that also rewrite the callers, which their dumps omit.
constexpr std::array<std::string_view, 4> callerEditors{
    argumentPromotion, "Promote 'by reference' arguments to scalars", "AttributorCGSCCPass",
    "OpenMPOptCGSCCPass"};

constexpr const char *partialDumpsInBetween = "the functions are the same; the rest differs, but "
                                              "function passes since the module's last dump "
                                              "may have done that; add -print-module-scope";

class LlvmChangeDetector {
public:
  LlvmChangeDetector(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                     LlvmComparer &comparer, TraceContents &contents)
      : dumps_(dumps), contents_(contents), comparer_(comparer), stageOf_(dumps.size() + 1) {
    for (StageDraft &stage : stages)
      stageOf_[stage.beforeDump] = stageOf_[stage.afterDump] = &stage;
    dumpsOnlyChanges_ = std::ranges::any_of(dumps, [](const LoggedDump &dump) {
      return dump.header.effect == Effect::Unchanged ||
             (dump.body->unit && dump.body->unit->operation == llvm_unit::changes) ||
             (dump.header.phase == Phase::Input && dump.isInLog());
    });
  }

  Result<void> take(int number) {
    number_ = number;
    const LoggedDump &dump = dumps_[number - 1];
    const UnitPtr &unit = dump.body->unit;
    LlvmRun &run = openRuns_.try_emplace(stageOf_[number], LlvmRun{stageOf_[number]}).first->second;
    const bool isBefore = dump.header.phase == Phase::Before;
    own_ = isBefore ? nullptr : &run;
    if (isBefore || run.stage->beforeDump == 0)
      run.inputDump = isBefore ? number : number - 1;
    run.resultDump = number;
    run.whole = unit && unit->isModule() && dump.header.effect == Effect::Unstated;
    followLoopPasses(dump, run);

    if (!unit || unit->operation == llvm_unit::changes)
      takeWithoutIr(dump, run);
    else if (unit->operation == llvm_unit::machineFunction)
      TRY(takeMachineFunction(unit, run));
    else if (unit->operation == llvm_unit::loop)
      TRY(takeLoop(unit, run));
    else
      TRY(takeFunctions(dump, run));

    if (!dump.isRun())
      run.finding = VerdictDraft::unknown("this is IR alone, with no pass to judge");
    else if (!isBefore && dump.body->problem.empty())
      heedHeader(dump.header, run);
    if (unit) {
      lastShown_ = number;
      if (unit->operation == llvm_unit::machineFunction)
        run.stage->language = Language::Machine;
    }
    if (number == run.stage->afterDump) {
      run.finish(contents_);
      openRuns_.erase(stageOf_[number]);
    }
    return {};
  }

  void finish() {
    for (auto &[stage, run] : openRuns_)
      run.finish(contents_);
  }

private:
  struct Function : FunctionHistory {
    /// The runs with only a Before dump whose result its next dump shows.
    LlvmRun *awaiting = nullptr;
    LlvmRun *loopAwaiting = nullptr;
    LlvmRun *machineAwaiting = nullptr;
    UnitPtr machine;
    int lastModule = 0;
  };

  Name symbolOf(const Unit &unit) { return contents_.names.of(unit.symbol); }

  /// Gives what this dump shows of one part to the runs that may have done it.
  void credit(LlvmRun *&awaiting, const VerdictDraft &finding, const UnitPtr &input,
              const UnitPtr &result, bool concernsOwn = true) {
    const bool shared = own_ != nullptr && finding.verdict != Verdict::NoOp;
    if (LlvmRun *run = std::exchange(awaiting, nullptr)) {
      --run->openParts;
      run->note(shared ? VerdictDraft::unknown("another pass ran before the next dump; add "
                                               "-print-after-all")
                       : finding,
                nullptr, result);
    }
    if (own_ != nullptr && concernsOwn)
      own_->note(finding, input, result);
  }

  void awaitResult(LlvmRun *&slot, LlvmRun &run, const UnitPtr &input) {
    if (run.stage->afterDump != 0)
      return;
    run.note({}, input, nullptr);
    ++run.openParts;
    slot = &run;
  }

  /// LLVM runs a list of loop passes on one loop, then the same list on the next.
  void followLoopPasses(const LoggedDump &dump, const LlvmRun &run) {
    const bool onLoop = dump.header.operation == llvm_unit::loop ||
                        (dump.body->unit && dump.body->unit->operation == llvm_unit::loop);
    if (number_ == run.stage->afterDump && run.stage->beforeDump != 0)
      return;
    if (!onLoop || firstLoopPass_.empty() || dump.header.pass == firstLoopPass_) {
      currentLoop_ = nullptr;
      firstLoopPass_ = onLoop ? dump.header.pass : Name();
    }
  }

  void takeWithoutIr(const LoggedDump &dump, LlvmRun &run) {
    const DumpHeader &header = dump.header;
    const auto named = functions_.find(header.symbol.empty() ? lastFunction_ : header.symbol);
    if (header.effect == Effect::Unchanged) {
      run.whole = header.operation == "module" && module_;
      if (named == functions_.end() || run.whole)
        return;
      const Function &function = named->second;
      const UnitPtr &shown = function.machine ? function.machine
                             : currentLoop_   ? currentLoop_
                                              : function.unit;
      if (function.machine)
        run.stage->language = Language::Machine;
      if (function.machine || function.doubt.empty())
        run.note({}, shown, shown);
      return;
    }
    run.note(VerdictDraft::unknown(dump.body->problem), dump.body->unit, dump.body->unit);
    if (dump.body->problem == noFunction)
      return;
    const std::string doubt = fmt::format("the IR differs, but that may be the work of the pass at "
                                          "line {}, whose result is not shown",
                                          dump.line);
    const bool concernsOne = named != functions_.end() && header.operation != "module" &&
                             (!header.symbol.empty() || header.effect == Effect::Invalidated);
    for (auto each = concernsOne ? named : functions_.begin(); each != functions_.end(); ++each) {
      each->second.doubt = doubt;
      each->second.awaiting = each->second.loopAwaiting = each->second.machineAwaiting = nullptr;
      each->second.machine = nullptr;
      if (concernsOne)
        break;
    }
    currentLoop_ = nullptr;
    changedSinceModule_ = sccSinceModule_ = true;
  }

  Result<void> takeMachineFunction(const UnitPtr &unit, LlvmRun &run) {
    Function &function = functions_[symbolOf(*unit)];
    VerdictDraft finding =
        VerdictDraft::unknown("no earlier dump shows this machine function; add -print-before-all");
    if (function.machine)
      finding = TRY(comparer_.compareCode(*function.machine, *unit, true));
    else if (function.unit && function.doubt.empty() && (own_ != nullptr))
      finding = VerdictDraft::changed();
    // Nothing runs between a Before dump and its After dump.
    if (function.machine && run.stage->beforeDump != 0 && own_ != nullptr &&
        finding.verdict == Verdict::Unknown)
      finding = VerdictDraft::changed();
    credit(function.machineAwaiting, finding, function.machine ? function.machine : function.unit,
           unit);
    function.machine = unit;
    lastFunction_ = symbolOf(*unit);
    awaitResult(function.machineAwaiting, run, unit);
    return {};
  }

  Result<void> takeLoop(const UnitPtr &unit, LlvmRun &run) {
    // Only the newer headers name a loop's function.
    StageDraft &stage = *run.stage;
    if (stage.operation != llvm_unit::loop || stage.symbol.empty())
      stage.symbol = lastFunction_;
    stage.operation = contents_.names.of(llvm_unit::loop);
    Function &function = functions_[lastFunction_ = stage.symbol];

    VerdictDraft finding = currentLoop_ ? TRY(comparer_.compareCode(*currentLoop_, *unit, true))
                                        : TRY(function.verdictOfLoop(*unit, comparer_));
    const UnitPtr input = currentLoop_                       ? currentLoop_
                          : finding.verdict == Verdict::NoOp ? unit
                                                             : function.unit;
    if (finding.verdict == Verdict::NoOp)
      finding.reason = "the log shows only the loop, not the rest of its function";
    if (!currentLoop_)
      function.loopAwaiting = nullptr;
    if (!function.loop && own_ == nullptr && function.awaiting != nullptr &&
        finding.verdict == Verdict::Changed)
      function.awaiting->finding.merge(finding);
    credit(function.loopAwaiting, finding, input, unit);

    if (function.loopVerdict != Verdict::Changed && finding.verdict != Verdict::NoOp)
      function.loopVerdict = finding.verdict;
    changedSinceModule_ |= finding.verdict != Verdict::NoOp;
    function.loop = currentLoop_ = unit;
    awaitResult(function.loopAwaiting, run, unit);
    return {};
  }

  Result<void> takeFunctions(const LoggedDump &dump, LlvmRun &run) {
    const UnitPtr &unit = dump.body->unit;
    const bool inModule = unit->isModule();
    // A module that follows the last one's Before dump is all of that pass's result.
    if (inModule && moduleAwaiting_ != nullptr && moduleShownAt_ == lastShown_ && own_ == nullptr)
      moduleAwaiting_->resultDump = number_;
    for (const UnitPtr &function : functionsOf(unit))
      TRY(takeFunction(function, dump, run));
    if (inModule)
      return takeRestOfModule(unit, run);
    lastFunction_ = symbolOf(*unit);
    sccSinceModule_ |=
        dump.header.operation != llvm_unit::function && dump.header.operation != llvm_unit::loop;
    return {};
  }

  Result<void> takeFunction(const UnitPtr &unit, const LoggedDump &dump, LlvmRun &run) {
    const bool inModule = dump.body->unit->isModule();
    Function &function = functions_[symbolOf(*unit)];
    const bool loopPassFollowed = function.loopAwaiting != nullptr;
    if (loopPassFollowed)
      credit(function.loopAwaiting,
             TRY(comparer_.holdsBlocks(*unit, *function.loop)) ? VerdictDraft()
                                                               : VerdictDraft::changed(),
             nullptr, unit, false);

    const bool neighbours = followsDirectly(function.shownAt);
    // The legacy pass manager's headers do not give the scope, and a deleted loop has no dump.
    const bool legacy = dump.header.operation.empty() && !inModule && run.stage->beforeDump == 0;
    VerdictDraft finding =
        TRY(function.verdictOfFunction(*unit, neighbours, loopPassFollowed || legacy, comparer_));
    if (legacy && finding.reason == onlyNumbersDiffer)
      finding =
          VerdictDraft::unknown("only the numbers of attribute groups or metadata differ, and the "
                                "header does not say how they were counted; add -print-before-all");
    if (finding.verdict != Verdict::NoOp)
      finding = TRY(weigh(finding, function, *unit, inModule));
    // The module after an invalidated unit also shows what other passes did to other functions.
    const bool concernsOwn =
        dump.header.effect == Effect::Unstated ||
        (", " + dump.header.symbol.str() + ", ").find(", " + unit->symbol + ", ") !=
            std::string::npos;
    credit(function.awaiting, finding, function.unit, unit, concernsOwn);

    changedSinceModule_ |= finding.verdict != Verdict::NoOp && !(run.whole && own_ != nullptr);
    if (finding.verdict == Verdict::Changed && !inModule && own_ != nullptr &&
        std::ranges::count(callerEditors, dump.header.pass.str()) > 0)
      rewritten_[unit->symbol] = number_;
    static_cast<FunctionHistory &>(function) = {unit, number_};
    if (inModule)
      function.lastModule = number_;
    awaitResult(function.awaiting, run, unit);
    return {};
  }

  /// Whether the dump at hand is the next after `earlier`, and numbers metadata in the same way.
  /// Modules, call graph components and functions each have their own.
  bool followsDirectly(int earlier) const {
    if (earlier == 0 || earlier != lastShown_ || !dumps_[earlier - 1].isInLog())
      return false;
    const LoggedDump &a = dumps_[earlier - 1];
    const LoggedDump &b = dumps_[number_ - 1];
    if (a.body->unit->isModule() || b.body->unit->isModule())
      return a.body->unit->isModule() && b.body->unit->isModule();
    return a.header.operation == b.header.operation;
  }

  /// Asks whether a difference may have come about outside the dumps of this function.
  Result<VerdictDraft> weigh(const VerdictDraft &finding, const Function &function,
                             const Unit &dumped, bool inModule) const {
    if (inModule && module_ && (!function.unit || dumped.operation == llvm_unit::declaration))
      return differenceInModule();
    if (function.unit && function.shownAt == 1 && !dumps_.front().isPrinted)
      return VerdictDraft::unknown("the input may differ only in spelling; add -print-before-all");
    if (!function.unit || rewritten_.empty() || function.shownAt == lastShown_)
      return finding;
    VerdictDraft weighed = finding;
    std::optional<std::set<std::string>> kept;
    for (const std::string &callee : TRY(comparer_.symbolsIn(*function.unit))) {
      const auto found = rewritten_.find(callee);
      if (found == rewritten_.end() || found->second <= function.shownAt)
        continue;
      const std::string reason =
          fmt::format("the pass at line {} also rewrote this function's calls to {}; add "
                      "-print-module-scope",
                      dumps_[found->second - 1].line, callee);
      if (!kept)
        kept = TRY(comparer_.symbolsIn(dumped));
      // Argument promotion leaves each call in place, so one that has gone is this pass's work.
      if (!kept->contains(callee) && dumps_[found->second - 1].header.pass == argumentPromotion)
        return VerdictDraft{finding.verdict,
                            finding.verdict == Verdict::Changed ? reason : finding.reason};
      weighed = VerdictDraft::unknown(reason);
    }
    return weighed;
  }

  VerdictDraft differenceInModule() const {
    const bool spelling = moduleShownAt_ == 1 && !dumps_.front().isPrinted;
    return changedSinceModule_ || spelling ? VerdictDraft::unknown(partialDumpsInBetween)
                                           : VerdictDraft::changed();
  }

  /// All but the functions' own code.
  Result<VerdictDraft> compareWithLastModule(const Unit &module) {
    const bool direct = moduleShownAt_ == lastShown_;
    const bool fromSource = !dumps_[moduleShownAt_ - 1].isInLog();
    if (!TRY(comparer_.haveSameGlobals(*module_, module, fromSource)) ||
        (direct &&
         !std::ranges::equal(module_->children, module.children, {}, &Unit::symbol, &Unit::symbol)))
      return differenceInModule();
    if (fromSource && !TRY(comparer_.keepsTarget(*module_, module)))
      return VerdictDraft::unknown(
          "the target differs from the input's, but the tool may have set it "
          "on reading; add -print-before-all");
    bool same = TRY(comparer_.haveSameDefinitions(*module_, module));
    // With no change to any function's code, its numbers too should be as they were.
    for (size_t i = 0; same && !direct && !changedSinceModule_ &&
                       i < std::min(module.children.size(), module_->children.size());
         ++i)
      same = TRY(comparer_.compareCode(*module_->children[i], *module.children[i], true)).verdict ==
             Verdict::NoOp;
    if (same)
      return VerdictDraft();
    return direct ? differenceInModule() : VerdictDraft::unknown(partialDumpsInBetween);
  }

  Result<void> takeRestOfModule(const UnitPtr &module, LlvmRun &run) {
    VerdictDraft finding = VerdictDraft::unknown(
        "no earlier dump shows the module; add -print-before-all, or give the source with --input");
    if (module_) {
      finding = TRY(compareWithLastModule(*module));
    } else if (functions_.size() == module->children.size() && own_ != nullptr &&
               own_->finding.verdict != Verdict::Changed) {
      own_->finding = {};
      own_->inputDump = 0;
    }
    // The inliner deletes functions that it has made dead, and no dump says so.
    const size_t removed = std::erase_if(
        functions_, [&](const auto &entry) { return entry.second.lastModule != number_; });
    if (removed > 0 && (module_ || !sccSinceModule_))
      finding.merge(sccSinceModule_ ? differenceInModule() : VerdictDraft::changed());
    const Name scope = dumps_[number_ - 1].header.operation;
    const bool swept = removed > 0 && inlinerMayHaveRun_ && scope != llvm_unit::scc &&
                       followsDirectly(moduleShownAt_);
    for (LlvmRun *blamed : {own_, moduleAwaiting_})
      if (swept && blamed != nullptr)
        blamed->finding = finding = VerdictDraft::unknown(
            "functions have gone, but the pass manager deletes dead ones between passes; add "
            "-print-before-all and -print-after-all");
    inlinerMayHaveRun_ =
        scope == llvm_unit::scc || (inlinerMayHaveRun_ && !swept && scope != "module");
    credit(moduleAwaiting_, finding, nullptr, nullptr, run.whole);

    module_ = module;
    moduleShownAt_ = number_;
    changedSinceModule_ = sccSinceModule_ = false;
    rewritten_.clear();
    awaitResult(moduleAwaiting_, run, nullptr);
    return {};
  }

  /// What the compiler says outright counts for more than what the texts suggest.
  void heedHeader(const DumpHeader &header, LlvmRun &run) const {
    const bool loopGone =
        header.effect == Effect::Invalidated && header.operation != llvm_unit::scc;
    if (header.effect == Effect::Unchanged)
      run.finding = {};
    else if (loopGone)
      run.finding = VerdictDraft::changed(
          "the pass deleted its unit; the diff is since the function's last dump");
    else if (dumpsOnlyChanges_ && run.finding.verdict != Verdict::Changed)
      run.finding =
          VerdictDraft::changed(run.inputs.empty() || run.inputs == run.results
                                    ? ""
                                    : "its diff may also show the work of earlier passes");
    else if (header.effect == Effect::Invalidated)
      run.finding.merge(VerdictDraft::unknown("the pass split or merged its call graph component"));
  }

  std::span<const LoggedDump> dumps_;
  TraceContents &contents_;
  LlvmComparer &comparer_;
  std::vector<StageDraft *> stageOf_;
  /// A run's After dump settles it.
  std::map<StageDraft *, LlvmRun> openRuns_;
  /// With `-print-changed`, a dump says that its pass changed something.
  bool dumpsOnlyChanges_ = false;

  /// The dump at hand, and its run where it is an After dump.
  int number_ = 0;
  LlvmRun *own_ = nullptr;
  int lastShown_ = 0;

  std::unordered_map<Name, Function, Name::Hasher> functions_;
  Name lastFunction_;
  Name firstLoopPass_;
  UnitPtr currentLoop_;
  /// The functions whose callers were rewritten, each with the last dump where they were.
  std::unordered_map<std::string, int> rewritten_;

  UnitPtr module_;
  int moduleShownAt_ = 0;
  LlvmRun *moduleAwaiting_ = nullptr;
  bool changedSinceModule_ = false;
  bool sccSinceModule_ = false;
  /// The same at module scope, where every dump is of the module.
  bool inlinerMayHaveRun_ = false;
};

} // namespace

Result<void> inferLlvmVerdicts(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                               const PieceStore &pieces, TraceContents &contents,
                               const std::stop_token &stop) {
  LlvmComparer comparer(pieces);
  std::vector<UnitPtr> dumped;
  dumped.reserve(dumps.size());
  for (const LoggedDump &dump : dumps)
    dumped.push_back(dump.body->unit);
  TRY(comparer.differences().workAhead(dumped, stop));
  LlvmChangeDetector detector(stages, dumps, comparer, contents);
  for (int number = 1; number <= std::ssize(dumps); ++number) {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    TRY(detector.take(number));
  }
  detector.finish();
  return doubtHiddenEdits(stages, dumps, pieces, contents.names);
}

} // namespace irscope
