#include "replay/run/emulator/slice/WarpRecorder.h"

#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"
#include "replay/run/emulator/slice/Operands.h"
#include "replay/run/emulator/slice/SkippedStores.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using AccessKind = MemoryAccess::Kind;

/// Kernels' stacks lie above the host's, in the same window.
constexpr uint64_t firstKernelStack = uint64_t{1} << 40;
constexpr uint64_t kernelStackStride = uint64_t{1} << 20;

} // namespace

WarpRecorder::WarpRecorder(Warp &warp, Recorder &recorder)
    : warp_(warp), recorder_(recorder), log_(recorder.log) {}

void WarpRecorder::start(const ThreadPlace &first) {
  first_ = first;
  hasRun_ = false;
  gap_.reset();
}

bool WarpRecorder::resume() {
  if (!recorder_.isLogging()) {
    gap_ = recorder_.episode();
    return false;
  }
  const Program &program = warp_.program();
  const bool begins = !std::exchange(hasRun_, true);
  if (begins) {
    run_ = log_.warps.size();
    log_.warps.push_back(
        {&recorder_.logged(program), 0, first_.blockIndex, first_.block, first_.linearThread});
    if (!program.isHost()) {
      log_.warps.back().launch = recorder_.launchCount();
      log_.warps.back().launcher = recorder_.launcher();
    }
  }
  if (begins || gap_) {
    const Writer earlier = gap_ ? episodeFlag | *gap_ : noWriter;
    writers_.assign(program.registerFileSize, earlier);
    for (std::vector<Writer> &saved : saved_)
      saved.clear();
    log_.warps[run_].isWhole &= !gap_;
    gap_.reset();
  }
  return true;
}

uint32_t WarpRecorder::pcOf(const Instruction &instruction) const {
  return &instruction - warp_.program().code.data();
}

Writer WarpRecorder::addEvent(const Instruction &instruction, Event::Kind kind, LaneMask lanes) {
  finish();
  lastRead_ = 0;
  if (recorder_.isLogging())
    recorder_.makeRoom();
  if (!recorder_.isLogging())
    return current_ = noWriter;
  return current_ = log_.events.add({.pc = pcOf(instruction),
                                     .warp = run_,
                                     .episode = recorder_.episode(),
                                     .lanes = lanes,
                                     .firstReading = log_.readings.end(),
                                     .firstAccess = log_.accesses.end(),
                                     .kind = kind});
}

void WarpRecorder::addReadings(Slot slot, LaneMask lanes) {
  const uint64_t *values = warp_.lanes(slot);
  forLanes(lanes, [&](unsigned lane) { log_.readings.add({values[lane], writers_[slot + lane]}); });
}

Writer WarpRecorder::addInstruction(const Instruction &instruction, Event::Kind kind,
                                    LaneMask lanes) {
  const Writer number = addEvent(instruction, kind, lanes);
  if (number == noWriter)
    return number;
  const std::span<const Slot> inputs = usedInputs(warp_.program(), instruction);
  const std::span<const Slot> outputs = usedOutputs(warp_.program(), instruction);
  Event &event = log_.events[number];
  event.isGuarded = instruction.guard != zeroSlot;
  event.inputCount = inputs.size();
  event.outputCount = outputs.size();
  if (event.isGuarded)
    addReadings(instruction.guard, lanes);
  for (const Slot slot : inputs)
    addReadings(slot, lanes);
  for (const Slot slot : outputs) {
    addReadings(slot, lanes);
    if (slot != zeroSlot)
      forLanes(lanes, [&](unsigned lane) { writers_[slot + lane] = number; });
  }
  return number;
}

void WarpRecorder::enter(const Instruction &instruction, LaneMask active, LaneMask passing) {
  const bool decides = jumps(instruction) && instruction.guard != zeroSlot;
  if (const LaneMask skipping = active & ~passing; skipping != 0) {
    const Writer event = addInstruction(instruction, Event::Kind::Skipped, skipping);
    if (event != noWriter && decides)
      noteSkippedStores(event, instruction, skipping, false);
    else if (event != noWriter && instruction.effect == Effect::Store)
      noteSkippedStore(event, instruction, skipping);
  }
  if (passing == 0 || instruction.control == Control::Call || (jumps(instruction) && !decides))
    return;
  const Writer event = addInstruction(instruction, Event::Kind::Run, passing);
  if (event != noWriter && decides)
    noteSkippedStores(event, instruction, passing, true);
  isPending_ = event != noWriter;
}

