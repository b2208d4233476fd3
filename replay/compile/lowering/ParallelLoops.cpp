#include "replay/compile/lowering/ParallelLoops.h"

#include "replay/compile/lowering/Expansions.h"
#include "replay/compile/lowering/Mappings.h"

#include <fmt/core.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

namespace arith = mlir::arith;
namespace gpu = mlir::gpu;
namespace memref = mlir::memref;
namespace scf = mlir::scf;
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
  if (mlir::isa<memref::AllocOp, memref::AllocaOp>(op))
    return isStaticSharedMemory(op->getResult(0).getType());
  return mlir::isa<gpu::BarrierOp>(op) ||
         (mlir::isa<memref::DeallocOp>(op) && isStaticSharedMemory(op->getOperand(0).getType()));
}

/// Leaves calls, heap allocations and `memref.get_global` to the caller.
bool runsInKernels(Operation *op) {
  constexpr llvm::StringLiteral dialects[] = {"arith", "builtin", "cf",    "complex", "func",
                                              "index", "irscope", "llvm",  "math",    "memref",
                                              "scf",   "ub",      "vector"};
  constexpr llvm::StringLiteral hostOnly[] = {"cf.assert",      "func.constant",
                                              "llvm.frem",      "llvm.mlir.addressof",
                                              "memref.realloc", "vector.print"};
  if (auto alloca = mlir::dyn_cast<memref::AllocaOp>(op))
    return (alloca.getType().hasStaticShape() && !alloca.getType().getMemorySpace()) ||
           isStaticPrivateMemory(alloca.getType());
  const llvm::StringRef name = op->getName().getStringRef();
  // convert-gpu-to-nvvm rejects the math intrinsics.
  return llvm::is_contained(dialects, op->getName().getDialectNamespace()) &&
         !llvm::is_contained(hostOnly, name) && !name.starts_with("llvm.intr.");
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
      Operation *alloc = op->getNumResults() == 1 ? op : op->getOperand(0).getDefiningOp();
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
  mlir::ImplicitLocOpBuilder builder(copy.getLoc(), copy);
  llvm::SmallVector<Value> indices;
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension) {
    const Value size = builder.createOrFold<memref::DimOp>(copy.getSource(), dimension);
    const Value zero = arith::ConstantIndexOp::create(builder, 0);
    auto loop = scf::ForOp::create(builder, zero, size, arith::ConstantIndexOp::create(builder, 1));
    builder.setInsertionPointToStart(loop.getBody());
    indices.push_back(loop.getInductionVar());
  }
  const Value element = memref::LoadOp::create(builder, copy.getSource(), indices);
  memref::StoreOp::create(builder, element, copy.getTarget(), indices);
  copy.erase();
}

/// Numbers the iterations of a loop in row-major order and gives each number a thread. What they
/// reduce goes to memory, and the host combines it in that order, so that sums round as they do in
/// a serial lowering.
class LoopLauncher {
public:
  explicit LoopLauncher(scf::ParallelOp loop) : loop_(loop), builder_(loop.getLoc(), loop) {}

  void launch() {
    loop_.walk([&](memref::GetGlobalOp global) { global->moveBefore(loop_); });
    moveTemporariesToStack(loop_);
    const Value total = countIterations();
    for (const mlir::Type type : loop_.getResultTypes())
      terms_.push_back(memref::AllocOp::create(
          builder_, mlir::MemRefType::get(mlir::ShapedType::kDynamic, type), total));
    if (!mlir::isZeroInteger(total)) {
      const Value any = fold<arith::CmpIOp>(arith::CmpIPredicate::ne, total, constant(0));
      builder_.setInsertionPointToStart(scf::IfOp::create(builder_, any).thenBlock());
      const Value number = enterKernel(total);
      moveBodyHere(number);
      for (const auto [term, terms] : llvm::zip(reduce().getOperands(), terms_))
        memref::StoreOp::create(builder_, term, terms, number);
    }
    for (const mlir::OpResult result : loop_.getResults())
      combineTerms(result, total);
    loop_.erase();
  }

  /// For a mapped loop that is in a kernel already: deals its iterations out among its team.
  void spread() {
    const Value total = countIterations();
    const Team team = teamOf(builder_, loop_);
    auto strided = scf::ForOp::create(builder_, team.id, total, team.size);
    joinTeam(builder_, loop_);
    builder_.setInsertionPointToStart(strided.getBody());
    moveBodyHere(strided.getInductionVar());
    loop_.erase();
  }

private:
  Value countIterations() {
    Value total = constant(1);
    for (const auto [lower, upper, step] :
         llvm::zip(loop_.getLowerBound(), loop_.getUpperBound(), loop_.getStep())) {
      const Value extent = fold<arith::MaxSIOp>(fold<arith::SubIOp>(upper, lower), constant(0));
      tripCounts_.push_back(divideRoundingUp(extent, step));
      total = fold<arith::MulIOp>(total, tripCounts_.back());
    }
    return total;
  }

