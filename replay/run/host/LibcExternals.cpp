// C's stdlib.h and time.h, but for the heap: numbers from text, random numbers, sorting and ending.

#include "replay/run/host/Externals.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace irscope {
namespace {

struct ErrorNumber {
  uint64_t address = 0;
};

Result<uint64_t> locateErrorNumber(const Call &call) {
  uint64_t &address = call.runtime.state<ErrorNumber>().address;
  if (address == 0)
    address = TRY(call.runtime.memory().adopt("errno", std::vector<std::byte>(sizeof(int32_t))));
  return address;
}

/// `strtol` and its kin, or without `reportsEnd`, `atol` and its kin.
template <typename Number, bool reportsEnd> Result<uint64_t> parseNumber(const Call &call) {
  const std::string text = TRY(call.cString(call[0]));
  // The C library leaves it alone when it refuses the base.
  char *end = const_cast<char *>(text.c_str());
  Number value{};
  errno = 0;
  if constexpr (std::is_same_v<Number, float>)
    value = std::strtof(text.c_str(), &end);
  else if constexpr (std::is_same_v<Number, double>)
    value = std::strtod(text.c_str(), &end);
  else if constexpr (std::is_signed_v<Number>)
    value = std::strtoll(text.c_str(), &end, reportsEnd ? static_cast<int>(call[2]) : 10);
  else
    value = std::strtoull(text.c_str(), &end, static_cast<int>(call[2]));
  TRY(passOnErrno(call));
  if (reportsEnd && call[1] != 0)
    TRY(call.store(call[1], call[0] + (end - text.c_str())));
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

/// Since C23 a number may start with `0b`, which the library at hand need not know.
template <typename Number> Result<uint64_t> parseAsOfC23(const Call &call) {
  const std::string text = TRY(call.cString(call[0]));
  const size_t start = std::min(text.find_first_not_of(" \t\n\v\f\r+-"), text.size());
  const auto base = static_cast<int>(call[2]);
  const std::string prefix = text.substr(start, 2);
  if ((base == 0 || base == 2) && (prefix == "0b" || prefix == "0B"))
    return fail(ErrorKind::Unsupported, "a replay's strtol lacks the prefix `0b`");
  return parseNumber<Number, true>(call);
}

/// glibc's generators, so that a program gets the numbers that it would get there.
struct Generators {
  Generators() { initstate_r(1, reinterpret_cast<char *>(words.data()), sizeof words, &additive); }

  std::array<int32_t, 32> words{};
  /// It points into `words`.
  random_data additive{};
  drand48_data congruential{};
};

Result<uint64_t> seedRandom(const Call &call) {
  return srandom_r(call[0], &call.runtime.state<Generators>().additive);
}

Result<uint64_t> nextRandom(const Call &call) {
  int32_t value = 0;
  random_r(&call.runtime.state<Generators>().additive, &value);
  return value;
}

Result<uint64_t> seedRandom48(const Call &call) {
  return srand48_r(call[0], &call.runtime.state<Generators>().congruential);
}

template <typename Value, auto generate> Result<uint64_t> nextRandom48(const Call &call) {
  Value value = 0;
  generate(&call.runtime.state<Generators>().congruential, &value);
  return std::bit_cast<uint64_t>(value);
}

/// Times would make the outputs of two stages differ. `pointerIndex` is the argument that points
/// at room for the time, if any does.
External stoppedClock(std::optional<size_t> pointerIndex = {}, size_t bytes = 0) {
  return {pointerIndex ? *pointerIndex + 1 : 0, [=](const Call &call) -> Result<uint64_t> {
            call.runtime.approximate("the program reads a clock, which stays at zero in a replay");
            if (pointerIndex && call[*pointerIndex] != 0)
              TRY(call.write(call[*pointerIndex], std::vector<std::byte>(bytes)));
            return 0;
          }};
}

/// Takes an array, the size of an element, and where to move which one, which is towards the front.
Result<uint64_t> moveElement(const Call &call) {
  const uint64_t size = call[1];
  const uint64_t start = call[0] + (call[2] * size);
  const std::span<std::byte> bytes =
      TRY(call.bytesAlone(start, (call[3] - call[2] + 1) * size, Access::Write));
  if (const emulator::ShadowCells cells = call.thread.shadowOf(start, bytes.size());
      cells.size() > size)
    std::ranges::rotate(cells, cells.end() - size);
  if (bytes.size() > size) {
    const std::vector<std::byte> moved(bytes.end() - size, bytes.end());
    std::shift_right(bytes.begin(), bytes.end(), size);
    std::ranges::copy(moved, bytes.begin());
  }
  return 0;
}

Result<uint64_t> exitRun(const Call &call) {
  call.runtime.exitStatus = static_cast<int32_t>(call[0]);
  return fail(ErrorKind::Cancelled, "the host code exited");
}

Result<uint64_t> abortRun(const Call &call) {
  // cf.assert prints its message just before.
  const std::string_view line = call.runtime.lastPrintedLine();
  if (line.empty())
    return fail(ErrorKind::Fault, "the host code aborted");
  return fail(ErrorKind::Fault, "the host code aborted after printing \"{:.200}\"", line);
}

Result<uint64_t> failAssertion(const Call &call) {
  return fail(ErrorKind::Fault, "the host code's assertion `{:.200}` failed at {:.200}:{}",
              TRY(call.cString(call[0])), TRY(call.cString(call[1])),
              static_cast<uint32_t>(call[2]));
}

} // namespace

Result<void> passOnErrno(const Call &call) {
  if (const int32_t error = errno; error != 0)
    TRY(call.store(TRY(locateErrorNumber(call)), error));
  return {};
}

// The sort inserts by binary search. It keeps equal elements in order, as glibc's merge sort does.
std::string_view callbackLibrary() {
  return R"(
.extern .func irscope_move_element(.reg .b64 array, .reg .b64 size, .reg .b64 to, .reg .b64 from);

// A call without a prototype expects a result.
.func (.reg .b32 unused) qsort(.reg .b64 array, .reg .b64 count, .reg .b64 size,
                               .reg .b64 compare) {
  .reg .b64 next, low, high, middle, element, other;
  .reg .b32 order;
  .reg .pred done, after;
  mov.b64 next, 0;
insert:
  add.u64 next, next, 1;
  setp.ge.u64 done, next, count;
  @done ret;
  mad.lo.u64 element, next, size, array;
  mov.b64 low, 0;
  mov.b64 high, next;
search:
  add.u64 middle, low, high;
  shr.u64 middle, middle, 1;
  mad.lo.u64 other, middle, size, array;
  call (order), compare, (other, element);
  setp.le.s32 after, order, 0;
  @after add.u64 low, middle, 1;
  @!after mov.b64 high, middle;
  setp.ge.u64 done, low, high;
  @!done bra search;
  call irscope_move_element, (array, size, low, next);
  bra insert;
}

.func (.reg .b64 found) bsearch(.reg .b64 key, .reg .b64 array, .reg .b64 high, .reg .b64 size,
                                .reg .b64 compare) {
  .reg .b64 low, middle;
  .reg .b32 order;
  .reg .pred done, after;
  mov.b64 low, 0;
search:
  mov.b64 found, 0;
  setp.ge.u64 done, low, high;
  @done ret;
  add.u64 middle, low, high;
  shr.u64 middle, middle, 1;
  mad.lo.u64 found, middle, size, array;
  call (order), compare, (key, found);
  setp.eq.s32 done, order, 0;
  @done ret;
  setp.gt.s32 after, order, 0;
  @after add.u64 low, middle, 1;
  @!after mov.b64 high, middle;
  bra search;
}
)";
}