void WarpRecorder::finish() {
  if (!std::exchange(isPending_, false))
    return;
  const Event &event = log_.events[current_];
  uint32_t next = log_.readings.end() - (event.outputCount * std::popcount(event.lanes));
  for (const Slot slot : usedOutputs(warp_.program(), warp_.program().code[event.pc]))
    forLanes(event.lanes,
             [&](unsigned lane) { log_.readings[next++].value = warp_.lanes(slot)[lane]; });
}

void WarpRecorder::fail(unsigned lane) {
  isPending_ = false;
  if (recorder_.failure != noWriter)
    return;
  recorder_.failure = recorder_.now();
  recorder_.failedLane = lane;
}

void WarpRecorder::noteSkippedStore(Writer event, const Instruction &store, LaneMask lanes) {
  const uint64_t bytes = std::max(ptx::bytesOf(store.modes.type), 1U) * store.modes.vectorWidth;
  forLanes(lanes, [&](unsigned lane) {
    const uint64_t address = warp_.lanes(store.in[0])[lane] + store.offset;
    addAccess(event, lane,
              placeOf(lane, store.modes.space,
                      store.modes.narrowAddress ? static_cast<uint32_t>(address) : address),
              bytes, AccessKind::SkippedWrite);
  });
}

void WarpRecorder::noteSkippedStores(Writer event, const Instruction &branch, LaneMask lanes,
                                     bool isTaken) {
  isLookingAhead_ = true;
  forSkippedStores(warp_, log_.warps[run_].code->flow, {pcOf(branch), !isTaken}, lanes,
                   [&](const Instruction &store) { noteSkippedStore(event, store, lanes); });
  isLookingAhead_ = false;
}

uint64_t WarpRecorder::placeOf(unsigned lane, Space space, uint64_t address) const {
  if (space == Space::Generic) {
    space = spaceOf(address);
    address -= windowBase(space);
  }
  if (space == Space::Param)
    return recorder_.addressOfParameter(warp_.program(), address);
  if (space == Space::Shared)
    address = warp_.sharedOffset(address);
  if (space == Space::Local && !warp_.program().isHost())
    address += firstKernelStack + (warp_.threadOf(lane) * kernelStackStride);
  return windowBase(space) + address;
}

uint64_t WarpRecorder::placeOf(unsigned lane, const Place &place) const {
  return placeOf(lane, Space::Local, warp_.lanes(place.slot)[lane] + *place.frameOffset);
}

uint32_t WarpRecorder::addAccess(Writer event, unsigned lane, uint64_t address, uint64_t bytes,
                                 AccessKind kind) {
  const uint32_t number = log_.accesses.add({.address = address,
                                             .bytes = static_cast<uint32_t>(bytes),
                                             .event = event,
                                             .firstExtent = log_.extents.end(),
                                             .lane = static_cast<uint8_t>(lane),
                                             .kind = kind});
  if (kind == AccessKind::Write)
    recorder_.writers.set(address, bytes, number);
  for (uint64_t offset = 0; kind == AccessKind::Read && offset < bytes; ++offset) {
    const Writer writer = recorder_.writers.at(address + offset);
    if (offset == 0 || log_.extents[log_.extents.end() - 1].writer != writer)
      log_.extents.add({0, writer});
    ++log_.extents[log_.extents.end() - 1].bytes;
  }
  return number;
}

