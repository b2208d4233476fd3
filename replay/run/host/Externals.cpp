#include "replay/run/host/Externals.h"

#include "replay/run/emulator/Printf.h"
#include "replay/run/host/UndefinedOutputs.h"

#include <algorithm>
#include <cstring>

namespace irscope {
namespace {

constexpr uint64_t maximumRank = 64;

} // namespace

Result<std::span<std::byte>> Call::bytes(uint64_t address, uint64_t count, Access access,
                                         Actor actor) const {
  const std::span<std::byte> found = TRY(bytesAlone(address, count, access, actor));
  thread.recordAccess(address, count, access);
  const emulator::ShadowCells cells = thread.shadowOf(address, count);
  // A Target's `memcmp`, say, may stand for comparisons that stop before the undefined bytes.
  if (access == Access::Write)
    emulator::copyCells({}, cells);
  else if (thread.monitor().shadow.isSource())
    TRY(requireDefined("what a library function reads", cells));
  return found;
}

Result<void> Call::requireDefined(std::string_view user, emulator::ShadowCells cells) const {
  if (const shadow::Cause cause = emulator::causeOf(cells); cause != 0)
    return tl::unexpected(thread.monitor().shadow.misuse(user, cause));
  return {};
}

Result<std::span<std::byte>> Call::bytesAlone(uint64_t address, uint64_t count, Access access,
                                              Actor actor) const {
  if (count == 0 || runtime.memory().holds(address))
    return runtime.memory().range(address, count, access, actor);
  thread.monitor().touched.note(address, count);
  const std::span<std::byte> rest = TRY(thread.bytesFrom(address, access));
  if (count > rest.size())
    return fail(ErrorKind::Fault, "a range of {} bytes runs out of bounds of the host's stack",
                count);
  TRY(spend(emulator::stepsFor::copying(count)));
  return rest.first(count);
}

Result<void> Call::copy(uint64_t to, uint64_t from, uint64_t count, Actor actor) const {
  const std::span<std::byte> source = TRY(bytesAlone(from, count, Access::Read, actor));
  const std::span<std::byte> target = TRY(bytesAlone(to, count, Access::Write, actor));
  if (count != 0)
    std::memmove(target.data(), source.data(), count);
  thread.recordAccess(from, count, Access::Read);
  thread.recordAccess(to, count, Access::Write);
  // `memcpy` is the way to read one type as another.
  emulator::copyCells(thread.shadowOf(from, thread.monitor().shadow.holdsTypes() ? 0 : count),
                      thread.shadowOf(to, count));
  return {};
}

Result<std::vector<int64_t>> Call::words(uint64_t address, size_t count) const {
  const std::span<std::byte> source = TRY(bytes(address, count * sizeof(int64_t), Access::Read));
  std::vector<int64_t> values(count);
  if (count != 0)
    std::memcpy(values.data(), source.data(), source.size());
  return values;
}

Result<std::string> Call::cString(uint64_t address, uint64_t limit) const {
  return readThreadString(thread, address, limit);
}

Result<void> Call::write(uint64_t address, std::span<const std::byte> values) const {
  std::ranges::copy(values, TRY(bytes(address, values.size(), Access::Write)).begin());
  return {};
}

Result<void> Call::storeString(uint64_t address, const std::string &text) const {
  return write(address, std::as_bytes(std::span(text.c_str(), text.size() + 1)));
}

Result<Memref> Call::rankedMemref(uint64_t rank, uint64_t descriptor, uint64_t elementBytes) const {
  if (rank > maximumRank)
    return fail(ErrorKind::Fault, "a memref has rank {}", static_cast<int64_t>(rank));
  // The allocated address, the aligned address, the offset, the sizes and the strides.
  const std::vector<int64_t> fields = TRY(words(descriptor, 3 + (2 * rank)));
  const auto sizes = fields.begin() + 3;
  const auto strides = sizes + rank;
  return Memref{fields[2],
                TRY(StridedView::make(fields[1] + (fields[2] * elementBytes), elementBytes,
                                      {sizes, strides}, {strides, fields.end()}))};
}

Result<Memref> Call::unrankedMemref(uint64_t pair, uint64_t elementBytes) const {
  const std::vector<int64_t> fields = TRY(words(pair, 2));
  return rankedMemref(fields[0], fields[1], elementBytes);
}

Result<std::vector<std::byte>> Call::gather(const StridedView &view) const {
  const std::span<std::byte> spanned =
      TRY(bytesAlone(view.lowestAddress(), view.spannedBytes(), Access::Read));
  TRY(spend(emulator::stepsFor::allocating(view.denseBytes())));
  return view.gather(spanned);
}

std::vector<emulator::ShadowCell> Call::gatherShadow(const StridedView &view) const {
  return gatherCells(view, thread.shadowOf(view.lowestAddress(), view.spannedBytes()));
}

Result<Array> Call::elements(const StridedView &view, ElementType type) const {
  Array values{type, {}, TRY(gather(view))};
  for (uint64_t i = 0; thread.monitor().recorder != nullptr && i < view.elementCount(); ++i)
    thread.recordAccess(view.addressOf(i), sizeInBytes(type), Access::Read);
  std::vector<emulator::ShadowCell> cells = gatherShadow(view);
  excuseNans(values, cells);
  TRY(requireDefined("a memref that is printed or verified", cells));
  return values;
}

Result<uint64_t> doNothing(const Call & /*call*/) {
  return 0;
}

const ExternalTable &externals() {
  static const ExternalTable table = [] {
    ExternalTable all;
    addGpuExternals(all);
    addKeepingExternals(all);
    addLibcExternals(all);
    addMathExternals(all);
    addMemoryExternals(all);
    addPrintExternals(all);
    addRunnerExternals(all);
    addStdioExternals(all);
    addStringExternals(all);
    return all;
  }();
  return table;
}

} // namespace irscope
