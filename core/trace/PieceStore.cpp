#include "core/trace/PieceStore.h"

#include "core/support/Parallel.h"
#include "core/trace/Compression.h"
#include "core/trace/Schema.h"

#include <algorithm>

namespace irscope {

void PieceStore::addBlock(std::span<const uint32_t> pieceSizes) {
  uint32_t start = 0;
  for (const uint32_t size : pieceSizes) {
    places_.push_back({static_cast<uint32_t>(blockEnds_.size()), start, size});
    start += size;
  }
  blockEnds_.push_back(places_.size());
}

Result<std::string> PieceStore::load(uint32_t block) const {
  const std::string frame = TRY(guarded(file_, [&]() -> Result<std::string> {
    const std::lock_guard lock(mutex_);
    SQLite::Statement select(database_, "SELECT zstd FROM block WHERE id = ?");
    select.bind(1, block);
    return select.executeStep() ? select.getColumn(0).getString() : "";
  }));
  std::optional<std::string> bytes = decompress(frame);
  size_t size = 0;
  for (PieceId piece = blockEnds_[block - 1]; piece < blockEnds_[block]; ++piece)
    size += places_[piece].size;
  if (!bytes || bytes->size() != size)
    return tl::unexpected(damagedTrace(file_, "a block of text fails its checksum"));
  return std::move(*bytes);
}

Result<PieceStore::Block> PieceStore::cached(uint32_t block) const {
  constexpr size_t keptBytes = 16 << 20;
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, block, &std::pair<uint32_t, Block>::first);
  if (found != recent_.end()) {
    std::rotate(recent_.begin(), found, found + 1);
    return recent_.front().second;
  }
  // Other threads go on meanwhile, and may load the same block.
  lock.unlock();
  Block loaded = std::make_shared<const std::string>(TRY(load(block)));
  lock.lock();
  recent_.emplace_front(block, std::move(loaded));
  size_t kept = 0;
  for (size_t bytes = 0; kept < recent_.size() && bytes < keptBytes; ++kept)
    bytes += recent_[kept].second->size();
  recent_.resize(kept);
  return recent_.front().second;
}

Result<void> PieceStore::append(PieceId piece, std::string &text) const {
  if (piece >= places_.size())
    return tl::unexpected(damagedTrace(file_, "a piece of text is missing"));
  if (const Place place = places_[piece]; place.size > 0)
    text.append(*TRY(cached(place.block)), place.start, place.size);
  return {};
}

Result<void> PieceStore::append(const Unit &unit, std::string &text) const {
  TRY(append(unit.head, text));
  for (const UnitPtr &child : unit.children)
    TRY(append(*child, text));
  return append(unit.tail, text);
}

Result<std::string> PieceStore::read(PieceId piece) const {
  std::string text;
  TRY(append(piece, text));
  return text;
}

Result<std::string> PieceStore::read(const Unit &unit) const {
  std::string text;
  TRY(append(unit, text));
  return text;
}

Result<void> PieceStore::scan(const std::stop_token &stop,
                              const std::function<void(PieceId, std::string_view)> &visit) const {
  return inParallel(blockEnds_.size() - 1, [&](size_t earlier) -> Result<void> {
    if (stop.stop_requested())
      return fail(ErrorKind::Cancelled, "cancelled");
    const std::string bytes = TRY(load(earlier + 1));
    for (PieceId piece = blockEnds_[earlier]; piece < blockEnds_[earlier + 1]; ++piece)
      visit(piece, std::string_view(bytes).substr(places_[piece].start, places_[piece].size));
    return {};
  });
}

} // namespace irscope
