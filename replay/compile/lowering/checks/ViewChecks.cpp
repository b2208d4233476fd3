#include "replay/compile/lowering/checks/ViewChecks.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::ShapedType;
using mlir::Value;
using Values = Requirements::Values;

constexpr std::string_view otherShape = "does not have the shape that its type states";
constexpr std::string_view otherCount = "changes the number of elements";

void checkSlice(Requirements &check, mlir::OffsetSizeAndStrideOpInterface slice, Value whole) {
  const Values sizes = check.valuesOf(slice.getMixedSizes());
  check.require(check.allAtLeast(sizes, 0), "has a negative size");
  Value inside = check.truth();
  for (const auto [offset, size, stride, bound] :
       llvm::zip(check.valuesOf(slice.getMixedOffsets()), sizes,
                 check.valuesOf(slice.getMixedStrides()), check.sizesOf(whole))) {
    const Value steps = check.difference(size, check.index(1));
    const Value last = check.sum(offset, check.product(steps, stride));
    // Larger factors could wrap around to an index within the bounds.
    const Value exact =
        check.either(check.both(check.isSmall(steps, 31), check.isSmall(stride, 31)),
                     check.equal(steps, check.index(0)));
    inside = check.both(check.both(inside, exact),
                        check.both(check.isBelow(offset, bound), check.isBelow(last, bound)));
  }
  // Tiling leaves empty slices past the end.
  check.require(check.implies(check.allAtLeast(sizes, 1), inside), "is out of bounds");
}

template <typename Insertion> void checkInsertion(Requirements &check, Insertion insertion) {
  checkSlice(check, insertion, insertion.getDest());
  const llvm::SmallBitVector dropped = insertion.getDroppedDims();
  Values kept;
  for (const auto [dimension, size] : llvm::enumerate(insertion.getMixedSizes()))
    if (!dropped[dimension])
      kept.push_back(check.valueOf(size));
  check.require(check.allEqual(kept, check.sizesOf(insertion.getSource())),
                "has other sizes than its source");
}

/// Whether `values` equal those of the `stated` ones that are static.
Value fitStatic(Requirements &check, mlir::ValueRange values, llvm::ArrayRef<int64_t> stated) {
  Value fits = check.truth();
  for (const auto [value, number] : llvm::zip(values, stated))
    if (ShapedType::isStatic(number))
      fits = check.both(fits, check.equal(value, check.index(number)));
  return fits;
}

void checkCast(Requirements &check, Value source, ShapedType type) {
  if (!type.hasRank())
    return;
  if (!cast<ShapedType>(source.getType()).hasRank()) {
    const Value rank = isa<mlir::TensorType>(type) ? check.fold<tensor::RankOp>(source)
                                                   : check.fold<memref::RankOp>(source);
    check.require(check.equal(rank, check.index(type.getRank())), otherShape);
  }
  const Values sizes = llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t dimension) {
    return check.sizeOf(source, dimension);
  });
  check.require(fitStatic(check, sizes, type.getShape()), otherShape);
}

/// Null unless `memory` is ranked and has strides that need a look.
memref::ExtractStridedMetadataOp layoutOf(Requirements &check, Value memory) {
  auto type = dyn_cast<mlir::MemRefType>(memory.getType());
  return type && type.isStrided() && !type.getLayout().isIdentity()
             ? memref::ExtractStridedMetadataOp::create(check, memory)
             : nullptr;
}

/// Whether the dimensions in `group` lie one within the other, at `step` or else at any stride. The
/// stride of a dimension with one element does not matter.
Value isContiguous(Requirements &check, memref::ExtractStridedMetadataOp layout,
                   llvm::ArrayRef<int64_t> group, Value step = {}) {
  Value known = check.integer(step ? 1 : 0, check.getI1Type());
  Value expected = step ? step : check.index(0);
  Value contiguous = check.truth();
  for (const int64_t dimension : llvm::reverse(group)) {
    const Value size = layout.getSizes()[dimension];
    const Value stride = layout.getStrides()[dimension];
    const Value matters = check.allAtLeast(size, 2);
    contiguous = check.both(
        contiguous, check.implies(check.both(known, matters), check.equal(stride, expected)));
    expected = check.fold<arith::SelectOp>(matters, check.product(stride, size), expected);
    known = check.either(known, matters);
  }
  return check.implies(check.allAtLeast(layout.getSizes(), 1), contiguous);
}

