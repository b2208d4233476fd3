#include "replay/compile/lowering/Lowering.h"

#include "replay/compile/ElidedConstants.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/lowering/Contractions.h"
#include "replay/compile/lowering/Expansions.h"
#include "replay/compile/lowering/FoldBarriers.h"
#include "replay/compile/lowering/GpuModules.h"
#include "replay/compile/lowering/MemorySpaces.h"
#include "replay/compile/lowering/NvidiaDialects.h"
#include "replay/compile/lowering/ObservedMemrefs.h"
#include "replay/compile/lowering/Packs.h"
#include "replay/compile/lowering/ParallelLoops.h"
#include "replay/compile/lowering/Powers.h"
#include "replay/compile/lowering/ReachedSymbols.h"
#include "replay/compile/lowering/WarpRegions.h"
#include "replay/compile/lowering/checks/Checks.h"
#include "replay/compile/lowering/checks/PoisonFlags.h"

#include <llvm/IR/Module.h>
#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Iterators.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irscope {
namespace {

using mlir::Operation;

/// MLIR's test for a parallel loop takes different memref values for different memory, and a vector
/// access for one of a single element.
bool mayMisleadAffineAnalysis(Operation *op, Operation *entry) {
  auto load = dyn_cast<affine::AffineLoadOp>(op);
  auto store = dyn_cast<affine::AffineStoreOp>(op);
  if (!load && !store)
    return isa<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op);
  mlir::Value memory = load ? load.getMemRef() : store.getMemRef();
  Operation *source = memory.getDefiningOp();
  if (!source)
    return memory.getParentBlock() != &entry->getRegion(0).front();
  return !isAllocation(source) && (store || !isa<memref::GetGlobalOp>(source));
}

/// Only a layout of strides can be lowered.
bool allocatesTiledMemory(Operation *op) {
  return isAllocation(op) && !bufferOf(op).getType().isStrided();
}

/// Whether convert-vector-to-scf has work to do on `op`.
bool needsVectorLoops(Operation *op) {
  return isa<vector::TransferReadOp, vector::TransferWriteOp>(op) ||
         (isa<vector::PrintOp>(op) &&
          llvm::any_of(op->getOperandTypes(), llvm::IsaPred<mlir::VectorType>));
}

/// Each step runs only where the stage has something for it, so that a replay rests on as few of
/// MLIR's passes as it can.
class Lowering {
public:
  Lowering(MlirSession &session, mlir::ModuleOp module, Instrumentation instrumentation)
      : session_(session), module_(module), instrumentation_(instrumentation) {}

  Result<void> bufferizeTensors() {
    TRY(lowerTensorOperations());
    TRY(bufferize());
    return expandSoftmax(session_, module_);
  }

