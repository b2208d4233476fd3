#include "replay/compile/MlirSession.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Shortened.h"
#include "core/support/Text.h"
#include "replay/compile/Locations.h"
#include "replay/compile/ProbeOp.h"
#include "replay/compile/TextLines.h"
#include "replay/compile/UsedPasses.h"

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Verifier.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassInstrumentation.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Target/LLVMIR/Dialect/All.h>

#include <map>
#include <mlir/IR/AsmState.h>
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
  registerProbeOp(registry);
  return registry;
}

/// Notes each pass that changes the IR.
class PassWatcher final : public mlir::PassInstrumentation {
public:
  void runBeforePass(mlir::Pass *pass, mlir::Operation *root) override {
    // One without a name only runs others.
    if (!pass->getArgument().empty())
      before_.push_back({mlir::OperationFingerPrint(root), countOperations(root)});
  }

  void runAfterPass(mlir::Pass *pass, mlir::Operation *root) override {
    if (pass->getArgument().empty())
      return;
    const State before = before_.pop_back_val();
    if (before.fingerPrint == mlir::OperationFingerPrint(root))
      return;
    const Counts after = countOperations(root);
    noteUsedMlirPass(pass->getArgument(), [&](std::string_view start) {
      return llvm::any_of(before.counts, [&](const auto &count) {
        return count.first.getStringRef().starts_with(start) &&
               after.lookup(count.first) < count.second;
      });
    });
  }

private:
  using Counts = llvm::DenseMap<mlir::OperationName, size_t>;
  struct State {
    mlir::OperationFingerPrint fingerPrint;
    Counts counts;
  };

  static Counts countOperations(mlir::Operation *root) {
    Counts counts;
    root->walk([&](mlir::Operation *op) { ++counts[op->getName()]; });
    return counts;
  }

  /// A pass may run others.
  llvm::SmallVector<State, 2> before_;
};

/// The builder of a `linalg.matmul` and its like gives the body no location.
void locateImplicitBodies(mlir::Operation *root) {
  root->walk<mlir::WalkOrder::PreOrder>([](mlir::Operation *op) {
    mlir::Operation *owner = op->getParentOp();
    if (mlir::isa<mlir::UnknownLoc>(op->getLoc()) && owner &&
        !owner->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      op->setLoc(owner->getLoc());
  });
}

} // namespace

MlirSession::MlirSession() : context_(makeRegistry(), mlir::MLIRContext::Threading::DISABLED) {
  context_.printOpOnDiagnostic(false);
  context_.getDiagEngine().registerHandler(
      [this](const mlir::Diagnostic &diagnostic) { record(diagnostic); });
}

std::string MlirSession::readable(std::string_view text) {
  constexpr std::string_view print = "vector.print";
  if (text.find(print) == std::string_view::npos)
    return std::string(text);
  std::string mended;
  size_t copied = 0;
  MlirLexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode()) {
    if (!token.is(print))
      continue;
    MlirLexer ahead = lexer;
    const Token value = ahead.nextCode();
    Token after = ahead.nextCode();
    // `%x:2 =` has a colon, as an operand has before its type.
    if (after.is(":"))
      after = ahead.nextCode();
    if (value.kind == TokenKind::Value &&
        (after.is("=") || after.is(",") || after.kind == TokenKind::Number)) {
      const size_t end = offsetIn(text, token.text) + print.size();
      mended.append(text, copied, end - copied).append(" punctuation <newline>");
      copied = end;
    }
  }
  return mended.append(text, copied);
}

Result<mlir::OwningOpRef<mlir::ModuleOp>> MlirSession::parse(std::string_view text,
                                                             Locations locations) {
  const std::string name = sourcePrefix.str() + std::to_string(sources_.size());
  // The copy also gives MLIR's lexer the final zero byte that it relies on.
  Source &source = sources_.emplace_back(
      locations == Locations::OfText ? readable(text) : withoutLocations(readable(text)));
  source.lines = splitLines(source.text);
  firstError_.clear();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(source.text, &context_, name);
  if (!module)
    return failure("the stage is not valid MLIR " + std::to_string(LLVM_VERSION_MAJOR));
  if (locations == Locations::OfText)
    return module;
  const TextLines lines(source.text);
  const auto locate = [&](auto &&part) {
    if (const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(part.getLoc()))
      part.setLoc(stageLocation(lines.ofLine(place.getLine()), place));
  };
  module->walk([&](mlir::Operation *op) { locate(*op); });
  module->walk([&](mlir::Block *block) { llvm::for_each(block->getArguments(), locate); });
  locateImplicitBodies(*module);
  return module;
}

Result<void> MlirSession::run(mlir::Operation *root, std::string_view passes) {
  mlir::PassManager manager(root->getName());
  manager.addInstrumentation(std::make_unique<PassWatcher>());
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  if (mlir::failed(mlir::parsePassPipeline(passes, manager, complaints)))
    return fail(ErrorKind::Environment, "this MLIR cannot run `{}`: {}", passes, trim(complaint));
  firstError_.clear();
  locateImplicitBodies(root);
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
  locateImplicitBodies(root);
  mlir::AsmState::LocationMap places;
  mlir::AsmState state(root, mlir::OpPrintingFlags(), &places);
  root->print(stream, state);
  std::map<size_t, uint32_t> stageLines;
  for (const auto &[op, place] : places)
    stageLines[place.first] = stageLineOf(op->getLoc());
  std::string marked = lineMarker(0);
  size_t number = 0;
  for (const std::string_view line : splitLines(text)) {
    const auto found = stageLines.find(++number);
    marked.append(found == stageLines.end() ? "\n" : lineMarker(found->second)).append(line);
  }
  return marked + '\n';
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
  if (const std::string_view line = trim(parsedLineAt(diagnostic.getLocation())); !line.empty())
    firstError_ += fmt::format(", at `{}`", shortened(line, 120));
}

std::string_view MlirSession::parsedTextAt(mlir::Location location) const {
  const std::string_view line = parsedLineAt(location);
  if (line.empty())
    return {};
  const size_t column = mlir::cast<mlir::FileLineColLoc>(placeInParsedText(location)).getColumn();
  return line.substr(std::min(column - 1, line.size()));
}

std::string_view MlirSession::parsedLineAt(mlir::Location location) const {
  const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(placeInParsedText(location));
  if (!place)
    return {};
  llvm::StringRef name = place.getFilename();
  size_t source = 0;
  if (!name.consume_front(sourcePrefix) || name.getAsInteger(10, source) ||
      source >= sources_.size())
    return {};
  const std::vector<std::string_view> &lines = sources_[source].lines;
  const size_t line = place.getLine();
  return line >= 1 && line <= lines.size() ? lines[line - 1] : std::string_view();
}

} // namespace irscope
