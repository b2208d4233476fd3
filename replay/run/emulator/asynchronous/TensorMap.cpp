#include "replay/run/emulator/asynchronous/TensorMap.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using ptx::Type;

/// By `.elemtype`.
constexpr TensorMap::Element elements[] = {
    {Type::U8, 8},
    {Type::U16, 16},
    {Type::U32, 32},
    {Type::S32, 32},
    {Type::U64, 64},
    {Type::S64, 64},
    {Type::F16, 16},
    {Type::F32, 32},
    {Type::F32, 32, false, true},
    {Type::F64, 64},
    {Type::Bf16, 16},
    {Type::Tf32, 32},
    {Type::Tf32, 32, false, true},
    {Type::None, 4},
    {Type::None, 4, true},
    {Type::None, 6, true},
};
/// The `.elemtype` of each CUtensorMapDataType.
constexpr uint32_t elementTypes[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, 11, 12, 13, 14, 15};

constexpr uint32_t widestSwizzle = 3;
constexpr uint32_t flippingAtomicity = 2;
constexpr uint32_t boxLimit = 256;
constexpr uint32_t stepLimit = 8;

} // namespace

Result<void> TensorMap::check() const {
  if (lastDimension >= rankLimit || elementType >= std::size(elements) || interleave > 2 ||
      swizzleMode > 4 || swizzleAtomicity > 3 || fillsWithNan > 1)
    return fail(ErrorKind::Fault, "these bytes are no tensor map");
  if (interleave != 0 || swizzleMode > widestSwizzle || swizzleAtomicity == flippingAtomicity)
    return fail(ErrorKind::Unsupported,
                "the emulator lacks tensor maps that interleave, flip, or swizzle 96 bytes");
  if (address % chunkBytes != 0)
    return fail(ErrorKind::Fault, "the tensor's address {:#x} is no multiple of 16", address);
  for (unsigned axis = 0; axis < rank(); ++axis) {
    if (box[axis] == 0 || box[axis] > boxLimit || steps[axis] == 0 || steps[axis] > stepLimit)
      return fail(ErrorKind::Fault, "the tensor map's box has size {} and step {} in dimension {}",
                  box[axis], steps[axis], axis);
    if (axis > 0 && strideBytes[axis - 1] % chunkBytes != 0)
      return fail(ErrorKind::Fault,
                  "the tensor's stride of {} bytes in dimension {} is no multiple of 16",
                  strideBytes[axis - 1], axis);
  }
  if (box[0] * (element().padded ? 8 : element().bits) % (8 * chunkBytes) != 0 ||
      (swizzleMode != 0 && rowBytes() > swizzle().rowBytes))
    return fail(ErrorKind::Fault,
                "a row of the tensor map's box has {} bytes, which is no multiple of 16 or wider "
                "than its swizzle",
                rowBytes());
  if (swizzleMode != 0 && rank() > 1 && rowBytes() != swizzle().rowBytes)
    return fail(ErrorKind::Unsupported,
                "the emulator lacks boxes that are narrower than their swizzle");
  return {};
}

const TensorMap::Element &TensorMap::element() const {
  return elements[elementType];
}

Swizzle TensorMap::swizzle() const {
  const bool widePieces = swizzleMode == widestSwizzle && swizzleAtomicity != 0;
  return {chunkBytes << swizzleMode, !widePieces ? chunkBytes : swizzleAtomicity == 1 ? 32 : 64};
}

unsigned TensorMap::rowBytes() const {
  return element().padded ? box[0] : box[0] * element().bits / 8;
}

Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request) {
  const size_t rank = request.sizes.size();
  if (rank == 0 || rank > TensorMap::rankLimit || request.dataType >= std::size(elementTypes))
    return fail(ErrorKind::Fault, "no tensor map has rank {} and data type {}", rank,
                request.dataType);
  // The driver's enumeration goes on from the widest swizzle with its atomicities.
  const uint32_t swizzleMode = std::min(request.swizzle, widestSwizzle);
  TensorMap map{.address = request.address,
                .lastDimension = static_cast<uint32_t>(rank - 1),
                .elementType = elementTypes[request.dataType],
                .interleave = request.interleave,
                .swizzleMode = swizzleMode,
                .swizzleAtomicity = request.swizzle - swizzleMode,
                .fillsWithNan = request.outOfBoundsFill};
  for (size_t axis = 0; axis < rank; ++axis) {
    if (request.sizes[axis] == 0 || request.sizes[axis] >> 32 != 0)
      return fail(ErrorKind::Fault, "no tensor map has size {} in dimension {}",
                  request.sizes[axis], axis);
    map.sizes[axis] = request.sizes[axis];
    map.box[axis] = request.box[axis];
    map.steps[axis] = 1;
    if (axis > 0)
      map.strideBytes[axis - 1] = request.strideBytes[axis - 1];
  }
  TRY(map.check());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(&map, 1));
  return std::vector(bytes.begin(), bytes.end());
}

} // namespace irscope::emulator
