#include "core/store/TraceWriter.h"

#include "core/store/Schema.h"

#include <SQLiteCpp/Backup.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <map>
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
  void insert() { insert_.exec(); }

private:
  template <typename... Value> Row &bind(const Value &...value) {
    insert_.bind(++parameter_, value...);
    return *this;
  }

  SQLite::Statement &insert_;
  int parameter_ = 0;
};

void writeOutput(SQLite::Database &database, std::span<const Segment> segments) {
  SQLite::Statement insert(database, "INSERT INTO output VALUES(NULL, ?, ?, ?, ?, ?, ?, ?)");
  for (const Segment &segment : segments)
    if (segment.kind != Segment::Kind::Dump)
      Row(insert)
          .number(segment.line)
          .number(segment.text)
          .number(segment.dump)
          .numberOrNull(segment.stage)
          .textOrNull(segment.severity)
          .textOrNull(segment.location)
          .textOrNull(segment.message)
          .insert();
}

void indexDumps(Index::Dumps &columns, const TraceContents &contents) {
  columns.header.assign(contents.dumps.size(), Index::notInLog);
  for (const Segment &segment : contents.segments)
    if (segment.kind == Segment::Kind::Dump)
      columns.header[segment.dump - 1] = segment.text;
  for (const DumpRecord &dump : contents.dumps) {
    columns.prologue.push_back(dump.margins.prologue);
    columns.unit.push_back(dump.unit ? dump.unit->id : 0);
    columns.epilogue.push_back(dump.margins.epilogue);
    columns.compilation.push_back(dump.compilation);
    columns.path.push(dump.path);
  }
}

void indexSnapshot(Index::Snapshots &columns, const std::optional<Snapshot> &snapshot) {
  columns.dump.push_back(snapshot ? snapshot->dump : 0);
  columns.path.push(snapshot ? snapshot->path : UnitPath());
  columns.units.push(snapshot ? idsOf(snapshot->units) : Column());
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
    writer->pieces_ = std::make_unique<PieceWriter>(*writer->database_, file, writer->index_);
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
  Index::Units &columns = index_.units;
  columns.operation.push_back(numberOf(unit.operation));
  columns.symbol.push_back(numberOf(unit.symbol));
  columns.flags.push_back(unit.flags);
  columns.head.push_back(unit.head);
  columns.tail.push_back(unit.tail);
  columns.children.push(std::span(parts).first(unit.children.size()));
  return stored = std::make_shared<const Unit>(std::move(unit));
}

uint32_t TraceWriter::numberOf(const std::string &name) {
  return name.empty() ? 0 : names_.try_emplace(name, names_.size() + 1).first->second;
}

void TraceWriter::writeStages(std::span<const StageRecord> stages) {
  SQLite::Statement insertRun(*database_,
                              "INSERT INTO run VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  SQLite::Statement insert(*database_, "INSERT INTO stage VALUES(?, ?, ?, ?, ?)");
  std::map<std::array<uint64_t, 2>, size_t> runs;
  for (const StageRecord &record : stages) {
    const Stage &stage = record.stage;
    uint64_t words = 0;
    for (const std::string *text :
         {&stage.pass, &stage.argument, &stage.options, &stage.operation, &stage.reason})
      words = mixHash(words, hashText(*text));
    const uint64_t marks = uint64_t{static_cast<uint32_t>(stage.compilation)} << 32 |
                           static_cast<int>(stage.language) << 8 |
                           static_cast<int>(stage.verdict) << 4 | stage.failed << 2 |
                           stage.cosmetic << 1 | int{stage.wrapper};
    const auto [run, isNew] = runs.try_emplace({words, marks}, runs.size() + 1);
    if (isNew)
      Row(insertRun)
          .number(run->second)
          .text(stage.pass)
          .textOrNull(stage.argument)
          .textOrNull(stage.options)
          .textOrNull(stage.operation)
          .text(nameOf(stage.verdict))
          .textOrNull(stage.reason)
          .number(stage.failed)
          .number(stage.cosmetic)
          .number(stage.wrapper)
          .number(stage.compilation)
          .text(nameOf(stage.language))
          .insert();
    Row(insert)
        .number(stage.index)
        .number(run->second)
        .numberOrNull(numberOf(stage.symbol))
        .number(stage.line)
        .numberOrNull(stage.parent)
        .insert();
    index_.stages.beforeDump.push_back(record.beforeDump);
    index_.stages.afterDump.push_back(record.afterDump);
    indexSnapshot(index_.stages.input, record.before);
    indexSnapshot(index_.stages.result, record.after);
  }
}

Result<void> TraceWriter::commit(const TraceOrigin &origin, const TraceContents &contents) {
  TRY(pieces_->flush());
  TRY(guarded(destination_.string(), [&]() -> Result<void> {
    SQLite::Statement insertMeta(*database_, "INSERT INTO meta VALUES(?, ?)");
    Row(insertMeta).text("source").text(origin.sourceName).insert();
    Row(insertMeta).text("stamp").text(origin.stamp).insert();
    Row(insertMeta).text("release").text(IRSCOPE_VERSION).insert();
    writeOutput(*database_, contents.segments);
    indexDumps(index_.dumps, contents);
    writeStages(contents.stages);
    SQLite::Statement insertName(*database_, "INSERT INTO name VALUES(?, ?)");
    for (const auto &[name, number] : names_)
      Row(insertName).number(number).text(name).insert();
    index_.write(*database_);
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
