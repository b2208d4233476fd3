#pragma once

#include "replay/run/host/Runtime.h"
#include "replay/run/host/StridedView.h"

#include <bit>
#include <functional>
#include <map>
#include <string>

namespace irscope {

/// A memref descriptor, read from the host part's memory.
struct Memref {
  int64_t offset = 0;
  StridedView view;
};

/// One call of an external function. Every read of memory through it is checked.
struct Call {
  Runtime &runtime;
  ThreadMemory &thread;
  std::span<const uint64_t> arguments;

  uint64_t operator[](size_t index) const { return arguments[index]; }

  /// A float or double argument.
  template <typename Real> Real real(size_t index) const {
    if constexpr (sizeof(Real) == 4)
      return std::bit_cast<Real>(static_cast<uint32_t>(arguments[index]));
    else
      return std::bit_cast<Real>(arguments[index]);
  }

  /// For work that the call is about to do.
  Result<void> spend(uint64_t steps) const { return thread.monitor().steps.spend(steps); }

  /// A range of an allocation or of the thread's stack. To write it is to define it, and a Source
  /// may read it only where it is defined.
  Result<std::span<std::byte>> bytes(uint64_t address, uint64_t count, Access access,
                                     Actor actor = Actor::Host) const;
  /// The same for a function that moves bytes, and itself moves their shadow.
  Result<std::span<std::byte>> bytesAlone(uint64_t address, uint64_t count, Access access,
                                          Actor actor = Actor::Host) const;
  /// Fails with Fault, as undefined behaviour of `user`, unless all are defined.
  Result<void> requireDefined(std::string_view user, emulator::ShadowCells cells) const;
  /// The ranges may overlap.
  Result<void> copy(uint64_t to, uint64_t from, uint64_t count, Actor actor) const;
  Result<std::vector<int64_t>> words(uint64_t address, size_t count) const;
  /// Up to its terminating zero, or its first `limit` bytes.
  Result<std::string> cString(uint64_t address, uint64_t limit = std::string::npos) const;
  Result<void> write(uint64_t address, std::span<const std::byte> values) const;
  template <typename Value> Result<void> store(uint64_t address, const Value &value) const {
    return write(address, std::as_bytes(std::span(&value, 1)));
  }
  /// With a terminating zero.
  Result<void> storeString(uint64_t address, const std::string &text) const;

  Result<Memref> rankedMemref(uint64_t rank, uint64_t descriptor, uint64_t elementBytes) const;
  /// `pair` points at a rank and the address of a descriptor.
  Result<Memref> unrankedMemref(uint64_t pair, uint64_t elementBytes) const;
  /// The elements in row-major order.
  Result<std::vector<std::byte>> gather(const StridedView &view) const;
  /// Their shadow; may be empty.
  std::vector<emulator::ShadowCell> gatherShadow(const StridedView &view) const;
  /// The elements of a memref that is printed or compared, which must be defined.
  Result<Array> elements(const StridedView &view, ElementType type) const;
};

struct External {
  /// How many arguments it reads.
  size_t arity = 0;
  /// Gives the result's bits, or zero for a function that has none.
  std::function<Result<uint64_t>(const Call &)> run;
  /// It may follow a launch that has stalled.
  bool awaitsDevice = false;
};

using ExternalTable = std::map<std::string, External, std::less<>>;

/// Every function that the host part may call without defining it.
const ExternalTable &externals();

void addGpuExternals(ExternalTable &table);
void addKeepingExternals(ExternalTable &table);
void addLibcExternals(ExternalTable &table);
void addMathExternals(ExternalTable &table);
void addMemoryExternals(ExternalTable &table);
void addPrintExternals(ExternalTable &table);
void addRunnerExternals(ExternalTable &table);
void addStdioExternals(ExternalTable &table);
void addStringExternals(ExternalTable &table);

/// PTX to append to the host's. It defines the functions of C that call back into the program.
std::string_view callbackLibrary();

/// Copies this process's `errno`, unless it is zero, to the program's.
Result<void> passOnErrno(const Call &call);

/// The body of a function that has no effect in a replay.
Result<uint64_t> doNothing(const Call &call);

} // namespace irscope
