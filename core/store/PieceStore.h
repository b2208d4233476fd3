#pragma once

#include "core/Result.h"
#include "core/ir/Hash.h"
#include "core/store/Records.h"

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

namespace SQLite {
class Database;
class Statement;
} // namespace SQLite

namespace irscope {

/// A trace's text. Each distinct piece is kept once, and pieces are compressed in blocks of about
/// 1 MiB. Any thread may read, but not while another adds.
class PieceStore {
public:
  /// `database` must outlive the store. `file` names it in errors.
  PieceStore(SQLite::Database &database, std::string file);
  ~PieceStore();

  Result<PieceId> add(std::string_view bytes);
  /// Writes the open block, after which all pieces can be read.
  Result<void> flush();

  Result<std::string> read(PieceId piece) const;
  /// A unit's bytes as they stood in the log.
  Result<std::string> read(const Unit &unit) const;

private:
  Result<std::string_view> block(int64_t id) const;

  SQLite::Database &database_;
  std::string file_;

  std::unordered_map<ContentHash, PieceId, ContentHash::Hasher> known_;
  std::unique_ptr<SQLite::Statement> insertPiece_;
  std::string openBlock_;
  int64_t openBlockId_ = 1;

  mutable std::mutex readMutex_;
  mutable std::unique_ptr<SQLite::Statement> selectPiece_;
  mutable std::deque<std::pair<int64_t, std::string>> recentBlocks_;
};

} // namespace irscope
