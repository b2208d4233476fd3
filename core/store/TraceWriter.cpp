#include "core/store/TraceWriter.h"

#include "core/store/Schema.h"

#include <SQLiteCpp/Backup.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <random>

namespace irscope {
namespace {

namespace fs = std::filesystem;

std::vector<uint32_t> idsOf(const std::vector<UnitPtr> &units) {
  std::vector<uint32_t> ids;
  ids.reserve(units.size());
  for (const UnitPtr &unit : units)
    ids.push_back(unit->id);
  return ids;
}

/// Binds the parameters of an insert from left to right.
class Row {
public:
  explicit Row(SQLite::Statement &insert) : insert_(insert) { insert_.reset(); }

  Row &number(int64_t value) { return bind(value); }
  Row &text(std::string_view value) { return bind(std::string(value)); }
  Row &numberOrNull(int64_t value) { return value == 0 ? bind() : number(value); }
  Row &textOrNull(std::string_view value) { return value.empty() ? bind() : text(value); }
  Row &numbers(const std::vector<uint32_t> &values) {
    bindNumbers(insert_, ++parameter_, values);
    return *this;
  }
  Row &snapshot(const std::optional<Snapshot> &value) {
    return value ? number(value->dump).numbers(value->path).numbers(idsOf(value->units))
                 : bind().bind().bind();
  }
  void insert() { insert_.exec(); }

private:
  template <typename... Value> Row &bind(const Value &...value) {
    insert_.bind(++parameter_, value...);
    return *this;
  }

