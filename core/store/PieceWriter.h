#pragma once

#include "core/ir/Hash.h"
#include "core/store/Index.h"
#include "core/store/PieceStore.h"

#include <future>

namespace irscope {

/// Adds text to a trace, each distinct piece once. Other threads compress the full blocks. Not
/// thread-safe.
class PieceWriter : public PieceStore {
public:
  /// `database` and `index` must outlive the writer.
  PieceWriter(SQLite::Database &database, const std::string &file, Index &index)
      : PieceStore(database, file), database_(database), file_(file), index_(index) {}

  Result<PieceId> add(std::string_view bytes);
  /// Writes all blocks, after which all pieces can be read.
  Result<void> flush();

private:
  void closeBlock();
  /// Writes compressed blocks until no more than so many are under way.
  Result<void> writeBlocks(size_t leftOver);

  SQLite::Database &database_;
  std::string file_;
  Index &index_;
  std::unordered_map<ContentHash, PieceId, ContentHash::Hasher> known_;
  std::string openBlock_;
  std::deque<std::future<std::string>> frames_;
};

} // namespace irscope
