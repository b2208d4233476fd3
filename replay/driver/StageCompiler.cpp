#include "replay/driver/StageCompiler.h"

#include "core/ir/IrLanguage.h"
#include "core/producers/Producer.h"
#include "core/trace/ShippedStage.h"
#include "replay/driver/EntryNames.h"
#include "replay/driver/FirstThatWorks.h"
#include "replay/driver/StageContext.h"
#include "replay/driver/constants/Weights.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {
namespace {

std::optional<Signature> findNamed(const std::vector<Signature> &entries, const std::string &name) {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const Signature &each) { return each.entry == name; });
  return found == entries.end() ? std::nullopt : std::optional(*found);
}

std::string listNames(const std::vector<Signature> &entries) {
  std::vector<std::string> symbols(entries.size());
  std::ranges::transform(entries, symbols.begin(), &Signature::entry);
  std::vector<std::string> names(symbols.size());
  std::ranges::transform(symbols, names.begin(), [&](const std::string &symbol) {
    return plainestNameOf(symbol, symbols);
  });
  return fmt::format("{}", fmt::join(names, ", "));
}

Result<Signature> unlessRefused(Signature signature) {
  if (!signature.refusal.empty())
    return fail(ErrorKind::Unsupported, "{}", signature.refusal);
  return signature;
}

/// Empty for a stage that stands alone, as any but shipped PTX does.
Result<std::vector<IrSource>> sourcesOf(const Trace &trace, int stage) {
  return isShipped(TRY(trace.stage(stage))) ? sourcesOfShipped(trace, stage)
                                            : std::vector<IrSource>();
}

/// Before the stage that lets it run, an export has other arguments than from then on.
bool showsEarlyExport(const std::string &input) {
  return std::ranges::any_of(producers(), [&](const Producer &producer) {
    return std::ranges::any_of(producer.earlyExports, [&](std::string_view name) {
      return input.find(name) != std::string::npos;
    });
  });
}

/// The first answer that is no refusal of its source; else the first refusal.
template <typename Ask> auto askInTurn(const std::vector<IrSource> &sources, const Ask &ask) {
  const auto isRefusal = [](const auto &answer) {
    return !answer && answer.error().kind == ErrorKind::Unsupported;
  };
  auto first = ask(sources.front());
  for (size_t i = 1; i < sources.size() && isRefusal(first); ++i)
    if (auto later = ask(sources[i]); !isRefusal(later))
      return later;
  if (isRefusal(first))
    first.error().message.insert(0, "to run the shipped PTX, irscope needs the IR that it was made "
                                    "from, and cannot compile that: ");
  return first;
}

} // namespace

std::vector<Signature> callable(std::vector<Signature> entries) {
  std::erase_if(entries, [](const Signature &each) { return !each.refusal.empty(); });
  return entries;
}

Workers workersFor(const CompileRequest &request) {
  return {request.programFolder,
          {request.timeoutSeconds, request.memoryLimitBytes, request.stop},
          request.cache,
          request.compiler};
}

CompileRequest withToolTime(CompileRequest request) {
  constexpr double leastToolSeconds = 10;
  request.timeoutSeconds = std::max(request.timeoutSeconds, leastToolSeconds);
  return request;
}

StageCompiler::StageCompiler(const Trace &trace, const CompileRequest &request)
    : trace_(trace), request_(request), workers_(workersFor(request)), weights_(request.weights) {}

Result<Weights *> StageCompiler::weights() {
  if (!weights_)
    weights_ = TRY(Weights::open(trace_, request_.parameterFiles));
  return weights_.get();
}

/// The user's own front end gets the text as the log has it.
Result<ReplayModule> StageCompiler::named(int stage, Side side, ReplayModule module) {
  Weights *const known = TRY(weights());
  return request_.frontEnd.empty() ? known->withNames(stage, side, std::move(module)) : module;
}

