#include "replay/run/emulator/asynchronous/TensorMemory.h"

#include "replay/run/emulator/asynchronous/WarpQueues.h"

#include <algorithm>
#include <functional>

namespace irscope::emulator {
namespace {

/// Whether the hardware keeps two operations in order though nothing waits between them.
bool isPipelined(Touch earlier, const TensorMemory::User &later) {
  const Queue first = WarpQueues::queueOf(earlier.agent);
  const Queue second = WarpQueues::queueOf(later.touch.agent);
  const unsigned warp = WarpQueues::warpOf(earlier.agent);
  const bool sameWarp = warp == later.warp.number();
  if (first != Queue::Products && second != Queue::Products)
    return sameWarp && (first != Queue::TensorStores || second != Queue::TensorLoads);
  earlier.agent = warp * warpSize;
  return first == second && (sameWarp || later.warp.shared().order().precedes(
                                             earlier, later.warp.threadOf(later.lane)));
}

void check(Touch earlier, std::string_view earlierKind, const TensorMemory::User &later,
           std::string_view laterKind, TensorMemory::Address address) {
  const ThreadOrder &order = later.warp.shared().order();
  if (order.precedes(earlier, later.warp.threadOf(later.lane)) || isPipelined(earlier, later))
    return;
  throw LaneFailure{
      .error = {ErrorKind::Fault,
                fmt::format(
                    "tensor-memory race at lane {}, column {}: nothing orders {} with this {}",
                    address.lane, address.column, order.describe(earlier, earlierKind), laterKind)},
      .lane = later.lane,
      .cause = LaneFailure::Cause::Race};
}

/// A warp that has gone past its own loads and stores need not have waited for them.
void checkFinished(Touch earlier, std::string_view kind, Warp &freer) {
  const ThreadOrder &order = freer.shared().order();
  if (order.precedes(earlier, freer.threadOf(0)))
    return;
  Touch start = earlier;
  start.agent = WarpQueues::warpOf(earlier.agent) * warpSize;
  if (WarpQueues::queueOf(earlier.agent) == Queue::Products ||
      !order.precedes(start, freer.threadOf(0)))
    throw LaneFailure{
        .error = {ErrorKind::Fault,
                  fmt::format("tensor memory is freed while in use: nothing waits for {}",
                              order.describe(earlier, kind))},
        .cause = LaneFailure::Cause::Race};
}

} // namespace

unsigned TensorMemory::allocate(const Instruction &instruction, uint32_t columns) {
  if (!std::has_single_bit(columns) || columns < unitColumns || columns > columnCount)
    Warp::fault(0, fmt::format("tensor memory comes in a power of two of {} to {} columns, not {}",
                               unitColumns, columnCount, columns));
  for (unsigned first = 0; first < columnCount; first += columns) {
    const auto units = std::span(allocators_).subspan(first / unitColumns, columns / unitColumns);
    if (std::ranges::any_of(units, std::identity()))
      continue;
    std::ranges::fill(units, &instruction);
    words_.resize(std::max<size_t>(words_.size(), (first + columns) * laneCount));
    cells_.resize(words_.size() / cellLanes);
    std::fill_n(&wordAt({0, first}), columns * laneCount, Word{});
    return first;
  }
  Warp::fault(
      0, fmt::format("deadlock: the block has left no {} of its {} columns of tensor memory free",
                     columns, columnCount));
}

void TensorMemory::release(Warp &warp, uint32_t address, uint32_t columns) {
  const auto refuse = [&] {
    Warp::fault(
        0, fmt::format("{} columns of tensor memory at {:#x} are not allocated", columns, address));
  };
  if ((address | columns) % unitColumns != 0 || uint64_t{address} + columns > columnCount)
    refuse();
  for (const Instruction *&allocator :
       std::span(allocators_).subspan(address / unitColumns, columns / unitColumns))
    if (std::exchange(allocator, nullptr) == nullptr)
      refuse();
  for (size_t index = address * laneCount / cellLanes;
       index < (address + columns) * laneCount / cellLanes; ++index) {
    const Cell cell = std::exchange(cells_[index], {});
    checkFinished(cell.writer, "write", warp);
    for (const Touch reader : {cell.reader, cell.otherReader})
      checkFinished(reader, "read", warp);
  }
}

const Instruction *TensorMemory::anyAllocation() const {
  const auto *found = std::ranges::find_if(allocators_, std::identity());
  return found == allocators_.end() ? nullptr : *found;
}

void TensorMemory::noteRead(const User &user, Address address, Cell &cell) {
  check(cell.writer, "write", user, "read", address);
  if (cell.reader.agent != user.touch.agent)
    cell.otherReader = cell.reader;
  cell.reader = user.touch;
}

void TensorMemory::noteWrite(const User &user, Address address, Cell &cell) {
  check(cell.writer, "write", user, "write", address);
  for (const Touch reader : {cell.reader, cell.otherReader})
    check(reader, "read", user, "write", address);
  cell.writer = user.touch;
}

void TensorMemory::reportOutOfBounds(const User &user, Address address) {
  Warp::fault(
      user.lane,
      fmt::format("out-of-bounds access to tensor memory: lane {} of column {} is not allocated",
                  address.lane, address.column));
}

} // namespace irscope::emulator