  /// Those that bufferization does not know.
  Result<void> lowerTensorOperations() {
    if (uses("tosa")) {
      TRY(run("func.func(tosa-optional-decompositions,tosa-to-scf,tosa-to-linalg-named,"
              "tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor)"));
      // The shapes that those conversions have read.
      module_.walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](Operation *op) {
        if (isInDialect(op, "tosa") && mlir::isOpTriviallyDead(op))
          op->erase();
      });
    }
    TRY(runForDialect("shape", "func.func(shape-to-shape-lowering),convert-shape-to-std,"
                               "convert-shape-constraints"));
    // Those lowerings have turned their own preconditions into those of linalg and tensors.
    markOwnFlags(module_, instrumentation_);
    addEarlyChecks(session_, module_, instrumentation_);
    expandPacks(module_);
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
        auto tensor = dyn_cast<bufferization::ToTensorOp>(op);
        return tensor && !tensor.getRestrict();
      });
      TRY(run(fmt::format("convert-elementwise-to-linalg,one-shot-bufferize{{"
                          "bufferize-function-boundaries allow-unknown-ops "
                          "function-boundary-type-conversion=identity-layout-map "
                          "allow-return-allocs-from-loops copy-before-write={}}}",
                          mayAlias)));
    }
    TRY(runFor<bufferization::DeallocOp, bufferization::DeallocTensorOp>(
        "bufferization-lower-deallocations"));
    TRY(runFor<bufferization::CloneOp>("convert-bufferization-to-memref"));
    return runFor<memref::ReallocOp>("expand-realloc");
  }

  /// Gives the warnings about loops that stay on the host.
  Result<std::vector<std::string>> outlineKernels(Operation *entry, bool mapsLoops,
                                                  Folding folding) {
    inlineAllocaScopes(module_);
    if (any(allocatesTiledMemory))
      TRY(run("normalize-memrefs"));
    if (mapsLoops && keepUsableMappings(module_))
      TRY(run("convert-parallel-loops-to-gpu"));
    TRY(runFor<scf::ForallOp>("scf-forall-to-parallel"));
    if (mapsLoops && !any([&](Operation *op) { return mayMisleadAffineAnalysis(op, entry); }))
      TRY(runFor<affine::AffineForOp>("func.func(affine-parallelize)"));
    addLateChecks(session_, module_, instrumentation_);
    if (instrumentation_ == Instrumentation::Taps) {
      freezeConstants(module_);
      addFoldBarriers(module_, /*keepsAll=*/true);
      // The arithmetic of affine maps can have barriers only once it is lowered.
      TRY(runForDialect("affine", "affine-expand-index-ops,lower-affine"));
    }
    // The passes above match arithmetic, and those below fold it.
    if (folding == Folding::Prevented)
      addFoldBarriers(module_, /*keepsAll=*/instrumentation_ == Instrumentation::Taps);
    else
      noteUsedPass("canonicalize");
    TRY(runForDialect("linalg",
                      mapsLoops ? "convert-linalg-to-parallel-loops" : "convert-linalg-to-loops"));
    TRY(expandLaneZeroRegions(module_));
    TRY(runFor<affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp>(
        "affine-expand-index-ops"));
    TRY(runForDialect("affine", "lower-affine"));
    TRY(runForDialect("complex", "convert-complex-to-standard"));
    TRY(expandPowers(session_, module_));
    // This works on host functions only, so it must precede outlining.
    TRY(runFor<math::IPowIOp>("convert-math-to-funcs"));
    expandClamps(module_);
    expandWarpOperations(module_);
    expandEmptyReductions(module_);
    TRY(applyPatternsFor<vector::MaskOp, vector::MaskedLoadOp, vector::MaskedStoreOp>(
        "vector.lower_masked_transfers"));
    TRY(applyPatternsFor<vector::MultiDimReductionOp>("vector.lower_multi_reduction"));
    TRY(applyPatternsFor<vector::ScanOp>("vector.lower_scan"));
    std::vector<std::string> warnings = TRY(launchParallelLoops(module_, mapsLoops));
    TRY(runFor<gpu::TerminatorOp>("gpu-launch-sink-index-computations,gpu-kernel-outlining"));
    return warnings;
  }

  /// Serves host and kernels alike.
  Result<void> lowerStructure() {
    numberGlobalAddressSpace();
    expandSharedAllocations(module_);
    prepareContractions(module_);
    expandVectorAccesses(module_);
    TRY(expandBf16Mma(session_, module_));
    TRY(runForDialect("nvgpu", "convert-nvgpu-to-nvvm"));
    passTensorMapsAsPointers();
    if (any(needsVectorLoops))
      TRY(run("convert-vector-to-scf{full-unroll}"));
    TRY(runFor<memref::ReshapeOp>("memref-expand"));
    TRY(runFor<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp>(
        "expand-strided-metadata"));
    TRY(runForDialect("affine", "lower-affine"));
    TRY(runForDialect("scf", "convert-scf-to-cf"));
    return lowerVectors();
  }

  Result<void> lowerHost() {
    // Outlining has given each kernel its own copy of the workgroup memory that it uses.
    for (Operation &op : llvm::make_early_inc_range(*module_.getBody()))
      if (isa<memref::GlobalOp>(op) && !isPlainVariable(op) &&
          mlir::SymbolTable::symbolKnownUseEmpty(&op, module_))
        op.erase();
    // No libm has rsqrt.
    TRY(runFor<math::RsqrtOp>("math-expand-ops{ops=rsqrt}"));
    callLibm();
    // That takes vectors apart with operations of the vector dialect.
    TRY(lowerVectors());
    assignStreams(module_);
    deallocateInDefaultSpace(module_);
    return run("gpu-to-llvm,convert-to-llvm");
  }