Result<ReplayModule> StageCompiler::moduleAt(int stage, Side side, const std::string &entry) {
  if (!request_.frontEnd.empty())
    return replayModule(trace_, stage, side, entry);
  // The program waits unchanged for a nested compile, whose constants have a history of their own.
  if (const int nested = TRY(startOfNestedCompile(trace_, stage)); nested > 1 && !entry.empty())
    if (const int first = TRY(firstStageDefining(trace_, entry)); first != 0 && first < nested)
      return moduleAt(nested - 1, Side::After, entry);
  return named(stage, side, TRY(TRY(weights())->history().slimModule(stage, side, entry)));
}

Result<ReplayModule> StageCompiler::module(const std::string &entry) {
  return request_.edit ? named(request_.stage, request_.side, *request_.edit)
                       : moduleAt(request_.stage, request_.side, entry);
}

Result<StageLines> StageCompiler::lines(const std::string &entry) {
  const std::string text = TRY(module(entry)).text;
  const bool isShippedPtx = isShipped(TRY(trace_.stage(request_.stage)));
  return StageLines::of(trace_, request_.stage, request_.side,
                        isShippedPtx ? text : TRY(translated(text)),
                        request_.edit ? request_.editedText : "");
}

Result<CallLayout> StageCompiler::layOut(const KeptCall &call) {
  return workers_.layOut(TRY(translated(TRY(module(call.callee)).text)), call);
}

Result<std::string> StageCompiler::translated(const std::string &module) {
  if (request_.frontEnd.empty())
    return module;
  if (const auto known = translations_.find(module); known != translations_.end())
    return known->second;
  ChildCommand command = commandOf(request_.frontEnd);
  command.input = module;
  ChildResult child = TRY(runChild(command, workers_.limits()));
  if (!child.succeeded())
    return fail(child.end == ChildResult::End::Exited ? ErrorKind::Unsupported
                                                      : ErrorKind::Environment,
                "the front end {}", child.report);
  return translations_[module] = std::move(child.out);
}

StageCompiler::Entries StageCompiler::entriesIn(const std::string &module, bool all) {
  std::pair question(TRY(translated(module)), all);
  if (const auto known = knownEntries_.find(question); known != knownEntries_.end())
    return known->second;
  const Entries answer = workers_.entries(question.first, all);
  return knownEntries_.emplace(std::move(question), answer).first->second;
}

StageCompiler::Entries StageCompiler::entriesAt(int stage, Side side, bool all) {
  if (const std::vector<IrSource> sources = TRY(sourcesOf(trace_, stage)); !sources.empty())
    return askInTurn(
        sources, [&](const IrSource &source) { return entriesAt(source.stage, source.side, all); });
  Entries found = entriesIn(TRY(moduleAt(stage, side)).text, all);
  // The edit may be what makes the stage readable.
  if (!found && request_.edit && stage == request_.stage && side == request_.side)
    return entriesIn(request_.edit->text, all);
  return found;
}

