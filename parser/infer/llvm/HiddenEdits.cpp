#include "parser/infer/llvm/HiddenEdits.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmMeanings.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"
#include "core/trace/VerdictDraft.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace irscope {
namespace {

/// The passes that add to a call's attributes, even where they change nothing else.
constexpr std::array<std::string_view, 5> callEditors{
    "InstCombinePass", "Combine redundant instructions", "InjectTLIMappings", "AttributorCGSCCPass",
    "OpenMPOptCGSCCPass"};

/// A call that has an attribute group of its own.
struct Call {
  /// Empty for an indirect call.
  std::string_view callee;
  std::string_view group;
};

std::vector<Call> callsIn(std::string_view function) {
  std::vector<Call> calls;
  for (size_t at = function.find(") #"); at != std::string_view::npos;
       at = function.find(") #", at + 1)) {
    const std::string_view start = function.substr(0, at).substr(function.rfind('\n', at) + 1);
    // An intrinsic's attributes are fixed by its name.
    const size_t symbol = std::min(start.find('@'), start.size());
    if (start.starts_with(' ') && !start.substr(symbol).starts_with("@llvm."))
      calls.push_back({LlvmLexer(start.substr(symbol)).next().text,
                       LlvmLexer(function.substr(at + 2)).next().text});
  }
  return calls;
}

/// A dump of the whole module, with what its numbers stand for.
class Module {
public:
  static Result<std::unique_ptr<Module>> read(const Unit &unit, const PieceStore &pieces) {
    const std::string tail = TRY(pieces.read(unit.tail));
    std::string definitions;
    for (const std::string_view line : splitLines(tail))
      if (line.find(" !DI") == std::string_view::npos)
        definitions.append(line) += '\n';
    auto module = std::make_unique<Module>(std::move(definitions));
    for (const UnitPtr &function : unit.children) {
      const std::string &text = module->functions_[function->symbol] = TRY(pieces.read(*function));
      for (const Call &call : callsIn(text))
        module->groups_[call.callee].insert(module->meanings_.of(call.group));
    }
    return module;
  }

  explicit Module(std::string definitions)
      : definitions_(std::move(definitions)), tokens_(lexLlvm(definitions_)),
        meanings_(tokens_, /*withDistinct=*/true) {}

  /// Whether a function reads the same here as in `earlier`, and yet means something else.
  bool hidesEditTo(std::string_view symbol, Module &earlier) {
    const auto now = functions_.find(symbol);
    const auto then = earlier.functions_.find(symbol);
    if (now == functions_.end() || then == earlier.functions_.end())
      return false;
    const std::vector<Token> a = lexLlvm(then->second);
    const std::vector<Token> b = lexLlvm(now->second);
    bool differs = false;
    return std::ranges::equal(a, b,
                              [&](const Token &x, const Token &y) {
                                const bool areNumbers = isNumbered(x) && isNumbered(y);
                                differs |= areNumbers &&
                                           earlier.meanings_.of(x.text) != meanings_.of(y.text);
                                return areNumbers || x.text == y.text;
                              }) &&
           differs;
  }

  /// The functions whose calls had attribute groups in `earlier`, and have another here.
  std::set<std::string_view> calleesEditedSince(const Module &earlier) const {
    std::set<std::string_view> callees;
    for (const auto &[callee, groups] : groups_)
      if (const auto then = earlier.groups_.find(callee);
          then != earlier.groups_.end() && !std::ranges::includes(then->second, groups))
        callees.insert(callee);
    return callees;
  }

private:
  std::string definitions_;
  std::vector<Token> tokens_;
  LlvmMeanings meanings_;
  std::unordered_map<std::string_view, std::string> functions_;
  std::map<std::string_view, std::set<uint32_t>> groups_;
};

/// The runs on functions between two dumps of the module.
class Interval {
public:
  Interval(const PieceStore &pieces, NamePool &names) : pieces_(pieces), names_(names) {}

