#include "core/trace/PieceWriter.h"

#include "core/trace/Compression.h"
#include "core/trace/Schema.h"

#include <utility>

namespace irscope {
namespace {

constexpr size_t blockBytes = 1 << 20;
constexpr size_t maxBlocksUnderWay = 4;

} // namespace

Result<PieceId> PieceWriter::add(std::string_view bytes) {
  if (bytes.empty())
    return 0;
  const auto [entry, isNew] =
      known_.try_emplace(ContentHash::of(bytes), index_.pieceSizes.size() + 1);
  return isNew ? addAnyway(bytes) : entry->second;
}

Result<PieceId> PieceWriter::addAnyway(std::string_view bytes) {
  if (bytes.empty())
    return 0;
  index_.pieceSizes.push_back(bytes.size());
  openBlock_.reserve(blockBytes + blockBytes / 8);
  openBlock_ += bytes;
  if (openBlock_.size() >= blockBytes) {
    // Several copies of one huge constant would take more memory than all else.
    const bool isHuge = openBlock_.size() > 32 * blockBytes;
    closeBlock();
    TRY(writeBlocks(isHuge ? 0 : maxBlocksUnderWay));
  }
  return index_.pieceSizes.size();
}

void PieceWriter::closeBlock() {
  addBlock(std::span(index_.pieceSizes).subspan(count() - 1));
  index_.blockEnds.push_back(index_.pieceSizes.size());
  frames_.push_back(std::async(
      std::launch::async, [block = std::exchange(openBlock_, {})] { return compress(block); }));
}

Result<void> PieceWriter::writeBlocks(size_t leftOver) {
  return guarded(file_, [&]() -> Result<void> {
    for (; frames_.size() > leftOver; frames_.pop_front()) {
      const std::string frame = frames_.front().get();
      SQLite::Statement insert(database_, "INSERT INTO block VALUES(NULL, ?)");
      insert.bindNoCopy(1, frame.data(), static_cast<int>(frame.size()));
      insert.exec();
    }
    return {};
  });
}

Result<void> PieceWriter::flush() {
  if (!openBlock_.empty())
    closeBlock();
  return writeBlocks(0);
}

} // namespace irscope
