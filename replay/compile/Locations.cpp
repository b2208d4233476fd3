#include "replay/compile/Locations.h"

#include "core/support/Text.h"
#include "replay/bundle/PtxLines.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace irscope {
namespace {

namespace LLVM = mlir::LLVM;

using Lines = llvm::DenseMap<const llvm::Instruction *, uint32_t>;

mlir::FileLineColLoc findPlace(mlir::Location location, bool inStage) {
  mlir::FileLineColLoc found;
  location->walk([&](mlir::Location part) {
    const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(part);
    if (!place || (place.getFilename() == llvm::StringRef(stageFileName)) != inStage)
      return mlir::WalkResult::advance();
    found = place;
    return mlir::WalkResult::interrupt();
  });
  return found;
}

/// Code that is inlined from another file has the line of its call.
uint32_t lineIn(std::string_view file, const llvm::Instruction &instruction) {
  for (const llvm::DILocation *place = instruction.getDebugLoc(); place;
       place = place->getInlinedAt())
    if (place->getFilename() == llvm::StringRef(file))
      return place->getLine();
  return 0;
}

void replaceDebugInfo(llvm::Module &module, const Lines &lines) {
  llvm::StripDebugInfo(module);
  llvm::DIBuilder builder(module);
  llvm::DIFile *file = builder.createFile(stageFileName, "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "", /*isOptimized=*/false, "", 0, "",
                            llvm::DICompileUnit::DebugDirectivesOnly);
  llvm::DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.setSubprogram(builder.createFunction(file, "", "", file, 0, type, 0,
                                                  llvm::DINode::FlagZero,
                                                  llvm::DISubprogram::SPFlagDefinition));
    for (llvm::Instruction &instruction : llvm::instructions(function))
      instruction.setDebugLoc(llvm::DILocation::get(module.getContext(), lines.lookup(&instruction),
                                                    0, function.getSubprogram()));
  }
  builder.finalize();
  if (!module.getModuleFlag("Debug Info Version"))
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

/// The parser replaces the calls of outdated intrinsics, and knows no place for what it makes of
/// them, or else that of a dead instruction at the same address.
bool isSpelledIn(std::string_view line, const llvm::Instruction &instruction) {
  const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return llvm::StringRef(line).contains(intrinsic ? intrinsic->getCalledFunction()->getName()
                                                  : instruction.getOpcodeName());
}

/// Gives `made` the lines of the calls of intrinsics between two lines, where that is no guess.
void placeBetween(uint32_t above, uint32_t below, std::span<const std::string_view> text,
                  std::span<const llvm::Instruction *const> made, Lines &lines) {
  std::vector<uint32_t> calls;
  for (uint32_t line = above + 1; line < below; ++line)
    if (const llvm::StringRef code = text[line - 1];
        code.contains("@llvm.") && !code.contains("@llvm.dbg."))
      calls.push_back(line);
  for (size_t i = 0; i < made.size() && (calls.size() == 1 || calls.size() == made.size()); ++i)
    lines[made[i]] = calls[std::min(i, calls.size() - 1)];
}

} // namespace

uint32_t stageLineOf(mlir::Location location) {
  const mlir::FileLineColLoc place = findPlace(location, /*inStage=*/true);
  return place ? place.getLine() : 0;
}

uint32_t stageLineOf(const llvm::Instruction &instruction) {
  return lineIn(stageFileName, instruction);
}

mlir::Location stageLocation(uint32_t line, mlir::Location parsed) {
  // The translation to LLVM IR passes over such metadata.
  mlir::MLIRContext *context = parsed.getContext();
  return mlir::FusedLoc::get(
      context, mlir::Location(mlir::FileLineColLoc::get(context, stageFileName, line, 0)), parsed);
}

mlir::Location placeInParsedText(mlir::Location location) {
  if (const mlir::FileLineColLoc place = findPlace(location, /*inStage=*/false))
    return place;
  return mlir::UnknownLoc::get(location.getContext());
}

void prepareLinesForTranslation(mlir::Operation *module) {
  mlir::MLIRContext *context = module->getContext();
  context->loadDialect<LLVM::LLVMDialect>();
  const auto distinct = [&] { return mlir::DistinctAttr::create(mlir::UnitAttr::get(context)); };
  const auto file = LLVM::DIFileAttr::get(context, stageFileName, "");
  const auto unit = LLVM::DICompileUnitAttr::get(distinct(), llvm::dwarf::DW_LANG_C, file, {},
                                                 false, LLVM::DIEmissionKind::DebugDirectivesOnly);
  module->walk([&](mlir::Operation *op) {
    if (mlir::isa<LLVM::DbgValueOp, LLVM::DbgDeclareOp, LLVM::DbgLabelOp>(op))
      return op->erase();
    op->setLoc(stageLocation(stageLineOf(op->getLoc()), placeInParsedText(op->getLoc())));
    if (auto function = mlir::dyn_cast<LLVM::LLVMFuncOp>(op); function && !function.isExternal())
      op->setLoc(mlir::FusedLoc::get(
          context, op->getLoc(),
          LLVM::DISubprogramAttr::get(context, distinct(), unit, file, function.getSymNameAttr(),
                                      {}, file, 0, 0, LLVM::DISubprogramFlags::Definition,
                                      LLVM::DISubroutineTypeAttr::get(context, {}), {}, {})));
  });
}

void takeLinesFromText(llvm::Module &module, std::string_view text,
                       const llvm::AsmParserContext &places) {
  const std::vector<std::string_view> textLines = splitLines(text);
  Lines lines;
  for (const llvm::Function &function : module) {
    const std::optional<llvm::FileLocRange> header = places.getFunctionLocation(&function);
    uint32_t last = header ? header->Start.Line + 1 : 0;
    std::vector<const llvm::Instruction *> made;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const std::optional<llvm::FileLocRange> place = places.getInstructionLocation(&instruction);
      const uint32_t line = place ? place->Start.Line + 1 : 0;
      if (!place || line < last || line > textLines.size() ||
          !isSpelledIn(textLines[line - 1], instruction)) {
        made.push_back(&instruction);
        continue;
      }
      if (!made.empty())
        placeBetween(last, line, textLines, std::exchange(made, {}), lines);
      lines[&instruction] = last = line;
    }
  }
  replaceDebugInfo(module, lines);
}

void keepOnlyStageLines(llvm::Module &module, std::string_view stageFile) {
  Lines lines;
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      lines[&instruction] = lineIn(stageFile, instruction);
  replaceDebugInfo(module, lines);
}

} // namespace irscope