  SQLite::Statement &insert_;
  int parameter_ = 0;
};

void writeSegments(SQLite::Database &database, std::span<const Segment> segments) {
  constexpr std::array kindNames{"output", "diagnostic", "dump"};
  SQLite::Statement insert(database, "INSERT INTO segment VALUES(NULL, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Segment &segment : segments)
    Row(insert)
        .text(kindNames[static_cast<size_t>(segment.kind)])
        .number(segment.line)
        .number(segment.text)
        .numberOrNull(segment.kind == Segment::Kind::Dump ? segment.dump : 0)
        .numberOrNull(segment.stage)
        .textOrNull(segment.severity)
        .textOrNull(segment.location)
        .textOrNull(segment.message)
        .insert();
}

void writeDumps(SQLite::Database &database, std::span<const DumpRecord> dumps) {
  SQLite::Statement insert(database, "INSERT INTO dump VALUES(NULL, ?, ?, ?, ?, ?)");
  for (const DumpRecord &dump : dumps)
    Row(insert)
        .number(dump.margins.prologue)
        .numberOrNull(dump.unit ? dump.unit->id : 0)
        .number(dump.margins.epilogue)
        .numbers(dump.path)
        .number(dump.compilation)
        .insert();
}

void writeStages(SQLite::Database &database, std::span<const StageRecord> stages) {
  SQLite::Statement insert(database, "INSERT INTO stage VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                                     "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const StageRecord &record : stages) {
    const Stage &stage = record.stage;
    Row(insert)
        .number(stage.index)
        .text(stage.pass)
        .textOrNull(stage.argument)
        .textOrNull(stage.options)
        .textOrNull(stage.operation)
        .textOrNull(stage.symbol)
        .number(stage.line)
        .text(nameOf(stage.verdict))
        .textOrNull(stage.reason)
        .number(stage.failed)
        .number(stage.cosmetic)
        .number(stage.wrapper)
        .numberOrNull(stage.parent)
        .number(stage.compilation)
        .text(nameOf(stage.language))
        .numberOrNull(record.beforeDump)
        .numberOrNull(record.afterDump)
        .snapshot(record.before)
        .snapshot(record.after)
        .insert();
  }
}

void writeWarnings(SQLite::Database &database, std::span<const Warning> warnings) {
  SQLite::Statement insert(database, "INSERT INTO warning VALUES(NULL, ?, ?)");
  for (const Warning &warning : warnings)
    Row(insert).numberOrNull(warning.line).text(warning.message).insert();
}

} // namespace

TraceWriter::~TraceWriter() = default;

Result<std::unique_ptr<TraceWriter>> TraceWriter::create(const fs::path &destination) {
  const std::string file = destination.string();
  std::error_code ignored;
  if (fs::exists(destination, ignored) && !fs::is_regular_file(destination, ignored))
    return fail(ErrorKind::BadInput, "{}: cannot write a trace here: not a regular file", file);
  // Being absolute, the path is never taken for a URI by SQLite.
  const fs::path resolved = fs::weakly_canonical(fs::absolute(destination, ignored), ignored);
  if (access(resolved.parent_path().c_str(), W_OK) != 0)
    return fail(ErrorKind::BadInput, "{}: cannot write a trace here: {}", file,
                std::strerror(errno));

  return guarded(file, [&]() -> Result<std::unique_ptr<TraceWriter>> {
    std::unique_ptr<TraceWriter> writer(new TraceWriter);
    writer->destination_ = resolved;
    // An empty name makes a file that vanishes with the process, however that ends.
    writer->database_ =
        std::make_unique<SQLite::Database>("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    writer->database_->exec("PRAGMA journal_mode = OFF; BEGIN");
    createSchema(*writer->database_);
    writer->insertUnit_ = std::make_unique<SQLite::Statement>(
        *writer->database_, "INSERT INTO unit VALUES(?, ?, ?, ?, ?, ?, ?)");
    writer->pieces_ = std::make_unique<PieceStore>(*writer->database_, file);
    return writer;
  });
}

Result<UnitPtr> TraceWriter::add(Unit unit) {
  std::vector<uint32_t> parts = idsOf(unit.children);
  // The same text can be another unit in another language.
  parts.insert(parts.end(),
               {unit.head, unit.tail, static_cast<uint32_t>(hashText(unit.operation))});
  UnitPtr &stored = units_[ContentHash::of(
      {reinterpret_cast<const char *>(parts.data()), parts.size() * sizeof(uint32_t)})];
  if (stored)
    return stored;

  unit.id = units_.size();
  parts.resize(unit.children.size());
  return guarded(destination_.string(), [&]() -> Result<UnitPtr> {
    Row(*insertUnit_)
        .number(unit.id)
        .text(unit.operation)
        .text(unit.symbol)
        .number(unit.flags)
        .number(unit.head)
        .numbers(parts)
        .number(unit.tail)
        .insert();
    return stored = std::make_shared<const Unit>(std::move(unit));
  });
}

Result<void> TraceWriter::commit(const TraceOrigin &origin, const TraceContents &contents) {
  TRY(pieces_->flush());
  TRY(guarded(destination_.string(), [&]() -> Result<void> {
    SQLite::Statement insertMeta(*database_, "INSERT INTO meta VALUES(?, ?)");
    Row(insertMeta).text("source").text(origin.sourceName).insert();
    Row(insertMeta).text("stamp").text(origin.stamp).insert();
    Row(insertMeta).text("release").text(IRSCOPE_VERSION).insert();
    writeSegments(*database_, contents.segments);
    writeDumps(*database_, contents.dumps);
    writeStages(*database_, contents.stages);
    writeWarnings(*database_, contents.warnings);
    database_->exec("COMMIT");
    return {};
  }));
  return publish();
}

Result<void> TraceWriter::publish() {
  const fs::path sibling =
      destination_.parent_path() / fmt::format(".irscope-{:08x}.tmp", std::random_device()());
  Result<void> result = guarded(destination_.string(), [&]() -> Result<void> {
    SQLite::Database copy(sibling.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    copy.exec("PRAGMA journal_mode = OFF");
    SQLite::Backup(copy, *database_).executeStep();
    return {};
  });
  std::error_code error;
  if (result)
    fs::rename(sibling, destination_, error);
  if (error)
    result = fail(ErrorKind::Environment, "{}: {}", destination_.string(), error.message());
  if (!result)
    fs::remove(sibling, error);
  return result;
}

} // namespace irscope
