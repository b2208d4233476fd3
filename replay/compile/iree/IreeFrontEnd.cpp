#include "replay/compile/iree/IreeFrontEnd.h"

#include "replay/compile/iree/DispatchModule.h"
#include "replay/compile/iree/Program.h"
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
  std::vector<std::string> warnings;
  for (Signature &signature :
       TRY(upstreamFrontEnd.findEntries(TRY(translateProgram(stage, name, {}, warnings))))) {
    if (signature.entry == name)
      return std::move(signature);
  }
  return fail(ErrorKind::Unsupported, "irscope has no data for the arguments of @{}", name);
}

Result<std::vector<Signature>> findEntries(std::string_view text) {
  const StageTokens stage = TRY(StageTokens::read(text));
  MlirSession session;
  std::vector<Result<Signature>> candidates;
  std::set<std::string> seen;
  for (const Dispatch &dispatch : findDispatches(stage)) {
    if (seen.insert(dispatch.name).second)
      candidates.push_back(readSignature(session, stage, *findDispatch(stage, dispatch.name)));
  }
  if (candidates.empty()) {
    for (const std::string &name : findPrograms(stage))
      candidates.push_back(readProgramSignature(stage, name));
  }
  if (!candidates.empty())
    return usableSignatures(candidates);
  if (findNamed(stage.outline().operations, "vm."))
    return fail(ErrorKind::Unsupported,
                "cannot replay `vm.module`: it is host code for IREE's virtual machine, and the "
                "dispatches have not changed since their serialization; try that stage");
  return fail(ErrorKind::Unsupported, "the stage has no public function and no dispatch");
}

/// The entry as upstream MLIR.
Result<std::string> translate(const StageTokens &stage, const CompileOptions &options,
                              std::vector<std::string> &warnings) {
  const std::optional<Dispatch> dispatch = findDispatch(stage, options.signature.entry);
  if (!dispatch)
    return translateProgram(stage, options.signature.entry, options.architecture, warnings);
  MlirSession session;
  DispatchModule translated = TRY(translateDispatch(session, stage, *dispatch, {options.signature},
                                                    options.launch.grid, options.architecture));
  warnings = std::move(translated.warnings);
  if (findNamed(stage.outline().operations, "hal.command_buffer."))
    warnings.emplace_back("only the dispatch is replayed, and not the HAL code of the host, so the "
                          "results say nothing of the passes that change that code");
  return MlirSession::print(*translated.module);
}

Result<Bundle> compile(std::string_view text, const CompileOptions &options) {
  const StageTokens stage = TRY(StageTokens::read(text));
  std::vector<std::string> warnings;
  const std::string upstream = TRY(translate(stage, options, warnings));
  CompileOptions rest = options;
  if (findDispatch(stage, options.signature.entry))
    rest.launch.grid.reset();
  Bundle bundle = TRY(upstreamFrontEnd.compile(upstream, rest));
  bundle.warnings.insert(bundle.warnings.begin(), warnings.begin(), warnings.end());
  return bundle;
}

} // namespace
} // namespace irscope::iree

const irscope::FrontEnd irscope::ireeFrontEnd{iree::recognizes, iree::findEntries, iree::compile};
