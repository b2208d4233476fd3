#include "replay/compile/upstream/Lowering.h"

#include "replay/compile/upstream/GpuModules.h"
#include "replay/compile/upstream/ParallelLoops.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irscope {
namespace {

using mlir::Operation;

/// symbol-dce cannot follow a launch into a `gpu.binary`, and an external global would become a
/// definition with made-up contents.
bool canBePrivate(Operation &op) {
  const llvm::StringRef name = op.getName().getStringRef();
  return op.hasAttr("sym_name") && name != "gpu.binary" &&
         (name != "memref.global" || op.hasAttr("initial_value"));
}

/// Each step runs only where the stage has something for it, so that a replay rests on as few of
/// MLIR's passes as it can.
class Lowering {
public:
  Lowering(MlirSession &session, mlir::ModuleOp module) : session_(session), module_(module) {}

  /// What the entry never reaches must not stand in its way.
  Result<void> keepOnly(Operation *entry) {
    for (Operation &op : llvm::make_early_inc_range(module_)) {
      const llvm::StringRef dialect = op.getName().getDialectNamespace();
      const bool unnamedModule = mlir::isa<mlir::ModuleOp>(op) && !op.hasAttr("sym_name");
      if (unnamedModule || dialect == "transform")
        op.erase();
      else if (canBePrivate(op))
        mlir::SymbolTable::setSymbolVisibility(&op, mlir::SymbolTable::Visibility::Private);
    }
    mlir::SymbolTable::setSymbolVisibility(entry, mlir::SymbolTable::Visibility::Public);
    // In a nested module, symbol-dce would go by the visibility of that module.
    module_.removeSymNameAttr();
    return run("symbol-dce");
  }

  Result<void> refuseElidedConstants() {
    const bool elided = any([](Operation *op) {
      return op->getAttrDictionary()
          .walk([](mlir::DenseResourceElementsAttr constant) {
            return constant.getRawHandle().getBlob() ? mlir::WalkResult::advance()
                                                     : mlir::WalkResult::interrupt();
          })
          .wasInterrupted();
    });
    if (elided)
      return fail(ErrorKind::Unsupported,
                  "the log leaves out the data of a constant (`dense_resource`): make it again "
                  "without --mlir-elide-elementsattrs-if-larger and "
                  "--mlir-elide-resource-strings-if-larger");
    return {};
  }

  Result<void> bufferize() {
    const auto isTensor = llvm::IsaPred<mlir::TensorType>;
    if (any([&](Operation *op) {
          return llvm::any_of(op->getOperandTypes(), isTensor) ||
                 llvm::any_of(op->getResultTypes(), isTensor) ||
                 llvm::any_of(op->getRegions(), [&](mlir::Region &region) {
                   return llvm::any_of(region.getArgumentTypes(), isTensor);
                 });
        })) {
      // The analysis gives up on a half-bufferized stage, whose tensors may alias.
      const bool mayAlias = any([](Operation *op) {
        return op->getName().getStringRef() == "bufferization.to_tensor" &&
               !op->hasAttr("restrict");
      });
      TRY(run(fmt::format("convert-elementwise-to-linalg,one-shot-bufferize{{"
                          "bufferize-function-boundaries allow-unknown-ops "
                          "function-boundary-type-conversion=identity-layout-map "
                          "allow-return-allocs-from-loops copy-before-write={}}}",
                          mayAlias)));
    }
    TRY(runFor("bufferization.dealloc", "bufferization-lower-deallocations"));
    TRY(runFor("bufferization.clone", "convert-bufferization-to-memref"));
    return runFor("memref.realloc", "expand-realloc");
  }

  /// Gives the warnings about loops that stay on the host.
  Result<std::vector<std::string>> outlineKernels() {
    if (keepUsableMappings(module_))
      TRY(run("convert-parallel-loops-to-gpu"));
    TRY(runFor("scf.forall", "scf-forall-to-parallel"));
    TRY(runFor("linalg.", "convert-linalg-to-parallel-loops"));
    TRY(runFor("affine.", "affine-expand-index-ops,lower-affine"));
    TRY(runFor("complex.", "convert-complex-to-standard"));
    // These work on host functions only, so they must precede outlining.
    TRY(runFor("math.ipowi", "convert-math-to-funcs"));
    TRY(runFor("vector.mask", "func.func(lower-vector-mask)"));
    TRY(runFor("vector.multi_reduction", "func.func(lower-vector-multi-reduction)"));
    std::vector<std::string> warnings = launchParallelLoops(module_);
    TRY(runFor("gpu.terminator", "gpu-launch-sink-index-computations,gpu-kernel-outlining"));
    return warnings;
  }

