#include "replay/compile/ElidedConstants.h"

#include "replay/bundle/ArrayRecipe.h"
#include "replay/bundle/Numbers.h"
#include "replay/compile/Spelling.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Operation.h>

#include <cmath>
#include <map>

namespace irscope {
namespace {

/// A few bytes of a log can ask for any size.
constexpr size_t mostFilledBytes = size_t{1} << 30;

thread_local std::map<std::string, SuppliedConstant, std::less<>> supplied;

/// The part of a constant that a resource stands for.
struct Part {
  SuppliedConstant constant;
  /// None for all of it.
  std::optional<uint64_t> byteOffset;
};

/// One that was not supplied has only its name.
Part partNamed(llvm::StringRef resource) {
  const auto find = [](llvm::StringRef name) -> std::optional<Part> {
    if (const auto whole = supplied.find(name); whole != supplied.end())
      return Part{whole->second};
    const auto [parameter, digits] = name.rsplit('@');
    const std::optional<uint64_t> offset = parseNumber<uint64_t>(digits);
    if (!name.starts_with(parameterPrefix) || !offset)
      return std::nullopt;
    const auto known = supplied.find(parameter);
    return Part{known != supplied.end() ? known->second : SuppliedConstant{parameter.str()},
                offset};
  };
  if (std::optional<Part> part = find(resource))
    return *part;
  // Each further parse in a context adds a number to a name. A parameter's own may end in one.
  const llvm::StringRef plain = resource.rsplit('_').first;
  if (std::optional<Part> part = find(plain);
      part && (part->byteOffset || !plain.starts_with(parameterPrefix)))
    return *part;
  return {{resource.starts_with("__elided__") ? "__elided__" : resource.str()}};
}

/// Like trained weights, these keep the size of what flows through a deep model. A vector is
/// positive, since it may be a variance.
ArrayRecipe likeWeights(ArrayRecipe recipe) {
  if (!isFloat(recipe.type))
    return recipe;
  double count = 1;
  for (const int64_t size : recipe.shape)
    count *= static_cast<double>(size);
  // Which axis a product sums over is unknown, so the matrix is taken for a square.
  const double bound = std::sqrt(3 / std::sqrt(count));
  const bool isVector =
      std::ranges::count_if(recipe.shape, [](int64_t size) { return size > 1; }) < 2;
  recipe.values = isVector ? FloatRange{0.125, 1} : FloatRange{-bound, bound};
  return recipe;
}

class Filler {
public:
  explicit Filler(Caveats &caveats) : caveats_(caveats) {}

  Result<mlir::Attribute> valuesOf(mlir::DenseResourceElementsAttr resource) {
    const mlir::ShapedType type = resource.getType();
    const Part part = partNamed(resource.getRawHandle().getKey());
    if (!part.constant.literal.empty())
      return parse(part.constant.literal, type);

    const std::string element = spelling(type.getElementType());
    const std::optional<size_t> size = sizeOf(type);
    if (!size)
      return fail(
          ErrorKind::Unsupported,
          "the stage lacks the data of a constant, and irscope cannot fill in {} values: log "
          "without --mlir-elide-elementsattrs-if-larger",
          element);
    if (*size > spareBytes_ || part.byteOffset > mostFilledBytes)
      return tooLarge();
    spareBytes_ -= *size;
    const bool isReal = part.constant.bytes || !part.constant.file.empty();
    const std::string bytes = TRY(isReal ? read(part, *size, type) : makeUp(part, *size, type));
    // MLIR packs its raw i1 data into bits.
    if (type.getElementType().isInteger(1))
      return mlir::DenseElementsAttr::get(type,
                                          llvm::SmallVector<bool>(bytes.begin(), bytes.end()));
    return mlir::DenseElementsAttr::getFromRawBuffer(type, {bytes.data(), bytes.size()});
  }

private:
  static tl::unexpected<Error> tooLarge() {
    return fail(
        ErrorKind::Unsupported,
        "the stage lacks the data of its constants, and irscope cannot fill in more than {} "
        "MiB: replay one dispatch or function, with --entry",
        mostFilledBytes >> 20);
  }

  /// None unless each element takes whole bytes, as an i1 does.
  static std::optional<size_t> sizeOf(mlir::ShapedType type) {
    const auto complex = llvm::dyn_cast<mlir::ComplexType>(type.getElementType());
    const mlir::Type scalar = complex ? complex.getElementType() : type.getElementType();
    const size_t bits = scalar.isIndex()        ? 64
                        : scalar.isInteger(1)   ? 8
                        : scalar.isIntOrFloat() ? scalar.getIntOrFloatBitWidth()
                                                : 0;
    if (bits == 0 || bits % 8 != 0)
      return std::nullopt;
    return llvm::SaturatingMultiply(byteCount(type.getShape(), ElementType::I8).value_or(SIZE_MAX),
                                    bits / (complex ? 4 : 8));
  }

