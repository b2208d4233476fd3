#include "replay/compile/iree/hip/Subgroup.h"

#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/Workgroup.h"
#include "replay/compile/lowering/NvidiaDialects.h"

namespace irscope::iree {
namespace {

using mlir::Value;

/// A block has 16 barriers, of which the first is for `gpu.barrier`.
constexpr int64_t spareBarriers = 15;
constexpr unsigned wordBits = 32;

void callIntrinsic(Emitter &emit, llvm::StringRef name, mlir::ValueRange arguments = {}) {
  LLVM::CallIntrinsicOp::create(emit, emit.getStringAttr(name), arguments);
}

/// Between integers of any widths.
Value resize(Emitter &emit, Value value, unsigned bits) {
  const mlir::Type type = emit.getIntegerType(bits);
  const unsigned present = value.getType().getIntOrFloatBitWidth();
  return present == bits  ? value
         : present < bits ? emit.fold<arith::ExtUIOp>(type, value)
                          : emit.fold<arith::TruncIOp>(type, value);
}

} // namespace

Subgroup::Subgroup(mlir::Operation *kernel, Dim3 block, int64_t size)
    : start_(&kernel->getRegion(0).front().front()), size_(size),
      count_(llvm::divideCeilSigned<int64_t, int64_t>(block[0] * block[1] * block[2], size)) {
  const Value thread = threadNumber(start_, block);
  id_ = start_.fold<arith::DivUIOp>(thread, start_.index(size));
  lane_ = start_.fold<arith::RemUIOp>(thread, start_.index(size));
}

void Subgroup::wait(Emitter &emit) {
  if (size_ == warpSize) {
    syncWarp(emit, emit.getLoc());
    return;
  }
  if (!barrier_)
    barrier_ = start_.fold<arith::IndexCastUIOp>(start_.getI32Type(),
                                                 start_.fold<arith::AddIOp>(id_, start_.index(1)));
  const Emitter::InsertionGuard guard(emit);
  if (count_ > spareBarriers) {
    auto choice = scf::IfOp::create(emit, emit.less(id_, emit.index(spareBarriers)), true);
    emit.setInsertionPointToStart(choice.elseBlock());
    waitByCounting(emit);
    emit.setInsertionPointToStart(choice.thenBlock());
  }
  callIntrinsic(emit, "llvm.nvvm.barrier.cta.sync.count", {barrier_, emit.i32(size_)});
}

/// For the last subgroup of 1024 threads, for which no barrier is left.
void Subgroup::waitByCounting(Emitter &emit) {
  if (!arrivals_) {
    arrivals_ = allocate(start_.getI32Type(), {});
    memref::StoreOp::create(start_, start_.i32(0), arrivals_, mlir::ValueRange());
    gpu::BarrierOp::create(start_);
  }
  const auto add = [&](int64_t amount) -> Value {
    return memref::AtomicRMWOp::create(emit, arith::AtomicRMWKind::addi, emit.i32(amount),
                                       arrivals_, mlir::ValueRange());
  };
  syncWarp(emit, emit.getLoc());
  callIntrinsic(emit, "llvm.nvvm.membar.cta");
  const Value lastOfRound = emit.fold<arith::OrIOp>(add(1), emit.i32(size_ - 1));
  auto loop = scf::WhileOp::create(emit, mlir::TypeRange(), mlir::ValueRange());
  emit.createBlock(&loop.getBefore());
  scf::ConditionOp::create(emit,
                           emit.fold<arith::CmpIOp>(arith::CmpIPredicate::ule, add(0), lastOfRound),
                           mlir::ValueRange());
  emit.createBlock(&loop.getAfter());
  scf::YieldOp::create(emit);
  emit.setInsertionPointAfter(loop);
  callIntrinsic(emit, "llvm.nvvm.membar.cta");
  syncWarp(emit, emit.getLoc());
}

Value Subgroup::allocate(mlir::Type element, llvm::ArrayRef<int64_t> shape) {
  const auto space = gpu::AddressSpaceAttr::get(start_.getContext(), gpu::AddressSpace::Workgroup);
  return memref::AllocOp::create(start_,
                                 mlir::MemRefType::get(shape, element, mlir::AffineMap(), space));
}

Value Subgroup::memory(mlir::Type element, llvm::ArrayRef<int64_t> shape) {
  Value &part = memories_[mlir::MemRefType::get(shape, element)];
  if (!part) {
    llvm::SmallVector<int64_t> all{count_};
    llvm::append_range(all, shape);
    part = viewPart(start_, start_.getLoc(),
                    allocate(element, all).getDefiningOp<memref::AllocOp>(), id_);
  }
  return part;
}

Value Subgroup::read(Emitter &emit, Value value, Value source, bool withinWarp) {
  const mlir::Type type = value.getType();
  if (isa<mlir::VectorType>(type)) {
    llvm::SmallVector<Value> elements(vector::ToElementsOp::create(emit, value).getResults());
    for (Value &element : elements)
      element = read(emit, element, source, withinWarp);
    return emit.fold<vector::FromElementsOp>(type, elements);
  }
  if (type.isIndex())
    return emit.fold<arith::IndexCastOp>(
        type,
        read(emit, emit.fold<arith::IndexCastOp>(emit.getI64Type(), value), source, withinWarp));

  const unsigned bits = type.getIntOrFloatBitWidth();
  const mlir::Type integer = emit.getIntegerType(bits);
  const Value own = emit.fold<arith::BitcastOp>(integer, value);
  Value whole = emit.integer(0, integer);
  for (unsigned bit = 0; bit < bits; bit += wordBits) {
    const Value shift = emit.integer(bit, integer);
    const Value word = readWord(emit, resize(emit, emit.fold<arith::ShRUIOp>(own, shift), wordBits),
                                source, withinWarp);
    whole =
        emit.fold<arith::OrIOp>(whole, emit.fold<arith::ShLIOp>(resize(emit, word, bits), shift));
  }
  return emit.fold<arith::BitcastOp>(type, whole);
}

Value Subgroup::readWord(Emitter &emit, Value word, Value source, bool withinWarp) {
  if (withinWarp || size_ == warpSize)
    return readLane(emit, emit.i32(-1), word,
                    emit.fold<arith::AndIOp>(source, emit.i32(warpSize - 1)));
  const Value words = memory(word.getType(), {size_});
  memref::StoreOp::create(emit, word, words, lane_);
  wait(emit);
  const Value read = memref::LoadOp::create(
      emit, words, emit.fold<arith::IndexCastUIOp>(emit.getIndexType(), source));
  wait(emit);
  return read;
}

} // namespace irscope::iree
