// The pseudo-instructions of probes; docs/internals/probes.md lists them. They change nothing, and
// no check sees what they read.

#include "replay/run/emulator/instructions/Lanewise.h"

#include <cstring>

namespace irscope::emulator {
namespace {

using Cursor = ProbeCursors::Cursor;

/// One probe in one thread. Its first operand is the site.
class Probe {
public:
  Probe(Warp &warp, const Instruction &instruction, unsigned lane)
      : warp_(warp), instruction_(instruction), lane_(lane), recorder_(warp.monitor().probes),
        cursors_(warp.context().probes), number_(numberOfSite()),
        site_(recorder_.plan().sites[number_]), elementBytes_(sizeInBytes(site_.type)) {}

  void startValue() {
    Cursor *cursor = advance();
    if (cursor == nullptr)
      return;
    const ProbePlace here = place();
    if (!isWanted(here))
      return;
    recorder_.count(number_);
    ProbeSeries *&series = cursor->series;
    if (series == nullptr || series->place.launch != here.launch)
      series = recorder_.addSeries(number_, here, cursor->iterations - 1);
    if (site_.form == ProbeForm::Memory) {
      series = recorder_.reserve(site_.shape.size() * sizeof(int64_t)) ? series : nullptr;
      return;
    }
    const size_t bytes = *byteCount(site_.shape, site_.type);
    const size_t marks = site_.form == ProbeForm::Tile ? bytes / elementBytes_ : 0;
    if (series == nullptr || !recorder_.reserve(bytes + marks)) {
      // Slower threads have yet to fill in the tiles that are kept.
      series = site_.form == ProbeForm::Tile ? series : nullptr;
      return;
    }
    ++series->count;
    series->elements.resize(series->elements.size() + bytes);
    series->seen.resize(series->seen.size() + marks);
  }

  /// `position, bits`.
  void putElement() {
    const Cursor &own = ownCursor();
    ProbeSeries *series = site_.form == ProbeForm::Tile ? tileCursor().series : own.series;
    const uint64_t value = series ? own.iterations - 1 - series->firstIteration : 0;
    if (series == nullptr || value >= series->count || site_.form == ProbeForm::Memory)
      return;
    const size_t each = series->elements.size() / elementBytes_ / series->count;
    const uint32_t position = operand(1);
    if (position >= each)
      return;
    const uint64_t bits = operand(2);
    const size_t element = (value * each) + position;
    std::memcpy(&series->elements[element * elementBytes_], &bits, elementBytes_);
    if (site_.form == ProbeForm::Tile)
      series->seen[element] = 1;
  }

  /// `size, stride`. The strides wait behind the sizes until the view is read.
  void putDimension() {
    if (ProbeSeries *series = ownCursor().series)
      for (const size_t index : {1, 2})
        series->sizes.push_back(static_cast<int64_t>(operand(index)));
  }

  /// `address`.
  void putView() {
    ProbeSeries *&series = ownCursor().series;
    const size_t rank = site_.shape.size();
    if (series == nullptr || site_.form != ProbeForm::Memory ||
        series->sizes.size() != (series->count + 2) * rank)
      return;
    std::vector<int64_t> sizes;
    std::vector<int64_t> strides;
    for (size_t index = series->count * rank; index < series->sizes.size(); index += 2) {
      sizes.push_back(std::max<int64_t>(series->sizes[index], 0));
      strides.push_back(series->sizes[index + 1]);
    }
    series->sizes.resize(series->count * rank);
    const size_t bytes = byteCount(sizes, site_.type).value_or(SIZE_MAX);
    if (!recorder_.reserve(bytes) || !recorder_.reserve(bytes / elementBytes_)) {
      series = nullptr;
      return;
    }
    ++series->count;
    series->sizes.insert(series->sizes.end(), sizes.begin(), sizes.end());
    for (size_t element = 0; element < bytes / elementBytes_; ++element) {
      uint64_t address = operand(1);
      for (size_t axis = rank, rest = element; axis-- > 0; rest /= sizes[axis])
        address += (rest % sizes[axis]) * strides[axis] * elementBytes_;
      append(*series, address);
    }
  }

  void countVisit() {
    const bool counts = advance() != nullptr;
    std::vector<uint32_t> &lasts = grown(cursors_.lastCounters, warp_.threadOf(lane_));
    lasts.resize(warp_.callDepth(lane_) + 1);
    const uint32_t last = std::exchange(lasts.back(), number_ + 1);
    if (!counts)
      return;
    recorder_.count(number_);
    if (last != 0 && !site_.startsFunction)
      recorder_.countEdge(last - 1, number_);
  }

private:
  template <typename T> static T &grown(std::vector<T> &list, size_t index) {
    if (index >= list.size())
      list.resize(index + 1);
    return list[index];
  }

