#pragma once

#include "core/support/Result.h"
#include "core/trace/DerivedCache.h"
#include "core/trace/Records.h"

#include <deque>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>
#include <unordered_map>

namespace SQLite {
class Database;
}

namespace irscope {

/// Reads a trace's text: distinct pieces, compressed in blocks of about 1 MiB. Any thread may read,
/// but not while a PieceWriter adds to the store.
class PieceStore {
public:
  /// `database` must outlive the store. `file` names it in errors.
  PieceStore(SQLite::Database &database, std::string file)
      : database_(database), file_(std::move(file)) {}

  /// Makes the next block known, which holds the next pieces.
  void addBlock(std::span<const uint32_t> pieceSizes);

  /// With the empty one, piece 0.
  size_t count() const { return places_.size(); }

  Result<std::string> read(PieceId piece) const;
  /// A unit's bytes as they stood in the log.
  Result<std::string> read(const Unit &unit) const;

  /// Visits every piece, from several threads at once.
  Result<void> scan(const std::stop_token &stop,
                    const std::function<void(PieceId, std::string_view)> &visit) const;

  DerivedCache &derived() const { return derived_; }

private:
  struct Place {
    uint32_t block = 0;
    uint32_t start = 0;
    uint32_t size = 0;
  };
  using Block = std::shared_ptr<const std::string>;

  Result<void> append(PieceId piece, std::string &text) const;
  Result<void> append(const Unit &unit, std::string &text) const;
  Result<std::string> load(uint32_t block) const;
  Result<Block> cached(uint32_t block) const;

  SQLite::Database &database_;
  std::string file_;
  std::vector<Place> places_{1};
  /// For each block, one past its last piece.
  std::vector<PieceId> blockEnds_{1};

  mutable std::mutex mutex_;
  mutable std::deque<std::pair<uint32_t, Block>> recent_;
  mutable DerivedCache derived_;
};

} // namespace irscope