private:
  bool any(llvm::function_ref<bool(Operation *)> matches) { return contains(module_, matches); }

  Result<void> run(std::string_view passes) { return session_.run(module_, passes); }

  template <typename... Ops> bool has() { return contains<Ops...>(module_); }

  bool uses(llvm::StringRef dialect) {
    return any([&](Operation *op) { return isInDialect(op, dialect); });
  }

  template <typename... Ops> Result<void> runFor(std::string_view passes) {
    return has<Ops...>() ? run(passes) : Result<void>();
  }

  Result<void> runForDialect(llvm::StringRef dialect, std::string_view passes) {
    return uses(dialect) ? run(passes) : Result<void>();
  }

  /// By default the bound of a mask is cut to 32 bits.
  Result<void> lowerVectors() {
    return runForDialect("vector", "convert-vector-to-llvm{force-32bit-vector-indices=false}");
  }

  /// The passes that wrap these patterns, where there are any, work on `func.func` alone.
  template <typename... Ops> Result<void> applyPatternsFor(std::string_view patterns) {
    if (!has<Ops...>())
      return {};
    return applyTransforms(session_, module_,
                           fmt::format(R"(
      %functions = transform.structured.match ops{{["func.func", "gpu.func", "llvm.func"]}} in %root
          : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %functions {{ transform.apply_patterns.{} }} : !transform.any_op)",
                                       patterns));
  }

  /// convert-math-to-libm fails on what libm lacks, such as `math.absi`, and convert-math-to-llvm
  /// loses precision in `math.expm1`. So the first one's patterns take what they can.
  void callLibm() {
    llvm::SmallVector<Operation *> math;
    module_.walk([&](Operation *op) {
      if (isInDialect(op, "math"))
        math.push_back(op);
    });
    session_.context().loadDialect<arith::ArithDialect, func::FuncDialect, vector::VectorDialect>();
    mlir::RewritePatternSet patterns(&session_.context());
    mlir::populateMathToLibmConversionPatterns(patterns);
    bool changed = false;
    // What is left over is reported later.
    (void)mlir::applyOpPatternsGreedily(
        math, std::move(patterns),
        mlir::GreedyRewriteConfig().enableFolding(false).setStrictness(
            mlir::GreedyRewriteStrictness::ExistingAndNewOps),
        &changed);
    if (changed)
      noteUsedPass("convert-math-to-libm");
  }

  /// The conversions of host code know address spaces only by their numbers.
  void numberGlobalAddressSpace() {
    const mlir::Attribute numbered = mlir::Builder(module_).getI64IntegerAttr(1);
    mlir::AttrTypeReplacer replacer;
    replacer.addReplacement([&](gpu::AddressSpaceAttr space) {
      return space.getValue() == gpu::AddressSpace::Global ? std::optional(numbered) : std::nullopt;
    });
    replaceInTypes(replacer);
  }

  /// convert-nvgpu-to-nvvm does not convert the parameters of a kernel that is outlined already.
  void passTensorMapsAsPointers() {
    session_.context().loadDialect<LLVM::LLVMDialect>();
    mlir::AttrTypeReplacer replacer;
    replacer.addReplacement([](mlir::Type type) {
      return isTensorMap(type)
                 ? std::optional<mlir::Type>(LLVM::LLVMPointerType::get(type.getContext()))
                 : std::nullopt;
    });
    replaceInTypes(replacer);
  }

  /// Not in other attributes: `gpu.barrier` and its like name an address space in their own.
  void replaceInTypes(mlir::AttrTypeReplacer &replacer) {
    module_.walk([&](Operation *op) {
      replacer.replaceElementsIn(op, false, false, true);
      for (const mlir::NamedAttribute attribute : op->getAttrDictionary())
        if (mlir::isa<mlir::TypeAttr>(attribute.getValue()))
          op->setAttr(attribute.getName(), replacer.replace(attribute.getValue()));
    });
  }

  MlirSession &session_;
  mlir::ModuleOp module_;
  Instrumentation instrumentation_;
};

} // namespace

Result<void> bufferizeTensors(MlirSession &session, mlir::ModuleOp module) {
  return Lowering(session, module, Instrumentation::None).bufferizeTensors();
}

Result<void> lowerStage(MlirSession &session, Operation *entry, const CompileOptions &options,
                        Folding folding, Bundle &bundle) {
  const auto module = mlir::cast<mlir::ModuleOp>(entry->getParentOp());
  Lowering lowering(session, module, options.instrumentation);
  dropForeignMemorySpaces(module);
  TRY(prepareGpuModules(module));
  TRY(fillElidedConstants(module, bundle.caveats));
  TRY(lowering.bufferizeTensors());
  observeMemrefCalls(module, bundle);
  llvm::append_range(bundle.warnings,
                     TRY(lowering.outlineKernels(entry, options.launch.mapsLoops, folding)));
  TRY(lowering.lowerStructure());
  TRY(compileGpuModules(session, module, options.architecture, bundle));
  return lowering.lowerHost();
}

Result<std::unique_ptr<llvm::Module>> lowerKernel(MlirSession &session, Operation *kernel,
                                                  Folding folding, Instrumentation instrumentation,
                                                  llvm::LLVMContext &context, Remarks &remarks) {
  const auto module = TRY(isolateKernelModule(kernel));
  Operation *gpuModule = kernel->getParentOp();
  Lowering lowering(session, *module, instrumentation);
  dropUnreachedSymbols(kernel);
  TRY(fillElidedConstants(gpuModule, remarks.caveats));
  TRY(lowering.bufferizeTensors());
  llvm::append_range(remarks.warnings,
                     TRY(lowering.outlineKernels(kernel, /*mapsLoops=*/true, folding)));
  TRY(lowering.lowerStructure());
  return lowerGpuModule(session, gpuModule, instrumentation, context);
}

} // namespace irscope
