#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Job.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

namespace emulator {
struct Monitor;
}

using DeviceAddress = uint64_t;
using ModuleId = size_t;

struct LaunchRequest {
  ModuleId module = 0;
  std::string kernel;
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// One for each parameter of the kernel, of that parameter's size.
  std::vector<std::vector<std::byte>> parameters;
  /// The blocks of one cluster, where the launch states them.
  std::optional<Dim3> cluster;
  /// The host goes on meanwhile, so the kernel may be waiting for what it does next.
  bool asynchronous = false;
};

/// The arguments of cuTensorMapEncodeTiled. Dimensions run from the innermost.
struct TensorMapRequest {
  DeviceAddress address = 0;
  /// These are values of the driver's enumerations.
  uint32_t dataType = 0, interleave = 0, swizzle = 0, l2Promotion = 0, outOfBoundsFill = 0;
  std::vector<uint64_t> sizes;
  /// Of all dimensions but the innermost.
  std::vector<uint64_t> strideBytes;
  std::vector<uint32_t> box;
};

struct LaunchReport {
  double milliseconds = 0;
  /// None on a GPU.
  std::optional<WorkCounts> work;
  /// The launch is asynchronous and has not ended: its blocks wait for memory that none of them
  /// changes. Device::finishLaunch() is then the only call that may come next.
  bool stalled = false;
};

/// Somewhere to run PTX. Every call but a stalled launch has finished when it returns. Not
/// thread-safe.
class Device {
public:
  virtual ~Device() = default;

  /// `cuda` or `cpu`.
  virtual std::string_view name() const = 0;
  /// For people: the card and its architecture, or `PTX emulator`.
  virtual std::string description() const = 0;
  /// Why what has been loaded may compute other results here than on a GPU.
  virtual Caveats caveats() const = 0;

  /// The emulator obeys `monitor` and reports to it, until it is given another or null. The modules
  /// loaded meanwhile must not be launched after that.
  virtual void setMonitor(emulator::Monitor * /*monitor*/) {}

  /// Aligned to 256 bytes and filled with poisonByte. Never null, even for zero bytes.
  virtual Result<DeviceAddress> allocate(size_t bytes) = 0;
  virtual Result<void> release(DeviceAddress allocation) = 0;
  virtual Result<void> upload(DeviceAddress to, std::span<const std::byte> from) = 0;
  virtual Result<void> download(std::span<std::byte> to, DeviceAddress from) = 0;

  /// Fails with Unsupported, naming the cause, on PTX that this device cannot run.
  virtual Result<ModuleId> load(std::string_view ptx) = 0;
  /// Fails with Fault where the launch breaks CUDA's limits or the kernel does something illegal.
  virtual Result<LaunchReport> launch(const LaunchRequest &request) = 0;
  /// Goes on with a stalled launch, which may never end. The report covers all of it.
  virtual Result<LaunchReport> finishLaunch() { return LaunchReport{}; }
  /// What the last launch has printed since the last call, even if it failed.
  virtual std::string takePrinted() = 0;

  /// The descriptor through which TMA instructions reach a tensor.
  virtual Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request) = 0;
};

} // namespace irscope
