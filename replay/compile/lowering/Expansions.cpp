#include "replay/compile/lowering/Expansions.h"

#include "replay/compile/lowering/NvidiaDialects.h"

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

constexpr int64_t warpSize = 32;

void replaceByLoops(linalg::SoftmaxOp softmax, mlir::FloatType type) {
  Emitter emit(softmax);
  const Value input = softmax.getInput();
  const Value output = softmax.getOutput();
  const Value zero = emit.index(0);
  const Value one = emit.index(1);
  Values sizes;
  for (int64_t dimension = 0; dimension < softmax.getInputOperandRank(); ++dimension)
    sizes.push_back(memref::DimOp::create(emit, input, emit.index(dimension)));
  const size_t axis = softmax.getDimension();
  const Value length = sizes[axis];
  // A first dimension of one iteration keeps the loop over rows from being empty at rank 1.
  sizes.erase(sizes.begin() + axis);
  sizes.insert(sizes.begin(), one);
  auto rows =
      scf::ParallelOp::create(emit, Values(sizes.size(), zero), sizes, Values(sizes.size(), one));
  emit.setInsertionPointToStart(rows.getBody());
  const auto at = [&](Value column) {
    Values indices(llvm::drop_begin(rows.getInductionVars()));
    indices.insert(indices.begin() + axis, column);
    return indices;
  };

  const Value lowest = arith::ConstantFloatOp::create(
      emit, type, llvm::APFloat::getInf(type.getFloatSemantics(), /*Negative=*/true));
  const Value nothing = arith::ConstantOp::create(emit, emit.getFloatAttr(type, 0));
  const Value most = emit.accumulate(zero, length, one, lowest, [&](Value column, Value before) {
    return arith::MaxNumFOp::create(emit, memref::LoadOp::create(emit, input, at(column)), before)
        .getResult();
  });
  const Value sum = emit.accumulate(zero, length, one, nothing, [&](Value column, Value before) {
    const Value element = memref::LoadOp::create(emit, input, at(column));
    const Value power =
        math::ExpOp::create(emit, arith::SubFOp::create(emit, element, most).getResult());
    memref::StoreOp::create(emit, power, output, at(column));
    return arith::AddFOp::create(emit, power, before).getResult();
  });
  const Values place = at(emit.enterLoop(zero, length, one));
  const Value power = memref::LoadOp::create(emit, output, place);
  memref::StoreOp::create(emit, arith::DivFOp::create(emit, power, sum), output, place);
  softmax.erase();
}

/// `query` is a `gpu.subgroup_id`, `subgroup_size` or `num_subgroups`.
void expandWarpQuery(Operation *query) {
  Emitter emit(query);
  const Value size = emit.index(warpSize);
  Values operands;
  for (const size_t axis : {0, 1, 2})
    operands.push_back(emit.gpuQuery<gpu::ThreadIdOp>(axis));
  for (const size_t axis : {0, 1, 2})
    operands.push_back(emit.gpuQuery<gpu::BlockDimOp>(axis));
  mlir::AffineExpr x, y, z, width, height, depth;
  mlir::bindDims(emit.getContext(), x, y, z);
  mlir::bindSymbols(emit.getContext(), width, height, depth);
  const Value id = affine::AffineApplyOp::create(
      emit, mlir::AffineMap::get(3, 2, (((z * height + y) * width) + x).floorDiv(warpSize)),
      mlir::ValueRange(operands).drop_back());
  const Value count = affine::AffineApplyOp::create(
      emit, mlir::AffineMap::get(0, 3, (width * height * depth).ceilDiv(warpSize)),
      mlir::ValueRange(operands).take_back(3));
  replace(query, isa<gpu::SubgroupIdOp>(query)     ? id
                 : isa<gpu::SubgroupSizeOp>(query) ? size
                                                   : count);
}

void expandRotation(gpu::RotateOp rotate) {
  Emitter emit(rotate);
  const Value offset = arith::ConstantOp::create(emit, rotate.getOffsetAttr());
  const Value width = arith::ConstantOp::create(emit, rotate.getWidthAttr());
  const Value lane = arith::IndexCastOp::create(emit, emit.getI32Type(),
                                                gpu::LaneIdOp::create(emit, nullptr).getResult());
  const Value source =
      arith::RemUIOp::create(emit, arith::AddIOp::create(emit, lane, offset), width);
  auto shuffle = gpu::ShuffleOp::create(emit, rotate.getValue(), source, emit.i32(warpSize),
                                        gpu::ShuffleMode::IDX);
  const Value valid = arith::CmpIOp::create(emit, arith::CmpIPredicate::ult, lane, width);
  replace(rotate, {shuffle.getShuffleResult(), valid});
}

void expandBroadcast(gpu::SubgroupBroadcastOp broadcast) {
  if (!broadcast.getType().isF32() && !broadcast.getType().isSignlessInteger(32))
    return;
  Emitter emit(broadcast);
  const Value active =
      LLVM::CallIntrinsicOp::create(emit, emit.getI32Type(),
                                    emit.getStringAttr("llvm.nvvm.activemask"), mlir::ValueRange())
          .getResults();
  Value lane = broadcast.getLane();
  if (!lane)
    lane = math::CountTrailingZerosOp::create(emit, active);
  replace(broadcast, readLane(emit, active, broadcast.getSrc(), lane));
}

bool needsTransfer(mlir::VectorType vector, mlir::MemRefType memory) {
  return vector.getRank() > 1 && memory.getElementType() == vector.getElementType();
}

