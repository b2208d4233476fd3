#include "replay/run/emulator/slice/Recorder.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

/// Two runs at once, with their indexes and slices, then stay within a gigabyte. The first run of a
/// job takes less, since what it logs of a long run is mostly in vain.
constexpr uint64_t logByteLimit = 192 << 20;
constexpr uint64_t firstLogByteLimit = 48 << 20;

/// Whether its blocks may see each other's writes.
bool communicates(const Program &program) {
  return std::ranges::any_of(program.code, [](const Instruction &instruction) {
    return instruction.effect != Effect::None && instruction.modes.space != Space::Shared &&
           (instruction.modes.strong || instruction.is(Opcode::Atom) ||
            instruction.is(Opcode::Red));
  });
}

} // namespace

Writer MemoryWriters::at(uint64_t address) const {
  const auto page = pages_.find(address / pageBytes);
  return page == pages_.end() ? noWriter : page->second[address % pageBytes];
}

void MemoryWriters::set(uint64_t address, uint64_t bytes, Writer writer) {
  while (bytes != 0) {
    if (address / pageBytes != lastNumber_) {
      lastNumber_ = address / pageBytes;
      last_ = &pages_[lastNumber_];
    }
    const uint64_t count = std::min(bytes, pageBytes - (address % pageBytes));
    std::fill_n(last_->begin() + (address % pageBytes), count, writer);
    address += count;
    bytes -= count;
  }
}

void Recorder::enter(Episode episode) {
  episode_ = episode;
  isLogging_ = wanted_ ? wanted_->contains(episode) : !isFull_;
}

void Recorder::beginHostEpisode() {
  enter(hostEpisodes_.emplace_back(nextEpisode_++));
}

void Recorder::noteParameters(std::vector<uint64_t> addresses) {
  parameters_ = std::move(addresses);
  launcher_ = now();
}

void Recorder::beginLaunch(const Program &program, uint64_t clusterCount) {
  ++launchCount_;
  firstOfLaunch_ = nextEpisode_;
  nextEpisode_ += clusterCount;
  skipsClusters_ = isDone() && !communicates(program);
}

bool Recorder::canSkip(uint64_t cluster) const {
  return skipsClusters_ && !wanted_->contains(firstOfLaunch_ + cluster);
}

uint64_t Recorder::addressOfParameter(const Program &program, uint64_t offset) const {
  const std::vector<uint64_t> &starts = program.parameterOffsets;
  const size_t number = std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
  return number < parameters_.size() ? parameters_[number] + offset - starts[number] : 0;
}

const LoggedProgram &Recorder::logged(const Program &program) {
  const LoggedProgram *&copy = programs_[&program];
  if (copy == nullptr)
    copy = &log.programs.emplace_back(program);
  return *copy;
}

void Recorder::makeRoom() {
  if (log.bytes() < (wanted_ ? logByteLimit : firstLogByteLimit))
    return;
  if (!wanted_) {
    isFull_ = true;
    isLogging_ = false;
    return;
  }
  const uint32_t kept = log.events.begin() + ((log.events.end() - log.events.begin()) / 4);
  const Event first = log.events[kept];
  if (log.accesses.holds(first.firstAccess))
    log.extents.forgetBefore(log.accesses[first.firstAccess].firstExtent);
  log.accesses.forgetBefore(first.firstAccess);
  log.readings.forgetBefore(first.firstReading);
  log.events.forgetBefore(kept);
}

void Recorder::notePrinted(uint64_t bytes) {
  if (printedOffset && printedBytes_ <= *printedOffset && bytes != 0)
    printer = now();
  printedBytes_ += bytes;
}

} // namespace irscope::emulator
