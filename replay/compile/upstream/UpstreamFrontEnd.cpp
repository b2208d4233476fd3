#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include "replay/compile/MlirSession.h"
#include "replay/compile/nvptx/HostCode.h"
#include "replay/compile/nvptx/Nvptx.h"
#include "replay/compile/upstream/Entries.h"
#include "replay/compile/upstream/Lowering.h"
#include "replay/compile/upstream/Translation.h"

#include <llvm/IR/Module.h>

namespace irscope {
namespace {

/// A private dialect is in the way only where the entry needs one of its operations.
Result<mlir::OwningOpRef<mlir::ModuleOp>> parseStage(MlirSession &session, std::string_view stage) {
  session.context().allowUnregisteredDialects();
  return session.parse(stage);
}

Result<std::vector<Signature>> findStageEntries(std::string_view stage) {
  MlirSession session;
  const auto parsed = TRY(parseStage(session, stage));
  return findEntries(*parsed);
}

Result<Bundle> compileStage(std::string_view stage, const CompileOptions &options) {
  if (!options.architecture.empty())
    TRY(Nvptx::create(options.architecture));
  MlirSession session;
  const auto parsed = TRY(parseStage(session, stage));
  mlir::Operation *entry = TRY(findEntry(*parsed, options.signature.entry));
  mlir::Operation *module = entry->getParentOp();
  const CallPlan plan = TRY(planCall(options.signature, TRY(typeOfEntry(entry))));

  Bundle bundle{.signature = options.signature, .warnings = plan.warnings};
  TRY(lowerStage(session, entry, options.architecture, bundle));
  llvm::LLVMContext context;
  const auto host = TRY(translateToLlvm(session, module, context));
  TRY(compileHostCode(*host, plan, bundle));
  return bundle;
}

} // namespace

const FrontEnd upstreamFrontEnd{[](std::string_view) { return true; }, findStageEntries,
                                compileStage};

} // namespace irscope
