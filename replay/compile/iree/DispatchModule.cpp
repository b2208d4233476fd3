#include "replay/compile/iree/DispatchModule.h"

#include "replay/compile/iree/CompiledKernel.h"
#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/EarlyDispatch.h"
#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/LaunchPlan.h"
#include "replay/compile/iree/Launches.h"
#include "replay/compile/iree/PromiseChecks.h"
#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Tensors.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/cpu/CpuInstructions.h"
#include "replay/compile/iree/patterns/Encodings.h"
#include "replay/compile/syntax/Rewrite.h"

namespace irscope::iree {
namespace {

constexpr llvm::StringLiteral functionName = "iree.dispatch";

/// Names the workload, which stands in a block label or in `count(...)` before the region.
Result<std::string> bindWorkload(const StageTokens &stage, const Operation &exported,
                                 const Signature &signature) {
  const Region &region = exported.regions.front();
  const size_t end = region.labels.empty() ? region.tokens.begin : region.labels.front().end;
  const std::vector<Token> header = TRY(stage.expand({exported.nameToken, end}));
  std::string text;
  int64_t ordinal = 0;
  for (size_t i = 0; i + 2 < header.size(); ++i) {
    if (header[i].kind != TokenKind::Value || !header[i + 2].is("index"))
      continue;
    const std::optional<size_t> constant = constantHolding(signature, ordinal++);
    text += fmt::format("{} = \"{}\"() {{number = {}}} : () -> index\n", header[i].text,
                        constant ? constantOp : workloadOp, constant.value_or(0));
  }
  return text;
}

/// The code of an export's region, ending in countsOp.
Result<std::string> rewriteCounts(const StageTokens &stage, const Operation &exported,
                                  const Signature &signature) {
  if (exported.regions.empty())
    return fail(ErrorKind::Unsupported, "`{}` has no region", exported.name);
  std::string text = TRY(bindWorkload(stage, exported, signature));
  Rewriter rewriter(stage, ireeSyntax());
  for (const Operation &op : exported.regions.front().operations) {
    if (op.name.find(".workgroup_count_from_") != std::string_view::npos)
      return fail(ErrorKind::Unsupported, "the export still shows `{}`", op.name);
    text += TRY(rewriter.operation(op));
  }
  return text;
}

std::string countsFromArguments(const Signature &signature) {
  std::string text;
  for (const int64_t axis : llvm::seq(3))
    text += fmt::format("%{} = \"{}\"() {{number = {}}} : () -> index\n", "xyz"[axis], constantOp,
                        constantHolding(signature, axis).value_or(0));
  return text + fmt::format("\"{}\"(%x, %y, %z) : (index, index, index) -> ()\n", countsOp);
}

/// Code that states the grid, for the start of the dispatch's function.
Result<std::string> stateGrid(const StageTokens &stage, const Dispatch &dispatch,
                              const Interface &interface, std::optional<Dim3> grid) {
  const Signature &signature = interface.signature;
  Result<std::string> counts = fail(ErrorKind::Unsupported, "the stage does not show the export");
  if (grid)
    counts = fmt::format("%x = arith.constant {} : index\n%y = arith.constant {} : index\n"
                         "%z = arith.constant {} : index\n"
                         "\"{}\"(%x, %y, %z) : (index, index, index) -> ()\n",
                         (*grid)[0], (*grid)[1], (*grid)[2], countsOp);
  else if (interface.takesGrid)
    counts = countsFromArguments(signature);
  else if (findNamed({dispatch.code, 1}, "iree_codegen.workgroup_count_hint"))
    return "";
  for (const Operation *exported : dispatch.exports) {
    if (!counts)
      counts = rewriteCounts(stage, *exported, signature);
  }
  return fmt::format("scf.execute_region {{\n{}scf.yield\n}} {{{}}}\n", TRY(counts),
                     scopeAttribute);
}

/// MLIR verifies nothing of an operation that it does not know.
Result<void> checkStandIns(func::FuncOp function) {
  for (mlir::Operation *load : findStandIns(function, constantOp)) {
    const mlir::Type type = load->getNumResults() == 1 ? load->getResult(0).getType() : nullptr;
    if (!type || !(type.isIndex() || type.isSignlessInteger(32)))
      return fail(ErrorKind::Unsupported,
                  "cannot replay `hal.interface.constant.load`: it gives neither i32 nor index");
  }
  return {};
}

/// Bufferization leaves a binding's old subspan beside the new one.
void eraseSupersededSubspans(func::FuncOp function) {
  llvm::DenseSet<size_t> inUse;
  for (mlir::Operation *op : findStandIns(function, subspanOp)) {
    if (!op->use_empty())
      inUse.insert(numberOf(op));
  }
  for (mlir::Operation *op : findStandIns(function, subspanOp)) {
    if (op->use_empty() && inUse.contains(numberOf(op)))
      op->erase();
  }
}

struct Parsed {
  Module module;
  func::FuncOp function;
  Caveats caveats;
};

/// The function of a compiled dispatch holds only `prologue`. An early one takes its arguments from
/// `signature`, if there is one.
Result<Parsed> parseDispatch(MlirSession &session, const StageTokens &stage,
                             const Dispatch &dispatch, std::string_view prologue,
                             const Signature *signature) {
  Rewriter rewriter(stage, ireeSyntax());
  std::string text;
  if (dispatch.isEarly)
    rewriter.refer(dispatch.name);
  else
    text =
        fmt::format("func.func @{}() {{\n{}{}}}\n", functionName.str(), prologue,
                    dispatch.isCompiled() ? "return\n"
                                          : TRY(rewriter.contents(dispatch.code->regions.front())));
  text += TRY(rewriter.referenced(addressesOf(dispatch.module)));
  Caveats caveats = rewriter.caveats();
  Module module = TRY(parseRewritten(session, rewriter.module(text), caveats));
  auto function =
      module->lookupSymbol<func::FuncOp>(dispatch.isEarly ? dispatch.name : functionName.str());
  if (dispatch.isEarly) {
    function.setName(functionName);
    TRY(bindEarlyArguments(function, signature));
  }
  if (contains<func::CallOp>(function))
    TRY(session.run(*module, "inline{default-pipeline=}"));
  if (auto calls = findAll<func::CallOp>(function); !calls.empty())
    return fail(ErrorKind::Unsupported,
                "cannot replay `func.call` of @{}: the stage lacks its code, or it is recursive",
                calls.front().getCallee().str());
  TRY(checkStandIns(function));
  // In a dispatch, sizes follow from those of its views.
  for (mlir::Operation *op : findStandIns(*module, shapeOp))
    op->erase();
  eraseSupersededSubspans(function);
  return Parsed{std::move(module), function, std::move(caveats)};
}

bool isDistributed(func::FuncOp function) {
  return usesWorkgroupIds(function) || contains(function, [](mlir::Operation *op) {
           return mappingOf(op) != Mapping::None || knowsThreads(op);
         });
}

tl::unexpected<Error> unknownGrid(const Dispatch &dispatch, std::string_view reason) {
  return fail(ErrorKind::Unsupported,
              "cannot replay `{}`: the grid is unknown, since {}; give it with --grid, or make the "
              "log with --mlir-print-ir-module-scope",
              dispatch.isCompiled() ? dispatch.code->name : "hal.interface.workgroup.id", reason);
}

} // namespace

Result<Signature> readSignature(MlirSession &session, const StageTokens &stage,
                                const Dispatch &dispatch, std::span<const int32_t> pushConstants) {
  const Declarations declarations = TRY(readDeclarations(stage, dispatch));
  if (dispatch.isCompiled())
    return Signature{.entry = dispatch.name, .arguments = untypedArguments(declarations)};
  const Parsed parsed = TRY(parseDispatch(session, stage, dispatch, "", nullptr));
  return Signature{.entry = dispatch.name,
                   .arguments = TRY(inferArguments(parsed.function, declarations, pushConstants))};
}

Result<Module> translateDispatch(MlirSession &session, const StageTokens &stage,
                                 const Dispatch &dispatch, const Interface &interface,
                                 std::optional<Dim3> grid, CodeOptions code, Remarks &remarks) {
  if (code.unserialized && dispatch.code->name == "hal.executable.binary" &&
      !extractPtx(stage, *dispatch.code))
    if (const std::optional<Dispatch> earlier = findDispatch(*code.unserialized, dispatch.name)) {
      addCaveat(
          remarks.caveats,
          {CaveatKind::Dropped,
           "the log holds no PTX of the serialized executable, so the dispatches are those of "
           "the last stage before serialization",
           {"hal.executable.binary"}});
      const StageTokens &before = *std::exchange(code.unserialized, nullptr);
      return translateDispatch(session, before, *earlier, interface, grid, code, remarks);
    }
  const Declarations declarations = TRY(readDeclarations(stage, dispatch));
  if (declarations.target != Target::Cuda)
    addCaveat(remarks.caveats,
              {CaveatKind::StandIn,
               fmt::format("the stage is for {}, and ran as PTX and not on its own target",
                           declarations.target == Target::Cpu ? "a CPU" : "an AMD GPU")});
  const Result<std::string> statement = stateGrid(stage, dispatch, interface, grid);
  auto [module, function, omitted] =
      TRY(parseDispatch(session, stage, dispatch, statement.value_or(""), &interface.signature));
  addCaveats(remarks.caveats, omitted);
  resolveRequirements(*module,
                      code.instrumentation == Instrumentation::Source && !isDistributed(function));
  if (!interface.wholeBindings)
    TRY(requireFinalBindings(function));
  if (declarations.target == Target::Cpu)
    TRY(replaceCpuInstructions(*module));
  const bool distributed = isDistributed(function);
  const bool onTensors = usesTensors(function);
  if (onTensors && distributed)
    TRY(bufferizeDispatch(session, function, remarks.caveats));
  lowerBarriers(function, remarks.caveats);

  HostFunction host =
      TRY(makeHostFunction(function, interface, code.instrumentation, remarks.warnings));
  // The function must go before the values of the host that it uses.
  const mlir::OwningOpRef<func::FuncOp> detached(function);
  function->remove();
  if (!dispatch.isCompiled() && !usesWorkgroupIds(function))
    host.counts.reset();
  else if (!host.counts)
    return unknownGrid(dispatch, statement ? "the export computes it from the caller's workload"
                                           : statement.error().message);

  if (dispatch.isCompiled()) {
    TRY(launchCompiled(stage, dispatch, host, interface, code, remarks));
  } else if (onTensors && !distributed && function.getBody().hasOneBlock()) {
    inlineBlock(function.getBody().front(), {}, host.function.front().getTerminator());
  } else {
    // The copies that bufferization adds are not the dispatch's doing.
    if (!onTensors)
      llvm::append_range(remarks.warnings, warnOfWritesOutsideForall(function.getBody().front()));
    TRY(buildLaunches(session, function, host, declarations, remarks.caveats));
  }
  TRY(session.verify(*module));
  return std::move(module);
}

} // namespace irscope::iree
