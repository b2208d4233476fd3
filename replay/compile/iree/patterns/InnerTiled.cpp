#include "replay/compile/iree/patterns/InnerTiled.h"

#include "replay/compile/iree/hip/MatrixProducts.h"
#include "replay/compile/iree/patterns/BufferLoops.h"

#include <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace irscope::iree {
namespace {

using mlir::applyPermutation;
using mlir::computeProduct;

/// The most instructions that one operation is unrolled to.
constexpr int64_t maxInstructions = 4096;
/// Far beyond any tile, and far from overflow.
constexpr int64_t maxElements = int64_t{1} << 30;

/// One of the two factors, or the sum.
struct Operand {
  Value value;
  /// The loop of each outer dimension.
  Numbers loops;
  Numbers sizes;
  /// Inner dimension `i` is dimension `permutation[i]` of the tile.
  Numbers permutation;

  Numbers innerSizes() const { return {sizes.begin() + loops.size(), sizes.end()}; }
  mlir::Type element() const { return shapeOf(value).getElementType(); }

  /// Whether the permutation moves only dimensions of size 1.
  bool keepsOrder() const {
    Numbers moved;
    for (const auto [place, size] : llvm::zip(permutation, innerSizes()))
      if (size != 1)
        moved.push_back(place);
    return llvm::is_sorted(moved);
  }
};

Numbers counting(size_t first, size_t end) {
  return llvm::to_vector_of<int64_t>(llvm::seq(first, end));
}

Numbers pick(const Numbers &numbers, const Numbers &places) {
  return llvm::map_to_vector(places, [&](int64_t place) { return numbers[place]; });
}

tl::unexpected<Error> unknownForm() {
  return fail(ErrorKind::Unsupported, "its shapes are dynamic, or do not fit its intrinsic");
}

Result<Operand> readOperand(IreeOp &op, size_t number, Value value) {
  Operand operand{.value = value, .sizes = Numbers(shapeOf(value).getShape())};
  for (int64_t room = maxElements; const int64_t size : operand.sizes) {
    if (size < 1 || size > room)
      return unknownForm();
    room /= size;
  }
  const auto maps = op.attribute<mlir::ArrayAttr>("indexing_maps");
  const auto map = maps && maps.size() == 3 ? dyn_cast<mlir::AffineMapAttr>(maps[number]) : nullptr;
  if (!map || !map.getValue().isProjectedPermutation())
    return unknownForm();
  for (const unsigned axis : llvm::seq(map.getValue().getNumResults()))
    operand.loops.push_back(map.getValue().getDimPosition(axis));
  if (operand.loops.size() >= operand.sizes.size())
    return unknownForm();

  const Numbers identity = counting(0, operand.innerSizes().size());
  const auto permutations = op.attribute<mlir::ArrayAttr>("permutations");
  operand.permutation =
      permutations && permutations.size() == 3 ? IreeOp::numbersIn(permutations[number]) : identity;
  if (!std::ranges::is_permutation(operand.permutation, identity))
    return unknownForm();
  return operand;
}

Value reshape(Emitter &emit, Value value, const Numbers &sizes) {
  return vector::ShapeCastOp::create(
      emit, mlir::VectorType::get(sizes, shapeOf(value).getElementType()), value);
}

/// Gives the new sum of one instruction, from a thread's fragments of its factors and its sum.
using Instruction = llvm::function_ref<Result<Value>(Value, Value, Value)>;

Result<Value> mmaSync(Emitter &emit, Value a, Value b, Value c) {
  if (shapeOf(a).getNumElements() != 8 || shapeOf(b).getNumElements() != 4 ||
      shapeOf(c).getNumElements() != 4)
    return unknownForm();
  emit.getContext()->loadDialect<mlir::nvgpu::NVGPUDialect>();
  // IREE orders the halves of A's rows before those of its columns, and the instruction after.
  const Value left = reshape(
      emit, vector::TransposeOp::create(emit, reshape(emit, a, {2, 2, 2}), Numbers{1, 0, 2}),
      {4, 2});
  const Value right = reshape(emit, b, {2, 2});
  return mlir::nvgpu::MmaSyncOp::create(emit, left, right, reshape(emit, c, {2, 2}),
                                        emit.getI64ArrayAttr({16, 8, 16}))
      .getResult();
}

class Product {
public:
  Product(IreeOp &op, std::array<Operand, 3> operands) : op_(op), operands_(std::move(operands)) {
    for (const Operand &operand : operands_) {
      for (const auto [loop, size] : llvm::zip(operand.loops, operand.sizes)) {
        loopSizes_.resize(std::max<size_t>(loopSizes_.size(), loop + 1), 1);
        loopSizes_[loop] = size;
      }
    }
  }

