#include "replay/compile/lowering/Contractions.h"

#include "replay/compile/Spelling.h"
#include "replay/compile/lowering/Expansions.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

using mlir::Operation;

/// MLIR unrolls a contraction, and ptxas takes 15 s over one of 16 by 16 by 16.
constexpr int64_t maxUnrolledProducts = 512;

constexpr std::string_view contractionText = R"(
  func.func @contract(%p0: {a}, %p1: {b}, %start: {sum}) -> {sum} {{
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %terms = arith.constant {terms} : index
    {spills}
    %total = scf.for %k = %zero to %terms step %one iter_args(%part = %start) -> {sum} {{
      {reads}
      %next = "vector.contract"(%slice0, %slice1, %part) {attributes} : ({slices}{sum}) -> {sum}
      scf.yield %next : {sum}
    }}
    return %total : {sum}
  }})";

mlir::VectorType typeOf(Operation *contraction, unsigned operand) {
  return mlir::dyn_cast<mlir::VectorType>(contraction->getOperand(operand).getType());
}

mlir::AffineMap mapOf(Operation *contraction, unsigned operand) {
  const auto maps = contraction->getAttrOfType<mlir::ArrayAttr>("indexing_maps");
  return mlir::cast<mlir::AffineMapAttr>(maps[operand]).getValue();
}

bool isMasked(Operation *contraction) {
  return contraction->getParentOp()->getName().getStringRef() == "vector.mask";
}

/// The sizes of the dimensions. Empty for a contraction that is small, is masked, or whose operands
/// have no plain form in memory.
llvm::SmallVector<int64_t> sizesIfLarge(Operation *contraction) {
  llvm::SmallVector<int64_t> sizes(mapOf(contraction, 0).getNumDims(), 1);
  for (const unsigned operand : {0, 1}) {
    const mlir::VectorType type = typeOf(contraction, operand);
    if (type.isScalable() || type.getElementType().isIndex() || type.getElementTypeBitWidth() < 8)
      return {};
    for (const auto [place, size] : llvm::enumerate(type.getShape()))
      sizes[mapOf(contraction, operand).getDimPosition(place)] = size;
  }
  if (llvm::product_of(sizes) <= maxUnrolledProducts || isMasked(contraction))
    return {};
  return sizes;
}

/// A loop over the first reduced dimension that is longer than 1, where the contraction needs one.
std::optional<std::string> loopOverTerms(Operation *contraction) {
  const llvm::SmallVector<int64_t> sizes = sizesIfLarge(contraction);
  unsigned axis = 0;
  while (axis < sizes.size() && (sizes[axis] == 1 || mapOf(contraction, 2).isFunctionOfDim(axis)))
    ++axis;
  if (axis == sizes.size())
    return std::nullopt;

  std::string spills, reads, slices;
  for (const unsigned operand : {0, 1}) {
    const mlir::VectorType type = typeOf(contraction, operand);
    llvm::SmallVector<int64_t> shape(type.getShape());
    std::vector<llvm::StringRef> indices(shape.size(), "%zero");
    const std::string memref = spelling(mlir::MemRefType::get(shape, type.getElementType()));
    spills += fmt::format("%memory{0} = memref.alloca() : {1}\n"
                          "vector.store %p{0}, %memory{0}[{2}] : {1}, {3}\n",
                          operand, memref, llvm::join(indices, ", "), spelling(type));
    if (const auto place =
            mapOf(contraction, operand)
                .getResultPosition(mlir::getAffineDimExpr(axis, type.getContext()))) {
      shape[*place] = 1;
      indices[*place] = "%k";
    }
    const std::string slice = spelling(mlir::VectorType::get(shape, type.getElementType()));
    reads += fmt::format("%slice{0} = vector.load %memory{0}[{1}] : {2}, {3}\n", operand,
                         llvm::join(indices, ", "), memref, slice);
    slices += slice + ", ";
  }
  return fmt::format(contractionText, fmt::arg("a", spelling(typeOf(contraction, 0))),
                     fmt::arg("b", spelling(typeOf(contraction, 1))),
                     fmt::arg("sum", spelling(contraction->getResult(0).getType())),
                     fmt::arg("terms", sizes[axis]), fmt::arg("spills", spills),
                     fmt::arg("reads", reads), fmt::arg("slices", slices),
                     fmt::arg("attributes", spelling(contraction->getAttrDictionary())));
}

