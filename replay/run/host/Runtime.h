#pragma once

#include "replay/run/host/MirroredMemory.h"
#include "replay/run/ptx/PtxInterface.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

inline constexpr size_t maximumPrintedBytes = size_t{1} << 20;
inline constexpr size_t maximumListedLaunches = 10000;
/// Stands for an address in printed text, which must not differ between stages or devices.
inline constexpr std::string_view maskedAddress = "0x?";

/// The state behind the host part's external functions. It records what happens in an Outcome.
class Runtime {
public:
  /// A kernel of a loaded module.
  struct Kernel {
    std::string moduleName;
    ModuleId module = 0;
    KernelInterface interface;
  };

  /// All three must outlive this.
  Runtime(Device &device, const std::vector<KernelModule> &modules, Outcome &outcome)
      : device_(device), bundled_(modules), outcome_(outcome), memory_(device) {}

  Device &device() { return device_; }
  MirroredMemory &memory() { return memory_; }

  /// Set by `exit`, which then stops the host thread with an error.
  std::optional<int32_t> exitStatus;

  /// Keeps the first maximumPrintedBytes.
  void print(std::string_view text);
  void printWithAddressesMasked(std::string_view text);
  bool printingIsCut() const { return printingIsCut_; }
  std::string_view lastPrintedLine() const;
  /// Records, once, a reason why the outputs may differ from the real program's.
  void approximate(const std::string &reason);

  /// These give handles, never zero, and the same one when asked again.
  Result<uint64_t> loadModule(std::string_view name);
  Result<uint64_t> findKernel(uint64_t module, std::string_view name);
  /// Valid until the next findKernel.
  Result<const Kernel *> kernel(uint64_t handle) const;

  /// Fills in the request's module and kernel, and runs it.
  Result<void> launch(const Kernel &kernel, LaunchRequest request);

private:
  struct LoadedModule {
    std::string name;
    ModuleId id = 0;
    PtxInterface interface;
    std::map<std::string, uint64_t, std::less<>> kernelHandles;
  };

  Result<LoadedModule> load(const KernelModule &module);

  Device &device_;
  const std::vector<KernelModule> &bundled_;
  Outcome &outcome_;
  MirroredMemory memory_;
  std::vector<LoadedModule> modules_;
  std::vector<Kernel> kernels_;
  bool printingIsCut_ = false;
};

} // namespace irscope
