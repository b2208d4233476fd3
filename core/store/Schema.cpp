#include "core/store/Schema.h"

#include <sqlite3.h>

#include <bit>
#include <cstring>

namespace irscope {

static_assert(std::endian::native == std::endian::little);

void createSchema(SQLite::Database &database) {
  database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};",
                            traceApplicationId, traceFormatVersion));
  database.exec(R"(
CREATE TABLE meta(key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE block(id INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
CREATE TABLE piece(id INTEGER PRIMARY KEY, block INTEGER NOT NULL, start INTEGER NOT NULL,
  size INTEGER NOT NULL);
CREATE TABLE unit(id INTEGER PRIMARY KEY, operation TEXT NOT NULL, symbol TEXT NOT NULL,
  flags INTEGER NOT NULL, head INTEGER NOT NULL, children BLOB NOT NULL, tail INTEGER NOT NULL);
CREATE TABLE dump(id INTEGER PRIMARY KEY, prologue INTEGER NOT NULL, unit INTEGER,
  epilogue INTEGER NOT NULL, path BLOB NOT NULL, compilation INTEGER NOT NULL);
CREATE TABLE segment(id INTEGER PRIMARY KEY, kind TEXT NOT NULL, line INTEGER NOT NULL,
  text INTEGER NOT NULL, dump INTEGER, stage INTEGER, severity TEXT, location TEXT, message TEXT);
CREATE TABLE stage(id INTEGER PRIMARY KEY, pass TEXT NOT NULL, argument TEXT, options TEXT,
  operation TEXT, symbol TEXT, line INTEGER NOT NULL, verdict TEXT NOT NULL, reason TEXT,
  failed INTEGER NOT NULL, cosmetic INTEGER NOT NULL, wrapper INTEGER NOT NULL, parent INTEGER,
  compilation INTEGER NOT NULL, language TEXT NOT NULL, before_dump INTEGER, after_dump INTEGER,
  input_dump INTEGER, input_path BLOB, input_units BLOB,
  result_dump INTEGER, result_path BLOB, result_units BLOB);
CREATE TABLE warning(id INTEGER PRIMARY KEY, line INTEGER, message TEXT NOT NULL);
CREATE VIEW stages AS SELECT id AS stage, pass, argument, options, operation, symbol, line, verdict,
  reason, failed, cosmetic, wrapper, parent, compilation, language FROM stage WHERE id > 0;
CREATE VIEW diagnostics AS SELECT stage, line, severity, location, message FROM segment
  WHERE kind = 'diagnostic';
CREATE VIEW warnings AS SELECT line, message FROM warning;
)");
}

void bindNumbers(SQLite::Statement &statement, int parameter,
                 const std::vector<uint32_t> &numbers) {
  // SQLite takes a null pointer for NULL, and an empty vector may have one.
  const void *bytes = numbers.empty() ? static_cast<const void *>("") : numbers.data();
  statement.bind(parameter, bytes, static_cast<int>(numbers.size() * sizeof(uint32_t)));
}

std::vector<uint32_t> numbersOf(const SQLite::Column &column) {
  const void *bytes = column.getBlob();
  std::vector<uint32_t> numbers(column.getBytes() / sizeof(uint32_t));
  if (!numbers.empty())
    std::memcpy(numbers.data(), bytes, numbers.size() * sizeof(uint32_t));
  return numbers;
}

Error damagedTrace(std::string_view file, std::string_view detail) {
  return {ErrorKind::BadInput,
          fmt::format("{}: the trace is damaged ({}); ingest its log again", file, detail)};
}

Error describeFailure(const SQLite::Exception &failure, std::string_view file) {
  // Some calls give an extended code, whose low byte is the plain one.
  switch (failure.getErrorCode() & 0xFF) {
  case SQLITE_FULL:
    return {ErrorKind::Environment,
            fmt::format("{}: the disk is full, there or in the temporary folder (TMPDIR)", file)};
  case SQLITE_IOERR:
    return {ErrorKind::Environment,
            fmt::format("{}: {}; the disk may be full, or a quota reached", file, failure.what())};
  case SQLITE_CANTOPEN:
  case SQLITE_NOMEM:
  case SQLITE_BUSY:
  case SQLITE_TOOBIG:
    return {ErrorKind::Environment, fmt::format("{}: {}", file, failure.what())};
  default:
    return damagedTrace(file, failure.what());
  }
}

} // namespace irscope
