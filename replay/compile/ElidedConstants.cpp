#include "replay/compile/ElidedConstants.h"

#include "replay/bundle/ArrayRecipe.h"
#include "replay/compile/Spelling.h"

#include <llvm/Support/xxhash.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Operation.h>

namespace irscope {
namespace {

/// A few bytes of a log can ask for any size.
constexpr size_t mostFilledBytes = size_t{1} << 30;
/// Apart from the small seeds that arguments are given.
constexpr uint64_t constantSeed = UINT64_MAX;

/// All that a printer elides bear one name, to which each further parse in a context adds a number.
uint64_t seedOf(llvm::StringRef resource) {
  return resource.starts_with("__elided__") ? constantSeed : llvm::xxh3_64bits(resource);
}

Result<mlir::Attribute> seededValues(mlir::DenseResourceElementsAttr constant, size_t &spareBytes) {
  const mlir::ShapedType type = constant.getType();
  const std::string name = spelling(type.getElementType());
  const std::optional<ElementType> element = parseElementType(name);
  const std::optional<size_t> bytes = element ? byteCount(type.getShape(), *element) : std::nullopt;
  if (!bytes || *bytes > spareBytes)
    return fail(ErrorKind::Unsupported,
                "the log leaves out the data of a constant, and irscope cannot make up {}: log "
                "without --mlir-elide-elementsattrs-if-larger",
                element ? fmt::format("more than {} MiB", mostFilledBytes >> 20)
                        : name + " values");
  spareBytes -= *bytes;

  const int64_t count = type.getNumElements();
  const Array array =
      makeArray(defaultRecipe(*element, {count}), seedOf(constant.getRawHandle().getKey()), count);
  const llvm::ArrayRef data(reinterpret_cast<const char *>(array.bytes.data()), array.bytes.size());
  // MLIR packs its raw i1 data into bits.
  if (element == ElementType::I1)
    return mlir::DenseElementsAttr::get(type, llvm::SmallVector<bool>(data.begin(), data.end()));
  return mlir::DenseElementsAttr::getFromRawBuffer(type, data);
}

} // namespace

Result<void> fillElidedConstants(mlir::Operation *root, Caveats &caveats) {
  Result<void> outcome;
  bool filled = false;
  size_t spareBytes = mostFilledBytes;
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::DenseResourceElementsAttr constant) -> mlir::Attribute {
    if (constant.getRawHandle().getBlob())
      return constant;
    filled = true;
    const Result<mlir::Attribute> values = seededValues(constant, spareBytes);
    if (!values)
      outcome = tl::unexpected(values.error());
    return values.value_or(constant);
  });
  replacer.recursivelyReplaceElementsIn(root);
  if (filled)
    addCaveat(
        caveats,
        {CaveatKind::MadeUpConstants,
         "the log leaves out the data of constants, so they hold seeded random values (log without "
         "--mlir-elide-elementsattrs-if-larger and --mlir-elide-resource-strings-if-larger)"});
  return outcome;
}

} // namespace irscope
