#include "replay/run/emulator/checks/SharedMemory.h"

#include "replay/run/emulator/machine/Warp.h"

#include <utility>

namespace irscope::emulator {
namespace {

constexpr std::byte allBits{0xff};

} // namespace

SharedMemory::SharedMemory(const Program &program, const Dim3 &block, uint32_t dynamicBytes)
    : program_(program), block_(block),
      warps_((block[0] * block[1] * block[2] + warpSize - 1) / warpSize),
      cellShift_(std::countr_zero(program.smallestSharedStore)),
      variables_(program.sharedVariables), order_(warps_), copies_(warps_ * warpSize) {
  variables_.back().bytes = dynamicBytes;
  data_.resize(variables_.back().offset + dynamicBytes);
  undefined_.resize(data_.size());
  cells_.resize((data_.size() >> cellShift_) + 1);
}

void SharedMemory::startBlock() {
  if (order_.now() >> 31 != 0) {
    order_ = ThreadOrder(warps_);
    std::ranges::fill(cells_, Cell{});
  }
  order_.syncBlock();
  blockStart_ = order_.now();
  std::ranges::fill(data_, poisonByte);
  std::ranges::fill(undefined_, allBits);
  if (std::exchange(anyCopies_, false))
    for (Copies &copies : copies_)
      copies.open.clear();
}

const SharedVariable &SharedMemory::variableNear(uint64_t offset) const {
  const auto position = static_cast<int64_t>(offset + sharedVariableGap / 2);
  auto variable = variables_.end() - 1;
  while (variable != variables_.begin() && (position < static_cast<int64_t>(variable->offset) ||
                                            (variable->bytes == 0 && offset != variable->offset)))
    --variable;
  return *variable;
}

bool SharedMemory::conflict(Touch earlier, Touch later) const {
  return !order_.precedes(earlier.thread, earlier.time, later.thread) &&
         !(earlier.strong && later.strong);
}

// A pipelined loop may read a copy in flight and never use it. Such bytes are undefined instead.
void SharedMemory::checkRead(const Cell &cell, Touch reader, uint64_t offset) const {
  if (!cell.writer.silent && !cell.writer.inFlight && conflict(cell.writer, reader))
    reportRace(reader, "read", cell.writer, "write", offset);
}

bool SharedMemory::overwrite(Touch writer, uint64_t offset, std::span<const std::byte> values) {
  bool anyChange = false;
  const size_t cellBytes = std::min(size_t{1} << cellShift_, values.size());
  for (size_t start = 0; start < values.size(); start += cellBytes) {
    const uint64_t at = offset + start;
    Cell &cell = cells_[at >> cellShift_];
    std::byte difference{};
    for (size_t index = 0; index < cellBytes; ++index)
      difference |= std::exchange(data_[at + index], values[start + index]) ^ values[start + index];

    const bool changes = difference != std::byte{};
    if (changes && isInFlight(cell.writer))
      reportRace(writer, "write", cell.writer, "unfinished copy", at);
    if (changes && conflict(cell.writer, writer))
      reportRace(writer, "write", cell.writer, "write", at);
    for (const Touch reader : {cell.reader, cell.otherReader})
      if (changes && conflict(reader, writer))
        reportRace(writer, "write", reader, "read", at);

    writer.silent = !changes && cell.writer.time >= blockStart_;
    cell.writer = writer;
    anyChange |= changes;
  }
  return anyChange;
}

void SharedMemory::write(Touch writer, uint64_t offset, std::span<const std::byte> values,
                         const std::byte *undefined) {
  overwrite(writer, offset, values);
  if (undefined != nullptr)
    std::copy_n(undefined, values.size(), &undefined_[offset]);
  else
    std::fill_n(&undefined_[offset], values.size(), std::byte{});
}

void SharedMemory::startCopy(Touch writer, uint64_t offset, std::span<const std::byte> values) {
  writer.inFlight = true;
  if (overwrite(writer, offset, values))
    std::fill_n(&undefined_[offset], values.size(), allBits);
  Copies &copies = copies_[writer.thread];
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
    std::fill_n(&undefined_[copy->offset], copy->bytes, std::byte{});
    for (uint32_t at = copy->offset; at < copy->offset + copy->bytes; at += 1 << cellShift_) {
      Touch &writer = cells_[at >> cellShift_].writer;
      if (writer.inFlight)
        writer = {.time = order_.now(),
                  .thread = thread,
                  .silent = writer.silent,
                  .origin = copy->writer.origin};
    }
  }
  open.erase(open.begin(), copy);
}

void SharedMemory::reportRace(Touch later, std::string_view laterKind, Touch earlier,
                              std::string_view earlierKind, uint64_t offset) const {
  const SharedVariable &variable = variableNear(offset);
  throw LaneFailure{
      .error = {ErrorKind::Fault,
                fmt::format(
                    "shared-memory race at offset {} of {}: nothing orders the {} of thread "
                    "{} in {} with this {}",
                    offset - variable.offset, describe(variable), earlierKind,
                    describe(coordinates(earlier.thread, block_)),
                    earlier.origin == unknownOrigin ? "a later statement"
                                                    : describe(program_.origins[earlier.origin]),
                    laterKind)},
      .lane = static_cast<unsigned>(later.thread % warpSize),
      .cause = LaneFailure::Cause::Race};
}

} // namespace irscope::emulator
