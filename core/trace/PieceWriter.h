#pragma once

#include "core/support/FlatMap.h"
#include "core/trace/Index.h"
#include "core/trace/PieceStore.h"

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
  /// Does not look for an equal piece, and so needs no memory for a later look.
  Result<PieceId> addAnyway(std::string_view bytes);
  /// Writes all blocks, after which all pieces can be read.
  Result<void> flush();
  /// Frees the means to find equal pieces. Call it after the last add().
  void seal() { known_ = decltype(known_)(); }

private:
  void closeBlock();
  /// Writes compressed blocks until no more than so many are under way.
  Result<void> writeBlocks(size_t leftOver);

  SQLite::Database &database_;
  std::string file_;
  Index &index_;
  FlatMap<ContentHash, PieceId> known_;
  std::string openBlock_;
  std::deque<std::future<std::string>> frames_;
};

} // namespace irscope