void checkLayoutCast(Requirements &check, memref::CastOp conversion) {
  auto type = dyn_cast<mlir::MemRefType>(conversion.getType());
  auto layout = type && type.isStrided() ? layoutOf(check, conversion.getSource()) : nullptr;
  if (!layout)
    return;
  const auto [strides, offset] = type.getStridesAndOffset();
  Value fits = fitStatic(check, layout.getOffset(), offset);
  if (type.getLayout().isIdentity())
    fits = check.both(fits, isContiguous(check, layout, llvm::to_vector(llvm::seq(type.getRank())),
                                         check.index(1)));
  for (const auto [size, stride, stated] :
       llvm::zip(layout.getSizes(), layout.getStrides(), strides))
    fits = check.both(fits,
                      check.implies(check.allAtLeast(size, 2), fitStatic(check, stride, stated)));
  check.require(fits, "does not have the layout that its type states");
}

Values pick(const Values &sizes, llvm::ArrayRef<int64_t> group) {
  return llvm::map_to_vector(group, [&](int64_t dimension) { return sizes[dimension]; });
}

template <typename Expansion> void checkExpansion(Requirements &check, Expansion expansion) {
  const Values sizes = check.valuesOf(mlir::getMixedValues(
      expansion.getStaticOutputShape(), expansion.getOutputShape(), check.getContext()));
  Values products;
  for (const mlir::ReassociationIndices &group : expansion.getReassociationIndices())
    products.push_back(check.checkedProduct(pick(sizes, group)));
  check.require(check.allEqual(products, check.sizesOf(expansion.getSrc())), otherCount);
}

void checkCollapse(Requirements &check, memref::CollapseShapeOp collapse) {
  if (const auto layout = layoutOf(check, collapse.getSrc()))
    for (const mlir::ReassociationIndices &group : collapse.getReassociationIndices())
      check.require(isContiguous(check, layout, group), "joins dimensions that are not contiguous");
}

void checkReshape(Requirements &check, Value source, Value shape, ShapedType type) {
  if (!type.hasRank() || !cast<ShapedType>(source.getType()).hasRank())
    return;
  Values sizes;
  for (const int64_t dimension : llvm::seq(type.getRank())) {
    const Value place = check.index(dimension);
    const Value size = isa<mlir::TensorType>(type)
                           ? tensor::ExtractOp::create(check, shape, place).getResult()
                           : memref::LoadOp::create(check, shape, place).getResult();
    sizes.push_back(size.getType().isIndex()
                        ? size
                        : check.fold<arith::IndexCastOp>(check.getIndexType(), size));
  }
  check.require(fitStatic(check, sizes, type.getShape()), otherShape);
  const Value count = check.checkedProduct(sizes);
  check.require(check.equal(count, check.checkedProduct(check.sizesOf(source))), otherCount);
}

void checkAlignment(Requirements &check, memref::AssumeAlignmentOp assumption) {
  const Value memory = assumption.getMemref();
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(check, memory);
  if (auto layout = layoutOf(check, memory)) {
    const uint64_t bytes = mlir::DataLayout::closest(assumption)
                               .getTypeSize(assumption.getMemref().getType().getElementType());
    address = check.sum(
        address, check.product(layout.getOffset(), check.index(static_cast<int64_t>(bytes))));
  }
  const Value rest = check.fold<arith::RemUIOp>(address, check.index(assumption.getAlignment()));
  check.require(check.equal(rest, check.index(0)), "does not hold");
}

} // namespace

void checkView(Operation *op, Requirements &check) {
  if (!check.isSource())
    return;
  llvm::TypeSwitch<Operation *>(op)
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto slice) { checkSlice(check, slice, slice.getSource()); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto insertion) { checkInsertion(check, insertion); })
      .Case([&](tensor::CastOp conversion) {
        checkCast(check, conversion.getSource(), cast<ShapedType>(conversion.getType()));
      })
      .Case([&](memref::CastOp conversion) {
        checkCast(check, conversion.getSource(), cast<ShapedType>(conversion.getType()));
        checkLayoutCast(check, conversion);
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto expansion) { checkExpansion(check, expansion); })
      .Case([&](memref::CollapseShapeOp collapse) { checkCollapse(check, collapse); })
      .Case<tensor::ReshapeOp, memref::ReshapeOp>([&](auto reshape) {
        checkReshape(check, reshape.getSource(), reshape.getShape(),
                     cast<ShapedType>(reshape.getType()));
      })
      .Case([&](memref::AssumeAlignmentOp assumption) { checkAlignment(check, assumption); });
}

} // namespace irscope
