#include "replay/run/emulator/checks/SharedMemory.h"

#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"

#include <utility>

namespace irscope::emulator {
namespace {

constexpr std::byte allBits{0xff};

/// Gives whether that changes them.
inline bool replace(std::byte *bytes, const std::byte *values, size_t count) {
  const auto withSize = [&](size_t size) INLINED {
    const bool differs = std::memcmp(bytes, values, size) != 0;
    std::memcpy(bytes, values, size);
    return differs;
  };
  return count == 16  ? withSize(16)
         : count == 8 ? withSize(8)
         : count == 4 ? withSize(4)
         : count == 2 ? withSize(2)
                      : withSize(count);
}

} // namespace

SharedMemory::SharedMemory(const Program &program, const ClusterShape &shape, uint32_t dynamicBytes)
    : cellShift_(std::countr_zero(program.smallestSharedStore)),
      variables_(program.sharedVariables),
      blockStride_(alignUp(variables_.back().offset + dynamicBytes, 16)),
      data_(blockStride_ * shape.blocks()), undefined_(data_.size()),
      cells_((data_.size() >> cellShift_) + 1), order_(program, shape),
      copies_(shape.warps() * warpSize) {
  variables_.back().bytes = dynamicBytes;
  order_.matters = !data_.empty();
}

void SharedMemory::startCluster() {
  if (!order_.startCluster())
    std::ranges::fill(cells_, Cell{});
  std::ranges::fill(data_, poisonByte);
  std::ranges::fill(undefined_, allBits);
  if (std::exchange(anyCopies_, false))
    for (Copies &copies : copies_)
      copies.open.clear();
}

void SharedMemory::stopChecking() {
  order_.giveUp();
  std::ranges::fill(data_, std::byte{});
  std::ranges::fill(undefined_, std::byte{});
}

const SharedVariable &SharedMemory::variableNear(uint64_t offset) const {
  const auto position = static_cast<int64_t>(offset + sharedVariableGap / 2);
  auto variable = variables_.end() - 1;
  while (variable != variables_.begin() && (position < static_cast<int64_t>(variable->offset) ||
                                            (variable->bytes == 0 && offset != variable->offset)))
    --variable;
  return *variable;
}

std::string SharedMemory::describeOffset(uint64_t offset) const {
  const SharedVariable &variable = variableNear(offset % blockStride_);
  return fmt::format("offset {} of {}{}", offset % blockStride_ - variable.offset,
                     describe(variable),
                     blockStride_ == data_.size()
                         ? ""
                         : fmt::format(" in the cluster's block {}", offset / blockStride_));
}

bool SharedMemory::conflict(Touch earlier, Touch later, unsigned thread) const {
  return !order_.precedes(earlier, thread) && !(earlier.strong && later.strong);
}

// A pipelined loop may read a copy in flight and never use it. Such bytes are undefined instead.
void SharedMemory::checkRead(const Cell &cell, Touch reader, uint64_t offset) const {
  if (!cell.writer.silent && !cell.writer.inFlight && conflict(cell.writer, reader, reader.agent))
    reportRace(reader.agent, "read", cell.writer, "write", offset);
}

const std::byte *SharedMemory::readAsynchronously(Touch reader, unsigned thread, uint64_t offset,
                                                  uint64_t bytes) {
  uint64_t checked = 0;
  for (uint64_t at = offset; at < offset + bytes; at += uint64_t{1} << cellShift_) {
    Cell &cell = cells_[at >> cellShift_];
    const Touch writer = cell.writer;
    if (const auto bits = std::bit_cast<uint64_t>(writer); std::exchange(checked, bits) != bits) {
      if (isInFlight(writer))
        reportRace(thread, "read", writer, "unfinished copy", at);
      if (!order_.precedes(writer, thread))
        reportRace(thread, "read", writer, "write", at);
      if (writer.agent < firstQueue && !order_.isFenced(writer, thread))
        Warp::fault(thread % warpSize,
                    fmt::format("missing proxy fence at {}: no `fence.proxy.async` lies between {} "
                                "and this asynchronous read",
                                describeOffset(at), order_.describe(writer, "write")));
    }
    if (cell.reader.agent != reader.agent)
      cell.otherReader = cell.reader;
    cell.reader = reader;
  }
  return anyBits({&undefined_[offset], bytes}) ? &undefined_[offset] : nullptr;
}

void SharedMemory::checkWrite(const Cell &cell, Touch writer, unsigned thread,
                              uint64_t offset) const {
  if (isInFlight(cell.writer))
    reportRace(thread, "write", cell.writer, "unfinished copy", offset);
  if (conflict(cell.writer, writer, thread))
    reportRace(thread, "write", cell.writer, "write", offset);
  for (const Touch reader : {cell.reader, cell.otherReader})
    if (conflict(reader, writer, thread))
      reportRace(thread, "write", reader, "read", offset);
}

bool SharedMemory::overwrite(Touch writer, unsigned thread, uint64_t offset,
                             std::span<const std::byte> values) {
  bool anyChange = false;
  const size_t cellBytes = std::min(size_t{1} << cellShift_, values.size());
  const View cells = view();
  std::byte *const data = data_.data();
  for (size_t start = 0; start < values.size(); start += cellBytes) {
    const uint64_t at = offset + start;
    Cell &cell = cells.cells[at >> cells.shift];
    const bool changes = replace(data + at, &values[start], cellBytes);
    if (changes && (cell.writer.inFlight || std::max({cell.writer.time, cell.reader.time,
                                                      cell.otherReader.time}) >= cells.settled))
      checkWrite(cell, writer, thread, at);
    writer.silent = !changes && writer.agent < firstQueue && cell.writer.time >= order_.start();
    cell.writer = writer;
    anyChange |= changes;
  }
  return anyChange;
}

void SharedMemory::write(Touch writer, uint64_t offset, std::span<const std::byte> values,
                         const std::byte *undefined) {
  writeAsynchronously(writer, writer.agent, offset, values, undefined);
}

void SharedMemory::writeAsynchronously(Touch writer, unsigned thread, uint64_t offset,
                                       std::span<const std::byte> values,
                                       const std::byte *undefined) {
  overwrite(writer, thread, offset, values);
  if (undefined != nullptr)
    std::copy_n(undefined, values.size(), &undefined_[offset]);
  else
    fillFew(&undefined_[offset], values.size(), std::byte{});
}

std::optional<std::pair<Touch, uint64_t>>
SharedMemory::findUnawaitedVisit(unsigned rank, unsigned warpsPerBlock) const {
  const unsigned threads = warpsPerBlock * warpSize;
  const unsigned first = rank * threads;
  const auto isUnawaited = [&](Touch touch) {
    if (touch.time < order_.settled() || touch.agent >= firstQueue || touch.agent / threads == rank)
      return false;
    for (unsigned thread = first; thread < first + threads; thread += warpSize)
      if (order_.precedes(touch, thread))
        return false;
    return true;
  };
  for (uint64_t at = rank * blockStride_; at < (rank + 1) * blockStride_;
       at += uint64_t{1} << cellShift_) {
    const Cell &cell = cells_[at >> cellShift_];
    for (const Touch touch : {cell.writer, cell.reader, cell.otherReader})
      if (isUnawaited(touch))
        return {{touch, at}};
  }
  return std::nullopt;
}

void SharedMemory::startCopy(Touch writer, uint64_t offset, std::span<const std::byte> values) {
  writer.inFlight = true;
  if (overwrite(writer, writer.agent, offset, values))
    fillFew(&undefined_[offset], values.size(), allBits);
  Copies &copies = copies_[writer.agent];
  copies.open.push_back(
      {writer, static_cast<uint32_t>(offset), static_cast<uint32_t>(values.size()), copies.groups});
  anyCopies_ = true;
}

void SharedMemory::finishCopies(unsigned thread, uint64_t groupsLeft) {
  const uint64_t groups = copies_[thread].groups;
  finish(thread, groups - std::min(groups, groupsLeft));
}

void SharedMemory::finishAllCopies(unsigned thread) {
  finish(thread, copies_[thread].groups + 1);
}

void SharedMemory::finish(unsigned thread, uint64_t groupEnd) {
  std::vector<Copy> &open = copies_[thread].open;
  auto copy = open.begin();
  for (; copy != open.end() && copy->group < groupEnd; ++copy) {
    fillFew(&undefined_[copy->offset], copy->bytes, std::byte{});
    for (uint32_t at = copy->offset; at < copy->offset + copy->bytes; at += 1 << cellShift_) {
      Touch &writer = cells_[at >> cellShift_].writer;
      if (writer.inFlight)
        writer = {.time = order_.now(),
                  .agent = thread,
                  .silent = writer.silent,
                  .origin = copy->writer.origin};
    }
  }
  open.erase(open.begin(), copy);
}

void SharedMemory::reportRace(unsigned thread, std::string_view laterKind, Touch earlier,
                              std::string_view earlierKind, uint64_t offset) const {
  throw LaneFailure{
      .error = {ErrorKind::Fault,
                fmt::format("shared-memory race at {}: nothing orders {} with this {}",
                            describeOffset(offset), order_.describe(earlier, earlierKind),
                            laterKind)},
      .lane = thread % warpSize,
      .cause = LaneFailure::Cause::Race};
}

} // namespace irscope::emulator
