#include "core/store/PieceStore.h"

#include "core/store/Schema.h"

#include <zstd.h>

namespace irscope {
namespace {

constexpr size_t blockBytes = 1 << 20;
constexpr size_t cachedBlocks = 48;
/// SQLite's own limit on a blob. It keeps a damaged frame from asking for any amount of memory.
constexpr size_t maxBlockBytes = 1'000'000'000;

} // namespace

PieceStore::PieceStore(SQLite::Database &database, std::string file)
    : database_(database), file_(std::move(file)) {}

PieceStore::~PieceStore() = default;

Result<PieceId> PieceStore::add(std::string_view bytes) {
  if (bytes.empty())
    return 0;
  const auto [entry, isNew] = known_.try_emplace(ContentHash::of(bytes), known_.size() + 1);
  const PieceId id = entry->second;
  if (!isNew)
    return id;
  return guarded(file_, [&]() -> Result<PieceId> {
    if (!insertPiece_)
      insertPiece_ =
          std::make_unique<SQLite::Statement>(database_, "INSERT INTO piece VALUES(?, ?, ?, ?)");
    insertPiece_->reset();
    insertPiece_->bind(1, id);
    insertPiece_->bind(2, openBlockId_);
    insertPiece_->bind(3, static_cast<int64_t>(openBlock_.size()));
    insertPiece_->bind(4, static_cast<int64_t>(bytes.size()));
    insertPiece_->exec();
    openBlock_ += bytes;
    if (openBlock_.size() >= blockBytes)
      TRY(flush());
    return id;
  });
}

Result<void> PieceStore::flush() {
  if (openBlock_.empty())
    return {};
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(openBlock_.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), openBlock_.data(),
                                     openBlock_.size());
  if (ZSTD_isError(size) != 0)
    return fail(ErrorKind::Environment, "{}: cannot compress: {}", file_, ZSTD_getErrorName(size));
  return guarded(file_, [&]() -> Result<void> {
    SQLite::Statement insert(database_, "INSERT INTO block VALUES(?, ?)");
    insert.bind(1, openBlockId_++);
    insert.bindNoCopy(2, frame.data(), static_cast<int>(size));
    insert.exec();
    openBlock_.clear();
    return {};
  });
}

Result<std::string_view> PieceStore::block(int64_t id) const {
  for (const auto &[cachedId, bytes] : recentBlocks_)
    if (cachedId == id)
      return bytes;

  SQLite::Statement select(database_, "SELECT zstd FROM block WHERE id = ?");
  select.bind(1, id);
  if (!select.executeStep())
    return tl::unexpected(damagedTrace(file_, "a block of text is missing"));
  const SQLite::Column frame = select.getColumn(0);
  const size_t size = ZSTD_getFrameContentSize(frame.getBlob(), frame.getBytes());
  std::string bytes(size <= maxBlockBytes ? size : 0, '\0');
  if (size > maxBlockBytes ||
      ZSTD_decompress(bytes.data(), bytes.size(), frame.getBlob(), frame.getBytes()) != size)
    return tl::unexpected(damagedTrace(file_, "a block of text fails its checksum"));
  if (recentBlocks_.size() == cachedBlocks)
    recentBlocks_.pop_back();
  return recentBlocks_.emplace_front(id, std::move(bytes)).second;
}

Result<std::string> PieceStore::read(PieceId piece) const {
  if (piece == 0)
    return std::string();
  const std::lock_guard lock(readMutex_);
  return guarded(file_, [&]() -> Result<std::string> {
    if (!selectPiece_)
      selectPiece_ = std::make_unique<SQLite::Statement>(
          database_, "SELECT block, start, size FROM piece WHERE id = ?");
    selectPiece_->tryReset();
    selectPiece_->bind(1, piece);
    if (!selectPiece_->executeStep())
      return tl::unexpected(damagedTrace(file_, "a piece of text is missing"));
    const int64_t blockId = selectPiece_->getColumn(0).getInt64();
    const size_t start = selectPiece_->getColumn(1).getInt64();
    const size_t size = selectPiece_->getColumn(2).getInt64();
    selectPiece_->reset();
    const std::string_view bytes = TRY(block(blockId));
    if (start > bytes.size() || size > bytes.size() - start)
      return tl::unexpected(damagedTrace(file_, "a piece of text lies outside its block"));
    return std::string(bytes.substr(start, size));
  });
}

Result<std::string> PieceStore::read(const Unit &unit) const {
  std::string text = TRY(read(unit.head));
  for (const UnitPtr &child : unit.children)
    text += TRY(read(*child));
  return text += TRY(read(unit.tail));
}

} // namespace irscope