Result<std::optional<Signature>> StageCompiler::earliestSignature(const std::string &entry,
                                                                  bool all) {
  // Each nested compile uses the same names.
  const int nested = TRY(startOfNestedCompile(trace_, request_.stage));
  int first = TRY(firstStageDefining(trace_, entry, nested));
  if (nested != 0 && (first == 0 || TRY(startOfNestedCompile(trace_, first)) != nested))
    first = TRY(firstStageDefining(trace_, entry));
  // A kernel whose name recurs is `module::kernel`.
  if (first == 0 && entry.find("::") != std::string::npos)
    first = TRY(firstStageDefining(trace_, entry.substr(0, entry.find("::"))));
  if (first == 0)
    return std::nullopt;
  // Another compilation may have a different entry of the same name.
  const int compilation = TRY(trace_.stage(request_.stage)).compilation;
  const auto own = std::ranges::find_if(trace_.stages(), [&](const Stage &stage) {
    return stage.index >= first && stage.compilation == compilation;
  });
  if (own == trace_.stages().end())
    return std::nullopt;
  first = own->index;
  // Only the first stage's input, where the log shows it, is not another stage's result.
  std::vector<std::pair<int, Side>> sides{{first, Side::Before}};
  for (int stage = first; stage <= std::max(first, request_.stage); ++stage)
    if (stage == first || !trace_.stages()[stage - 1].didNothing())
      sides.emplace_back(stage, Side::After);
  const auto signatureAt = [&](size_t position) -> Result<std::optional<Signature>> {
    const auto [stage, side] = sides[position];
    const bool isEarly = all && side == Side::Before &&
                         showsEarlyExport(moduleAt(stage, side).value_or(ReplayModule()).text);
    const Entries found = entriesAt(stage, side, all && !isEarly);
    if (!found && found.error().kind == ErrorKind::Unsupported)
      return std::nullopt;
    return findNamed(callable(TRY(found)), entry);
  };
  const size_t position = TRY(findFirstThatWorks(sides.size(), [&](size_t each) {
    return signatureAt(each).map([](const auto &found) { return found.has_value(); });
  }));
  return position < sides.size() ? signatureAt(position) : std::nullopt;
}

Result<std::vector<Signature>> StageCompiler::entries() {
  std::vector<Signature> signatures = TRY(entriesAt(request_.stage, request_.side, false));
  for (Signature &signature : signatures)
    signature = TRY(earliestSignature(signature.entry, false)).value_or(signature);
  return signatures;
}

/// The one program beside the stage's dispatches; none where the entries are no dispatches.
Result<std::optional<Signature>> StageCompiler::callerOf(const std::vector<Signature> &dispatches) {
  const Result<ReplayModule> module = moduleAt(request_.stage, request_.side);
  if (!module || std::ranges::none_of(producers(), [&](const Producer &producer) {
        return !producer.runnableExport.empty() &&
               module->text.find(producer.runnableExport) != std::string::npos;
      }))
    return std::nullopt;
  std::vector<Signature> others = TRY(entriesIn(module->text, /*all=*/true));
  std::erase_if(others, [&](const Signature &each) { return findNamed(dispatches, each.entry); });
  if (others.size() != 1)
    return std::nullopt;
  return earliestSignature(others.front().entry, /*all=*/true);
}

Result<Signature> StageCompiler::chooseEntry() {
  TRY(trace_.stage(request_.stage));
  const std::string wanted = request_.entry.substr(request_.entry.starts_with('@') ? 1 : 0);
  const bool isNamed = !wanted.empty();
  if (isNamed)
    if (std::optional<Signature> signature = TRY(earliestSignature(wanted, true)))
      return *signature;

  const std::vector<Signature> found = TRY(entriesAt(request_.stage, request_.side, isNamed));
  if (found.empty())
    return fail(ErrorKind::Unsupported,
                "stage {} has no function, kernel or dispatch to start from", request_.stage);
  if (std::optional<Signature> signature = findNamed(found, wanted))
    return unlessRefused(*signature);
  std::vector<Signature> fitting = found;
  std::erase_if(fitting, [&](auto &each) {
    return isNamed ? !hasSourceName(each.entry, wanted) : !each.refusal.empty();
  });
  if (fitting.empty())
    return fail(ErrorKind::BadInput, "stage {} has no entry named {}; it has: {}", request_.stage,
                wanted, listNames(callable(found)));
  if (fitting.size() > 1 && !isNamed)
    if (std::optional<Signature> program = TRY(callerOf(found)))
      return *program;
  if (fitting.size() > 1)
    return fail(ErrorKind::BadInput, "stage {} has {} entries; choose one with --entry: {}",
                request_.stage, fitting.size(), listNames(fitting));
  return unlessRefused(TRY(earliestSignature(fitting[0].entry, isNamed)).value_or(fitting[0]));
}

