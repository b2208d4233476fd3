#include "replay/compile/MlirSession.h"

#include "core/Shortened.h"
#include "core/Text.h"

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Target/LLVMIR/Dialect/All.h>

#include <mutex>

namespace irscope {
namespace {

/// Parsed texts are named by this and their number.
constexpr llvm::StringLiteral sourcePrefix = "irscope-source-";

mlir::DialectRegistry makeRegistry() {
  static std::once_flag passesRegistered;
  std::call_once(passesRegistered, mlir::registerAllPasses);

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllToLLVMIRTranslations(registry);
  return registry;
}

} // namespace

MlirSession::MlirSession() : context_(makeRegistry(), mlir::MLIRContext::Threading::DISABLED) {
  context_.printOpOnDiagnostic(false);
  context_.getDiagEngine().registerHandler(
      [this](const mlir::Diagnostic &diagnostic) { record(diagnostic); });
}

Result<mlir::OwningOpRef<mlir::ModuleOp>> MlirSession::parse(std::string_view text) {
  const std::string name = sourcePrefix.str() + std::to_string(sources_.size());
  // The copy also gives MLIR's lexer the final zero byte that it relies on.
  sources_.emplace_back(text);
  firstError_.clear();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(sources_.back(), &context_, name);
  if (!module)
    return failure("the stage is not valid MLIR " + std::to_string(LLVM_VERSION_MAJOR));
  return module;
}

Result<void> MlirSession::run(mlir::Operation *root, std::string_view passes) {
  mlir::PassManager manager(root->getName());
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  if (mlir::failed(mlir::parsePassPipeline(passes, manager, complaints)))
    return fail(ErrorKind::Environment, "this MLIR cannot run `{}`: {}", passes, trim(complaint));
  firstError_.clear();
  if (mlir::failed(manager.run(root)))
    return failure("cannot lower the stage");
  return {};
}

Result<void> MlirSession::verify(mlir::Operation *root) {
  firstError_.clear();
  if (mlir::failed(mlir::verify(root)))
    return failure("cannot lower the stage");
  return {};
}

std::string MlirSession::print(mlir::Operation *root) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  root->print(stream);
  return text;
}

tl::unexpected<Error> MlirSession::failure(std::string_view what) {
  const std::string cause = std::exchange(firstError_, {});
  return fail(ErrorKind::Unsupported, "{}{}{}", what, cause.empty() ? "" : ": ", cause);
}

void MlirSession::record(const mlir::Diagnostic &diagnostic) {
  if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error || !firstError_.empty())
    return;
  // A diagnostic may quote a whole operation, regions and all.
  const std::string message = diagnostic.str();
  firstError_ = shortened(message, std::min<size_t>(message.find('\n'), 240));
  // A line number would mislead, since the text may have been spliced or rewritten.
  if (const std::string_view line = parsedLineAt(diagnostic.getLocation()); !line.empty())
    firstError_ += fmt::format(", at `{}`", shortened(line, 120));
}

std::string_view MlirSession::parsedLineAt(mlir::Location location) const {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return {};
  llvm::StringRef name = place.getFilename();
  size_t source = 0;
  if (!name.consume_front(sourcePrefix) || name.getAsInteger(10, source) ||
      source >= sources_.size())
    return {};
  const std::vector<std::string_view> lines = splitLines(sources_[source]);
  const size_t line = place.getLine();
  return line >= 1 && line <= lines.size() ? trim(lines[line - 1]) : std::string_view();
}

} // namespace irscope