/// MLIR lowers only a contraction whose operands have the elements of its result.
void widenOperands(Operation *contraction) {
  const mlir::Type element = mlir::getElementTypeOrSelf(contraction->getResult(0));
  mlir::OpBuilder builder(isMasked(contraction) ? contraction->getParentOp() : contraction);
  const mlir::StringAttr extension =
      builder.getStringAttr(element.isFloat() ? "arith.extf" : "arith.extsi");
  builder.getContext()->getOrLoadDialect("arith");
  for (const unsigned operand : {0, 1}) {
    const mlir::VectorType type = typeOf(contraction, operand);
    if (type.getElementType() != element)
      contraction->setOperand(operand, builder
                                           .create(contraction->getLoc(), extension,
                                                   contraction->getOperand(operand),
                                                   type.cloneWith(std::nullopt, element))
                                           ->getResult(0));
  }
}

/// Whether `linalg.contract` can say the same: a sum, each dimension of which has two operands.
bool isPlainProduct(Operation *contraction) {
  const mlir::Attribute kind = contraction->getAttr("kind");
  if (!typeOf(contraction, 2) || (kind && spelling(kind) != "#vector.kind<add>"))
    return false;
  return llvm::all_of(llvm::seq(mapOf(contraction, 0).getNumDims()), [&](unsigned axis) {
    return llvm::count_if(llvm::seq(3U), [&](unsigned operand) {
             return mapOf(contraction, operand).isFunctionOfDim(axis);
           }) >= 2;
  });
}

/// Puts an operand into `%view<operand>`, which is part `%warp` of a new buffer.
constexpr std::string_view partText = R"(
  %all{n} = memref.alloc() {{{mark}}} : memref<{count}x{shape}>
  %view{n} = memref.subview %all{n}[%warp, {zeros}] [1, {sizes}] [1, {ones}]
      : memref<{count}x{shape}> to {view}
  vector.transfer_write %p{n}, %view{n}[{start}] : vector<{shape}>, {view}
)";

constexpr std::string_view inMemoryText = R"(
  func.func @contract(%p0: {a}, %p1: {b}, %p2: {sum}) -> {sum} {{
    %zero = arith.constant 0 : index
    %warp = {warp} : index
    {parts}
    linalg.contract indexing_maps = {maps}
        ins(%view0, %view1 : {view0}, {view1}) outs(%view2 : {view2})
    %total = vector.load %view2[{start}] : {view2}, {sum}
    return %total : {sum}
  }})";

} // namespace

Result<void> prepareContractions(MlirSession &session, mlir::ModuleOp module) {
  // One with several reduced dimensions may still be large after a turn.
  for (bool rolled = true; std::exchange(rolled, false);)
    for (Operation *contraction : allNamed(module, "vector.contract"))
      if (const std::optional<std::string> loop = loopOverTerms(contraction)) {
        TRY(replaceByBody(session, contraction, *loop));
        rolled = true;
      }
  for (Operation *contraction : allNamed(module, "vector.contract"))
    widenOperands(contraction);
  return {};
}

Result<void> contractInMemory(MlirSession &session, Operation *contraction, int64_t warps,
                              std::string_view mark) {
  if (sizesIfLarge(contraction).empty() || !isPlainProduct(contraction))
    return {};
  std::string parts, start;
  std::vector<std::string> views;
  for (const unsigned operand : {0, 1, 2}) {
    const mlir::VectorType type = typeOf(contraction, operand);
    const auto each = [&](llvm::StringRef word) {
      return llvm::join(std::vector(type.getRank(), word), ", ");
    };
    const auto list = [](llvm::ArrayRef<int64_t> numbers) {
      return llvm::join(llvm::map_range(numbers, llvm::itostr), ", ");
    };
    const std::string shape = llvm::StringRef(spelling(type)).split('<').second.drop_back().str();
    views.push_back(fmt::format("memref<{}, strided<[{}], offset: ?>>", shape,
                                list(mlir::computeStrides(type.getShape()))));
    start = each("%zero");
    parts += fmt::format(partText, fmt::arg("n", operand), fmt::arg("mark", mark),
                         fmt::arg("count", warps), fmt::arg("shape", shape),
                         fmt::arg("zeros", each("0")), fmt::arg("sizes", list(type.getShape())),
                         fmt::arg("ones", each("1")), fmt::arg("view", views.back()),
                         fmt::arg("start", start));
  }
  return replaceByBody(
      session, contraction,
      fmt::format(inMemoryText, fmt::arg("a", spelling(typeOf(contraction, 0))),
                  fmt::arg("b", spelling(typeOf(contraction, 1))),
                  fmt::arg("sum", spelling(typeOf(contraction, 2))),
                  fmt::arg("warp", warps == 1 ? "arith.constant 0" : "gpu.subgroup_id"),
                  fmt::arg("parts", parts),
                  fmt::arg("maps", spelling(contraction->getAttr("indexing_maps"))),
                  fmt::arg("view0", views[0]), fmt::arg("view1", views[1]),
                  fmt::arg("view2", views[2]), fmt::arg("start", start)));
}

} // namespace irscope
