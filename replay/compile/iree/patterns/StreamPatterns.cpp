// The operations on resources, and their like in the HAL. A replay runs them one after the other,
// so every timepoint has been reached. Until the host has allocated its resources they are values,
// and a write goes to a copy.

#include "replay/bundle/SuppliedConstants.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/patterns/Patterns.h"
#include "replay/compile/iree/patterns/Tiling.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace irscope::iree {
namespace {

/// Where slices of one allocation start, as in IREE's layout.
constexpr int sliceAlignmentBytes = 256;

/// The tensor type that a resource holds.
Result<SizedType> encodingOf(IreeOp &op, const std::string &group) {
  const auto type = op.attribute<mlir::TypeAttr>(group + "_encoding");
  SizedType sized = TRY(SizedType::of(type ? type.getValue() : nullptr, op.all(group + ".dims")));
  TRY(sized.requireWholeBytes());
  return sized;
}

Result<Value> tensorIn(IreeOp &op, const std::string &group) {
  return TRY(encodingOf(op, group)).read(op, op[group]);
}

/// A tensor type that may have a tiled layout.
struct EncodedType {
  SizedType plain;
  Tiling tiling;
  SizedType packed;

  static Result<EncodedType> of(IreeOp &op, llvm::StringRef attribute, llvm::StringRef sizes) {
    const auto stated = op.attribute<mlir::TypeAttr>(attribute);
    mlir::Type type = stated ? stated.getValue() : nullptr;
    Tiling tiling;
    if (auto tensor = llvm::dyn_cast_if_present<mlir::RankedTensorType>(type)) {
      tiling = TRY(Tiling::of(tensor.getEncoding(), tensor.getRank()));
      type = tensor.dropEncoding();
    }
    const SizedType plain = TRY(SizedType::of(type, op.all(sizes)));
    return EncodedType{plain, tiling, tiling.packedType(op, plain)};
  }
};

Lowered sizeOf(IreeOp &op) {
  return Values{TRY(TRY(EncodedType::of(op, "encoding", "dims")).packed.countBytes(op))};
}

/// Resources are values here, so one that keeps its layout needs no copy.
Lowered encode(IreeOp &op) {
  const EncodedType from = TRY(EncodedType::of(op, "source_encoding", "source.dims"));
  const EncodedType to = TRY(EncodedType::of(op, "result_encoding", "result.dims"));
  if (from.tiling == to.tiling)
    return forward(op);
  if (from.plain.tensor() != to.plain.tensor())
    return IreeOp::unknownForm();
  const Value tensor = from.tiling.unpack(op, from.packed.read(op, op["source"]), from.plain);
  return Values{TRY(bytesOfTensor(op, to.tiling.pack(op, tensor, to.plain), op["result.size"]))};
}

Lowered importTensor(IreeOp &op) {
  const SizedType type = TRY(encodingOf(op, "result"));
  const Value tensor = makeStandIn(op, "hal.tensor.import", op["source"], type.tensor(),
                                   {{"operandSegmentSizes", op.getDenseI32ArrayAttr({1, 0, 0, 0})}})
                           ->getResult(0);
  const Value bytes = allocateBytes(op, op["result.size"]);
  type.write(op, tensor, bytes);
  return Values{bytes};
}

Lowered exportTensor(IreeOp &op) {
  return makeStandIn(op, "hal.tensor.export", TRY(tensorIn(op, "source")), TRY(op.resultType()))
      ->getResults();
}

Lowered loadElement(IreeOp &op) {
  const Value view = TRY(encodingOf(op, "source")).view(op, op["source"]);
  return Values{memref::LoadOp::create(op, view, op.all("indexes"))};
}

Lowered storeElement(IreeOp &op) {
  const Value copy = cloneBytes(op, op["target"]);
  memref::StoreOp::create(op, op["value"], TRY(encodingOf(op, "target")).view(op, copy),
                          op.all("indexes"));
  return Values{copy};
}

Lowered sliceTensor(IreeOp &op) {
  const Value part = TRY(extractSlice(op, TRY(tensorIn(op, "source")), op.all("starts"),
                                      TRY(encodingOf(op, "result"))));
  return Values{TRY(bytesOfTensor(op, part, op["result.size"]))};
}

Lowered withPart(IreeOp &op, Value part) {
  const Value whole = TRY(insertSlice(op, part, TRY(tensorIn(op, "target")), op.all("starts")));
  return Values{TRY(bytesOfTensor(op, whole, countBytes(op, op["target"])))};
}

Lowered fillTensor(IreeOp &op) {
  const Value empty = tensor::EmptyOp::create(
      op, llvm::to_vector_of<mlir::OpFoldResult>(op.all("lengths")), op["value"].getType());
  return withPart(op, linalg::FillOp::create(op, op["value"], empty).getResult(0));
}

Lowered allocate(IreeOp &op) {
  return withZeros(op, {allocateBytes(op, op["result.size"])});
}

Lowered constant(IreeOp &op) {
  return Values{TRY(bytesOfConstant(op, op.attribute("value"), op["result.size"]))};
}

Lowered constants(IreeOp &op) {
  const auto values = op.attribute<mlir::ArrayAttr>("values");
  const Values sizes = op.all("result.size");
  if (!values || values.size() != sizes.size())
    return IreeOp::unknownForm();
  Values resources;
  for (const auto [value, size] : llvm::zip(values, sizes))
    resources.push_back(TRY(bytesOfConstant(op, value, size)));
  return withZeros(op, resources);
}

Lowered splat(IreeOp &op) {
  const Value bytes = allocateBytes(op, op["result.size"]);
  TRY(fillBytes(op, bytes, {}, op["result.size"], op["value"]));
  return Values{bytes};
}

Value lengthOf(IreeOp &op) {
  return op["length"] ? op["length"] : op.fold<arith::SubIOp>(op["end"], op["start"]);
}

Value asIndex(Emitter &emit, Value offset) {
  return !offset || offset.getType().isIndex()
             ? offset
             : emit.fold<arith::IndexCastOp>(emit.getIndexType(), offset);
}

Lowered slice(IreeOp &op) {
  const Value length = lengthOf(op);
  const Value bytes = allocateBytes(op, length);
  copyBytes(op, op["source"], op["start"], bytes, {}, length);
  return Values{bytes};
}

/// What an operation writes: its target, or a copy that it gives as its result.
Value targetOf(IreeOp &op) {
  const bool isValue = nameOf(op.operation()).starts_with("stream.async.");
  return isValue ? cloneBytes(op, op["target"]) : op["target"];
}

Lowered giveTarget(IreeOp &op, Value target) {
  return target == op["target"] ? giveZeros(op) : Values{target};
}

Lowered fill(IreeOp &op) {
  const Value target = targetOf(op);
  TRY(fillBytes(op, target, op["start"], op["length"], op["value"]));
  return giveTarget(op, target);
}

Lowered copy(IreeOp &op) {
  const Value target = targetOf(op);
  copyBytes(op, op["source"], asIndex(op, op["from"]), target, op["start"], lengthOf(op));
  return giveTarget(op, target);
}

Lowered load(IreeOp &op) {
  const SizedType type = TRY(SizedType::of(TRY(op.resultType())));
  return Values{memref::LoadOp::create(op, type.view(op, op["source"], op["offset"]))};
}

Lowered store(IreeOp &op) {
  const Value target = targetOf(op);
  const SizedType type = TRY(SizedType::of(op["value"].getType()));
  memref::StoreOp::create(op, op["value"], type.view(op, target, op["offset"]));
  return giveTarget(op, target);
}

Lowered view(IreeOp &op) {
  return Values{viewBytes(op, op["source"], op["offset"], op["result.size"])};
}

/// Memory can always be mapped.
Lowered map(IreeOp &op) {
  return Values{op.integer(1, op.getI1Type()), TRY(view(op))[0]};
}

/// Gives the total size, and then each slice's offset. No two slices overlap.
Lowered pack(IreeOp &op) {
  const Value alignment = op.index(sliceAlignmentBytes);
  Values results{op.index(0)};
  for (const Value size : op.all("sizes")) {
    const Value start = results[0];
    results.push_back(op["offset"] ? op.fold<arith::AddIOp>(op["offset"], start) : start);
    results[0] = op.fold<arith::AddIOp>(
        start, op.fold<arith::MulIOp>(op.fold<arith::CeilDivUIOp>(size, alignment), alignment));
  }
  if (results.size() > 2)
    addCaveat(op.caveats(),
              {CaveatKind::Redone,
               "the replay gives each slice of `stream.resource.pack` memory of its own, which "
               "hides a wrong lifetime",
               {"stream.resource.pack", "iree-stream-schedule-allocation"}});
  return results;
}

Result<std::string> textOf(Value bytes, mlir::Attribute otherwise) {
  mlir::Operation *source = bytes ? bytes.getDefiningOp() : nullptr;
  if (const auto text = llvm::dyn_cast_if_present<mlir::StringAttr>(
          source ? source->getAttr(textAttribute) : otherwise))
    return text.str();
  return fail(ErrorKind::Unsupported, "the name of its parameter is no constant");
}

/// The bytes of each parameter that the operation reads. Their data comes with the elided
/// constants.
Lowered readParameters(IreeOp &op, const Values &lengths) {
  mlir::Attribute scope = op.attribute("source_scope");
  if (const auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(scope); list && !list.empty())
    scope = list[0];
  const std::string scopeName = op["scope"] || scope ? TRY(textOf(op["scope"], scope)) : "";
  const auto names = op.attribute<mlir::ArrayAttr>("source_keys");
  const Values keys = op.all("keys");
  const Values offsets = op.all("from");
  if ((names ? names.size() : keys.size()) != lengths.size() || offsets.size() != lengths.size())
    return IreeOp::unknownForm();
  auto &blobs = mlir::DenseResourceElementsHandle::getManagerInterface(op.getContext());
  Values parts;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const std::optional<int64_t> offset = constantOf(offsets[i]);
    const std::optional<int64_t> length = constantOf(lengths[i]);
    if (!offset || length.value_or(-1) < 0)
      return fail(ErrorKind::Unsupported, "the range of its parameter is no constant");
    const std::string key = TRY(names ? textOf({}, names[i]) : textOf(keys[i], {}));
    const std::string name = fmt::format("{}@{}", parameterName(scopeName, key), *offset);
    auto *known = blobs.getBlobManager().lookup(name);
    const mlir::DenseResourceElementsHandle handle =
        known ? mlir::DenseResourceElementsHandle(
                    known, op.getContext()->getLoadedDialect<mlir::BuiltinDialect>())
              : blobs.insert(name);
    const auto type = mlir::RankedTensorType::get({*length}, op.getI8Type());
    parts.push_back(TRY(bytesOfConstant(op, mlir::DenseResourceElementsAttr::get(type, handle))));
  }
  return parts;
}