/// Null unless `memory` is a dense memref of a static shape.
mlir::MemRefType ifStatic(mlir::Type memory) {
  const auto type = dyn_cast<mlir::MemRefType>(memory);
  return type && type.hasStaticShape() && type.getLayout().isIdentity() ? type : nullptr;
}

} // namespace

bool isStaticSharedMemory(mlir::Type memory) {
  const mlir::MemRefType type = ifStatic(memory);
  return type && isWorkgroupMemory(type);
}

bool isStaticPrivateMemory(mlir::Type memory) {
  const mlir::MemRefType type = ifStatic(memory);
  const auto space =
      type ? llvm::dyn_cast_if_present<gpu::AddressSpaceAttr>(type.getMemorySpace()) : nullptr;
  return space && space.getValue() == gpu::AddressSpace::Private;
}

Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module) {
  for (linalg::SoftmaxOp softmax : findAll<linalg::SoftmaxOp>(module)) {
    const auto type = dyn_cast<mlir::FloatType>(softmax.getInputOperandType().getElementType());
    if (!type || !isa<mlir::MemRefType>(softmax.getInputOperandType()))
      continue;
    replaceByLoops(softmax, type);
    // MLIR lets the output have another type than the input.
    TRY(session.verify(module));
  }
  return {};
}

void expandClamps(mlir::ModuleOp module) {
  for (math::ClampFOp clamp : findAll<math::ClampFOp>(module)) {
    Emitter emit(clamp);
    const Value capped = arith::MinimumFOp::create(emit, clamp.getValue(), clamp.getMax());
    replace(clamp, arith::MaximumFOp::create(emit, capped, clamp.getMin()).getResult());
  }
}

void expandEmptyReductions(mlir::ModuleOp module) {
  for (vector::MultiDimReductionOp reduction : findAll<vector::MultiDimReductionOp>(module)) {
    if (!reduction.getReductionDims().empty() ||
        reduction.getType() != reduction.getSource().getType())
      continue;
    auto mask = dyn_cast<vector::MaskOp>(reduction->getParentOp());
    Operation *whole = mask ? mask.getOperation() : reduction;
    mlir::OpBuilder builder(whole);
    replace(whole, vector::makeArithReduction(builder, reduction.getLoc(), reduction.getKind(),
                                              reduction.getSource(), reduction.getAcc(), nullptr,
                                              mask ? mask.getMask() : Value()));
  }
}

void expandWarpOperations(mlir::ModuleOp module) {
  module.walk([](Operation *op) {
    if (isa<gpu::SubgroupIdOp, gpu::SubgroupSizeOp, gpu::NumSubgroupsOp>(op))
      expandWarpQuery(op);
    else if (const auto rotate = dyn_cast<gpu::RotateOp>(op))
      expandRotation(rotate);
    else if (const auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op))
      expandBroadcast(broadcast);
  });
}

void inlineAllocaScopes(mlir::ModuleOp module) {
  for (memref::AllocaScopeOp scope : findAll<memref::AllocaScopeOp>(module)) {
    mlir::Block &body = scope.getBodyRegion().front();
    for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
      inner.moveBefore(scope);
    replace(scope, body.getTerminator()->getOperands());
  }
}

void expandVectorAccesses(mlir::ModuleOp module) {
  const auto allInBounds = [](mlir::VectorType type) {
    return llvm::SmallVector<bool>(type.getRank(), true);
  };
  for (vector::LoadOp load : findAll<vector::LoadOp>(module)) {
    const mlir::VectorType type = load.getVectorType();
    if (!needsTransfer(type, load.getMemRefType()))
      continue;
    Emitter emit(load);
    const Value padding = ub::PoisonOp::create(emit, type.getElementType());
    replace(load, vector::TransferReadOp::create(emit, type, load.getBase(), load.getIndices(),
                                                 padding, allInBounds(type))
                      .getResult());
  }
  for (vector::StoreOp store : findAll<vector::StoreOp>(module)) {
    if (!needsTransfer(store.getVectorType(), store.getMemRefType()))
      continue;
    Emitter emit(store);
    vector::TransferWriteOp::create(emit, store.getValueToStore(), store.getBase(),
                                    store.getIndices(), allInBounds(store.getVectorType()));
    store.erase();
  }
}

void expandSharedAllocations(mlir::ModuleOp module) {
  constexpr int64_t alignmentBytes = 128;
  int count = 0;
  for (const gpu::GPUModuleOp gpuModule : findAll<gpu::GPUModuleOp>(module))
    for (Operation *allocation : findAllocations(gpuModule)) {
      const mlir::MemRefType type = bufferOf(allocation).getType();
      if (!isStaticSharedMemory(type))
        continue;
      for (Operation *user : llvm::make_early_inc_range(allocation->getUsers()))
        if (isa<memref::DeallocOp>(user))
          user->erase();
      const std::string name = fmt::format("irscope_shared_{}", count++);
      Emitter emit(allocation);
      const Value memory = memref::GetGlobalOp::create(emit, type, name);
      emit.setInsertionPointToStart(
          &mlir::SymbolTable::getNearestSymbolTable(allocation)->getRegion(0).front());
      memref::GlobalOp::create(emit, name, emit.getStringAttr("private"), type,
                               /*initial_value=*/emit.getUnitAttr(), /*constant=*/false,
                               emit.getI64IntegerAttr(alignmentBytes));
      replace(allocation, memory);
    }
}

Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body) {
  const auto script = TRY(session.parse(fmt::format(R"(
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {}
        transform.yield
      }}
    }})",
                                                    body)));
  // The interpreter looks for its script within the IR that it works on.
  module.push_back(*script);
  const Result<void> applied = session.run(module, "transform-interpreter");
  script.get()->remove();
  return applied;
}

} // namespace irscope
