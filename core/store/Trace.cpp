#include "core/store/Trace.h"

#include "core/store/Schema.h"

#include <algorithm>
#include <climits>

namespace irscope {
namespace {

/// Selects the dumps of the whole program in the compilation of the dump ?1.
constexpr std::string_view wholeDumps =
    "SELECT id FROM dump WHERE compilation = (SELECT compilation FROM dump WHERE id = ?1) "
    "AND unit IS NOT NULL AND length(path) = 0";

Stage readStage(SQLite::Statement &row) {
  int column = 0;
  const auto next = [&] { return row.getColumn(column++); };
  const auto verdictOf = [](const std::string &name) {
    return name == nameOf(Verdict::Changed) ? Verdict::Changed
           : name == nameOf(Verdict::NoOp)  ? Verdict::NoOp
                                            : Verdict::Unknown;
  };
  const auto languageOf = [](const std::string &name) {
    return static_cast<Language>(std::find(languageNames.begin(), languageNames.end() - 1, name) -
                                 languageNames.begin());
  };
  return {.index = next().getInt(),
          .pass = next().getString(),
          .argument = next().getString(),
          .options = next().getString(),
          .operation = next().getString(),
          .symbol = next().getString(),
          .line = next().getInt64(),
          .verdict = verdictOf(next().getString()),
          .reason = next().getString(),
          .failed = next().getInt() != 0,
          .cosmetic = next().getInt() != 0,
          .wrapper = next().getInt() != 0,
          .parent = next().getInt(),
          .compilation = next().getInt(),
          .language = languageOf(next().getString())};
}

} // namespace

Trace::~Trace() = default;

bool Trace::hasSignature(std::string_view start) {
  return start.starts_with(std::string_view("SQLite format 3\0", 16));
}

Result<std::shared_ptr<const Trace>> Trace::open(const std::filesystem::path &path) {
  std::shared_ptr<Trace> trace(new Trace);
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
  SQLite::Statement select(*database_, "SELECT * FROM stage ORDER BY id");
  while (select.executeStep()) {
    Stage stage = readStage(select);
    if (stage.index == 0)
      input_ = std::move(stage);
    else if (stages_.emplace_back(std::move(stage)).index != std::ssize(stages_))
      return tl::unexpected(damagedTrace(file_, "a stage is missing"));
  }
  if (stages_.empty())
    return tl::unexpected(damagedTrace(file_, "it has no stage"));
  SQLite::Statement selectWarnings(*database_, "SELECT line, message FROM warning ORDER BY id");
  while (selectWarnings.executeStep())
    warnings_.push_back(
        {selectWarnings.getColumn(0).getInt64(), selectWarnings.getColumn(1).getString()});
  return {};
}

Result<Stage> Trace::stage(int index) const {
  if (index == 0 && input_)
    return *input_;
  if (index < 1 || index > std::ssize(stages_))
    return fail(ErrorKind::BadInput, "{}: there is no stage {}; its stages are {} to {}{}",
                sourceName_, index, input_ ? 0 : 1, stages_.size(),
                index == 0 ? ". --input FILE supplies stage 0" : "");
  return stages_[index - 1];
}

Result<std::optional<Snapshot>> Trace::snapshot(SQLite::Statement &row, int column) const {
  if (row.getColumn(column).isNull())
    return std::nullopt;
  Snapshot found{row.getColumn(column).getInt(), numbersOf(row.getColumn(column + 1))};
  const std::lock_guard lock(unitsMutex_);
  for (const uint32_t id : numbersOf(row.getColumn(column + 2)))
    found.units.push_back(TRY(unit(id)));
  return found;
}

Result<StageRecord> Trace::stageRecord(int index) const {
  return guarded(file_, [&]() -> Result<StageRecord> {
    const Stage found = TRY(stage(index));
    SQLite::Statement select(
        *database_, "SELECT input_dump, input_path, input_units, result_dump, result_path, "
                    "result_units, before_dump, after_dump FROM stage WHERE id = ?");
    select.bind(1, index);
    select.executeStep();
    return StageRecord{found, TRY(snapshot(select, 0)), TRY(snapshot(select, 3)),
                       select.getColumn(6).getInt(), select.getColumn(7).getInt()};
  });
}

Result<std::string> Trace::outputOf(int stage) const {
  return guarded(file_, [&]() -> Result<std::string> {
    SQLite::Statement select(
        *database_, "SELECT text FROM segment WHERE stage = ? AND kind != 'dump' ORDER BY id");
    select.bind(1, stage);
    std::string text;
    while (select.executeStep())
      text += TRY(pieces_->read(select.getColumn(0).getUInt()));
    return text;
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

Result<std::vector<DumpRecord>> Trace::dumps(int first, int last, int member) const {
  const std::lock_guard lock(unitsMutex_);
  return guarded(file_, [&]() -> Result<std::vector<DumpRecord>> {
    SQLite::Statement select(
        *database_,
        "SELECT prologue, epilogue, unit, path, compilation FROM dump WHERE id BETWEEN "
        "? AND ? AND compilation = (SELECT compilation FROM dump WHERE id = ?) ORDER BY id");
    select.bind(1, first);
    select.bind(2, last);
    select.bind(3, member);
    std::vector<DumpRecord> found;
    while (select.executeStep()) {
      const uint32_t unitId = select.getColumn(2).getUInt();
      found.push_back({{select.getColumn(0).getUInt(), select.getColumn(1).getUInt()},
                       unitId == 0 ? nullptr : TRY(unit(unitId)),
                       numbersOf(select.getColumn(3)),
                       select.getColumn(4).getInt()});
    }
    if (found.empty() && member == last)
      return tl::unexpected(damagedTrace(file_, "a dump is missing"));
    return found;
  });
}

Result<DumpRecord> Trace::dump(int number) const {
  return TRY(dumps(number, number, number)).front();
}

Result<std::vector<DumpRecord>> Trace::dumpsInForce(int last) const {
  return guarded(file_, [&] {
    SQLite::Statement select(*database_,
                             fmt::format("{} AND id <= ?1 ORDER BY id DESC LIMIT 1", wholeDumps));
    select.bind(1, last);
    return dumps(select.executeStep() ? select.getColumn(0).getInt() : 1, last, last);
  });
}

Result<std::vector<DumpRecord>> Trace::dumpsAfter(int last) const {
  return guarded(file_, [&] {
    SQLite::Statement select(*database_,
                             fmt::format("{} AND id > ?1 ORDER BY id LIMIT 1", wholeDumps));
    select.bind(1, last);
    return dumps(last + 1, select.executeStep() ? select.getColumn(0).getInt() : INT_MAX, last);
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