  scf::ReduceOp reduce() { return mlir::cast<scf::ReduceOp>(loop_.getBody()->getTerminator()); }

  void combineTerms(mlir::OpResult result, Value total) {
    const unsigned position = result.getResultNumber();
    builder_.setInsertionPoint(loop_);
    auto serial = scf::ForOp::create(builder_, constant(0), total, constant(1),
                                     loop_.getInitVals()[position]);
    memref::DeallocOp::create(builder_, terms_[position]);
    builder_.setInsertionPointToStart(serial.getBody());
    mlir::Block &combiner = reduce().getReductions()[position].front();
    mlir::IRMapping values;
    values.map(combiner.getArgument(0), serial.getRegionIterArg(0));
    values.map(
        combiner.getArgument(1),
        memref::LoadOp::create(builder_, terms_[position], serial.getInductionVar()).getResult());
    for (Operation &op : combiner.without_terminator())
      builder_.clone(op, values);
    scf::YieldOp::create(builder_, values.lookupOrDefault(combiner.getTerminator()->getOperand(0)));
    result.replaceAllUsesWith(serial.getResult(0));
  }

  Value constant(int64_t value) { return arith::ConstantIndexOp::create(builder_, value); }

  template <typename Op, typename... Operands> Value fold(Operands... operands) {
    return builder_.createOrFold<Op>(operands...);
  }

  Value divideRoundingUp(Value dividend, Value divisor) {
    const Value slack = fold<arith::SubIOp>(divisor, constant(1));
    return fold<arith::DivUIOp>(fold<arith::AddIOp>(dividend, slack), divisor);
  }

  /// Builds the launch, moves into it, and gives the number of the iteration to run.
  Value enterKernel(Value total) {
    const Value one = constant(1);
    const Value threads = constant(holds(loop_, needsItsBlock) ? 1 : threadsPerBlock);
    const Value needed = divideRoundingUp(total, threads);
    const Value blocks = fold<arith::MinUIOp>(needed, constant(mostBlocks));
    auto launch = gpu::LaunchOp::create(builder_, blocks, one, one, threads, one, one);
    builder_.setInsertionPointToEnd(&launch.getBody().front());
    builder_.setInsertionPoint(gpu::TerminatorOp::create(builder_));

    // Striding by the grid idles the surplus threads, and covers more than one grid can hold.
    const Value blockStart = fold<arith::MulIOp>(launch.getBlockIds().x, threads);
    const Value first = fold<arith::AddIOp>(blockStart, launch.getThreadIds().x);
    const Value stride = fold<arith::MulIOp>(launch.getGridSize().x, threads);
    auto strided = scf::ForOp::create(builder_, first, total, stride);
    builder_.setInsertionPointToStart(strided.getBody());
    return strided.getInductionVar();
  }

  void moveBodyHere(Value number) {
    mlir::Block &body = *loop_.getBody();
    for (size_t dimension = tripCounts_.size(); dimension-- > 0;) {
      Value trip = number;
      if (dimension > 0) {
        trip = fold<arith::RemUIOp>(number, tripCounts_[dimension]);
        number = fold<arith::DivUIOp>(number, tripCounts_[dimension]);
      }
      const Value offset = fold<arith::MulIOp>(trip, loop_.getStep()[dimension]);
      body.getArgument(dimension).replaceAllUsesWith(
          fold<arith::AddIOp>(loop_.getLowerBound()[dimension], offset));
    }
    builder_.getBlock()->getOperations().splice(builder_.getInsertionPoint(), body.getOperations(),
                                                body.begin(), std::prev(body.end()));
  }

  scf::ParallelOp loop_;
  mlir::ImplicitLocOpBuilder builder_;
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
    if (workerOf(loop) != Worker::Block && holds(loop, llvm::IsaPred<gpu::BarrierOp>))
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
        loop->removeAttr("mapping");
    });
    mapped |= nest->hasAttr("mapping") && workerOf(nest) == Worker::None;
    return WalkResult::skip();
  });
  return mapped;
}

Result<std::vector<std::string>> launchParallelLoops(mlir::ModuleOp module, bool mapsLoops) {
  module.getContext()
      ->loadDialect<arith::ArithDialect, gpu::GPUDialect, memref::MemRefDialect, scf::SCFDialect>();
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