  /// On vectors of such tiles as ofWholeTiles() takes. IREE orders a tile's two dimensions as it
  /// does their loops, and drops the permutations that say so when it vectorizes.
  Lowered ofWholeVectors(int64_t m, int64_t n, int64_t k) {
    auto &[a, b, c] = operands_;
    const auto lastLoop = [](const Operand &of, const Operand &without) {
      int64_t last = -1;
      for (const int64_t loop : of.loops)
        last = llvm::is_contained(without.loops, loop) ? last : std::max(last, loop);
      return last;
    };
    const Numbers loops{lastLoop(a, b), lastLoop(b, a), lastLoop(a, c)};
    const std::array<Numbers, 3> axes{{{0, 2}, {2, 1}, {0, 1}}};
    for (const auto [operand, own] : llvm::zip(operands_, axes)) {
      const Numbers sizes = pick({m, n, k}, own);
      const bool isTransposed =
          sizes[0] == sizes[1] ? loops[own[0]] > loops[own[1]] : operand.innerSizes() != sizes;
      if (!op_.attribute("permutations") && isTransposed)
        operand.permutation = {1, 0};
      if (llvm::is_contained(loops, -1) || operand.permutation.size() != 2 ||
          operand.innerSizes() != pick(sizes, operand.permutation))
        return unknownForm();
    }

    using enum vector::IteratorType;
    llvm::SmallVector<vector::IteratorType> kinds;
    for (const int64_t loop : counting(0, loopSizes_.size()))
      kinds.push_back(llvm::is_contained(c.loops, loop) ? parallel : reduction);
    kinds.append({parallel, parallel, reduction});
    const auto iterators = llvm::map_to_vector(kinds, [&](auto kind) -> mlir::Attribute {
      return vector::IteratorTypeAttr::get(op_.getContext(), kind);
    });
    return Values{vector::ContractionOp::create(op_, a.value, b.value, c.value, indexingMaps(true),
                                                op_.getArrayAttr(iterators))};
  }

  /// On tensors of tiles of `m` x `k`, `k` x `n` and `m` x `n` elements.
  Lowered ofWholeTiles(int64_t m, int64_t n, int64_t k) {
    const Tiles left = TRY(asTiles(operands_[0], m, k));
    const Tiles right = TRY(asTiles(operands_[1], k, n));
    const Tiles sum = TRY(asTiles(operands_[2], m, n));
    const Value product =
        linalg::ContractOp::create(op_, mlir::TypeRange(sum.value.getType()),
                                   mlir::ValueRange{left.value, right.value},
                                   mlir::ValueRange(sum.value), indexingMaps(false))
            .getResult(0);
    Numbers back = counting(0, operands_[2].loops.size());
    for (const int64_t position : operands_[2].permutation)
      back.push_back(position + std::ssize(operands_[2].loops));
    return Values{
        transpose(tensor::ExpandShapeOp::create(op_, sum.orderedType, product, sum.groups), back)};
  }

  /// On the fragments that one thread holds.
  Lowered ofFragments(bool onTensors, Instruction instruction) {
    if (computeProduct(loopSizes_) > maxInstructions)
      return fail(ErrorKind::Unsupported, "it stands for over {} instructions", maxInstructions);
    const Value tensor = operands_[2].value;
    for (Operand &operand : operands_) {
      if (!operand.keepsOrder())
        return unknownForm();
      if (onTensors)
        operand.value = vector::TransferReadOp::create(
            op_, mlir::VectorType::get(operand.sizes, operand.element()), operand.value,
            origin(operand), std::nullopt);
    }
    for (const int64_t step : llvm::seq(computeProduct(loopSizes_)))
      TRY(accumulate(step, instruction));
    const Operand &sum = operands_[2];
    if (!onTensors)
      return Values{sum.value};
    return vector::TransferWriteOp::create(op_, sum.value, tensor, origin(sum))->getResults();
  }

private:
  /// An operand whose tiles are plain matrices, and the way back.
  struct Tiles {
    Value value;
    llvm::SmallVector<mlir::ReassociationIndices> groups;
    mlir::Type orderedType;
  };

  Value transpose(Value value, const Numbers &permutation) {
    if (llvm::is_sorted(permutation))
      return value;
    const Value empty =
        tensor::EmptyOp::create(op_, applyPermutation(shapeOf(value).getShape(), permutation),
                                shapeOf(value).getElementType());
    return linalg::TransposeOp::create(op_, value, empty, permutation)->getResult(0);
  }

  Result<Tiles> asTiles(const Operand &operand, int64_t rows, int64_t columns) {
    const size_t outer = operand.loops.size();
    Numbers order = counting(0, outer);
    for (const int64_t position : mlir::invertPermutationVector(operand.permutation))
      order.push_back(position + std::ssize(operand.loops));
    const Numbers sizes = pick(operand.sizes, order);

    size_t split = outer;
    int64_t height = 1;
    while (height < rows && split < order.size())
      height *= sizes[split++];
    if (height != rows || computeProduct(operand.innerSizes()) != rows * columns)
      return unknownForm();
    const Value ordered = transpose(operand.value, order);
    Tiles tiles{.orderedType = ordered.getType()};
    for (const int64_t axis : counting(0, outer))
      tiles.groups.push_back({axis});
    tiles.groups.emplace_back(llvm::ArrayRef<int64_t>(counting(outer, split)));
    tiles.groups.emplace_back(llvm::ArrayRef<int64_t>(counting(split, order.size())));
    tiles.value = tensor::CollapseShapeOp::create(op_, ordered, tiles.groups);
    return tiles;
  }

