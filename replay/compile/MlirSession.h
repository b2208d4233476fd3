#pragma once

#include "core/support/Result.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/IR/OwningOpRef.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// An MLIR context that knows every upstream dialect, pass and translation to LLVM IR. It prints
/// no diagnostics: the first error of a step becomes that step's Unsupported error. It must outlive
/// the IR made in it. Not thread-safe.
class MlirSession {
public:
  MlirSession();

  mlir::MLIRContext &context() { return context_; }

  /// Mends what MLIR prints and cannot read back: it takes the result of the operation after a bare
  /// `vector.print` for that one's operand. parse() calls this itself.
  static std::string readable(std::string_view text);

  enum class Locations {
    OfStage, ///< Each operation has its line in the stage; see Locations.h and TextLines.h.
    OfText,  ///< It keeps the `loc(...)` that the text gives it.
  };

  /// Parses and verifies. Top-level operations other than a single module are wrapped in one.
  Result<mlir::OwningOpRef<mlir::ModuleOp>> parse(std::string_view text,
                                                  Locations locations = Locations::OfStage);

  /// Runs passes on `root`, which must be isolated from above. They are spelled as for `mlir-opt`,
  /// without the outermost anchor: `func.func(cse),lower-affine`. Those that change the IR go to
  /// noteUsedMlirPass().
  Result<void> run(mlir::Operation *root, std::string_view passes);

  /// The text that parse() read, from `location` to the end of its line; else empty.
  std::string_view parsedTextAt(mlir::Location location) const;

  /// Fails where `root` is not valid IR.
  Result<void> verify(mlir::Operation *root);

  /// Text that parse() reads back, with the same lines of the stage.
  static std::string print(mlir::Operation *root);

  /// After a call into MLIR that failed: `what`, then the first error since the last such call.
  tl::unexpected<Error> failure(std::string_view what);

private:
  struct Source {
    std::string text;
    std::vector<std::string_view> lines;
  };

  void record(const mlir::Diagnostic &diagnostic);
  std::string_view parsedLineAt(mlir::Location location) const;

  mlir::MLIRContext context_;
  /// Each text that parse() was given, for quoting it.
  std::deque<Source> sources_;
  std::string firstError_;
};

} // namespace irscope
