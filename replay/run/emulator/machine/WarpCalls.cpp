#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"
#include "replay/run/emulator/slice/WarpRecorder.h"

#include <algorithm>
#include <cstring>

namespace irscope::emulator {
namespace {

class LaneMemory final : public ThreadMemory {
public:
  LaneMemory(Warp &warp, unsigned lane) : warp_(warp), lane_(lane) {}

  Result<std::span<std::byte>> bytesFrom(uint64_t address, Access access) override {
    monitor().touched.note(address, 1);
    const MemoryWindow window = TRY(warp_.regionAt(lane_, Space::Generic, address, access)).window;
    return window.bytes.subspan(address - window.address);
  }

  void noteOutput(uint64_t address, size_t bytes) override {
    Taint *taint = warp_.taint();
    if (taint != nullptr && spaceOf(address) == Space::Local &&
        anyBits({taint->stackBits(lane_, address - windowBase(Space::Local), bytes), bytes}))
      taint->reportOutput(lane_, taint->stackSource(lane_));
  }

  ShadowCells shadowOf(uint64_t address, size_t bytes) override {
    WarpShadow *shadow = warp_.shadow();
    return shadow == nullptr ? ShadowCells() : shadow->cells(lane_, Space::Generic, address, bytes);
  }

  void recordAccess(uint64_t address, size_t bytes, Access access) override {
    warp_.recordAccess(lane_, Space::Generic, address, bytes, access);
  }