void WarpRecorder::noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                              Access access) {
  if (isLookingAhead_ || bytes == 0)
    return;
  const uint64_t place = placeOf(lane, space, address);
  if (!recorder_.isLogging() || !log_.events.holds(current_)) {
    if (access == Access::Write && (spaceOf(place) == Space::Global || warp_.program().isHost()))
      recorder_.writers.set(place, bytes, episodeFlag | recorder_.episode());
    return;
  }
  const Instruction &instruction = warp_.program().code[log_.events[current_].pc];
  const bool updates = instruction.is(Opcode::Atom) || instruction.is(Opcode::Red);
  if (access == Access::Read || updates)
    lastRead_ = addAccess(current_, lane, place, bytes, AccessKind::Read);
  if (access == Access::Read)
    return;
  const uint32_t write = addAccess(current_, lane, place, bytes, AccessKind::Write);
  if (const uint32_t read = std::exchange(lastRead_, 0); read != 0 && !updates)
    log_.accesses[write].copied = read;
}

void WarpRecorder::gather(const Instruction &at, unsigned lane, const std::vector<Place> &places) {
  passing_.clear();
  for (const Place &place : places) {
    Passed &passed = passing_.emplace_back(addEvent(at, Event::Kind::Passed, laneBit(lane)));
    if (passed.event == noWriter)
      continue;
    if (place.frameOffset) {
      passed.read =
          addAccess(passed.event, lane, placeOf(lane, place), place.bytes, AccessKind::Read);
    } else {
      log_.events[passed.event].inputCount = 1;
      addReadings(place.slot, laneBit(lane));
    }
    log_.events[passed.event].outputCount = 1;
    log_.readings.add({warp_.valueIn(lane, place)});
  }
}

void WarpRecorder::scatter(unsigned lane, const std::vector<Place> &places) {
  for (size_t index = 0; index < places.size(); ++index) {
    const Place &place = places[index];
    const Passed &passed = passing_[index];
    if (!recorder_.isLogging() || passed.event == noWriter) {
      if (place.frameOffset && warp_.program().isHost())
        recorder_.writers.set(placeOf(lane, place), place.bytes, recorder_.now());
    } else if (place.frameOffset) {
      log_.accesses[addAccess(passed.event, lane, placeOf(lane, place), place.bytes,
                              AccessKind::Write)]
          .copied = passed.read;
    } else {
      writers_[place.slot + lane] = passed.event;
    }
  }
}

void WarpRecorder::save(unsigned lane, const std::vector<Slot> &slots) {
  for (size_t index = 0; recorder_.isLogging() && index < slots.size(); ++index)
    saved_[lane].push_back(writers_[slots[index] + lane]);
}

void WarpRecorder::restore(unsigned lane, const std::vector<Slot> &slots) {
  std::vector<Writer> &saved = saved_[lane];
  for (size_t index = slots.size(); recorder_.isLogging() && index-- > 0;) {
    writers_[slots[index] + lane] = saved.empty() ? noWriter : saved.back();
    if (!saved.empty())
      saved.pop_back();
  }
}

void WarpRecorder::enterExternal(const Instruction &at, unsigned lane, size_t callee) {
  const Writer number = addEvent(at, Event::Kind::External, laneBit(lane));
  if (number == noWriter)
    return;
  Event &event = log_.events[number];
  event.callee = callee;
  event.inputCount = passing_.size();
  event.outputCount = 1;
  for (const Passed &passed : passing_)
    log_.readings.add(
        {log_.reading(log_.events[passed.event], log_.events[passed.event].inputCount, lane).value,
         passed.event});
  log_.readings.add({});
}

void WarpRecorder::leaveExternal(unsigned lane, const std::vector<Place> &results) {
  const bool hasLaunched =
      warp_.program().isHost() && recorder_.episode() != recorder_.hostEpisodes().back();
  if (hasLaunched)
    recorder_.beginHostEpisode();
  const bool isLogged = !hasLaunched && recorder_.isLogging() && log_.events.holds(current_);
  if (isLogged && !results.empty()) {
    const Event &event = log_.events[current_];
    log_.readings[event.firstReading + event.inputCount].value = warp_.valueIn(lane, results[0]);
  }
  passing_.assign(1, {isLogged ? current_ : noWriter});
  scatter(lane, results);
}

} // namespace irscope::emulator
