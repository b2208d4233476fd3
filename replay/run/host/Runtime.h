#pragma once

#include "replay/bundle/PrintedText.h"
#include "replay/run/host/MirroredMemory.h"
#include "replay/run/ptx/PtxInterface.h"

#include <any>
#include <map>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

namespace irscope {

inline constexpr size_t maximumListedLaunches = 10000;

/// The state behind the host part's external functions. It records what happens in an Outcome.
class Runtime {
public:
  /// A kernel of a loaded module.
  struct Kernel {
    std::string moduleName;
    ModuleId module = 0;
    KernelInterface interface;
  };

  /// All must outlive this.
  Runtime(Device &device, const Job &job, emulator::Monitor &monitor, Outcome &outcome)
      : device_(device), bundled_(job.bundle.modules), control_(job.control),
        grid_(job.control.grid), monitor_(monitor), outcome_(outcome), memory_(device, monitor) {
    device_.setMonitor(&monitor);
  }
  /// Hands the printed text to the outcome, however the run has ended.
  ~Runtime() {
    outcome_.printed = printed_.take();
    device_.setMonitor(nullptr);
  }

  Device &device() { return device_; }
  emulator::Monitor &monitor() { return monitor_; }
  MirroredMemory &memory() { return memory_; }

  /// Set by `exit`, which then stops the host thread with an error.
  std::optional<int32_t> exitStatus;

  /// What some external functions keep between calls: one of each type, made when first needed.
  template <typename State> State &state() {
    std::any &kept = states_[typeid(State)];
    return kept.has_value() ? *std::any_cast<State>(&kept) : kept.emplace<State>();
  }

  void print(std::string_view text);
  void printWithAddressesMasked(std::string_view text);
  std::string_view lastPrintedLine() const { return printed_.lastLine(); }
  /// Records, once, a reason why the outputs may differ from the real program's.
  void approximate(const std::string &reason);

  /// These give handles, never zero, and the same one when asked again.
  Result<uint64_t> loadModule(std::string_view name);
  Result<uint64_t> findKernel(uint64_t module, std::string_view name);
  /// Valid until the next findKernel.
  Result<const Kernel *> kernel(uint64_t handle) const;

  /// For a stream or an event.
  uint64_t newHandle() { return ++lastHandle_; }

  /// The job's grid, if it has one. From now on it is the host code's to apply.
  std::optional<Dim3> takeGrid() { return std::exchange(grid_, std::nullopt); }

  /// Fills in the request's module and kernel, and the sizes that the job gives, and runs it. On a
  /// stream other than zero it may stall.
  Result<void> launch(const Kernel &kernel, LaunchRequest request, uint64_t stream);
  /// Waits for a launch that has stalled on this stream, or with none on any.
  Result<void> synchronize(std::optional<uint64_t> stream = std::nullopt);
  /// Fails with Unsupported after a stalled launch, since nothing can run beside it.
  Result<void> requireIdleDevice() const;

private:
  struct LoadedModule {
    std::string name;
    ModuleId id = 0;
    PtxInterface interface;
    std::map<std::string, uint64_t, std::less<>> kernelHandles;
  };

  Result<LoadedModule> load(const KernelModule &module);
  Result<void> record(const Result<LaunchReport> &report);

  Device &device_;
  const std::vector<KernelModule> &bundled_;
  const RunControl &control_;
  std::optional<Dim3> grid_;
  emulator::Monitor &monitor_;
  Outcome &outcome_;
  MirroredMemory memory_;
  std::vector<LoadedModule> modules_;
  std::vector<Kernel> kernels_;
  uint64_t lastHandle_ = 0;
  Launch lastLaunch_;
  std::optional<uint64_t> stalledStream_;
  PrintedText printed_;
  std::map<std::type_index, std::any> states_;
};

} // namespace irscope
