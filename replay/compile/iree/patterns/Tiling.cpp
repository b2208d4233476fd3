#include "replay/compile/iree/patterns/Tiling.h"

#include "replay/compile/syntax/Rule.h"
#include "replay/compile/syntax/StageTokens.h"
#include "replay/compile/syntax/Types.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace irscope::iree {
namespace {

using namespace syntax;

/// Far above any register file, and far from overflow.
constexpr int64_t maxTileSize = 1 << 20;

llvm::StringRef textOf(mlir::Attribute encoding) {
  const auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueAttr>(encoding);
  return opaque && opaque.getDialectNamespace() == "iree_encoding" ? opaque.getAttrData() : "";
}

tl::unexpected<Error> refuse(std::string_view what) {
  return fail(ErrorKind::Unsupported,
              "irscope does not know a layout with {}; try a stage after "
              "iree-codegen-materialize-device-encoding has run on every dispatch",
              what);
}

/// The `encoding_info` of `layout<[#resolver<configuration = {encoding_info = {...}}>]>`. Null
/// where the layout changes nothing.
Result<mlir::DictionaryAttr> infoOf(mlir::Attribute layout) {
  const std::vector<Token> tokens = lexMlir(textOf(layout));
  Tokens resolver = tokens;
  if (const Tokens list = parametersOf(tokens); tokens[0].is("layout") && list.size() > 2) {
    const std::vector<Tokens> targets = splitAtCommas(list.subspan(1, list.size() - 2));
    if (!llvm::all_equal(llvm::map_range(targets, spell)))
      return refuse("other tiles for each device");
    resolver = targets.front();
  }
  if (resolver.empty() || resolver[0].text.find("identity") != std::string_view::npos)
    return mlir::DictionaryAttr();
  if (resolver[0].text.ends_with("padding")) {
    const bool addsNothing = llvm::all_of(parametersOf(resolver), [](const Token &token) {
      return token.kind != TokenKind::Word && !token.is("?") && numberOf(token).value_or(0) == 0;
    });
    return addsNothing ? Result<mlir::DictionaryAttr>() : refuse("padded rows");
  }
  const Tokens entry(std::ranges::find(resolver, "encoding_info", &Token::text), resolver.end());
  const Tokens value = entry.subspan(std::min<size_t>(2, entry.size()));
  const Tokens fields = value.subspan(value.empty() ? 0 : 1);
  const std::string text = "{" + spell(fields.first(findOutsideBrackets(fields, "}"))) + "}";
  const auto info = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(
      mlir::parseAttribute(text, layout.getContext()));
  if (!info || info.empty())
    return refuse("no `encoding_info`");
  return info;
}

bool areDistinctAxes(const Numbers &axes, int64_t rank) {
  return llvm::all_of(
      axes, [&](int64_t axis) { return axis >= 0 && axis < rank && llvm::count(axes, axis) == 1; });
}

Value emptyTensor(Emitter &emit, const SizedType &type) {
  return tensor::EmptyOp::create(emit, type.tensor(), type.dynamicSizes());
}

} // namespace

Result<Tiling> Tiling::of(mlir::Attribute encoding, int64_t rank) {
  Tiling tiling;
  const mlir::DictionaryAttr info = isResolved(encoding) ? TRY(infoOf(encoding)) : nullptr;
  if (!info)
    return tiling;
  for (const mlir::NamedAttribute field : info) {
    const Numbers numbers = IreeOp::numbersIn(field.getValue());
    if (field.getName() == "innerDimsPos")
      tiling.tiledAxes_ = numbers;
    else if (field.getName() == "innerTileSizes")
      tiling.tileSizes_ = numbers;
    else if (field.getName() == "outerDimsPerm")
      tiling.outerOrder_ = numbers;
    else if (field.getName() != "scalableTiles" || llvm::any_of(numbers, std::identity()))
      return refuse(fmt::format("`{}`", field.getName().str()));
  }
  if (!areDistinctAxes(tiling.tiledAxes_, rank) || !areDistinctAxes(tiling.outerOrder_, rank) ||
      (!tiling.outerOrder_.empty() && std::ssize(tiling.outerOrder_) != rank) ||
      tiling.tileSizes_.size() != tiling.tiledAxes_.size())
    return refuse("tiles that do not fit the tensor's rank");
  if (llvm::any_of(tiling.tileSizes_, [](int64_t size) { return size < 1 || size > maxTileSize; }))
    return refuse("tiles of no fixed size");
  return tiling;
}

bool Tiling::isResolved(mlir::Attribute encoding) {
  return isAmongNames(textOf(encoding), "layout<* padding<* identity");
}

bool Tiling::isRowMajor() const {
  return tiledAxes_.empty() && llvm::is_sorted(outerOrder_);
}

bool Tiling::mayPad(llvm::ArrayRef<int64_t> shape) const {
  for (const auto [axis, tile] : llvm::zip(tiledAxes_, tileSizes_))
    if (mlir::ShapedType::isDynamic(shape[axis]) ? tile != 1 : shape[axis] % tile != 0)
      return true;
  return false;
}

SizedType Tiling::packedType(Emitter &emit, const SizedType &type) const {
  llvm::SmallVector<mlir::OpFoldResult> sizes = type.sizes();
  for (const auto [axis, tile] : llvm::zip(tiledAxes_, tileSizes_)) {
    if (const auto size = dyn_cast<Value>(sizes[axis]))
      sizes[axis] = emit.fold<arith::CeilDivUIOp>(size, emit.index(tile));
    else
      sizes[axis] = emit.getIndexAttr(llvm::divideCeilSigned(type.tensor().getDimSize(axis), tile));
  }
  if (!outerOrder_.empty())
    mlir::applyPermutationToVector(sizes, outerOrder_);
  auto [shape, dynamicSizes] = mlir::decomposeMixedValues(sizes);
  shape.append(tileSizes_);
  return *SizedType::of(type.tensor().clone(shape), dynamicSizes);
}

Value Tiling::pack(Emitter &emit, Value tensor, const SizedType &type) const {
  if (isRowMajor())
    return tensor;
  std::optional<Value> padding;
  if (mayPad(type.tensor().getShape()))
    padding = arith::ConstantOp::create(emit, emit.getZeroAttr(type.tensor().getElementType()));
  return linalg::PackOp::create(emit, tensor, emptyTensor(emit, packedType(emit, type)), tiledAxes_,
                                mlir::getAsIndexOpFoldResult(emit.getContext(), tileSizes_),
                                padding, outerOrder_)
      ->getResult(0);
}

Value Tiling::unpack(Emitter &emit, Value packed, const SizedType &type) const {
  if (isRowMajor())
    return packed;
  return linalg::UnPackOp::create(emit, packed, emptyTensor(emit, type), tiledAxes_,
                                  mlir::getAsIndexOpFoldResult(emit.getContext(), tileSizes_),
                                  outerOrder_)
      ->getResult(0);
}

} // namespace irscope::iree