  Result<void> add(StageDraft &stage, const UnitPtr &unit) {
    // It does nothing but edit what locations stand for.
    if (stage.verdict == Verdict::NoOp && stage.pass == "AddDiscriminatorsPass" &&
        TRY(pieces_.read(*unit)).find(" !dbg !") != std::string::npos)
      doubt(stage, "it may have edited what the function's locations stand for");
    if (stage.verdict != Verdict::NoOp)
      functions_[stage.symbol].mayHaveChanged = true;
    for (const UnitPtr &shown : functionsOf(unit)) {
      Function &function = functions_[shown->symbol];
      function.mayHaveChanged |= stage.verdict != Verdict::NoOp;
      if (stage.verdict != Verdict::NoOp)
        continue;
      function.noOps.push_back(&stage);
      if (std::ranges::count(callEditors, stage.pass.str()) > 0)
        editors_.emplace_back(&stage, shown.get());
    }
    return {};
  }

  /// A run that `-print-changed` says changed nothing. It compares the same text.
  void addUnprinted(StageDraft &stage) { functions_[stage.symbol].noOps.push_back(&stage); }

  /// `next` is the module that ends it, or null at the end of the log. `shownBy` is the stage whose
  /// verdict rests on the difference between the two modules, if any.
  Result<void> close(const Unit *next, StageDraft *shownBy) {
    const Unit *last = std::exchange(last_, next);
    if (functions_.empty() || (last != nullptr && last == next))
      return clear();
    if (last == nullptr || next == nullptr) {
      TRY(doubtEditors([](const Call &) { return true; },
                       "it may have edited what a call's attribute group stands for"));
      return clear();
    }
    const std::unique_ptr<Module> before = TRY(Module::read(*last, pieces_));
    const std::unique_ptr<Module> after = TRY(Module::read(*next, pieces_));
    constexpr std::string_view edited =
        "the module's next dump shows that some pass edited what an "
        "attribute group or metadata of this function stands for";
    bool hidesEdit = false;
    for (const auto &[symbol, function] : functions_)
      if (!function.mayHaveChanged && after->hidesEditTo(symbol, *before)) {
        hidesEdit = true;
        for (StageDraft *stage : function.noOps)
          doubt(*stage, edited);
      }
    const bool seemedIdle = std::ranges::none_of(
        functions_, [](const auto &entry) { return entry.second.mayHaveChanged; });
    if (hidesEdit && seemedIdle && shownBy != nullptr && shownBy->verdict == Verdict::Changed)
      VerdictDraft::unknown("the module differs, but function passes may have done that behind an "
                            "unchanged number; add -print-module-scope")
          .applyTo(*shownBy, names_);
    if (const std::set<std::string_view> callees = after->calleesEditedSince(*before);
        !callees.empty())
      TRY(doubtEditors([&](const Call &call) { return callees.contains(call.callee); }, edited));
    return clear();
  }

private:
  struct Function {
    std::vector<StageDraft *> noOps;
    bool mayHaveChanged = false;
  };

  Result<void> clear() {
    functions_.clear();
    editors_.clear();
    return {};
  }

  Result<void> doubtEditors(const std::function<bool(const Call &)> &isInDoubt,
                            std::string_view why) {
    for (const auto &[stage, function] : editors_) {
      const std::string text = TRY(pieces_.read(*function));
      if (std::ranges::any_of(callsIn(text), isInDoubt))
        doubt(*stage, why);
    }
    return {};
  }

  void doubt(StageDraft &stage, std::string_view why) {
    VerdictDraft::unknown(fmt::format("the text is the same, but {}; add -print-module-scope", why))
        .applyTo(stage, names_);
  }

  const PieceStore &pieces_;
  NamePool &names_;
  const Unit *last_ = nullptr;
  std::map<std::string_view, Function> functions_;
  std::vector<std::pair<StageDraft *, const Unit *>> editors_;
};

} // namespace

Result<void> doubtHiddenEdits(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                              const PieceStore &pieces, NamePool &names) {
  Interval interval(pieces, names);
  for (StageDraft &stage : stages) {
    const UnitPtr &unit = dumps[stage.ownDump() - 1].body->unit;
    const UnitPtr input = stage.beforeDump == 0 ? nullptr : dumps[stage.beforeDump - 1].body->unit;
    if (input && input->isModule() && !stage.wrapper)
      TRY(interval.close(input.get(), nullptr));
    if (unit && unit->isModule())
      TRY(interval.close(unit.get(), input ? nullptr : &stage));
    else if (unit && unit->operation != llvm_unit::machineFunction)
      TRY(interval.add(stage, unit));
    else if (!unit && stage.verdict == Verdict::NoOp && stage.language == Language::Llvm)
      interval.addUnprinted(stage);
  }
  return interval.close(nullptr, nullptr);
}

} // namespace irscope