  Monitor &monitor() override { return warp_.monitor(); }

private:
  Warp &warp_;
  unsigned lane_;
};

/// A register takes a value of any size that fits it.
bool fits(const std::vector<Place> &given, const std::vector<Place> &wanted) {
  return std::ranges::equal(given, wanted, [](const Place &left, const Place &right) {
    return left.bytes == right.bytes ||
           (std::max(left.bytes, right.bytes) <= 8 && !(left.frameOffset && right.frameOffset));
  });
}

/// Every value passes in whole registers' worth of bytes.
size_t passedBytes(const Place &place) {
  return alignUp(std::max<uint64_t>(place.bytes, 1), sizeof(uint64_t));
}

} // namespace

std::byte *Warp::bytesOf(unsigned lane, const Place &place) {
  uint64_t &value = lanes(place.slot)[lane];
  return place.frameOffset ? stacks_[lane].local.data() + value + *place.frameOffset
                           : reinterpret_cast<std::byte *>(&value);
}

uint64_t Warp::valueIn(unsigned lane, const Place &place) {
  uint64_t value = 0;
  std::memcpy(&value, bytesOf(lane, place), std::min(place.bytes, sizeof value));
  return value;
}

void Warp::gather(unsigned lane, const std::vector<Place> &places) {
  if (recorder_)
    recorder_->gather(*current_, lane, places);
  if (taint_)
    taint_->gather(lane, places);
  passing_.clear();
  for (const Place &place : places) {
    const size_t start = passing_.size();
    passing_.resize(start + passedBytes(place));
    std::copy_n(bytesOf(lane, place), place.bytes, passing_.data() + start);
  }
}

void Warp::scatter(unsigned lane, const std::vector<Place> &places) {
  if (recorder_)
    recorder_->scatter(lane, places);
  if (taint_)
    taint_->scatter(lane, places);
  const std::byte *from = passing_.data();
  for (const Place &place : places) {
    std::copy_n(from, place.bytes, bytesOf(lane, place));
    from += passedBytes(place);
  }
}

uint32_t Warp::call(unsigned lane, uint32_t pc) {
  const CallSite &site = program_.callSites[program_.code[pc].target];
  const uint64_t address = lanes(site.callee)[lane];
  if (address - firstFunctionAddress >= program_.functions.size())
    fault(lane, fmt::format("the call's target {:#x} is not a function", address));
  const DecodedFunction &callee = program_.functions[address - firstFunctionAddress];
  if (callee.external) {
    callExternal(lane, callee, site);
    return pc + 1;
  }
  if (!callee.entry)
    throw LaneFailure{
        {ErrorKind::Unsupported, fmt::format("`{}` is a kernel or has no definition", callee.name)},
        lane};
  if (!fits(site.arguments, callee.parameters) ||
      (!site.results.empty() && !fits(site.results, callee.results)))
    fault(lane, fmt::format("the call does not match the signature of `{}`", callee.name));

  Stack &stack = stacks_[lane];
  if (stack.calls.size() >= context_.callDepthLimit)
    fault(lane, fmt::format("stack overflow: calls may nest {} deep", context_.callDepthLimit));
  gather(lane, site.arguments);

  const bool recursive =
      std::any_of(stack.calls.rbegin(), stack.calls.rend(),
                  [&](const CallRecord &open) { return open.callee == &callee; });
  // Either the search went through all open calls, or the registers are saved.
  spend(stepsFor::copying(sizeof(uint64_t) *
                          (recursive ? callee.registers.size() : stack.calls.size())));
  if (recursive)
    for (const Slot slot : callee.registers)
      stack.savedRegisters.push_back(lanes(slot)[lane]);

  if (recursive && recorder_)
    recorder_->save(lane, callee.registers);

  const uint64_t previousTop = stack.top;
  lanes(callee.framePointer)[lane] = pushLocal(lane, callee.frameBytes, callee.frameAlignment);
  stack.calls.push_back({pc, &callee, previousTop, stack.top, recursive});
  scatter(lane, callee.parameters);
  return *callee.entry;
}

uint32_t Warp::returnFromCall(unsigned lane) {
  Stack &stack = stacks_[lane];
  const CallRecord record = stack.calls.back();
  stack.calls.pop_back();
  gather(lane, record.callee->results);

  if (record.savedRegisters) {
    const std::vector<Slot> &slots = record.callee->registers;
    const size_t start = stack.savedRegisters.size() - slots.size();
    for (size_t index = 0; index < slots.size(); ++index) {
      lanes(slots[index])[lane] = stack.savedRegisters[start + index];
      if (taint_)
        taint_->mark(slots[index], lane, {});
    }
    stack.savedRegisters.resize(start);
    if (recorder_)
      recorder_->restore(lane, slots);
  }
  stack.top = record.previousTop;
  scatter(lane, program_.callSites[program_.code[record.callPc].target].results);
  return record.callPc + 1;
}

void Warp::callExternal(unsigned lane, const DecodedFunction &callee, const CallSite &site) {
  const auto isScalar = [](const Place &place) { return place.bytes <= sizeof(uint64_t); };
  std::array<uint64_t, 32> arguments;
  if (site.arguments.size() > arguments.size() || site.results.size() > 1 ||
      !std::ranges::all_of(site.arguments, isScalar) ||
      !std::ranges::all_of(site.results, isScalar))
    throw LaneFailure{
        {ErrorKind::Unsupported,
         fmt::format("the external function `{}` may take only {} scalars and give one",
                     callee.name, arguments.size())},
        lane};

  gather(lane, site.arguments);
  std::ranges::copy(passing_, reinterpret_cast<std::byte *>(arguments.data()));
  spend(stepsFor::externalCall);
  LaneMemory memory(*this, lane);
  if (recorder_)
    recorder_->enterExternal(*current_, lane, &callee - program_.functions.data());
  // The function may free memory, even between its own accesses.
  recentWindows_ = {};
  const bool keptWindows = std::exchange(keepsWindows_, false);
  const Result<uint64_t> result =
      context_.call(callee, {arguments.data(), site.arguments.size()}, memory);
  keepsWindows_ = keptWindows;
  if (!result)
    throw LaneFailure{result.error(), lane, LaneFailure::Cause::External};
  for (const Place &place : site.results) {
    std::memcpy(bytesOf(lane, place), &*result, place.bytes);
    if (taint_)
      taint_->giveResult(lane, place);
  }
  if (recorder_)
    recorder_->leaveExternal(lane, site.results);
  resumeRecording();
}

} // namespace irscope::emulator