  uint64_t operand(size_t index) const { return warp_.lanes(instruction_.in[index])[lane_]; }

  uint32_t numberOfSite() const {
    if (operand(0) >= recorder_.plan().sites.size())
      Warp::fault(lane_, fmt::format("the bundle has no probe {}", operand(0)));
    return operand(0);
  }

  Cursor &ownCursor() { return grown(grown(cursors_.threads, number_), warp_.threadOf(lane_)); }
  Cursor &tileCursor() { return grown(cursors_.tiles, number_); }

  /// Goes on to the thread's next value, and gives the cursor that keeps it. Null for a tile that
  /// another thread has begun.
  Cursor *advance() {
    Cursor &own = ownCursor();
    ++own.iterations;
    if (site_.form != ProbeForm::Tile)
      return &own;
    Cursor &tile = tileCursor();
    if (own.iterations <= tile.iterations)
      return nullptr;
    tile.iterations = own.iterations;
    return &tile;
  }

  ProbePlace place() const {
    if (warp_.program().isHost())
      return {recorder_.launches(), true};
    const ClusterShape &shape = warp_.context().shape;
    ProbePlace here{recorder_.launches(), false, coordinates(warp_.rank(), shape.cluster)};
    for (size_t axis = 0; axis < here.block.size(); ++axis) {
      here.block[axis] += cursors_.firstBlock[axis];
      here.block[axis] /= site_.form == ProbeForm::Tile ? shape.cluster[axis] : 1;
    }
    if (site_.form != ProbeForm::Tile)
      here.thread = coordinates((warp_.numberInBlock() * warpSize) + lane_, shape.block);
    return here;
  }

  bool isWanted(const ProbePlace &here) const {
    const ProbeFilter &filter = recorder_.plan().filter;
    if (here.onHost)
      return filter == ProbeFilter();
    return filter.launch.value_or(here.launch) == here.launch &&
           filter.block.value_or(here.block) == here.block &&
           (site_.form == ProbeForm::Tile || filter.thread.value_or(here.thread) == here.thread);
  }

  /// A view may reach past its allocation, which is no fault until the program goes there.
  void append(ProbeSeries &series, uint64_t address) {
    const auto holds = [&] {
      const uint64_t offset = address - window_.address;
      return offset < window_.bytes.size() && elementBytes_ <= window_.bytes.size() - offset;
    };
    if (!holds())
      if (const auto region = warp_.regionAt(lane_, Space::Generic, address, Access::Read))
        window_ = region->window;
    if (!holds() && warp_.program().isHost() && recorder_.readDeviceMemory)
      if (const auto bytes = recorder_.readDeviceMemory(address, elementBytes_))
        window_ = {address, *bytes};
    series.seen.push_back(holds() ? 1 : 0);
    series.elements.resize(series.elements.size() + elementBytes_);
    if (holds())
      std::memcpy(&series.elements[series.elements.size() - elementBytes_],
                  &window_.bytes[address - window_.address], elementBytes_);
  }

  Warp &warp_;
  const Instruction &instruction_;
  unsigned lane_;
  ProbeRecorder &recorder_;
  ProbeCursors &cursors_;
  uint32_t number_;
  const ProbeSite &site_;
  size_t elementBytes_;
  MemoryWindow window_;
};

template <void (Probe::*Step)()>
void inEachLane(Warp &warp, const Instruction &instruction, LaneMask mask) {
  forLanes(mask, [&](unsigned lane) { (Probe(warp, instruction, lane).*Step)(); });
}

void decodeProbe(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  decoder.expectOperands(semantics.sources);
  std::array<Slot, 5> in{};
  for (size_t index = 0; index < semantics.sources; ++index)
    in[index] = decoder.source(decoder.operand(index), Type::B64);
  decoder.emit(semantics.handler, decoder.sink()).in = in;
}

} // namespace

std::span<const InstructionRow> probeInstructions() {
  static const InstructionRow rows[] = {
      {"probe.start", "", types::none, {decodeProbe, 1, inEachLane<&Probe::startValue>}},
      {"probe.element", "", types::none, {decodeProbe, 3, inEachLane<&Probe::putElement>}},
      {"probe.dimension", "", types::none, {decodeProbe, 3, inEachLane<&Probe::putDimension>}},
      {"probe.view", "", types::none, {decodeProbe, 2, inEachLane<&Probe::putView>}},
      {"probe.count", "", types::none, {decodeProbe, 1, inEachLane<&Probe::countVisit>}}};
  return rows;
}

} // namespace irscope::emulator
