#include "replay/compile/iree/IreeFrontEnd.h"

#include "replay/compile/ArgumentNames.h"
#include "replay/compile/iree/CallKeeping.h"
#include "replay/compile/iree/DispatchModule.h"
#include "replay/compile/iree/HostCalls.h"
#include "replay/compile/iree/HostProgram.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include <set>

namespace irscope::iree {
namespace {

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

Result<Signature> readProgramSignature(const StageTokens &stage, const std::string &name) {
  Remarks remarks;
  for (Signature &signature :
       TRY(upstreamFrontEnd.findEntries(TRY(translateProgram(stage, name, {}, remarks))))) {
    if (signature.entry != name)
      continue;
    for (const auto &[argument, given] :
         llvm::zip(signature.arguments, TRY(argumentNamesOf(stage, name))))
      argument.name = given;
    keepUsableNames(signature.arguments);
    return std::move(signature);
  }
  return fail(ErrorKind::Unsupported, "irscope has no data for the arguments of @{}", name);
}

Result<void> refuseVm(const StageTokens &stage) {
  if (findNamed(stage.outline().operations, "vm."))
    return fail(ErrorKind::Unsupported,
                "cannot replay `vm.module`: it is host code for IREE's virtual machine, and the "
                "dispatches have not changed since their serialization; try that stage");
  return {};
}

/// Without `all`, the dispatches of HAL executables, or else the programs.
Result<std::vector<Signature>> listEntries(std::string_view text, bool all) {
  const StageTokens stage = TRY(StageTokens::read(text));
  MlirSession session;
  std::vector<Candidate> candidates;
  std::set<std::string> seen;
  for (const Dispatch &dispatch : findDispatches(stage)) {
    if ((dispatch.isEarly && !all) || !seen.insert(dispatch.name).second)
      continue;
    Result<Signature> signature =
        readSignature(session, stage, *findDispatch(stage, dispatch.name));
    // A private function that cannot be a dispatch is the callee of one.
    if (signature || !isPrivateSymbol(stage, *dispatch.code))
      candidates.push_back({dispatch.name, std::move(signature)});
  }
  if (all || candidates.empty()) {
    for (const std::string &name : findPrograms(stage))
      candidates.push_back({name, readProgramSignature(stage, name)});
  }
  if (!candidates.empty())
    return signaturesOf(candidates);
  TRY(refuseVm(stage));
  return fail(ErrorKind::Unsupported, "the stage has no public function and no dispatch");
}

Result<std::vector<Signature>> findEntries(std::string_view text) {
  return listEntries(text, false);
}

Result<std::vector<Signature>> findAllEntries(std::string_view text) {
  return listEntries(text, true);
}

/// The entry as upstream MLIR.
Result<std::string> translate(const StageTokens &stage, const CompileOptions &options,
                              Remarks &remarks) {
  const StageTokens context = TRY(StageTokens::read(options.context));
  const CodeOptions code{options.architecture, options.instrumentation,
                         options.context.empty() ? nullptr : &context, options.keepsCalls};
  const std::optional<Dispatch> dispatch = findDispatch(stage, options.signature.entry);
  if (!dispatch) {
    TRY(refuseVm(stage));
    return translateProgram(stage, options.signature.entry, code, remarks);
  }
  MlirSession session;
  const Module module = TRY(translateDispatch(session, stage, *dispatch, {options.signature},
                                              options.launch.grid, code, remarks));
  addCaveats(remarks.caveats, TRY(caveatsOfRunningAlone(stage, *dispatch)));
  return MlirSession::print(*module);
}

Result<Bundle> compile(std::string_view text, const CompileOptions &options) {
  const StageTokens stage = TRY(StageTokens::read(text));
  Remarks remarks;
  const std::string upstream = TRY(translate(stage, options, remarks));
  CompileOptions rest = options;
  if (findDispatch(stage, options.signature.entry))
    rest.launch.grid.reset();
  Bundle bundle = TRY(upstreamFrontEnd.compile(upstream, rest));
  bundle.warnings.insert(bundle.warnings.begin(), remarks.warnings.begin(), remarks.warnings.end());
  addCaveats(bundle.caveats, remarks.caveats);
  return bundle;
}

} // namespace
} // namespace irscope::iree

const irscope::FrontEnd irscope::ireeFrontEnd{.recognizes = iree::recognizes,
                                              .findEntries = iree::findEntries,
                                              .compile = iree::compile,
                                              .findAllEntries = iree::findAllEntries,
                                              .layOut = iree::layOutCall};