  /// Of the outer loops, and then those of a tile's rows, its columns and its terms.
  mlir::ArrayAttr indexingMaps(bool permutesTiles) {
    const auto m = static_cast<unsigned>(loopSizes_.size());
    const std::array<std::array<unsigned, 2>, 3> innerLoops{
        {{m, m + 2}, {m + 2, m + 1}, {m, m + 1}}};
    llvm::SmallVector<mlir::AffineMap> maps;
    for (const auto [operand, inner] : llvm::zip(operands_, innerLoops)) {
      auto loops = llvm::to_vector_of<unsigned>(operand.loops);
      for (const int64_t axis : permutesTiles ? operand.permutation : counting(0, 2))
        loops.push_back(inner[axis]);
      maps.push_back(mlir::AffineMap::getMultiDimMapWithTargets(m + 3, loops, op_.getContext()));
    }
    return op_.getAffineMapArrayAttr(maps);
  }

  Values origin(const Operand &operand) { return Values(operand.sizes.size(), op_.index(0)); }

  Value fragment(const Operand &operand, const Numbers &indexes) {
    return reshape(op_, vector::ExtractOp::create(op_, operand.value, pick(indexes, operand.loops)),
                   {computeProduct(operand.innerSizes())});
  }

  Result<void> accumulate(int64_t step, Instruction instruction) {
    Numbers indexes(loopSizes_.size());
    for (size_t i = indexes.size(); i-- > 0; step /= loopSizes_[i])
      indexes[i] = step % loopSizes_[i];
    auto &[a, b, c] = operands_;
    const Value left = fragment(a, indexes);
    const Value right = fragment(b, indexes);
    const Value sum = TRY(instruction(left, right, fragment(c, indexes)));
    c.value = vector::InsertOp::create(op_, reshape(op_, sum, c.innerSizes()), c.value,
                                       pick(indexes, c.loops));
    return {};
  }

  IreeOp &op_;
  std::array<Operand, 3> operands_;
  Numbers loopSizes_;
};

llvm::StringRef textOf(IreeOp &op, llvm::StringRef name) {
  const auto attribute = op.attribute<mlir::OpaqueAttr>(name);
  return attribute ? attribute.getAttrData() : "";
}

} // namespace

Lowered lowerInnerTiled(IreeOp &op) {
  const Values ins = op.all("ins");
  llvm::StringRef intrinsic = textOf(op, "kind");
  const bool isPlain =
      (intrinsic.consume_front("mma_layout<") || intrinsic.consume_front("virtual_mma_layout<")) &&
      intrinsic.consume_back(">");
  const bool transposesSum = intrinsic.consume_back(", col_major = true");
  const std::optional<MatrixShape> amds = MatrixShape::named(intrinsic);
  const llvm::StringRef semantics = textOf(op, "semantics");
  const auto unknown =
      fail(ErrorKind::Unsupported,
           "irscope does not know how {} lays out these operands; try a later stage",
           intrinsic.empty() ? "its intrinsic" : intrinsic.str());
  if (!isPlain || (transposesSum && !amds) || ins.size() != 2 || op.all("outs").size() != 1)
    return unknown;
  const bool isSync = intrinsic.starts_with("NV_MMA_SYNC_") && intrinsic.contains("_16x8x16_");
  const bool isWmma = intrinsic.starts_with("NV_WMMA_") && intrinsic.contains("_16x16x16_");
  const bool onTensors = isa<mlir::TensorType>(op["outs"].getType());
  const bool isWhole = semantics.contains("distributed = false");

  Product product(op, {TRY(readOperand(op, 0, ins[0])), TRY(readOperand(op, 1, ins[1])),
                       TRY(readOperand(op, 2, op["outs"]))});
  const bool isDistributed = semantics.contains("distributed = true");
  if (isSync && isDistributed)
    return product.ofFragments(onTensors,
                               [&](Value a, Value b, Value c) { return mmaSync(op, a, b, c); });
  // The two factors are dealt out alike, so swapping them transposes the product.
  if (amds && isDistributed)
    return product.ofFragments(onTensors, [&](Value a, Value b, Value c) {
      return transposesSum ? makeMatrixProduct(op, *amds, b, a, c)
                           : makeMatrixProduct(op, *amds, a, b, c);
    });
  if (!isWhole || !(amds || isSync || (isWmma && onTensors)))
    return unknown;
  const auto [m, n, k] = amds ? std::array{amds->size, amds->size, amds->terms}
                              : std::array<int64_t, 3>{16, isSync ? 8 : 16, 16};
  return onTensors ? product.ofWholeTiles(m, n, k) : product.ofWholeVectors(m, n, k);
}

} // namespace irscope::iree
