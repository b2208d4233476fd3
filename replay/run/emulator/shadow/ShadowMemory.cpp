#include "replay/run/emulator/shadow/ShadowMemory.h"

#include "replay/bundle/LineMentions.h"
#include <algorithm>
#include <charconv>
#include <cstring>

namespace irscope::emulator {
namespace {

/// Enough for every address that GlobalMemory gives.
constexpr size_t pageCount = 8193;

} // namespace

void copyCells(std::span<const ShadowCell> from, ShadowCells to) {
  if (from.empty() || to.empty()) {
    std::ranges::fill(to, 0);
    return;
  }
  std::memmove(to.data(), from.data(), to.size_bytes());
  for (ShadowCell &cell : to)
    cell &= ~shadow::deadFlag;
}

void ShadowMemory::start(const Bundle &bundle) {
  instrumentation_ = bundle.instrumentation;
  if (!checksBehaviour(instrumentation_) && !holdsTypes())
    return;
  pages_.resize(pageCount);
  readSites(bundle.hostPtx);
  for (const KernelModule &module : bundle.modules)
    readSites(module.ptx);
}

void ShadowMemory::readSites(std::string_view ptx) {
  for (size_t at = 0; (at = ptx.find(shadow::siteLine)) != std::string_view::npos;) {
    ptx.remove_prefix(at + shadow::siteLine.size());
    const std::string_view line = ptx.substr(0, ptx.find('\n'));
    shadow::Cause cause = 0;
    std::from_chars(line.data(), line.data() + line.size(), cause);
    sites_[cause & shadow::siteBits] = {cause, withoutMentions(line.substr(line.find(' ') + 1)),
                                        firstLineMentionedIn(line)};
  }
}

Result<void> ShadowMemory::add(uint64_t address, uint64_t bytes) {
  const uint64_t page = address / allocationStride / pageSize;
  if (page >= pages_.size() || bytes == 0)
    return {};
  // The system gives zeroed pages only once they are written, and most of these never are.
  std::unique_ptr<ShadowCell, Free> cells(
      static_cast<ShadowCell *>(std::calloc(bytes, sizeof(ShadowCell))));
  if (!cells)
    return fail(ErrorKind::Environment, "out of memory for the shadow of {} bytes", bytes);
  const std::lock_guard lock(changing_);
  if (!pages_[page])
    pages_[page] = std::make_unique<Page>();
  *find(address) = {address, bytes, std::move(cells)};
  return {};
}

void ShadowMemory::remove(uint64_t address) {
  if (Entry *entry = find(address))
    *entry = {};
}

void ShadowMemory::markUnwritten(uint64_t address, uint64_t bytes) {
  std::ranges::fill(cells(address, bytes), unwrittenCell);
}

std::string_view ShadowMemory::textOf(shadow::Cause site) const {
  const auto found = sites_.find(site & shadow::siteBits);
  return found == sites_.end() ? std::string_view("an operation") : found->second.text;
}

bool ShadowMemory::madePoison(shadow::Cause cause) const {
  const auto found = sites_.find(cause & shadow::siteBits);
  return found != sites_.end() && (found->second.cause & shadow::poisonFlag) != 0;
}

std::string ShadowMemory::describe(shadow::Cause cause) const {
  switch (cause & shadow::siteBits) {
  case shadow::unwritten:
    return "memory that nothing has written";
  case shadow::nanBits:
    return "the sign or the payload of a NaN that arithmetic made";
  default:
    const auto site = sites_.find(cause & shadow::siteBits);
    return fmt::format("{} {}{}", madePoison(cause) ? "poison from" : "`undef` in", textOf(cause),
                       spell({site == sites_.end() ? 0 : site->second.line}));
  }
}

Error ShadowMemory::misuse(std::string_view user, shadow::Cause cause) const {
  return {ErrorKind::Fault,
          fmt::format("{}{} depends on {}", undefinedBehaviour, user, describe(cause))};
}

} // namespace irscope::emulator