Result<Bundle> StageCompiler::compile(const Signature &signature) {
  if (const std::vector<IrSource> sources = TRY(sourcesOf(trace_, request_.stage));
      !sources.empty() && (request_.side == Side::After || !request_.edit))
    return compileShipped(sources, signature);
  return compileModule(request_.stage, TRY(module(signature.entry)), signature);
}

Result<Bundle> StageCompiler::compileShipped(const std::vector<IrSource> &sources,
                                             const Signature &signature) {
  if (request_.side == Side::After && request_.instrumentation != Instrumentation::None)
    return fail(ErrorKind::Unsupported,
                "shipped PTX cannot be checked for undefined behaviour; check stage {}, the IR "
                "that it was made from",
                sources.front().stage - (sources.front().side == Side::Before ? 1 : 0));
  if (request_.side == Side::After && !request_.probes.empty())
    return fail(
        ErrorKind::Unsupported,
        "irscope cannot show the values of operations in shipped PTX; try the stage before it");
  Bundle bundle = TRY(askInTurn(sources, [&](const IrSource &source) -> Result<Bundle> {
    return compileModule(source.stage, TRY(moduleAt(source.stage, source.side, signature.entry)),
                         signature);
  }));
  if (request_.side == Side::Before)
    return bundle;
  // Nothing remains of LLVM IR but the way in, so nothing that its dumps lack matters.
  if (!irLanguage(TRY(trace_.stage(sources.front().stage)).language).nestsOperations())
    bundle.caveats.clear();
  return workers_.ship(bundle, TRY(shippedModules(sources.front())),
                       request_.stage - shippedTogether(trace_, request_.stage).front() + 1);
}

Result<std::vector<KernelModule>> StageCompiler::shippedModules(const IrSource &source) const {
  std::vector<KernelModule> modules;
  for (const int stage : shippedTogether(trace_, request_.stage)) {
    const bool isOwn = stage == request_.stage;
    const Result<ReplayModule> module =
        isOwn && request_.edit ? *request_.edit : replayModule(trace_, stage, Side::After);
    // Another that is damaged matters only if the entry needs it.
    modules.push_back({.ptx = isOwn ? TRY(module).text : module.value_or(ReplayModule()).text});
  }
  if (modules.size() == 1)
    return modules;
  // Outlined kernels often share a name, and only the order tells which module each is from.
  std::vector<SymbolEntry> symbols =
      TRY(irLanguage(TRY(trace_.stage(source.stage)).language)
              .listSymbols(TRY(replayModule(trace_, source.stage, source.side)).text));
  std::erase_if(symbols, [](const SymbolEntry &each) { return each.operation != "gpu.module"; });
  for (size_t i = 0; symbols.size() == modules.size() && i < symbols.size(); ++i)
    modules[i].name = symbols[i].symbol;
  return modules;
}

Result<Bundle> StageCompiler::compileModule(int stage, const ReplayModule &module,
                                            const Signature &signature) {
  const auto otherModule = [this](int other, Side side) { return moduleAt(other, side); };
  const std::string context =
      request_.frontEnd.empty() ? TRY(findContext(trace_, stage, module.text, otherModule)) : "";
  const std::string constants = TRY(TRY(weights())->supply(context + module.text, signature.entry));
  Bundle bundle = TRY(workers_.compile(
      TRY(translated(module.text)), signature, request_.architecture, request_.launch,
      request_.instrumentation, {context, request_.keepsCalls, constants, request_.probes}));
  addCaveats(bundle.caveats, module.caveats);
  for (const std::string &symbol : module.borrowedSymbols)
    bundle.caveats.push_back(
        {CaveatKind::BorrowedCode,
         fmt::format("no dump has shown @{} by this stage, so it comes from a later one "
                     "(--mlir-print-ir-module-scope would show it)",
                     symbol),
         {symbol}});
  return bundle;
}

} // namespace irscope
