#include "core/trace/Index.h"

#include "core/trace/Compression.h"
#include "core/trace/Schema.h"

#include <bit>
#include <cstring>
#include <numeric>

namespace irscope {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename AnIndex, typename Visit> void forEachColumn(AnIndex &index, const Visit &visit) {
  const auto visitLists = [&](const std::string &name, auto &lists) {
    visit(name + ".ends", lists.ends);
    visit(name, lists.values);
  };
  const auto visitSnapshots = [&](const std::string &name, auto &snapshots) {
    visit(name + ".dump", snapshots.dump);
    visitLists(name + ".path", snapshots.path);
    visitLists(name + ".units", snapshots.units);
  };
  visit("block.end", index.blockEnds);
  visit("piece.size", index.pieceSizes);
  visit("unit.operation", index.units.operation);
  visit("unit.symbol", index.units.symbol);
  visit("unit.flags", index.units.flags);
  visit("unit.head", index.units.head);
  visit("unit.tail", index.units.tail);
  visitLists("unit.children", index.units.children);
  visit("dump.header", index.dumps.header);
  visit("dump.prologue", index.dumps.prologue);
  visit("dump.unit", index.dumps.unit);
  visit("dump.epilogue", index.dumps.epilogue);
  visit("dump.compilation", index.dumps.compilation);
  visitLists("dump.path", index.dumps.path);
  visit("stage.run", index.stages.run);
  visit("stage.symbol", index.stages.symbol);
  visit("stage.lines", index.stages.linesOn);
  visit("stage.parent", index.stages.parent);
  visit("stage.before", index.stages.beforeDump);
  visit("stage.after", index.stages.afterDump);
  visitSnapshots("stage.input", index.stages.input);
  visitSnapshots("stage.result", index.stages.result);
}

} // namespace

void Lists::push(std::span<const uint32_t> list) {
  values.insert(values.end(), list.begin(), list.end());
  ends.push_back(values.size());
}

Column Lists::at(size_t row) const {
  const size_t end = ends.at(row);
  const size_t begin = row == 0 ? 0 : ends[row - 1];
  if (begin > end || end > values.size())
    throw std::out_of_range("a list lies outside its column");
  return {values.begin() + begin, values.begin() + end};
}

void Index::write(SQLite::Database &database) const {
  SQLite::Statement insert(database, "INSERT INTO numbers VALUES(?, ?)");
  Column steps;
  forEachColumn(*this, [&](const std::string &name, const Column &column) {
    steps.resize(column.size());
    std::adjacent_difference(column.begin(), column.end(), steps.begin());
    const std::string frame =
        compress({reinterpret_cast<const char *>(steps.data()), steps.size() * sizeof(uint32_t)});
    insert.reset();
    insert.bind(1, name);
    insert.bind(2, frame.data(), static_cast<int>(frame.size()));
    insert.exec();
  });
}

Result<Index> Index::read(SQLite::Database &database, std::string_view file) {
  SQLite::Statement select(database, "SELECT zstd FROM numbers WHERE name = ?");
  Index index;
  bool whole = true;
  forEachColumn(index, [&](const std::string &name, Column &column) {
    select.reset();
    select.bind(1, name);
    const std::optional<std::string> bytes =
        select.executeStep() ? decompress(select.getColumn(0).getString()) : std::nullopt;
    whole = whole && bytes;
    column.resize(bytes ? bytes->size() / sizeof(uint32_t) : 0);
    if (!column.empty())
      std::memcpy(column.data(), bytes->data(), column.size() * sizeof(uint32_t));
    std::partial_sum(column.begin(), column.end(), column.begin());
  });
  if (!whole)
    return tl::unexpected(damagedTrace(file, "its index fails its checksum"));
  return index;
}

} // namespace irscope
