#pragma once

#include <cstdint>
#include <string_view>

namespace llvm {
class AsmParserContext;
class Instruction;
class Module;
} // namespace llvm

namespace mlir {
class Location;
class Operation;
} // namespace mlir

/// A line of the stage travels as an MLIR location, then as LLVM's debug location, and ends in
/// `.loc`. It counts from 1 in the text that irscope-compile was given, and is 0 for none.
namespace irscope {

/// What a pass has made of several operations has the line of the first.
uint32_t stageLineOf(mlir::Location location);
uint32_t stageLineOf(const llvm::Instruction &instruction);

/// `parsed` is the place in the text that MLIR read, which placeInParsedText() gives back.
mlir::Location stageLocation(uint32_t line, mlir::Location parsed);
/// Unknown where `location` has none.
mlir::Location placeInParsedText(mlir::Location location);

/// Gives a module in the LLVM dialect what the translation needs to keep its lines, and removes the
/// stage's own debug information.
void prepareLinesForTranslation(mlir::Operation *module);

/// Replaces the debug information of a module by the lines of `text`, from which it was parsed.
void takeLinesFromText(llvm::Module &module, std::string_view text,
                       const llvm::AsmParserContext &places);

/// Removes all debug information but the lines in the file `stageFile`, and makes that valid,
/// whatever instructions have been added or moved.
void keepOnlyStageLines(llvm::Module &module, std::string_view stageFile);

} // namespace irscope
