#include "replay/compile/lowering/ParallelLoops.h"

#include "replay/compile/lowering/Expansions.h"
#include "replay/compile/lowering/Mappings.h"

#include <fmt/core.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/GPU/Transforms/ParallelLoopMapper.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;
using mlir::WalkResult;

constexpr int64_t threadsPerBlock = 256;
constexpr int64_t mostBlocks = 0x7FFFFFFF;
constexpr int64_t mostStackElements = 4096;

/// The function that `op` calls, where it is a call and the module has the body.
Operation *calleeOf(Operation *op) {
  auto call = mlir::dyn_cast<mlir::CallOpInterface>(op);
  auto callee =
      mlir::dyn_cast_if_present<mlir::FunctionOpInterface>(call ? call.resolveCallable() : nullptr);
  return callee && !callee.isExternal() ? callee.getOperation() : nullptr;
}

/// Whether this allocates a small temporary for one iteration of a parallel loop, which a thread
/// can keep on its stack. One that a serial loop hands on must outlive that loop's iteration.
bool isThreadTemporary(Operation *op) {
  auto alloc = mlir::dyn_cast_if_present<memref::AllocOp>(op);
  if (!alloc || !alloc.getType().hasStaticShape() || alloc.getType().getMemorySpace() ||
      alloc->getNumOperands() > 0 || alloc.getType().getNumElements() > mostStackElements)
    return false;
  Operation *parent = op->getParentOp();
  while (parent && !mlir::isa<scf::ParallelOp, scf::WhileOp>(parent) &&
         llvm::none_of(parent->getResultTypes(), llvm::IsaPred<mlir::BaseMemRefType>))
    parent = parent->getParentOp();
  return mlir::isa_and_present<scf::ParallelOp>(parent);
}

void moveTemporariesToStack(Operation *scope) {
  llvm::SmallVector<memref::AllocOp> temporaries;
  scope->walk([&](memref::AllocOp alloc) {
    if (isThreadTemporary(alloc))
      temporaries.push_back(alloc);
  });
  for (memref::AllocOp alloc : temporaries) {
    for (Operation *user : llvm::make_early_inc_range(alloc->getUsers()))
      if (mlir::isa<memref::DeallocOp>(user))
        user->erase();
    mlir::OpBuilder builder(alloc);
    alloc.replaceAllUsesWith(
        memref::AllocaOp::create(builder, alloc.getLoc(), alloc.getType(), alloc.getAlignmentAttr())
            .getResult());
    alloc.erase();
  }
}

/// Whether `op` is a barrier, or allocates or frees workgroup memory.
bool needsItsBlock(Operation *op) {
  if (isAllocation(op))
    return isStaticSharedMemory(bufferOf(op).getType());
  if (auto dealloc = dyn_cast<memref::DeallocOp>(op))
    return isStaticSharedMemory(dealloc.getMemref().getType());
  return isa<gpu::BarrierOp>(op);
}

/// Leaves calls, heap allocations and `memref.get_global` to the caller.
bool runsInKernels(Operation *op) {
  constexpr llvm::StringLiteral dialects[] = {"arith", "builtin", "cf",    "complex", "func",
                                              "index", "irscope", "llvm",  "math",    "memref",
                                              "scf",   "ub",      "vector"};
  if (auto alloca = mlir::dyn_cast<memref::AllocaOp>(op))
    return (alloca.getType().hasStaticShape() && !alloca.getType().getMemorySpace()) ||
           isStaticPrivateMemory(alloca.getType());
  if (isa<mlir::cf::AssertOp, func::ConstantOp, LLVM::FRemOp, LLVM::AddressOfOp, memref::ReallocOp,
          vector::PrintOp>(op))
    return false;
  // convert-gpu-to-nvvm rejects the math intrinsics.
  return llvm::is_contained(dialects, op->getName().getDialectNamespace()) &&
         !op->getName().getStringRef().starts_with("llvm.intr.");
}