  static Result<mlir::Attribute> parse(const std::string &literal, mlir::ShapedType type) {
    auto values = llvm::dyn_cast_if_present<mlir::DenseIntOrFPElementsAttr>(
        mlir::parseAttribute(literal, type.getContext()));
    const mlir::Type element = type.getElementType();
    if (!values || values.size() != type.getNumElements() ||
        (values.getElementType() != element &&
         !(values.getElementType().isInteger() &&
           element.isInteger(values.getElementType().getIntOrFloatBitWidth()))))
      return fail(ErrorKind::Unsupported, "cannot read the input's constant of type {}",
                  spelling(type));
    return mlir::DenseElementsAttr::getFromRawBuffer(type, values.getRawData());
  }

  static Result<std::string> read(const Part &part, size_t size, mlir::ShapedType type) {
    const SuppliedConstant &constant = part.constant;
    const uint64_t offset = part.byteOffset.value_or(0);
    if (llvm::StringRef name = constant.name;
        part.byteOffset ? offset + size > constant.byteCount : size != constant.byteCount) {
      if (name.consume_front(parameterPrefix))
        return fail(ErrorKind::BadInput, "--parameters: {} has {} bytes, and the stage reads {}",
                    name.ltrim(':').str(), constant.byteCount, offset + size);
      return fail(ErrorKind::Unsupported, "a constant of type {} has {} bytes of data",
                  spelling(type), constant.byteCount);
    }
    if (!constant.bytes) {
      const auto slice = llvm::MemoryBuffer::getFileSlice(
          constant.file, size, constant.fileOffset + offset, /*IsVolatile=*/true);
      if (!slice)
        return fail(ErrorKind::BadInput, "cannot read {}: {}", constant.file,
                    slice.getError().message());
      return (*slice)->getBuffer().str();
    }
    const std::string &pattern = *constant.bytes;
    std::string bytes = pattern.substr(offset % pattern.size(), size);
    while (bytes.size() < size)
      bytes.append(pattern, 0, size - bytes.size());
    return bytes;
  }

  Result<std::string> makeUp(const Part &part, size_t size, mlir::ShapedType type) {
    const SuppliedConstant &constant = part.constant;
    const std::string element = spelling(type.getElementType());
    Result<ArrayRecipe> recipe = parseRecipe(constant.madeUpType);
    if (const std::optional<ElementType> own = parseElementType(element); !recipe && own)
      recipe = defaultRecipe(*own, type.getShape());
    if (!recipe)
      return fail(
          ErrorKind::Unsupported,
          "the log leaves out the data of a constant, and irscope cannot make up {} values: "
          "give the source with --input, or log without --mlir-elide-elementsattrs-if-larger",
          element);

    addCaveat(caveats_,
              {CaveatKind::MadeUpConstants,
               constant.name.starts_with(parameterPrefix)
                   ? "no file holds some of the program's parameters, so they have seeded random "
                     "values (give the files with --parameters [SCOPE=]FILE)"
                   : "the log leaves out the data of constants, so they hold seeded random values "
                     "(give the source with --input, or log without "
                     "--mlir-elide-elementsattrs-if-larger and "
                     "--mlir-elide-resource-strings-if-larger)"});
    // Each element depends only on its position, so any part of the stream can be had.
    ArrayRecipe stream = likeWeights(std::move(*recipe));
    const uint64_t offset = part.byteOffset.value_or(0);
    stream.shape = {
        static_cast<int64_t>(llvm::divideCeil(offset + size, sizeInBytes(stream.type)))};
    const Array array = makeArray(stream, llvm::xxh3_64bits(constant.name), /*stream=*/0);
    return std::string(reinterpret_cast<const char *>(array.bytes.data()) + offset, size);
  }

  Caveats &caveats_;
  size_t spareBytes_ = mostFilledBytes;
};

} // namespace

SuppliedConstantsScope::SuppliedConstantsScope(std::vector<SuppliedConstant> constants) {
  for (SuppliedConstant &constant : constants)
    supplied.emplace(std::string(constant.name), std::move(constant));
}

SuppliedConstantsScope::~SuppliedConstantsScope() {
  supplied.clear();
}

Result<void> fillElidedConstants(mlir::Operation *root, Caveats &caveats) {
  Result<void> outcome;
  Filler filler(caveats);
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::DenseResourceElementsAttr constant) -> mlir::Attribute {
    if (constant.getRawHandle().getBlob() || !outcome)
      return constant;
    const Result<mlir::Attribute> values = filler.valuesOf(constant);
    if (!values)
      outcome = tl::unexpected(values.error());
    return values.value_or(constant);
  });
  replacer.recursivelyReplaceElementsIn(root);
  return outcome;
}

} // namespace irscope
