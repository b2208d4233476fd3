#include "replay/run/emulator/slice/LogIndex.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

/// Of one lane's store.
constexpr uint64_t widestStoreBytes = 32;

uint64_t keyOf(uint32_t warp, uint32_t pc) {
  return uint64_t{warp} << 32 | pc;
}

} // namespace

LogIndex::LogIndex(const ExecutionLog &log) : log_(log) {
  for (uint32_t number = log.events.begin(); number != log.events.end(); ++number) {
    const Event &event = log.events[number];
    if (event.kind == Event::Kind::Passed)
      continue;
    Visits &visits = visits_[keyOf(event.warp, event.pc)];
    visits.events.push_back(number);
    visits.always &= event.lanes;
  }
  for (uint32_t number = log.accesses.begin(); number != log.accesses.end(); ++number)
    if (log.accesses[number].kind == MemoryAccess::Kind::SkippedWrite)
      skippedWrites_.emplace_back(log.accesses[number].address, number);
  std::ranges::sort(skippedWrites_);
}

const std::vector<uint32_t> &LogIndex::visits(uint32_t warp, uint32_t pc, unsigned lane) {
  Visits &visits = visits_[keyOf(warp, pc)];
  if ((visits.always & laneBit(lane)) != 0)
    return visits.events;
  const auto [own, isNew] = visits.byLane.try_emplace(lane);
  if (isNew)
    std::ranges::copy_if(visits.events, std::back_inserter(own->second), [&](uint32_t number) {
      return (log_.events[number].lanes & laneBit(lane)) != 0;
    });
  return own->second;
}

uint32_t LogIndex::firstSkippedWrite(uint64_t address, uint32_t after, uint32_t before) const {
  uint32_t found = 0;
  auto end = std::ranges::lower_bound(skippedWrites_, std::pair(address + 1, 0U));
  while (end != skippedWrites_.begin() && address - end[-1].first < widestStoreBytes) {
    const uint64_t start = end[-1].first;
    const auto first = std::lower_bound(skippedWrites_.begin(), end, std::pair(start, 0U));
    if (const auto next = std::upper_bound(first, end, std::pair(start, after));
        next != end && next->second < before && address - start < log_.accesses[next->second].bytes)
      found = found == 0 ? next->second : std::min(found, next->second);
    end = first;
  }
  return found;
}

std::vector<uint32_t> LogIndex::accessesOf(uint32_t event, MemoryAccess::Kind kind) const {
  std::vector<uint32_t> numbers;
  for (uint32_t number = log_.events[event].firstAccess;
       log_.accesses.holds(number) && log_.accesses[number].event == event; ++number)
    if (log_.accesses[number].kind == kind)
      numbers.push_back(number);
  return numbers;
}

const std::vector<uint32_t> &LogIndex::definitionsOf(const LoggedProgram &code, Slot slot) {
  const auto [bySlot, isNew] = definitions_.try_emplace(&code);
  for (uint32_t pc = 0; isNew && pc < code.program.code.size(); ++pc)
    for (const Slot written : code.program.outputsOf(code.program.code[pc]))
      bySlot->second[written].push_back(pc);
  return bySlot->second[slot];
}

std::vector<uint32_t> LogIndex::samples() const {
  std::map<const Instruction *, std::pair<uint32_t, uint32_t>> ends;
  for (const auto &[key, visits] : visits_) {
    if (visits.events.empty())
      continue;
    const uint32_t first = visits.events.front();
    auto &own = ends.try_emplace(&log_.instructionOf(log_.events[first]), first, 0).first->second;
    own = {std::min(own.first, first), std::max(own.second, visits.events.back())};
  }
  std::vector<uint32_t> events;
  for (const auto &[instruction, own] : ends)
    events.insert(events.end(), {own.first, own.second});
  std::ranges::sort(events);
  return events;
}

} // namespace irscope::emulator
