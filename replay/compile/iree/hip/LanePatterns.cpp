#include "replay/compile/iree/hip/LanePatterns.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Uniformity.h"

#include <llvm/ADT/StringSwitch.h>

namespace irscope::iree {
namespace {

constexpr int64_t mostLanes = 64;
constexpr int64_t rowLanes = 16;

/// One bit for each lane.
using LaneSet = uint64_t;

LaneSet lanesWhere(llvm::function_ref<bool(int64_t)> holds) {
  LaneSet lanes = 0;
  for (const int64_t lane : llvm::seq(mostLanes))
    lanes |= LaneSet{holds(lane)} << lane;
  return lanes;
}

Value laneAs(Emitter &emit, mlir::Type type) {
  return emit.fold<arith::IndexCastUIOp>(type, gpu::LaneIdOp::create(emit, nullptr).getResult());
}

/// Gives `inside` to these lanes and `outside` to the others.
Value choose(Emitter &emit, LaneSet lanes, Value inside, Value outside) {
  if (lanes == 0 || ~lanes == 0)
    return lanes == 0 ? outside : inside;
  const mlir::Type wide = emit.getI64Type();
  const Value bits = emit.integer(static_cast<int64_t>(lanes), wide);
  const Value own = emit.fold<arith::ShRUIOp>(bits, laneAs(emit, wide));
  return emit.fold<arith::SelectOp>(emit.fold<arith::TruncIOp>(emit.getI1Type(), own), inside,
                                    outside);
}

Result<Value> shuffle(Emitter &emit, Value value, Value offset, gpu::ShuffleMode mode,
                      bool withinWarp) {
  if (!mlir::getElementTypeOrSelf(value).isIntOrFloat())
    return IreeOp::unknownForm();
  auto op = gpu::ShuffleOp::create(emit, value, offset, emit.i32(mostLanes), mode);
  if (withinWarp)
    op->setAttr(withinWarpAttribute, emit.getUnitAttr());
  return op.getShuffleResult();
}

/// Gives each lane the `value` of the lane that `sourceOf` names for it.
Result<Value> permute(Emitter &emit, Value value, llvm::function_ref<int64_t(int64_t)> sourceOf) {
  const auto flipping = [&](int64_t bit) {
    return lanesWhere([&](int64_t lane) { return ((sourceOf(lane) ^ lane) & bit) != 0; });
  };
  const Value zero = emit.i32(0);
  Value flipped = zero;
  for (int64_t bit = 1; bit < mostLanes; bit *= 2)
    flipped = emit.fold<arith::OrIOp>(flipped, choose(emit, flipping(bit), emit.i32(bit), zero));
  return shuffle(emit, value, flipped, gpu::ShuffleMode::XOR, flipping(warpSize) == 0);
}

int64_t quadSource(int64_t pattern, int64_t lane) {
  return (lane & ~3) | ((pattern >> (2 * (lane & 3))) & 3);
}

/// The values of an instruction's `dpp_ctrl` field. The lowest 256 permute quads, and those for
/// rows take an amount in their last four bits.
enum DppControl : uint16_t {
  RowLeft = 0x100,
  RowRight = 0x110,
  RowRotate = 0x120,
  WaveLeft = 0x130,
  WaveRotateLeft = 0x134,
  WaveRight = 0x138,
  WaveRotateRight = 0x13c,
  RowMirror = 0x140,
  HalfRowMirror = 0x141,
  Broadcast15 = 0x142,
  Broadcast31 = 0x143,
  RowShare = 0x150,
  RowXor = 0x160,
};

/// Negative where the lane has no source. None for a control that does not exist.
std::optional<int64_t> dppSource(int64_t control, int64_t lane) {
  const int64_t place = lane % rowLanes;
  const int64_t row = lane - place;
  const int64_t amount = control % rowLanes;
  if (control >= 0 && control < RowLeft)
    return quadSource(control, lane);
  switch (control >= WaveLeft && control < RowShare ? control : control - amount) {
  case RowLeft:
    return place + amount < rowLanes ? lane + amount : -1;
  case RowRight:
    return place >= amount ? lane - amount : -1;
  case RowRotate:
    return row + ((place + rowLanes - amount) % rowLanes);
  case WaveLeft:
    return lane + 1 < mostLanes ? lane + 1 : -1;
  case WaveRotateLeft:
    return (lane + 1) % mostLanes;
  case WaveRight:
    return lane - 1;
  case WaveRotateRight:
    return (lane + mostLanes - 1) % mostLanes;
  case RowMirror:
    return lane ^ 15;
  case HalfRowMirror:
    return lane ^ 7;
  case Broadcast15:
    return row - 1;
  case Broadcast31:
    return lane > 31 ? 31 : -1;
  case RowShare:
    return row + amount;
  case RowXor:
    return lane ^ amount;
  default:
    return std::nullopt;
  }
}

/// A lane outside the masks keeps `old`. So does one with no source, unless that `readsZero`.
Lowered dpp(IreeOp &op, int64_t control, int64_t rows, int64_t banks, bool readsZero) {
  if (!dppSource(control, 0))
    return IreeOp::unknownForm();
  const auto sourceOf = [&](int64_t lane) { return dppSource(control, lane).value_or(-1); };
  const Value read = TRY(permute(
      op, op["source"], [&](int64_t lane) { return sourceOf(lane) < 0 ? lane : sourceOf(lane); }));
  const Value missing =
      readsZero ? arith::ConstantOp::create(op, op.getZeroAttr(read.getType())) : op["old"];
  const LaneSet enabled = lanesWhere([&](int64_t lane) {
    return ((rows >> (lane / rowLanes)) & (banks >> (lane / 4 % 4)) & 1) != 0;
  });
  const LaneSet served = lanesWhere([&](int64_t lane) { return sourceOf(lane) >= 0; });
  return Values{choose(op, enabled, choose(op, served, read, missing), op["old"])};
}

Lowered namedDpp(IreeOp &op) {
  const auto kind = op.attribute<mlir::StringAttr>("kind");
  const int64_t amount = op.number("permArgument").value_or(0) % rowLanes;
  int64_t quads = 0;
  for (const int64_t source : llvm::reverse(op.numbers("permArgument")))
    quads = ((quads * 4) + (source & 3)) % RowLeft;
  const int64_t control = llvm::StringSwitch<int64_t>(kind ? kind.getValue() : "")
                              .Case("quad_perm", quads)
                              .Case("row_shl", RowLeft + amount)
                              .Case("row_shr", RowRight + amount)
                              .Case("row_ror", RowRotate + amount)
                              .Case("row_share", RowShare + amount)
                              .Case("wave_shl", WaveLeft)
                              .Case("wave_rol", WaveRotateLeft)
                              .Case("wave_shr", WaveRight)
                              .Case("wave_ror", WaveRotateRight)
                              .Case("row_mirror", RowMirror)
                              .Case("row_half_mirror", HalfRowMirror)
                              .Case("row_bcast_15", Broadcast15)
                              .Case("row_bcast_31", Broadcast31)
                              .Default(INT16_MAX);
  return dpp(op, control, op.number("row_mask").value_or(0xf), op.number("bank_mask").value_or(0xf),
             op.number("bound_ctrl").value_or(0) != 0);
}

Lowered numberedDpp(IreeOp &op) {
  return dpp(op, op.number("dppCtrl").value_or(INT16_MAX), op.number("rowMask").value_or(0xf),
             op.number("bankMask").value_or(0xf), op.number("boundCtrl").value_or(0) != 0);
}

/// It works within each 32 lanes.
Lowered swizzle(IreeOp &op, Value value, int64_t kept, int64_t set, int64_t flipped) {
  return Values{TRY(permute(op, value, [&](int64_t lane) {
    return (lane & warpSize) | ((((lane & kept) | set) ^ flipped) & (warpSize - 1));
  }))};
}

Lowered namedSwizzle(IreeOp &op) {
  return swizzle(op, op["source"], op.number("and_mask").value_or(0),
                 op.number("or_mask").value_or(0), op.number("xor_mask").value_or(0));
}

Lowered numberedSwizzle(IreeOp &op) {
  const int64_t pattern = constantOf(op["second"]).value_or(-1);
  if (pattern >> 15 == 0)
    return swizzle(op, op["first"], pattern, pattern >> 5, pattern >> 10);
  if (pattern >> 8 != 0x80)
    return fail(ErrorKind::Unsupported, "irscope knows only its modes for bit masks and quads");
  return Values{
      TRY(permute(op, op["first"], [&](int64_t lane) { return quadSource(pattern, lane); }))};
}

/// These bear only on reads from inactive lanes.
void skipInactiveLaneFlags(IreeOp &op) {
  for (const char *name : {"fetch_inactive", "bound_ctrl", "fi", "boundControl"})
    op.attribute(name);
}

Result<Value> fromOtherRow(IreeOp &op, Value value, int64_t length) {
  skipInactiveLaneFlags(op);
  if (length != rowLanes && length != warpSize)
    return IreeOp::unknownForm();
  return permute(op, value, [&](int64_t lane) { return lane ^ length; });
}

Lowered swapRows(IreeOp &op) {
  return Values{TRY(fromOtherRow(op, op["source"], op.number("row_length").value_or(0)))};
}

/// The odd rows of the first operand change places with the even rows of the second.
template <int64_t length> Lowered swapRowsOfPair(IreeOp &op) {
  const LaneSet odd = lanesWhere([](int64_t lane) { return (lane & length) != 0; });
  const Value got = TRY(fromOtherRow(op, choose(op, odd, op["first"], op["second"]), length));
  Value pair = LLVM::PoisonOp::create(op, TRY(op.resultType<LLVM::LLVMStructType>()));
  pair = LLVM::InsertValueOp::create(op, pair, choose(op, odd, got, op["first"]), Numbers{0});
  return Values{
      LLVM::InsertValueOp::create(op, pair, choose(op, odd, op["second"], got), Numbers{1})};
}

/// Each place in a row has four bits that select a place in the neighbouring row.
Lowered selectFromOtherRow(IreeOp &op) {
  skipInactiveLaneFlags(op);
  const Value lane = laneAs(op, op.getI32Type());
  const auto bits = [&](Value value, int64_t mask) {
    return op.fold<arith::AndIOp>(value, op.i32(mask));
  };
  const Value selectors =
      choose(op, lanesWhere([](int64_t each) { return (each & 8) != 0; }), op["high"], op["low"]);
  const Value place = bits(
      op.fold<arith::ShRUIOp>(selectors, op.fold<arith::MulIOp>(bits(lane, 7), op.i32(4))), 15);
  const Value row = op.fold<arith::XOrIOp>(bits(lane, -rowLanes), op.i32(rowLanes));
  return Values{TRY(
      shuffle(op, op["source"], op.fold<arith::OrIOp>(row, place), gpu::ShuffleMode::IDX, true))};
}

/// The lane is given as the address of a word.
Lowered backwardPermute(IreeOp &op) {
  const Value lane = op.fold<arith::AndIOp>(op.fold<arith::ShRUIOp>(op["first"], op.i32(2)),
                                            op.i32(mostLanes - 1));
  return Values{TRY(shuffle(op, op["second"], lane, gpu::ShuffleMode::IDX, false))};
}

Lowered broadcast(IreeOp &op) {
  const auto kind =
      op["lane"] ? gpu::BroadcastType::specific_lane : gpu::BroadcastType::first_active_lane;
  return Values{gpu::SubgroupBroadcastOp::create(op, op["source"], op["lane"], kind)};
}

Value ownBit(Emitter &emit, mlir::Type type) {
  return emit.fold<arith::ShLIOp>(emit.integer(1, type), laneAs(emit, type));
}

Lowered ballot(IreeOp &op) {
  const mlir::Type wide = op.getI64Type();
  const Value vote =
      op.fold<arith::SelectOp>(op["predicate"], ownBit(op, wide), op.integer(0, wide));
  const Value all = gpu::SubgroupReduceOp::create(op, vote, gpu::AllReduceOperation::OR, false);
  const mlir::Type type = TRY(op.resultType<mlir::IntegerType>());
  return Values{type == wide ? all : op.fold<arith::TruncIOp>(type, all)};
}

/// Adds the number of lower lanes in a mask for the 32 lanes from `first` on.
template <int64_t first> Lowered countLowerLanes(IreeOp &op) {
  const mlir::Type wide = op.getI64Type();
  const Value lower = op.fold<arith::SubIOp>(ownBit(op, wide), op.integer(1, wide));
  const Value half = op.fold<arith::TruncIOp>(
      op.getI32Type(), op.fold<arith::ShRUIOp>(lower, op.integer(first, wide)));
  return Values{op.fold<arith::AddIOp>(
      op["second"], op.fold<math::CtPopOp>(op.fold<arith::AndIOp>(half, op["first"])))};
}

} // namespace

Patterns lanePatterns() {
  return {
      {"amdgpu.dpp", namedDpp},
      {"rocdl.update.dpp", numberedDpp},
      {"amdgpu.swizzle_bitmode", namedSwizzle},
      {"rocdl.ds_swizzle", numberedSwizzle},
      {"amdgpu.permlane_swap", swapRows},
      {"rocdl.permlane16.swap", swapRowsOfPair<rowLanes>},
      {"rocdl.permlane32.swap", swapRowsOfPair<warpSize>},
      {"rocdl.permlanex16", selectFromOtherRow},
      {"rocdl.ds_bpermute", backwardPermute},
      {"rocdl.readlane rocdl.readfirstlane", broadcast},
      {"rocdl.ballot", ballot},
      {"rocdl.mbcnt.lo", countLowerLanes<0>},
      {"rocdl.mbcnt.hi", countLowerLanes<warpSize>},
  };
}

} // namespace irscope::iree
