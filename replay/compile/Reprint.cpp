#include "replay/compile/Reprint.h"

#include "replay/compile/MlirSession.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

namespace irscope {

Result<std::string> reprintMlir(std::string_view text, bool generic) {
  MlirSession session;
  const mlir::OwningOpRef<mlir::ModuleOp> module =
      TRY(session.parse(text, MlirSession::Locations::OfText));
  std::string printed;
  llvm::raw_string_ostream out(printed);
  module.get()->print(out, mlir::OpPrintingFlags().printGenericOpForm(generic));
  return printed;
}

Result<std::string> reprintLlvm(std::string_view text) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  // The copy gives LLVM's lexer the final zero byte that it relies on.
  const std::unique_ptr<llvm::Module> module =
      llvm::parseAssemblyString(std::string(text), error, context);
  if (!module)
    return fail(ErrorKind::Unsupported, "line {}: {}", error.getLineNo(), error.getMessage().str());
  std::string printed;
  llvm::raw_string_ostream(printed) << *module;
  return printed;
}

} // namespace irscope