void addLibcExternals(ExternalTable &table) {
  table["__errno_location"] = {0, locateErrorNumber};
  table["atoi"] = table["atol"] = table["atoll"] = {1, parseNumber<int64_t, false>};
  table["atof"] = {1, parseNumber<double, false>};
  table["strtof"] = {2, parseNumber<float, true>};
  table["strtod"] = {2, parseNumber<double, true>};
  table["strtol"] = table["strtoll"] = {3, parseNumber<int64_t, true>};
  table["strtoul"] = table["strtoull"] = {3, parseNumber<uint64_t, true>};
  table["__isoc23_strtol"] = table["__isoc23_strtoll"] = {3, parseAsOfC23<int64_t>};
  table["__isoc23_strtoul"] = table["__isoc23_strtoull"] = {3, parseAsOfC23<uint64_t>};

  table["srand"] = table["srandom"] = {1, seedRandom};
  table["rand"] = table["random"] = {0, nextRandom};
  table["srand48"] = {1, seedRandom48};
  table["drand48"] = {0, nextRandom48<double, drand48_r>};
  table["lrand48"] = {0, nextRandom48<long, lrand48_r>};
  table["mrand48"] = {0, nextRandom48<long, mrand48_r>};

  table["clock"] = table["rtclock"] = table["_mlir_ciface_nanoTime"] = stoppedClock();
  table["time"] = stoppedClock(0, sizeof(int64_t));
  table["gettimeofday"] = stoppedClock(0, 2 * sizeof(int64_t));
  table["clock_gettime"] = stoppedClock(1, 2 * sizeof(int64_t));

  table["irscope_move_element"] = {4, moveElement};
  table["exit"] = table["_exit"] = table["_Exit"] = {1, exitRun};
  table["abort"] = {0, abortRun};
  table["__assert_fail"] = {3, failAssertion};
  table["__cxa_atexit"] = {0, doNothing};
}

} // namespace irscope
