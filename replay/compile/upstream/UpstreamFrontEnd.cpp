#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include "replay/compile/MlirOperations.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/TextLines.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/lowering/GpuModules.h"
#include "replay/compile/lowering/Lowering.h"
#include "replay/compile/lowering/ReachedSymbols.h"
#include "replay/compile/lowering/Translation.h"
#include "replay/compile/nvptx/HostCode.h"
#include "replay/compile/nvptx/Nvptx.h"
#include "replay/compile/probes/MlirProbes.h"
#include "replay/compile/syntax/Rewrite.h"
#include "replay/compile/upstream/BareKernels.h"
#include "replay/compile/upstream/HostEntries.h"
#include "replay/compile/upstream/older/GenericText.h"
#include "replay/compile/upstream/older/OlderStage.h"

#include <llvm/IR/Module.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace irscope {
namespace {

using Locations = MlirSession::Locations;

/// A private dialect is in the way only where the entry needs one of its operations.
Result<mlir::OwningOpRef<mlir::ModuleOp>> parseStage(MlirSession &session, std::string_view stage,
                                                     Locations locations = Locations::OfStage) {
  session.context().allowUnregisteredDialects();
  return session.parse(stage, locations);
}

Result<mlir::OwningOpRef<mlir::ModuleOp>> parseRespelled(MlirSession &session,
                                                         std::string_view stage) {
  return parseStage(session, TRY(syntax::respell(TRY(syntax::StageTokens::read(stage)))));
}

/// Only one is set: the module, or else the older MLIR that reads the stage.
struct ReadStage {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::optional<older::Tools> tools;
};

Result<ReadStage> readStage(MlirSession &session, std::string_view stage, Locations locations) {
  auto parsed = parseStage(session, stage, locations);
  if (parsed)
    return ReadStage{std::move(*parsed)};
  Result<older::Tools> tools = older::Tools::findFor(MlirSession::readable(stage), parsed.error());
  if (tools)
    return ReadStage{.tools = std::move(*tools)};
  // Most releases have no package, and differ from ours in a few spellings.
  if (auto respelled = parseRespelled(session, stage))
    return ReadStage{std::move(*respelled)};
  return tl::unexpected(tools.error());
}

/// Of a stage that only an older MLIR reads, gives a skeleton with the same entries.
Result<mlir::OwningOpRef<mlir::ModuleOp>> parseForEntries(MlirSession &session,
                                                          std::string_view stage, bool inner) {
  // An argument's location may have its name.
  ReadStage read = TRY(readStage(session, stage, Locations::OfText));
  if (!read.tools)
    return std::move(read.module);
  return parseStage(session, TRY(older::skeletonOf(read.tools->stage(), inner)));
}

/// MLIR forgets what the text called an argument, but knows where it stood.
void nameArguments(const MlirSession &session, mlir::ModuleOp stage) {
  stage.walk([&](mlir::FunctionOpInterface function) {
    for (mlir::BlockArgument argument : function.getArguments()) {
      const Token name = MlirLexer(session.parsedTextAt(argument.getLoc())).nextCode();
      if (name.kind == TokenKind::Value)
        argument.setLoc(
            mlir::NameLoc::get(mlir::StringAttr::get(stage.getContext(), name.text.substr(1))));
    }
  });
}

Result<Signature> signatureOfHostFunction(mlir::Operation *function) {
  return TRY(typeOfEntry(function)).signatureNamed(nameOf(function));
}

/// A kernel in a `gpu.module` or `gpu.binary` is an entry of its own only where no host code is.
Result<std::vector<Signature>> listEntries(std::string_view stage, bool inner) {
  MlirSession session;
  const auto parsed = TRY(parseForEntries(session, stage, inner));
  nameArguments(session, *parsed);
  std::vector<Candidate> candidates;
  for (mlir::Operation *function : inner ? hostFunctions(*parsed) : outermostHostFunctions(*parsed))
    candidates.push_back({nameOf(function), signatureOfHostFunction(function)});
  const bool hasHost = !candidates.empty();
  for (const BareKernel &kernel : findKernels(*parsed))
    if (inner || !hasHost || (isKernel(kernel.op) && kernel.op->getParentOp() == *parsed))
      candidates.push_back({kernel.entry, signatureOf(kernel)});
  if (candidates.empty()) {
    TRY(checkBinaries(*parsed));
    return fail(ErrorKind::Unsupported,
                "the stage has nothing to start from: a replay needs a "
                "kernel, or a `func.func` or `llvm.func` that nothing calls");
  }
  return signaturesOf(candidates);
}

Result<Bundle> compileHost(MlirSession &session, mlir::Operation *entry,
                           const CompileOptions &options, Folding folding) {
  const auto module = mlir::cast<mlir::ModuleOp>(entry->getParentOp());
  const CallPlan plan = TRY(planCall(options.signature, TRY(typeOfEntry(entry))));
  Bundle bundle = startHostBundle(options);
  llvm::append_range(bundle.warnings, plan.warnings);
  dropUnreachedSymbols(entry);
  renameLibmClashes(module);
  const std::string name = nameOf(entry);
  TRY(lowerStage(session, entry, options, folding, bundle));
  llvm::LLVMContext context;
  const auto host = TRY(translateToLlvm(session, module, options.instrumentation, context));
  TRY(compileHostCode(*host->getFunction(name), plan, bundle));
  return bundle;
}

Result<Bundle> compileEntry(MlirSession &session, mlir::ModuleOp stage,
                            const CompileOptions &options, Folding folding) {
  const std::string &entry = options.signature.entry;
  for (mlir::Operation *function : hostFunctions(stage))
    if (nameOf(function) == entry)
      return compileHost(session, function, options, folding);
  for (const BareKernel &kernel : findKernels(stage))
    if (kernel.entry == entry)
      return compileKernel(session, kernel, options, folding);
  TRY(checkBinaries(stage));
  return fail(ErrorKind::Unsupported, "the stage does not define @{}", entry);
}

Result<Bundle> compileModule(MlirSession &session, mlir::ModuleOp stage,
                             const CompileOptions &options) {
  const auto attempt = [&](Folding folding) {
    const mlir::OwningOpRef<mlir::ModuleOp> copy = stage.clone();
    return recordUsedPasses([&] { return compileEntry(session, *copy, options, folding); });
  };
  // Some operations have a lowering only once their operands are folded.
  Result<Bundle> bundle = attempt(Folding::Prevented);
  return bundle || bundle.error().kind != ErrorKind::Unsupported ? std::move(bundle)
                                                                 : attempt(Folding::Allowed);
}

/// TOSA's syntax changes with each release, and that of what it is lowered to far less. Our own
/// pipeline has checks for undefined behaviour, and shares fewer passes with the user's.
Result<Bundle> compileOlderTosa(MlirSession &session, const older::Tools &tools,
                                const CompileOptions &options) {
  const std::string lowered = lineMarker(0) + TRY(tools.inCustomForm(TRY(tools.lowerTosa())));
  auto parsed = parseStage(session, lowered);
  if (!parsed)
    parsed = parseRespelled(session, lowered);
  const auto module = TRY(std::move(parsed));
  return compileModule(session, *module, options);
}

Result<Bundle> compileStage(std::string_view stage, const CompileOptions &options) {
  if (!options.architecture.empty())
    TRY(Nvptx::create(options.architecture));
  MlirSession session;
  const ReadStage read = TRY(readStage(session, stage, Locations::OfStage));
  if (!read.tools) {
    addProbes(*read.module);
    return compileModule(session, *read.module, options);
  }
  if (read.tools->hasTosa())
    if (Result<Bundle> bundle =
            recordUsedPasses([&] { return compileOlderTosa(session, *read.tools, options); }))
      return bundle;
  return recordUsedPasses([&] { return older::compile(*read.tools, options); });
}

} // namespace

const FrontEnd upstreamFrontEnd{
    .recognizes = [](std::string_view) { return true; },
    .findEntries = [](std::string_view stage) { return listEntries(stage, false); },
    .compile = compileStage,
    .findAllEntries = [](std::string_view stage) { return listEntries(stage, true); },
    .findDependencies = older::installedPrograms};

std::vector<int> olderMlirVersions() {
  return older::installedVersions();
}

} // namespace irscope
