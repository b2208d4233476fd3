#include "replay/compile/iree/patterns/IreeOp.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"
#include "replay/compile/iree/syntax/Omissions.h"
#include "replay/compile/iree/syntax/OpDefinitions.h"
#include "replay/compile/syntax/Rule.h"

#include <mlir/Support/DebugStringHelper.h>

#include <numeric>

namespace irscope::iree {
namespace {

/// These say where, when, how fast or under what name work is done, or repeat what types say.
constexpr std::string_view hints =
    "*affinity *_encoding *_encodings *_mask *_categories *_config access alignment arg_attrs "
    "buffer_usage consume descriptor_flags descriptor_type flags function_type hint "
    "indeterminate_lifetime inlining_policy is_immutable is_mutable iterator_types label layout "
    "lifetime lifetime_intervals memory_types message mime_type mma_kind modes name once "
    "operandSegmentSizes prefer_origin res_attrs resource_accesses shared_memory_conversion "
    "swizzle sym_visibility sync target tied_operands type uninitialized upper_bound usage";

mlir::Attribute attributeOf(mlir::Operation *op, llvm::StringRef name) {
  const auto properties =
      llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties && properties.contains(name) ? properties.get(name)
                                                 : op->getDiscardableAttr(name);
}

/// Without stated sizes, the lists share alike what the other groups leave.
Numbers sizesOf(mlir::Operation *op, const std::vector<OperandGroup> &groups) {
  if (const mlir::Attribute spelled = op->getDiscardableAttr(groupSizesAttribute))
    return IreeOp::numbersIn(spelled);
  const mlir::Attribute stated = attributeOf(op, "operandSegmentSizes");
  if (stated && (!op->getPropertiesAsAttribute() || !op->getDiscardableAttr("operandSegmentSizes")))
    return IreeOp::numbersIn(stated);
  const auto varies = [](const OperandGroup &group) { return group.isOptional || group.isList; };
  const int64_t lists = llvm::count_if(groups, varies);
  const int64_t spare = op->getNumOperands() - (std::ssize(groups) - lists);
  return llvm::map_to_vector(
      groups, [&](const OperandGroup &group) { return varies(group) ? spare / lists : 1; });
}

bool isOfKind(mlir::Type type, std::string_view kind) {
  const auto shaped = dyn_cast<mlir::ShapedType>(type);
  if (kind == "bytes")
    return type == bytesIn(type.getContext());
  if (kind == "tensor" || kind == "memref" || kind == "shaped")
    return shaped && shaped.hasRank() && (kind != "tensor" || isa<mlir::TensorType>(type)) &&
           (kind != "memref" || isa<mlir::MemRefType>(type));
  if (kind == "number")
    return type.isIntOrIndex();
  return (kind != "index" && kind != "i32" && kind != "i64") || mlir::debugString(type) == kind;
}

std::optional<llvm::DenseMap<llvm::StringRef, Values>> split(mlir::Operation *op,
                                                             const Definition &definition) {
  const std::vector<OperandGroup> groups = groupsOf(definition);
  const Numbers sizes = sizesOf(op, groups);
  if (sizes.size() != groups.size() || llvm::any_of(sizes, [](int64_t size) { return size < 0; }) ||
      std::reduce(sizes.begin(), sizes.end()) != op->getNumOperands())
    return std::nullopt;
  llvm::DenseMap<llvm::StringRef, Values> named;
  mlir::ValueRange rest = op->getOperands();
  for (const auto [group, size] : llvm::zip(groups, sizes)) {
    const mlir::ValueRange own = rest.take_front(size);
    rest = rest.drop_front(size);
    if (group.name == "_")
      continue;
    const auto fits = [kind = group.kind](mlir::Type type) { return isOfKind(type, kind); };
    if ((!group.isList && size != 1 && (size != 0 || !group.isOptional)) ||
        !llvm::all_of(own.getTypes(), fits))
      return std::nullopt;
    named[group.name] = own;
  }
  return named;
}

/// A pattern may know more or fewer sizes than the type states.
Result<Value> castTo(Emitter &emit, Value value, mlir::Type type) {
  if (value.getType() == type)
    return value;
  if (tensor::CastOp::areCastCompatible(value.getType(), type))
    return emit.fold<tensor::CastOp>(type, value);
  if (value.getType().isIntOrIndex() && type.isIntOrIndex() &&
      value.getType().isIndex() != type.isIndex())
    return emit.fold<arith::IndexCastOp>(type, value);
  return IreeOp::unknownForm();
}

} // namespace

Result<IreeOp> IreeOp::read(mlir::Operation *op, Caveats &caveats) {
  const std::vector<const Definition *> definitions = definitionsOf(nameOf(op));
  IreeOp read(op, caveats);
  for (const Definition *definition : definitions) {
    if (auto groups = split(op, *definition)) {
      read.groups_ = std::move(*groups);
      return read;
    }
  }
  return unknownForm();
}

Lowered IreeOp::lower(mlir::Operation *op, Caveats &caveats,
                      llvm::function_ref<Lowered(IreeOp &)> lower) {
  Lowered values = [&]() -> Lowered {
    IreeOp named = TRY(read(op, caveats));
    Values given = TRY(lower(named));
    if (given.size() != op->getNumResults())
      return unknownForm();
    named.setInsertionPoint(op);
    // A buffer view is its tensor.
    for (auto [value, type] : llvm::zip(given, op->getResultTypes()))
      value = isa<mlir::OpaqueType>(type) ? value : TRY(castTo(named, value, type));
    named.noteUnreadAttributes();
    return given;
  }();
  noteOmissions(nameOf(op), caveats);
  if (!values && !values.error().message.starts_with("cannot replay"))
    return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", nameOf(op),
                values.error().message);
  return values;
}

