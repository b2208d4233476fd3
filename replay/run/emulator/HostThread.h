#pragma once

#include "core/support/Result.h"
#include "replay/run/emulator/shadow/ShadowMemory.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace irscope {

namespace emulator {
struct Monitor;
}

enum class Access { Read, Write };

/// One whole allocation, as the host thread sees it.
struct MemoryWindow {
  uint64_t address = 0;
  std::span<std::byte> bytes;
};

/// The host thread's view of memory, its own stack included, lent to an external function.
class ThreadMemory {
public:
  virtual ~ThreadMemory() = default;

  /// The bytes from `address` to the end of the allocation or stack that holds it. Fails with Fault
  /// where nothing does.
  virtual Result<std::span<std::byte>> bytesFrom(uint64_t address, Access access) = 0;
  /// Says that these bytes, which are in bounds, go into what the program prints.
  virtual void noteOutput(uint64_t /*address*/, size_t /*bytes*/) {}
  /// Says what the function reads and writes, for a slice. A write copies the read before it.
  virtual void recordAccess(uint64_t /*address*/, size_t /*bytes*/, Access /*access*/) {}
  /// Empty where the bytes have no shadow. A caller that writes them must bring it up to date.
  virtual emulator::ShadowCells shadowOf(uint64_t address, size_t bytes) = 0;
  /// bytesFrom() tells it of the first byte. The caller tells it of the others that it uses.
  virtual emulator::Monitor &monitor() = 0;
};

/// A variable of the host PTX in the `.global` or `.const` space.
struct GlobalVariable {
  std::string_view name;
  size_t sizeInBytes = 0;
  /// Declared `.extern`: the environment knows its size and contents.
  bool external = false;
};

/// All that the host thread needs from outside.
class HostEnvironment {
public:
  virtual ~HostEnvironment() = default;

  /// Gives a variable its address. The thread then writes its initial value, unless it is external.
  virtual Result<uint64_t> place(const GlobalVariable &variable) = 0;

  /// The allocation that holds `address`. The thread may keep the window, for that kind of access,
  /// until its next call(). Fails with Fault where there is none.
  virtual Result<MemoryWindow> window(uint64_t address, Access access) = 0;

  /// Runs an external function. Each argument and the result is a scalar's bits, zero-extended.
  /// Fails with Unsupported on one that it does not serve.
  virtual Result<uint64_t> call(std::string_view function, std::span<const uint64_t> arguments,
                                ThreadMemory &memory) = 0;
};

/// Interprets `function`, a `.func` of `ptx` that takes scalars, as one thread. Its stack lies at
/// addresses that no device uses. Fails with Unsupported, before anything runs, naming an
/// instruction that the emulator lacks.
Result<void> runHostThread(std::string_view ptx, std::string_view function,
                           std::span<const uint64_t> arguments, HostEnvironment &environment,
                           emulator::Monitor &monitor);

} // namespace irscope