/// The first operation in or called from `root` that needs the host; null where there is none.
/// `callers` holds the functions on the way from the loop to `root`.
Operation *firstNeedingHost(Operation *root, llvm::SmallVector<Operation *> callers = {}) {
  Operation *found = nullptr;
  root->walk([&](Operation *op) {
    if (workerOf(root) == Worker::Block && needsItsBlock(op)) {
      // Serial iterations of an inner loop cannot wait for one another.
      if (mlir::isa<gpu::BarrierOp>(op) && op->getParentOfType<scf::ParallelOp>() != root)
        found = op;
    } else if (mlir::isa<mlir::CallOpInterface>(op)) {
      Operation *callee = calleeOf(op);
      if (!callee || llvm::is_contained(callers, callee)) {
        found = op;
      } else {
        callers.push_back(callee);
        found = firstNeedingHost(callee, callers);
        callers.pop_back();
      }
    } else if (mlir::isa<memref::AllocOp, memref::DeallocOp>(op)) {
      auto dealloc = dyn_cast<memref::DeallocOp>(op);
      Operation *alloc = dealloc ? dealloc.getMemref().getDefiningOp() : op;
      if (!callers.empty() || !isThreadTemporary(alloc) || !root->isAncestor(alloc))
        found = op;
    } else if (mlir::isa<memref::GetGlobalOp>(op) ? !callers.empty() : !runsInKernels(op)) {
      // Outlining would give a callee its own copy of the global.
      found = op;
    }
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

/// The operations whose contents will be part of a kernel.
class DeviceScopes {
public:
  /// Adds the functions that `scope` calls too.
  void add(Operation *scope) {
    if (scopes_.insert(scope).second)
      scope->walk([&](Operation *op) {
        if (Operation *callee = calleeOf(op))
          add(callee);
      });
  }

  bool enclose(Operation *op) const {
    Operation *parent = op->getParentOp();
    return parent && (scopes_.contains(parent) || enclose(parent));
  }

private:
  llvm::DenseSet<Operation *> scopes_;
};

/// MLIR lowers a strided copy to a call of its host runtime.
void expandCopy(memref::CopyOp copy) {
  const auto type = mlir::dyn_cast<mlir::MemRefType>(copy.getSource().getType());
  if (!type || !mlir::isa<mlir::MemRefType>(copy.getTarget().getType()))
    return;
  Emitter emit(copy);
  llvm::SmallVector<Value> indices;
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension) {
    const Value size = emit.fold<memref::DimOp>(copy.getSource(), dimension);
    const Value zero = emit.index(0);
    indices.push_back(emit.enterLoop(zero, size, emit.index(1)));
  }
  const Value element = memref::LoadOp::create(emit, copy.getSource(), indices);
  memref::StoreOp::create(emit, element, copy.getTarget(), indices);
  copy.erase();
}

/// Numbers the iterations of a loop in row-major order and gives each number a thread. What they
/// reduce goes to memory, and the host combines it in that order, so that sums round as they do in
/// a serial lowering.
class LoopLauncher {
public:
  explicit LoopLauncher(scf::ParallelOp loop) : loop_(loop), emit_(loop) {}

  void launch() {
    loop_.walk([&](memref::GetGlobalOp global) { global->moveBefore(loop_); });
    moveTemporariesToStack(loop_);
    const Value total = countIterations();
    for (const mlir::Type type : loop_.getResultTypes())
      terms_.push_back(memref::AllocOp::create(
          emit_, mlir::MemRefType::get(mlir::ShapedType::kDynamic, type), total));
    if (!mlir::isZeroInteger(total)) {
      const Value any = emit_.fold<arith::CmpIOp>(arith::CmpIPredicate::ne, total, emit_.index(0));
      emit_.enterIf(any);
      const Value number = enterKernel(total);
      moveBodyHere(number);
      for (const auto [term, terms] : llvm::zip(reduce().getOperands(), terms_))
        memref::StoreOp::create(emit_, term, terms, number);
    }
    for (const mlir::OpResult result : loop_.getResults())
      combineTerms(result, total);
    loop_.erase();
  }

  /// For a mapped loop that is in a kernel already: deals its iterations out among its team.
  void spread() {
    const Value total = countIterations();
    const Team team = teamOf(emit_, loop_);
    auto strided = scf::ForOp::create(emit_, team.id, total, team.size);
    joinTeam(emit_, loop_);
    emit_.setInsertionPointToStart(strided.getBody());
    moveBodyHere(strided.getInductionVar());
    loop_.erase();
  }

private:
  Value countIterations() {
    Value total = emit_.index(1);
    for (const auto [lower, upper, step] :
         llvm::zip(loop_.getLowerBound(), loop_.getUpperBound(), loop_.getStep())) {
      // The bounds of an empty loop may lie so far apart that their difference overflows.
      const Value extent =
          emit_.fold<arith::SubIOp>(emit_.fold<arith::MaxSIOp>(upper, lower), lower);
      tripCounts_.push_back(divideRoundingUp(extent, step));
      total = emit_.fold<arith::MulIOp>(total, tripCounts_.back());
    }
    return total;
  }

  scf::ReduceOp reduce() { return mlir::cast<scf::ReduceOp>(loop_.getBody()->getTerminator()); }

  void combineTerms(mlir::OpResult result, Value total) {
    const unsigned position = result.getResultNumber();
    emit_.setInsertionPoint(loop_);
    auto serial = scf::ForOp::create(emit_, emit_.index(0), total, emit_.index(1),
                                     loop_.getInitVals()[position]);
    memref::DeallocOp::create(emit_, terms_[position]);
    emit_.setInsertionPointToStart(serial.getBody());
    mlir::Block &combiner = reduce().getReductions()[position].front();
    mlir::IRMapping values;
    values.map(combiner.getArgument(0), serial.getRegionIterArg(0));
    values.map(
        combiner.getArgument(1),
        memref::LoadOp::create(emit_, terms_[position], serial.getInductionVar()).getResult());
    for (Operation &op : combiner.without_terminator())
      emit_.clone(op, values);
    scf::YieldOp::create(
        emit_,
        values.lookupOrDefault(cast<scf::ReduceReturnOp>(combiner.getTerminator()).getResult()));
    result.replaceAllUsesWith(serial.getResult(0));
  }

  Value divideRoundingUp(Value dividend, Value divisor) {
    const Value slack = emit_.fold<arith::SubIOp>(divisor, emit_.index(1));
    return emit_.fold<arith::DivUIOp>(emit_.fold<arith::AddIOp>(dividend, slack), divisor);
  }

  /// Builds the launch, moves into it, and gives the number of the iteration to run.
  Value enterKernel(Value total) {
    const Value one = emit_.index(1);
    const Value threads = emit_.index(contains(loop_, needsItsBlock) ? 1 : threadsPerBlock);
    const Value needed = divideRoundingUp(total, threads);
    const Value blocks = emit_.fold<arith::MinUIOp>(needed, emit_.index(mostBlocks));
    auto launch = gpu::LaunchOp::create(emit_, blocks, one, one, threads, one, one);
    emit_.enterLaunch(launch);

    // Striding by the grid idles the surplus threads, and covers more than one grid can hold.
    const Value blockStart = emit_.fold<arith::MulIOp>(launch.getBlockIds().x, threads);
    const Value first = emit_.fold<arith::AddIOp>(blockStart, launch.getThreadIds().x);
    const Value stride = emit_.fold<arith::MulIOp>(launch.getGridSize().x, threads);
    return emit_.enterLoop(first, total, stride);
  }

  void moveBodyHere(Value number) {
    mlir::Block &body = *loop_.getBody();
    for (size_t dimension = tripCounts_.size(); dimension-- > 0;) {
      Value trip = number;
      if (dimension > 0) {
        trip = emit_.fold<arith::RemUIOp>(number, tripCounts_[dimension]);
        number = emit_.fold<arith::DivUIOp>(number, tripCounts_[dimension]);
      }
      const Value offset = emit_.fold<arith::MulIOp>(trip, loop_.getStep()[dimension]);
      body.getArgument(dimension).replaceAllUsesWith(
          emit_.fold<arith::AddIOp>(loop_.getLowerBound()[dimension], offset));
    }
    emit_.getBlock()->getOperations().splice(emit_.getInsertionPoint(), body.getOperations(),
                                             body.begin(), std::prev(body.end()));
  }

  scf::ParallelOp loop_;
  Emitter emit_;
  llvm::SmallVector<Value> tripCounts_;
  /// For each result, a buffer with what each iteration adds to it.
  llvm::SmallVector<Value> terms_;
};

/// Every thread would otherwise run all their iterations.
Result<void> spreadMappedLoops(mlir::ModuleOp module, const DeviceScopes &device) {
  std::vector<scf::ParallelOp> loops;
  // Inner loops come first, since their teams depend on the mappings around them.
  module.walk([&](scf::ParallelOp loop) {
    if (workerOf(loop) != Worker::None && loop.getNumResults() == 0 && device.enclose(loop))
      loops.push_back(loop);
  });
  for (const scf::ParallelOp loop : loops) {
    if (workerOf(loop) != Worker::Block && contains<gpu::BarrierOp>(loop))
      return fail(ErrorKind::Unsupported,
                  "cannot replay `gpu.barrier` in an `scf.forall` over threads or warps: try a "
                  "stage after the loop is distributed");
    LoopLauncher(loop).spread();
  }
  return {};
}

} // namespace

bool keepUsableMappings(mlir::ModuleOp module) {
  bool mapped = false;
  module.walk<mlir::WalkOrder::PreOrder>([&](scf::ParallelOp nest) {
    bool usable =
        !nest->getParentOfType<gpu::LaunchOp>() && !nest->getParentOfType<gpu::GPUFuncOp>();
    nest->walk([&](scf::ParallelOp loop) { usable &= loop.getNumResults() == 0; });
    nest->walk([&](scf::ParallelOp loop) {
      if (!usable && workerOf(loop) == Worker::None)
        loop->removeAttr(gpu::getMappingAttrName());
    });
    mapped |= nest->hasAttr(gpu::getMappingAttrName()) && workerOf(nest) == Worker::None;
    return WalkResult::skip();
  });
  return mapped;
}

Result<std::vector<std::string>> launchParallelLoops(mlir::ModuleOp module, bool mapsLoops) {
  sinkKernelAllocations(module);
  DeviceScopes device;
  module.walk([&](Operation *op) {
    if (mlir::isa<gpu::LaunchOp, gpu::GPUModuleOp>(op))
      device.add(op);
  });
  TRY(spreadMappedLoops(module, device));

  llvm::SetVector<llvm::StringRef> obstacles;
  std::vector<scf::ParallelOp> loops;
  module.walk<mlir::WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
    if (!mapsLoops || device.enclose(loop))
      return;
    const bool storable = llvm::all_of(loop.getResultTypes(), [](mlir::Type type) {
      return mlir::getElementTypeOrSelf(type).isIntOrIndexOrFloat() &&
             !mlir::isa<mlir::BaseMemRefType, mlir::TensorType>(type);
    });
    if (Operation *obstacle = storable ? firstNeedingHost(loop) : loop.getBody()->getTerminator()) {
      obstacles.insert(obstacle->getName().getStringRef());
    } else {
      device.add(loop);
      loops.push_back(loop);
    }
  });
  // A later loop may have turned out to call the function around an earlier one.
  std::erase_if(loops, [&](scf::ParallelOp loop) { return device.enclose(loop); });

  module.walk([&](memref::CopyOp copy) {
    if (device.enclose(copy))
      expandCopy(copy);
  });
  for (const scf::ParallelOp loop : loops)
    LoopLauncher(loop).launch();

  std::vector<std::string> warnings;
  for (const llvm::StringRef obstacle : obstacles)
    warnings.push_back(fmt::format("a parallel loop runs serially on the host because of its `{}`",
                                   obstacle.str()));
  return warnings;
}

} // namespace irscope
