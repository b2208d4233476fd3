// TMA: `cp.async.bulk.tensor` and its reductions.

#include "replay/run/emulator/asynchronous/TensorMap.h"
#include "replay/run/emulator/instructions/asynchronous/BulkCopy.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {
namespace {

enum : uint8_t { MapAddress = FirstOwnOperand, FirstCoordinate };

constexpr unsigned tileAlignment = 128;
constexpr unsigned gatheredRows = 4;
/// Repeated, it is a NaN in every float type.
constexpr uint16_t outOfBoundsNan = 0x7ff7;

using Chunk = std::array<std::byte, chunkBytes>;

/// One lane's copy: a box of a tensor, which lies in shared memory row after row.
class Tile {
public:
  Tile(Warp &warp, const Instruction &instruction, unsigned lane);

  const TensorMap &map() const { return map_; }
  bool startsBelowZero() const { return std::ranges::min(starts_) < 0; }
  /// What a chunk of shared memory holds of the tensor.
  unsigned tensorBytesPerChunk() const {
    return map_.element().padded ? 2 * map_.element().bits : chunkBytes;
  }

  /// Calls `visit(shared address, global address, bytes within the tensor)` for each chunk, and
  /// gives the bytes that the box has in the tensor's own packing.
  template <typename Visit> uint32_t forChunks(uint32_t sharedAddress, Visit visit) const {
    if (sharedAddress % tileAlignment != 0)
      Warp::fault(lane_,
                  fmt::format("misaligned tile: the shared address {:#x} is no multiple of {}",
                              sharedAddress, tileAlignment));
    const Swizzle swizzle = map_.swizzle();
    const int64_t step = tensorBytesPerChunk();
    const int64_t rowEnd = int64_t{map_.sizes[0]} * map_.element().bits / 8;
    uint32_t chunks = 0;
    for (uint64_t row = 0; row < rows_; ++row) {
      const std::optional<uint64_t> rowAddress = addressOfRow(row);
      int64_t at = starts_[0] * map_.element().bits / 8;
      for (unsigned chunk = 0; chunk < map_.rowBytes() / chunkBytes; ++chunk, at += step)
        visit(swizzle.apply(sharedAddress + chunkBytes * chunks++), rowAddress.value_or(0) + at,
              rowAddress && at >= 0 ? std::clamp<int64_t>(rowEnd - at, 0, step) : 0);
    }
    return chunks * step;
  }

private:
  unsigned extent(unsigned axis) const {
    return (map_.box[axis] + map_.steps[axis] - 1) / map_.steps[axis];
  }
  /// None for a row outside the tensor.
  std::optional<uint64_t> addressOfRow(uint64_t row) const;

  unsigned lane_;
  TensorMap map_;
  /// Where the box starts in each dimension, or the column and then each of four rows.
  std::array<int64_t, TensorMap::rankLimit> starts_{};
  bool listsRows_;
  uint64_t rows_ = 1;
};

TensorMap mapAt(Warp &warp, unsigned lane, uint64_t address) {
  const auto [window, space] =
      warp.locate(lane, Space::Generic, address, sizeof(TensorMap), 64, Access::Read);
  if (space == Space::Shared || space == Space::Local)
    Warp::fault(lane, fmt::format("a tensor map cannot be used in {} memory", ptx::nameOf(space)));
  const auto &unfenced = warp.asynchronous().unfencedMaps;
  if (const auto written = unfenced.find(address); written != unfenced.end())
    Warp::fault(
        lane,
        fmt::format("missing proxy fence: no `fence.proxy.tensormap::generic.acquire` lies between "
                    "{} and this use of the tensor map",
                    warp.shared().order().describe(written->second, "write")));
  TensorMap map;
  std::memcpy(&map, &window.bytes[address - window.address], sizeof map);
  if (Result<void> usable = map.check(); !usable)
    throw LaneFailure{std::move(usable.error()), lane};
  return map;
}

Tile::Tile(Warp &warp, const Instruction &instruction, unsigned lane)
    : lane_(lane), map_(mapAt(warp, lane, operandOf(warp, instruction, MapAddress, lane))),
      listsRows_((instruction.modes.variant & FourRows) != 0) {
  const size_t coordinates = warp.program().inputsOf(instruction).size() - FirstCoordinate;
  const size_t rank = listsRows_ ? 2 : coordinates;
  if (rank != map_.rank())
    Warp::fault(lane, fmt::format("the copy has {} dimensions, but its tensor map has {}", rank,
                                  map_.rank()));
  for (size_t axis = 0; axis < coordinates; ++axis)
    starts_[axis] =
        static_cast<int32_t>(operandOf(warp, instruction, FirstCoordinate + axis, lane));
  if (starts_[0] * map_.element().bits % (8 * int64_t{tensorBytesPerChunk()}) != 0)
    Warp::fault(
        lane,
        fmt::format(
            "misaligned box: it starts at element {} of a row, which is no multiple of {} bytes in",
            starts_[0], tensorBytesPerChunk()));
  for (unsigned axis = 1; axis < rank; ++axis)
    rows_ *= extent(axis);
  if (rows_ * map_.rowBytes() > warp.shared().blockStride())
    Warp::fault(
        lane, fmt::format("the tensor map's box has {} bytes, more than the block's shared memory",
                          rows_ * map_.rowBytes()));
  if (listsRows_ && std::exchange(rows_, gatheredRows) != 1)
    Warp::fault(lane, "to gather or scatter four rows, the tensor map's box must have one");
}

std::optional<uint64_t> Tile::addressOfRow(uint64_t row) const {
  uint64_t address = map_.address;
  for (unsigned axis = 1; axis < map_.rank(); row /= extent(axis++)) {
    const uint64_t index =
        listsRows_ ? starts_[1 + row] : starts_[axis] + row % extent(axis) * map_.steps[axis];
    if (index >= map_.sizes[axis])
      return std::nullopt;
    address += index * map_.strideBytes[axis - 1];
  }
  return address;
}

void roundToTf32(std::span<std::byte> values) {
  for (size_t at = 0; at < values.size(); at += sizeof(uint32_t)) {
    uint32_t bits = valueAt<uint32_t>(&values[at]);
    if (std::isfinite(std::bit_cast<float>(bits)))
      bits = (bits + 0xfff + (bits >> 13 & 1)) & 0xffffe000;
    std::memcpy(&values[at], &bits, sizeof bits);
  }
}

void load(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const Tile tile(warp, instruction, lane);
    std::array<uint16_t, chunkBytes / 2> fill{};
    fill.fill(tile.map().fillsWithNan != 0 ? outOfBoundsNan : 0);
    Chunk padding{};
    std::fill(padding.begin() + tile.tensorBytesPerChunk(), padding.end(), std::byte{0xff});
    copyToBlocks(warp, instruction, lane, [&](AsynchronousPort &port, uint32_t address) {
      return tile.forChunks(address, [&](uint32_t shared, uint64_t global, size_t bytes) {
        auto values = std::bit_cast<Chunk>(fill);
        if (bytes != 0)
          std::copy_n(port.readGlobal(global, bytes, 1), bytes, values.begin());
        if (tile.map().element().type == Type::Tf32)
          roundToTf32({values.data(), bytes});
        port.writeShared(shared, values, padding.data());
      });
    });
  });
}

