#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/hip/BufferAccesses.h"
#include "replay/compile/iree/hip/LanePatterns.h"
#include "replay/compile/iree/hip/MatrixProducts.h"
#include "replay/compile/syntax/Rule.h"

namespace irscope::iree {
namespace {

Lowered asInteger(IreeOp &op, Value index) {
  op.attribute("range");
  return Values{op.fold<arith::IndexCastUIOp>(TRY(op.resultType<mlir::IntegerType>()), index)};
}

/// The operation's name ends in the axis.
template <typename Query> Lowered alongAxis(IreeOp &op) {
  const size_t axis = std::string_view("xyz").find(nameOf(op.operation()).back());
  return axis == std::string_view::npos ? IreeOp::unknownForm()
                                        : asInteger(op, op.gpuQuery<Query>(axis));
}

template <typename Query> Lowered ofSubgroup(IreeOp &op) {
  return asInteger(op, Query::create(op, nullptr));
}

Lowered barrier(IreeOp &op) {
  gpu::BarrierOp::create(op);
  return {};
}

/// All have signalled before any waits, so one whole barrier in place of the wait does for both.
template <bool waits> Lowered halfOfBarrier(IreeOp &op) {
  const std::optional<int64_t> id = op.number("id");
  if (id != -1 && id != UINT16_MAX)
    return fail(ErrorKind::Unsupported, "irscope knows only the barrier of the whole workgroup");
  return waits ? barrier(op) : Lowered();
}

/// A replay has no access in flight, and no schedule.
Lowered hint(IreeOp &op) {
  for (const char *name : {"opts", "mask", "size", "groupId", "variant", "priority", "bitfield",
                           "count", "load", "store", "ds", "exp", "tensor"})
    op.attribute(name);
  return {};
}

Lowered bufferResource(IreeOp &op) {
  if (constantOf(op["stride"]) != 0 || !isa<LLVM::LLVMPointerType>(op["base"].getType()))
    return fail(ErrorKind::Unsupported, "irscope knows only raw buffers, whose stride is 0");
  return makeStandIn(op, bufferResourceOp, {op["base"], op["bytes"]}, TRY(op.resultType()))
      ->getResults();
}

template <typename Function> Lowered apply(IreeOp &op) {
  return Values{Function::create(op, op["source"])};
}

Lowered reciprocal(IreeOp &op) {
  const Value one =
      arith::ConstantOp::create(op, op.getFloatAttr(TRY(op.resultType<mlir::FloatType>()), 1));
  return Values{arith::DivFOp::create(op, one, op["source"])};
}

Lowered median(IreeOp &op) {
  const Value lower = arith::MinNumFOp::create(op, op["a"], op["b"]);
  const Value upper = arith::MaxNumFOp::create(op, op["a"], op["b"]);
  return Values{arith::MaxNumFOp::create(op, lower, arith::MinNumFOp::create(op, upper, op["c"]))};
}

} // namespace

const Patterns &amdPatterns() {
  static const Patterns patterns = syntax::concatenate<Pattern>({
      lanePatterns(),
      {
          {"amdgpu.mfma amdgpu.wmma rocdl.mfma.* rocdl.wmma.*", readMatrixInstruction},
          {"amdgpu.fat_raw_buffer_cast", castToBuffer},
          {"rocdl.make.buffer.rsrc", bufferResource},
          {"rocdl.workitem.id.*", alongAxis<gpu::ThreadIdOp>},
          {"rocdl.workgroup.id.*", alongAxis<gpu::BlockIdOp>},
          {"rocdl.workgroup.dim.*", alongAxis<gpu::BlockDimOp>},
          {"rocdl.grid.dim.*", alongAxis<gpu::GridDimOp>},
          {"rocdl.wave.id", ofSubgroup<gpu::SubgroupIdOp>},
          {"rocdl.wavefrontsize", ofSubgroup<gpu::SubgroupSizeOp>},
          {"amdgpu.lds_barrier rocdl.barrier rocdl.s.barrier", barrier},
          {"rocdl.s.barrier.signal", halfOfBarrier<false>},
          {"rocdl.s.barrier.wait", halfOfBarrier<true>},
          {"amdgpu.sched_barrier amdgpu.memory_counter_wait rocdl.sched.* rocdl.iglp.opt "
           "rocdl.s.setprio rocdl.s.wait* rocdl.s.nop",
           hint},
          {"rocdl.exp2", apply<math::Exp2Op>},
          {"rocdl.log", apply<math::Log2Op>},
          {"rocdl.sqrt", apply<math::SqrtOp>},
          {"rocdl.rsq", apply<math::RsqrtOp>},
          {"rocdl.tanh", apply<math::TanhOp>},
          {"rocdl.rcp", reciprocal},
          {"rocdl.fmed3", median},
      },
  });
  return patterns;
}

} // namespace irscope::iree