Lowered loadParameters(IreeOp &op) {
  return withZeros(op, TRY(readParameters(op, op.all("result.size"))));
}

Lowered gatherParameters(IreeOp &op) {
  const Values starts = op.all("starts");
  const Values lengths = op.all("lengths");
  const Values parts = TRY(readParameters(op, lengths));
  if (!op["target"])
    return IreeOp::unknownForm();
  for (const auto [part, start, length] : llvm::zip(parts, starts, lengths))
    copyBytes(op, part, {}, op["target"], start, length);
  return giveZeros(op);
}

Lowered execute(IreeOp &op) {
  return withZeros(op, TRY(op.runRegion(op.all("arguments"))));
}

} // namespace

const Patterns &streamPatterns() {
  static const Patterns patterns{
      {"stream.tensor.sizeof", sizeOf},
      {"stream.tensor.import", importTensor},
      {"stream.tensor.export", exportTensor},
      {"stream.tensor.load", loadElement},
      {"stream.tensor.store", storeElement},
      {"stream.tensor.slice", sliceTensor},
      {"stream.tensor.update",
       [](IreeOp &op) -> Lowered { return withPart(op, TRY(tensorIn(op, "update"))); }},
      {"stream.tensor.fill", fillTensor},
      {"stream.tensor.clone stream.tensor.encode", encode},
      {"stream.async.clone stream.async.transfer "
       "stream.async.cast stream.async.barrier stream.timepoint.await",
       forward},

      {"stream.tensor.empty stream.async.alloca stream.resource.alloc stream.resource.alloca "
       "hal.allocator.allocate hal.device.queue.alloca",
       allocate},
      {"stream.tensor.constant stream.async.constant", constant},
      {"stream.resource.constants", constants},
      {"stream.tensor.splat stream.async.splat", splat},
      {"stream.async.slice", slice},
      {"stream.async.fill stream.cmd.fill hal.device.queue.fill", fill},
      {"stream.async.update stream.async.copy stream.cmd.copy stream.file.read "
       "hal.device.queue.copy hal.device.queue.update hal.device.queue.read",
       copy},
      {"stream.async.load stream.resource.load hal.buffer.load", load},
      {"stream.async.store stream.resource.store hal.buffer.store", store},
      {"stream.resource.size hal.buffer.length",
       [](IreeOp &op) -> Lowered { return Values{countBytes(op, op["source"])}; }},
      {"stream.resource.subview stream.file.constant hal.buffer.subspan hal.ex.file.from_memory",
       view},
      {"stream.resource.try_map hal.allocator.import", map},
      {"stream.resource.pack", pack},
      {"stream.cmd.parameter.load stream.parameter.load io_parameters.load", loadParameters},
      {"stream.cmd.parameter.gather stream.parameter.gather io_parameters.gather",
       gatherParameters},

      {"stream.async.execute stream.async.concurrent stream.cmd.execute stream.cmd.concurrent "
       "stream.cmd.serial hal.device.memoize",
       execute},
      {"stream.timepoint.barrier", [](IreeOp &op) { return withZeros(op, {op["source"]}); }},
      {"stream.cmd.flush stream.cmd.invalidate stream.cmd.discard stream.resource.retain "
       "stream.resource.dealloca stream.timepoint.chain_external stream.timepoint.immediate "
       "stream.timepoint.join stream.timepoint.import",
       giveZeros},
      {"stream.yield"},
  };
  return patterns;
}

} // namespace irscope::iree
