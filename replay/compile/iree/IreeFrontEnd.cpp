#include "replay/compile/iree/IreeFrontEnd.h"

#include "replay/compile/MlirSession.h"
#include "replay/compile/iree/Arguments.h"
#include "replay/compile/iree/Emitter.h"
#include "replay/compile/iree/HostFunction.h"
#include "replay/compile/iree/Launches.h"
#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/Rewrite.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include <algorithm>

namespace irscope::iree {
namespace {

using Module = mlir::OwningOpRef<mlir::ModuleOp>;

bool recognizes(std::string_view stage) {
  MlirLexer lexer(stage);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode()) {
    // A string names an operation only in the generic form, before its operands.
    if (isIreeDialect(dialectOf(token.text)) &&
        (token.kind == TokenKind::Word || token.kind == TokenKind::Attribute ||
         token.kind == TokenKind::Type ||
         (token.kind == TokenKind::String && lexer.nextCode().is("("))))
      return true;
  }
  return false;
}

bool isOpaque(mlir::Attribute attribute) {
  return attribute.walk([](mlir::OpaqueAttr) { return mlir::WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Erases what has no bearing on the results: hints, and leftovers of bufferization.
void eraseHints(mlir::Operation *root) {
  root->walk([](mlir::Operation *op) {
    for (const mlir::NamedAttribute attribute : llvm::to_vector(op->getDiscardableAttrs())) {
      if (isOpaque(attribute.getValue()))
        op->removeDiscardableAttr(attribute.getName());
    }
    const std::string_view name = nameOf(op);
    if (name == "memref.assume_alignment")
      replace(op, op->getOperands());
    else if (name == "memref.dealloc" ||
             (name == "memref.copy" && op->getOperand(0) == op->getOperand(1)) ||
             (name == subspanOp && op->use_empty() &&
              llvm::all_of(op->getResultTypes(), llvm::IsaPred<mlir::OpaqueType>)))
      op->erase();
  });
}

/// MLIR verifies nothing of an operation that it does not know.
Result<void> checkStandIns(mlir::Operation *function) {
  for (mlir::Operation *load : findAll(function, constantOp)) {
    const mlir::Type type = load->getNumResults() == 1 ? load->getResult(0).getType() : nullptr;
    if (!type || !(type.isIndex() || type.isSignlessInteger(32)))
      return fail(ErrorKind::Unsupported,
                  "cannot replay `hal.interface.constant.load`: it gives neither i32 nor index");
  }
  return {};
}

/// A module whose first operation is the dispatch's function.
Result<Module> parseDispatch(MlirSession &session, const StageTokens &stage,
                             const Dispatch &dispatch) {
  session.context().allowUnregisteredDialects();
  Module module = TRY(session.parse(TRY(rewriteDispatch(stage, dispatch))));
  eraseHints(*module);
  mlir::Operation *function = &module->getBody()->front();
  if (!findAll(function, "func.call").empty())
    TRY(session.run(*module, "inline{default-pipeline=}"));
  if (!findAll(function, "func.call").empty())
    return fail(ErrorKind::Unsupported,
                "cannot replay `func.call`: the stage lacks the callee's code, or it is recursive");
  TRY(checkStandIns(function));
  return module;
}

Result<WorkgroupCounts> evaluateExport(MlirSession &session, const StageTokens &stage,
                                       const Dispatch &dispatch) {
  if (!dispatch.exportOp)
    return fail(ErrorKind::Unsupported, "the stage does not show the export");
  const Module module = TRY(session.parse(TRY(rewriteWorkgroupCounts(stage, *dispatch.exportOp))));
  const auto returns = findAll(*module, countsOp);
  WorkgroupCounts counts{};
  if (returns.size() != 1 || returns.front()->getNumOperands() != counts.size())
    return fail(ErrorKind::Unsupported, "the export does not return three counts");
  for (size_t axis = 0; axis < counts.size(); ++axis) {
    const auto count = PushConstants().evaluate(returns.front()->getOperand(axis));
    if (!count)
      return fail(ErrorKind::Unsupported, "the export computes it from the caller's workload");
    counts[axis] = *count;
  }
  return counts;
}

Result<Signature> readSignature(MlirSession &session, const StageTokens &stage,
                                const Dispatch &dispatch) {
  const Declarations declarations = TRY(readDeclarations(stage, dispatch));
  Module module = TRY(parseDispatch(session, stage, dispatch));
  return Signature{.entry = dispatch.function->symbol,
                   .arguments = TRY(inferArguments(&module->getBody()->front(), declarations))};
}

Result<std::vector<Signature>> findEntries(std::string_view text) {
  const StageTokens stage = TRY(StageTokens::read(text));
  MlirSession session;
  std::vector<Signature> entries;
  std::optional<Error> firstError;
  for (const Dispatch &dispatch : TRY(findDispatches(stage))) {
    if (llvm::is_contained(llvm::map_range(entries, std::mem_fn(&Signature::entry)),
                           dispatch.function->symbol))
      continue;
    if (Result<Signature> signature = readSignature(session, stage, dispatch))
      entries.push_back(std::move(*signature));
    else if (!firstError)
      firstError = signature.error();
  }
  if (entries.empty())
    return tl::unexpected(*firstError);
  return entries;
}

/// An executable holds a dispatch once for each of its targets.
Result<Dispatch> findForCuda(const StageTokens &stage, std::string_view entry) {
  std::optional<Dispatch> found;
  for (const Dispatch &dispatch : TRY(findDispatches(stage))) {
    if (dispatch.function->symbol == entry && (!found || !readDeclarations(stage, *found)))
      found = dispatch;
  }
  if (!found)
    return fail(ErrorKind::Unsupported, "the stage has no dispatch @{}", entry);
  return *found;
}

/// The dispatch as upstream MLIR.
Result<std::string> translate(std::string_view text, const Signature &signature,
                              std::vector<std::string> &warnings) {
  const StageTokens stage = TRY(StageTokens::read(text));
  const Dispatch dispatch = TRY(findForCuda(stage, signature.entry));
  const Declarations declarations = TRY(readDeclarations(stage, dispatch));
  MlirSession session;
  Module module = TRY(parseDispatch(session, stage, dispatch));
  mlir::Operation *function = &module->getBody()->front();

  std::optional<WorkgroupCounts> counts;
  if (usesWorkgroupIds(function)) {
    const Result<WorkgroupCounts> exported = evaluateExport(session, stage, dispatch);
    if (!exported)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `hal.interface.workgroup.id`: the grid is unknown, since {}; a "
                  "later stage, or a log made with --mlir-print-ir-module-scope, may show it",
                  exported.error().message);
    counts = *exported;
  }
  mlir::Operation *host = TRY(makeHostFunction(function, signature, warnings));
  // The function must go before the values of the host that it uses.
  const mlir::OwningOpRef<mlir::Operation *> detached(function);
  function->remove();
  TRY(buildLaunches(session, function, host, declarations, counts, warnings));
  TRY(session.verify(*module));
  return MlirSession::print(*module);
}

Result<Bundle> compile(std::string_view stage, const CompileOptions &options) {
  std::vector<std::string> warnings;
  const std::string upstream = TRY(translate(stage, options.signature, warnings));
  Bundle bundle = TRY(upstreamFrontEnd.compile(upstream, options));
  bundle.warnings.insert(bundle.warnings.begin(), warnings.begin(), warnings.end());
  return bundle;
}

} // namespace
} // namespace irscope::iree

const irscope::FrontEnd irscope::ireeFrontEnd{iree::recognizes, iree::findEntries, iree::compile};
