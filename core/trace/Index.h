#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <span>
#include <vector>

namespace SQLite {
class Database;
}

namespace irscope {

using Column = std::vector<uint32_t>;

/// A list of numbers for each row.
struct Lists {
  Column ends;
  Column values;

  void push(std::span<const uint32_t> list);
  /// Throws std::out_of_range where a damaged trace has no such list.
  Column at(size_t row) const;
};

/// How a trace's text fits together. It is stored by column, which takes a
/// tenth of the space and time of a row for each dump. Row 0 of each is number 1.
struct Index {
  /// The header of a dump that was given beside the log.
  static constexpr uint32_t notInLog = UINT32_MAX;

  /// For each block, the last piece in it.
  Column blockEnds;
  Column pieceSizes;

  struct Units {
    Column operation, symbol, flags, head, tail;
    Lists children;
  } units;

  struct Dumps {
    Column header, prologue, unit, epilogue, compilation;
    Lists path;
  } dumps;

  struct Snapshots {
    /// 0 where there is none.
    Column dump;
    Lists path, units;
  };

  /// From stage 0, where there is one.
  struct Stages {
    /// `linesOn` counts from the stage before.
    Column run, symbol, linesOn, parent, beforeDump, afterDump;
    Snapshots input, result;
  } stages;

  /// Both may throw SQLite's exceptions.
  void write(SQLite::Database &database) const;
  static Result<Index> read(SQLite::Database &database, std::string_view file);
};

} // namespace irscope
