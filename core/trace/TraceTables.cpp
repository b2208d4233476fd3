#include "core/trace/TraceTables.h"

#include "core/ir/mlir/MlirOutline.h"
#include "core/trace/Schema.h"

#include <algorithm>
#include <numeric>

namespace irscope {
namespace {

Stage readRun(SQLite::Statement &row) {
  int column = 1;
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
  return {.pass = next().getString(),
          .argument = next().getString(),
          .options = next().getString(),
          .operation = next().getString(),
          .verdict = verdictOf(next().getString()),
          .reason = next().getString(),
          .failed = next().getInt() != 0,
          .cosmetic = next().getInt() != 0,
          .wrapper = next().getInt() != 0,
          .compilation = next().getInt(),
          .language = languageOf(next().getString())};
}

} // namespace

Result<void> Trace::Tables::load(SQLite::Database &database, std::string_view file) {
  index = TRY(Index::read(database, file));
  units_.resize(index.units.head.size());
  for (SQLite::Statement select(database, "SELECT text FROM name ORDER BY id");
       select.executeStep();)
    names.push_back(select.getColumn(0).getString());
  for (SQLite::Statement select(database, "SELECT * FROM run ORDER BY id"); select.executeStep();)
    runs.push_back(readRun(select));

  firstStage = database.execAndGet("SELECT count(*) = 0 FROM stage WHERE id = 0").getInt();
  const Index::Stages &columns = index.stages;
  lines.resize(columns.linesOn.size());
  std::inclusive_scan(columns.linesOn.begin(), columns.linesOn.end(), lines.begin(), std::plus(),
                      int64_t{0});
  const auto isWhole = [&](const Column &column, size_t limit) {
    return column.size() == lines.size() && std::ranges::max(column) < limit;
  };
  if (lastStage() < 1 || !isWhole(columns.run, runs.size()) ||
      !isWhole(columns.symbol, names.size()) || !isWhole(columns.parent, lastStage() + 1))
    return tl::unexpected(damagedTrace(file, "a stage is missing"));
  return {};
}

Stage Trace::Tables::stage(int number) const {
  const size_t row = number - firstStage;
  Stage found = runs[index.stages.run.at(row)];
  found.index = number;
  found.symbol = names[index.stages.symbol[row]];
  found.line = lines[row];
  found.parent = static_cast<int>(index.stages.parent[row]);
  return found;
}

std::optional<Snapshot> Trace::Tables::snapshot(const Index::Snapshots &columns, int stage) {
  const size_t row = stage - firstStage;
  if (columns.dump.at(row) == 0)
    return std::nullopt;
  Snapshot found{static_cast<int>(columns.dump[row]), columns.path.at(row)};
  for (const uint32_t id : columns.units.at(row))
    found.units.push_back(unit(id));
  return found;
}

DumpRecord Trace::Tables::dump(int number) {
  const Index::Dumps &columns = index.dumps;
  const size_t row = number - 1;
  return {{columns.prologue.at(row), columns.epilogue.at(row)},
          columns.unit.at(row) == 0 ? nullptr : unit(columns.unit[row]),
          columns.path.at(row),
          static_cast<int>(columns.compilation.at(row))};
}

std::vector<DumpRecord> Trace::Tables::dumps(std::span<const int> numbers) {
  std::vector<DumpRecord> found;
  found.reserve(numbers.size());
  for (const int number : numbers)
    found.push_back(dump(number));
  return found;
}

const DumpPlaces &Trace::Tables::places() {
  const std::lock_guard lock(buildMutex_);
  return places_ ? *places_ : places_.emplace(index.dumps);
}

const std::multimap<int, PieceId> &Trace::Tables::outputByStage(SQLite::Database &database) {
  const std::lock_guard lock(buildMutex_);
  if (outputByStage_)
    return *outputByStage_;
  std::multimap<int, PieceId> pieces;
  for (SQLite::Statement select(
           database, "SELECT stage, text FROM output WHERE stage IS NOT NULL ORDER BY id");
       select.executeStep();)
    pieces.emplace(select.getColumn(0).getInt(), select.getColumn(1).getUInt());
  return outputByStage_.emplace(std::move(pieces));
}

UnitPtr Trace::Tables::unit(uint32_t id, int depth) {
  const std::lock_guard lock(unitsMutex_);
  const size_t row = id - 1;
  if (units_.at(row))
    return units_[row];
  if (depth > static_cast<int>(maxRegionDepth) + 1)
    throw std::out_of_range("a unit contains itself");
  const Index::Units &columns = index.units;
  Unit loaded{.id = id,
              .operation = names.at(columns.operation.at(row)),
              .symbol = names.at(columns.symbol.at(row)),
              .flags = columns.flags.at(row),
              .head = columns.head[row],
              .tail = columns.tail.at(row)};
  for (const uint32_t child : columns.children.at(row))
    loaded.children.push_back(unit(child, depth + 1));
  return units_[row] = std::make_shared<const Unit>(std::move(loaded));
}

} // namespace irscope
