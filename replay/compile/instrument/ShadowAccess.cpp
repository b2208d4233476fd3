// Lanes on their way to and from the emulator's shadow memory.

#include "replay/compile/instrument/TrackingRules.h"

namespace irscope {
namespace {

using llvm::Type;
using llvm::Value;

/// None for the spaces that no code writes.
std::optional<llvm::StringRef> spaceOf(const Value *address) {
  switch (address->getType()->getPointerAddressSpace()) {
  case 0:
    return "";
  case 1:
    return ".global";
  case 3:
    return ".shared";
  case 5:
    return ".local";
  default:
    return std::nullopt;
  }
}

bool isWord(uint64_t bits) {
  return llvm::is_contained({8U, 16U, 32U, 64U}, bits);
}

/// The emulator treats a NaN as LaneBuilder::asInteger and fromInteger do, if it knows the type.
std::string suffixOf(Tracker &tracker, Type *word) {
  const unsigned bits = tracker.maskTypeOf(word)->getBitWidth();
  if (!word->isFloatingPointTy() || !tracker.isSource)
    return fmt::format(".b{}", bits);
  return fmt::format(".{}f{}", word->isBFloatTy() ? "b" : "", bits);
}

/// Calls `visit` with the type and the offset of each scalar, or of each vector whose elements are
/// not words.
void forEachField(const llvm::DataLayout &layout, Type *type, uint64_t byteOffset,
                  llvm::function_ref<void(Type *, uint64_t)> visit) {
  const auto repeat = [&](Type *element, uint64_t count) {
    for (const uint64_t index : llvm::seq(count))
      forEachField(layout, element, byteOffset + index * layout.getTypeAllocSize(element), visit);
  };
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (auto *structure = llvm::dyn_cast<llvm::StructType>(type))
    for (const auto [member, offset] :
         llvm::zip(structure->elements(), layout.getStructLayout(structure)->getMemberOffsets()))
      forEachField(layout, member, byteOffset + offset.getFixedValue(), visit);
  else if (type->isArrayTy())
    repeat(type->getArrayElementType(), type->getArrayNumElements());
  else if (vector && isWord(layout.getTypeSizeInBits(vector->getElementType())))
    repeat(vector->getElementType(), vector->getNumElements());
  else if (!scalarsOf(type).empty())
    visit(type, byteOffset);
}

/// The words that cover a field, with their offsets in it.
llvm::SmallVector<std::pair<Type *, uint64_t>> wordsOf(Tracker &tracker, Type *field) {
  if (!field->isVectorTy() && isWord(tracker.layout.getTypeSizeInBits(field)))
    return {{field, 0}};
  llvm::SmallVector<std::pair<Type *, uint64_t>> words;
  const uint64_t size = tracker.layout.getTypeStoreSize(field);
  for (uint64_t offset = 0; offset < size;) {
    const uint64_t bytes = std::min<uint64_t>(llvm::bit_floor(size - offset), 8);
    words.emplace_back(tracker.getIntNTy(8 * bytes), std::exchange(offset, offset + bytes));
  }
  return words;
}

Value *advanced(Tracker &tracker, Value *address, uint64_t bytes) {
  address = tracker.element(address, 0);
  return bytes == 0 ? address : tracker.CreatePtrAdd(address, tracker.getInt64(bytes));
}

Value *generic(Tracker &tracker, Value *address) {
  return tracker.CreateAddrSpaceCast(tracker.element(address, 0), tracker.getPtrTy());
}

} // namespace

Lanes loadLanes(Tracker &tracker, Type *type, Value *address) {
  const std::optional<llvm::StringRef> space = spaceOf(address);
  if (!space)
    return tracker.cleanLanes(type);
  Lanes lanes;
  forEachField(tracker.layout, type, 0, [&](Type *field, uint64_t fieldOffset) {
    Lanes words;
    for (const auto [word, offset] : wordsOf(tracker, field)) {
      const auto loaded = tracker.pseudo("shadow.ld" + *space + suffixOf(tracker, word),
                                         {tracker.getInt32Ty(), tracker.maskTypeOf(word)},
                                         advanced(tracker, address, fieldOffset + offset), true);
      tracker.allowErasingCall();
      words.push_back({loaded[0], loaded[1], !word->isFloatingPointTy()});
    }
    for (const auto [element, lane] : llvm::enumerate(tracker.cleanLanes(field)))
      lanes.push_back(tracker.slice(words, element * lane.bits(), lane.bits()));
  });
  return lanes;
}

void storeLanes(Tracker &tracker, Type *type, Value *address, const Lanes &lanes) {
  const std::optional<llvm::StringRef> space = spaceOf(address);
  if (!space)
    return;
  llvm::ArrayRef<Lane> rest = lanes;
  forEachField(tracker.layout, type, 0, [&](Type *field, uint64_t fieldOffset) {
    const size_t count = scalarsOf(field).size();
    for (const auto [word, offset] : wordsOf(tracker, field)) {
      const Lane lane = tracker.slice(rest.take_front(count), 8 * offset,
                                      tracker.maskTypeOf(word)->getBitWidth());
      if (!tracker.saysNothing(lane, word))
        tracker.pseudo("shadow.st" + *space + suffixOf(tracker, word), {},
                       {advanced(tracker, address, fieldOffset + offset), lane.cause, lane.mask},
                       true);
    }
    rest = rest.drop_front(count);
  });
}

void fillLanes(Tracker &tracker, Value *address, Value *bytes, const Lane &lane) {
  if (spaceOf(address))
    tracker.pseudo("shadow.fill", {}, {generic(tracker, address), bytes, lane.cause, lane.mask});
}

void saveLanes(Tracker &tracker, Value *address, Value *bytes) {
  tracker.pseudo("shadow.save", {},
                 {spaceOf(address) ? generic(tracker, address) : tracker.getInt64(0), bytes});
}

void restoreLanes(Tracker &tracker, Value *address) {
  tracker.pseudo("shadow.restore", {}, generic(tracker, address));
}

} // namespace irscope
