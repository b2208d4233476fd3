#include "core/store/Trace.h"

#include "core/store/Schema.h"

namespace irscope {
namespace {

Stage readStage(SQLite::Statement &row) {
  const std::string verdict = row.getColumn(6).getString();
  return {.index = row.getColumn(0).getInt(),
          .pass = row.getColumn(1).getString(),
          .argument = row.getColumn(2).getString(),
          .operation = row.getColumn(3).getString(),
          .symbol = row.getColumn(4).getString(),
          .line = row.getColumn(5).getInt64(),
          .verdict = verdict == nameOf(Verdict::Changed) ? Verdict::Changed
                     : verdict == nameOf(Verdict::NoOp)  ? Verdict::NoOp
                                                         : Verdict::Unknown,
          .reason = row.getColumn(7).getString(),
          .failed = row.getColumn(8).getInt() != 0,
          .cosmetic = row.getColumn(9).getInt() != 0,
          .wrapper = row.getColumn(10).getInt() != 0};
}

std::optional<Snapshot> readSnapshot(SQLite::Statement &row, int column) {
  if (row.getColumn(column).isNull())
    return std::nullopt;
  return Snapshot{row.getColumn(column).getInt(), numbersOf(row.getColumn(column + 1))};
}

} // namespace

Trace::~Trace() = default;

bool Trace::hasSignature(std::string_view start) {
  return start.starts_with(std::string_view("SQLite format 3\0", 16));
}

Result<std::shared_ptr<const Trace>> Trace::open(const std::filesystem::path &path) {
  const std::shared_ptr<Trace> trace(new Trace);
  trace->file_ = path.string();
  TRY(guarded(trace->file_, [&] { return trace->load(path); }));
  return trace;
}

Result<void> Trace::load(const std::filesystem::path &path) {
  // Being absolute, the path is never taken for a URI by SQLite.
  database_ = std::make_unique<SQLite::Database>(std::filesystem::absolute(path).string(),
                                                 SQLite::OPEN_READONLY | SQLite::OPEN_FULLMUTEX);
  if (database_->execAndGet("PRAGMA application_id").getInt() != traceApplicationId)
    return fail(ErrorKind::BadInput, "{}: this SQLite database is not an irscope trace", file_);
  const int version = database_->execAndGet("PRAGMA user_version").getInt();
  if (version > traceFormatVersion)
    return fail(ErrorKind::BadInput,
                "{}: the trace has format {}, from a newer irscope; this one reads up to format "
                "{}. Upgrade irscope, or ingest the log again",
                file_, version, traceFormatVersion);

  pieces_ = std::make_unique<PieceStore>(*database_, file_);
  selectUnit_ = std::make_unique<SQLite::Statement>(
      *database_, "SELECT operation, symbol, flags, head, children, tail FROM unit WHERE id = ?");
  sourceName_ = database_->execAndGet("SELECT value FROM meta WHERE key = 'source'").getString();
  stamp_ = database_->execAndGet("SELECT value FROM meta WHERE key = 'stamp'").getString();
  dumpCount_ = database_->execAndGet("SELECT max(id) FROM dump").getInt();
  SQLite::Statement select(*database_,
                           "SELECT id, pass, argument, operation, symbol, line, verdict, "
                           "reason, failed, cosmetic, wrapper FROM stage ORDER BY id");
  while (select.executeStep())
    if (stages_.emplace_back(readStage(select)).index != std::ssize(stages_))
      return tl::unexpected(damagedTrace(file_, "a stage is missing"));
  return {};
}

Result<Stage> Trace::stage(int index) const {
  if (index < 1 || index > std::ssize(stages_))
    return fail(ErrorKind::BadInput, "{}: there is no stage {}; its stages are 1 to {}",
                sourceName_, index, stages_.size());
  return stages_[index - 1];
}

Result<StageRecord> Trace::stageRecord(int index) const {
  return guarded(file_, [&]() -> Result<StageRecord> {
    const Stage found = TRY(stage(index));
    SQLite::Statement select(*database_, "SELECT input_dump, input_path, result_dump, result_path, "
                                         "before_dump, after_dump FROM stage WHERE id = ?");
    select.bind(1, index);
    select.executeStep();
    return StageRecord{found, readSnapshot(select, 0), readSnapshot(select, 2),
                       select.getColumn(4).getInt(), select.getColumn(5).getInt()};
  });
}

Result<std::vector<Diagnostic>> Trace::diagnostics() const {
  return guarded(file_, [&]() -> Result<std::vector<Diagnostic>> {
    SQLite::Statement select(*database_, "SELECT severity, location, message, text, line, stage "
                                         "FROM segment WHERE kind = 'diagnostic' ORDER BY id");
    std::vector<Diagnostic> all;
    while (select.executeStep()) {
      const SQLite::Column stage = select.getColumn(5);
      all.push_back({select.getColumn(0).getString(), select.getColumn(1).getString(),
                     select.getColumn(2).getString(),
                     TRY(pieces_->read(select.getColumn(3).getUInt())),
                     select.getColumn(4).getInt64(),
                     stage.isNull() ? std::nullopt : std::optional(stage.getInt())});
    }
    return all;
  });
}

Result<UnitPtr> Trace::unit(uint32_t id) const {
  if (const auto found = units_.find(id); found != units_.end())
    return found->second;
  SQLite::Statement &select = *selectUnit_;
  select.tryReset();
  select.bind(1, id);
  if (!select.executeStep())
    return tl::unexpected(damagedTrace(file_, "a unit is missing"));
  Unit loaded{.id = id,
              .operation = select.getColumn(0).getString(),
              .symbol = select.getColumn(1).getString(),
              .flags = select.getColumn(2).getUInt(),
              .head = select.getColumn(3).getUInt(),
              .tail = select.getColumn(5).getUInt()};
  const std::vector<uint32_t> children = numbersOf(select.getColumn(4));
  select.reset();
  for (const uint32_t child : children) {
    // Children are written first, so this rules out cycles.
    if (child >= id)
      return tl::unexpected(damagedTrace(file_, "a unit contains itself"));
    loaded.children.push_back(TRY(unit(child)));
  }
  return units_[id] = std::make_shared<const Unit>(std::move(loaded));
}

Result<std::vector<DumpRecord>> Trace::dumps(int first, int last) const {
  const std::lock_guard lock(unitsMutex_);
  return guarded(file_, [&]() -> Result<std::vector<DumpRecord>> {
    SQLite::Statement select(*database_, "SELECT prologue, epilogue, unit, path FROM dump "
                                         "WHERE id BETWEEN ? AND ? ORDER BY id");
    select.bind(1, first);
    select.bind(2, last);
    std::vector<DumpRecord> found;
    while (select.executeStep()) {
      const uint32_t unitId = select.getColumn(2).getUInt();
      found.push_back({{select.getColumn(0).getUInt(), select.getColumn(1).getUInt()},
                       unitId == 0 ? nullptr : TRY(unit(unitId)),
                       numbersOf(select.getColumn(3))});
    }
    if (found.empty() || std::ssize(found) != int64_t{last} - first + 1)
      return tl::unexpected(damagedTrace(file_, "a dump is missing"));
    return found;
  });
}

Result<DumpRecord> Trace::dump(int number) const {
  return TRY(dumps(number, number)).front();
}

Result<std::vector<DumpRecord>> Trace::dumpsInForce(int last) const {
  return guarded(file_, [&] {
    SQLite::Statement select(*database_, "SELECT id FROM dump WHERE id <= ? AND unit IS NOT NULL "
                                         "AND length(path) = 0 ORDER BY id DESC LIMIT 1");
    select.bind(1, last);
    return dumps(select.executeStep() ? select.getColumn(0).getInt() : 1, last);
  });
}

Result<std::string> Trace::bodyOf(const DumpRecord &dump) const {
  std::string text = TRY(pieces_->read(dump.margins.prologue));
  if (dump.unit)
    text += TRY(pieces_->read(*dump.unit));
  return text += TRY(pieces_->read(dump.margins.epilogue));
}

Result<void> Trace::exportLog(const std::function<void(std::string_view)> &sink) const {
  return guarded(file_, [&]() -> Result<void> {
    SQLite::Statement select(*database_, "SELECT text, dump FROM segment ORDER BY id");
    while (select.executeStep()) {
      sink(TRY(pieces_->read(select.getColumn(0).getUInt())));
      if (!select.getColumn(1).isNull())
        sink(TRY(bodyOf(TRY(dump(select.getColumn(1).getInt())))));
    }
    return {};
  });
}

} // namespace irscope