  /// Serves host and kernels alike.
  Result<void> lowerStructure() {
    numberGlobalAddressSpace();
    TRY(runFor("nvgpu.", "convert-nvgpu-to-nvvm"));
    TRY(runFor("vector.", "convert-vector-to-scf{full-unroll}"));
    TRY(runFor("memref.", "memref-expand,expand-strided-metadata"));
    TRY(runFor("affine.", "lower-affine"));
    TRY(runFor("scf.", "convert-scf-to-cf"));
    return runFor("vector.", "convert-vector-to-llvm");
  }

  Result<void> lowerHost() {
    // No libm has rsqrt.
    TRY(runFor("math.rsqrt", "math-expand-ops{ops=rsqrt}"));
    callLibm();
    // That takes vectors apart with operations of the vector dialect.
    TRY(runFor("vector.", "convert-vector-to-llvm"));
    assignStreams(module_);
    return run("gpu-to-llvm,convert-to-llvm");
  }

private:
  bool any(llvm::function_ref<bool(Operation *)> matches) {
    return module_
        .walk([&](Operation *op) {
          return matches(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
        })
        .wasInterrupted();
  }

  Result<void> run(std::string_view passes) { return session_.run(module_, passes); }

  /// Runs the passes if the name of some operation starts with `prefix`.
  Result<void> runFor(llvm::StringRef prefix, std::string_view passes) {
    if (any([&](Operation *op) { return op->getName().getStringRef().starts_with(prefix); }))
      return run(passes);
    return {};
  }

  /// convert-math-to-libm fails on what libm lacks, such as `math.absi`, and convert-math-to-llvm
  /// loses precision in `math.expm1`. So the first one's patterns take what they can.
  void callLibm() {
    llvm::SmallVector<Operation *> math;
    module_.walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() == "math")
        math.push_back(op);
    });
    for (const char *dialect : {"arith", "func", "vector"})
      session_.context().getOrLoadDialect(dialect);
    mlir::RewritePatternSet patterns(&session_.context());
    mlir::populateMathToLibmConversionPatterns(patterns);
    // What is left over is reported later.
    (void)mlir::applyOpPatternsGreedily(
        math, std::move(patterns),
        mlir::GreedyRewriteConfig().enableFolding(false).setStrictness(
            mlir::GreedyRewriteStrictness::ExistingAndNewOps));
  }

  /// The conversions of host code know address spaces only by their numbers.
  void numberGlobalAddressSpace() {
    mlir::MLIRContext *context = module_.getContext();
    const mlir::Attribute named = mlir::parseAttribute("#gpu.address_space<global>", context);
    const mlir::Attribute numbered = mlir::parseAttribute("1", context);
    mlir::AttrTypeReplacer replacer;
    replacer.addReplacement([&](mlir::Attribute attribute) {
      return attribute == named ? std::optional(numbered) : std::nullopt;
    });
    // Only types: `gpu.barrier` and its like name the space in attributes of their own.
    module_.walk([&](Operation *op) {
      replacer.replaceElementsIn(op, false, false, true);
      for (const mlir::NamedAttribute attribute : op->getAttrDictionary())
        if (mlir::isa<mlir::TypeAttr>(attribute.getValue()))
          op->setAttr(attribute.getName(), replacer.replace(attribute.getValue()));
    });
  }

  MlirSession &session_;
  mlir::ModuleOp module_;
};

} // namespace

Result<void> lowerStage(MlirSession &session, Operation *entry, std::string_view architecture,
                        Bundle &bundle) {
  const auto module = mlir::cast<mlir::ModuleOp>(entry->getParentOp());
  Lowering lowering(session, module);
  TRY(lowering.keepOnly(entry));
  TRY(prepareGpuModules(module));
  TRY(lowering.refuseElidedConstants());
  TRY(lowering.bufferize());
  llvm::append_range(bundle.warnings, TRY(lowering.outlineKernels()));
  TRY(lowering.lowerStructure());
  TRY(compileGpuModules(session, module, architecture, bundle));
  return lowering.lowerHost();
}

} // namespace irscope