Value IreeOp::operator[](llvm::StringRef group) const {
  const Values values = all(group);
  return values.empty() ? Value() : values.front();
}

mlir::Attribute IreeOp::findAttribute(llvm::StringRef name) {
  readAttributes_.push_back(getStringAttr(name));
  return attributeOf(op_, name);
}

std::optional<int64_t> IreeOp::number(llvm::StringRef name) {
  const auto integer = attribute<mlir::IntegerAttr>(name);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

Numbers IreeOp::numbersIn(mlir::Attribute list) {
  if (const auto wide = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(list))
    return Numbers(wide.asArrayRef());
  if (const auto narrow = llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(list))
    return llvm::to_vector_of<int64_t>(narrow.asArrayRef());
  Numbers numbers;
  if (const auto items = llvm::dyn_cast_if_present<mlir::ArrayAttr>(list))
    for (const mlir::Attribute item : items) {
      const auto integer = dyn_cast<mlir::IntegerAttr>(item);
      numbers.push_back(integer ? integer.getValue().trySExtValue().value_or(-1) : -1);
    }
  return numbers;
}

Result<llvm::SmallVector<mlir::OpFoldResult>> IreeOp::mixed(llvm::StringRef name) {
  const Numbers stated = numbers("static_" + name.str());
  const Values values = all(name);
  if (llvm::count(stated, mlir::ShapedType::kDynamic) != std::ssize(values))
    return unknownForm();
  return mlir::getMixedValues(stated, values, getContext());
}

Lowered IreeOp::runRegion(mlir::ValueRange arguments) {
  if (op_->getNumRegions() == 0 || op_->getRegion(0).empty())
    return arguments.empty() ? Lowered() : unknownForm();
  mlir::Block &body = op_->getRegion(0).front();
  if (!op_->getRegion(0).hasOneBlock())
    return fail(ErrorKind::Unsupported, "its region has branches");
  if (!llvm::equal(body.getArgumentTypes(), arguments.getTypes()))
    return unknownForm();
  mlir::IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  for (mlir::Operation &inner : body) {
    // One that gives nothing may be left out.
    if (&inner == &body.back() && !definitionsOf(nameOf(&inner)).empty() &&
        syntax::isAmongNames(nameOf(&inner), "*.yield *.return"))
      return llvm::map_to_vector(TRY(read(&inner, *caveats_)).all("values"),
                                 [&](Value value) { return mapping.lookupOrDefault(value); });
    clone(inner, mapping);
  }
  return {};
}

tl::unexpected<Error> IreeOp::unknownForm() {
  return fail(ErrorKind::Unsupported,
              "irscope does not know it with these operands and attributes");
}

void IreeOp::noteUnreadAttributes() {
  llvm::SmallVector<mlir::NamedAttribute> attributes(op_->getDiscardableAttrs());
  if (const auto properties =
          llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op_->getPropertiesAsAttribute()))
    llvm::append_range(attributes, properties);
  for (const mlir::NamedAttribute attribute : attributes) {
    const std::string name = attribute.getName().str();
    // One with a dialect's prefix is a note for some pass, and no part of the operation.
    if (!llvm::is_contained(readAttributes_, attribute.getName()) && name.find('.') == name.npos &&
        !syntax::isAmongNames(name, hints))
      addCaveat(*caveats_,
                {CaveatKind::Dropped,
                 fmt::format("the replay ignores `{}` on `{}`, which irscope does not know", name,
                             nameOf(op_)),
                 {name}});
  }
}

} // namespace irscope::iree