void store(Warp &warp, const Instruction &instruction, LaneMask mask) {
  warp.inTurn(mask, [&](unsigned lane) {
    const Tile tile(warp, instruction, lane);
    const TensorMap::Element &element = tile.map().element();
    if (tile.startsBelowZero())
      Warp::fault(lane, "a copy to a tensor cannot start at a negative coordinate");
    if (element.padded || (instruction.scalar != nullptr && element.bits < 16))
      throw LaneFailure{
          {ErrorKind::Unsupported, "the emulator lacks this copy for the tensor map's type"}, lane};
    const Modes modes{.type = element.type == Type::Tf32 ? Type::F32 : element.type,
                      .flushSubnormals = element.flushesSubnormals};
    AsynchronousPort port = portOfBulkGroup(warp, instruction, lane);
    tile.forChunks(operandOf(warp, instruction, SharedAddress, lane),
                   [&](uint32_t shared, uint64_t global, size_t bytes) {
                     if (bytes != 0)
                       port.writeGlobal(global, bytes, port.readShared(shared), instruction.scalar,
                                        modes);
                   });
  });
}

/// Adds the operands of `[map, {coordinates}]`.
void addBox(StatementDecoder &decoder, size_t operand, std::vector<Slot> &operands) {
  const ptx::Operand &box = decoder.operand(operand);
  if (box.kind != ptx::Operand::Kind::Address || box.elements.size() != 2)
    StatementDecoder::refuse("expected a tensor map and coordinates in brackets");
  operands.push_back(decoder.source(box.elements[0], Type::U64));
  const std::vector<ptx::Operand> coordinates = decoder.elements(box.elements[1]);
  const bool listsRows = decoder.has("tile::gather4") || decoder.has("tile::scatter4");
  if (listsRows ? coordinates.size() != 1 + gatheredRows
                : !decoder.has(fmt::format("{}d", coordinates.size())))
    StatementDecoder::refuse("the coordinates do not fit the dimensions");
  for (const ptx::Operand &coordinate : coordinates)
    operands.push_back(decoder.source(coordinate, Type::S32));
  decoder.modes().variant |= listsRows ? FourRows : 0;
}

/// `op [to], [map, {coordinates}], [mbarrier] {, mask} {, cache policy}`.
void decodeLoad(StatementDecoder &decoder) {
  std::vector<Slot> operands = decodeDestinations(decoder, 2);
  addBox(decoder, 1, operands);
  emitAsynchronous(decoder, load, std::move(operands), chunkBytes);
}

/// `op [map, {coordinates}], [from] {, cache policy}`.
void decodeStore(StatementDecoder &decoder) {
  expectOperandsAndHint(decoder, 2);
  std::vector<Slot> operands{addressIn(decoder, 1, Space::Shared), zeroSlot, zeroSlot};
  addBox(decoder, 0, operands);
  emitAsynchronous(decoder, store, std::move(operands)).scalar = reductionNamed(decoder);
}

} // namespace

std::span<const InstructionRow> tensorCopyInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"cp.async.bulk.tensor.global.mbarrier::complete_tx::bytes",
       "1d 2d 3d 4d 5d shared::cta shared::cluster tile tile::gather4 multicast::cluster "
       "cta_group::1 cta_group::2 L2::cache_hint",
       none,
       {decodeLoad}},
      {"cp.async.bulk.tensor.global.shared::cta.bulk_group",
       "1d 2d 3d 4d 5d tile tile::scatter4 L2::cache_hint",
       none,
       {decodeStore}},
      {"cp.reduce.async.bulk.tensor.global.shared::cta.bulk_group",
       "1d 2d 3d 4d 5d tile L2::cache_hint add min max inc dec and or xor",
       none,
       {decodeStore}},
  };
  return rows;
}

} // namespace irscope::emulator
