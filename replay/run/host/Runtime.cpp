#include "replay/run/host/Runtime.h"

#include "replay/run/emulator/slice/Recorder.h"

#include "replay/run/emulator/Printf.h"

#include <algorithm>
#include <charconv>

namespace irscope {

void Runtime::printWithAddressesMasked(std::string_view text) {
  for (size_t start = 0; (start = text.find("0x")) != std::string_view::npos;) {
    uint64_t value = 0;
    const size_t end =
        std::from_chars(text.data() + start + 2, text.data() + text.size(), value, 16).ptr -
        text.data();
    print(text.substr(0, start));
    print(memory_.holds(value) ? maskedAddress : text.substr(start, end - start));
    text.remove_prefix(end);
  }
  print(text);
}

void Runtime::approximate(const std::string &reason) {
  addCaveat(outcome_.caveats, {CaveatKind::StandIn, reason});
}

Result<Runtime::LoadedModule> Runtime::load(const KernelModule &module) {
  const ModuleId id = TRY(device_.load(module.ptx));
  return LoadedModule{module.name, id, TRY(readPtxInterface(module.ptx))};
}

Result<uint64_t> Runtime::loadModule(std::string_view name) {
  const auto known = std::ranges::find(modules_, name, &LoadedModule::name);
  if (known != modules_.end())
    return known - modules_.begin() + 1;

  const auto module = std::ranges::find(bundled_, name, &KernelModule::name);
  if (module == bundled_.end())
    return fail(ErrorKind::Unsupported,
                "the host code loads a module that the bundle lacks: {:.80}", name);
  Result<LoadedModule> loaded = load(*module);
  if (!loaded)
    return fail(loaded.error().kind, "module {}: {}", name, loaded.error().message);
  modules_.push_back(std::move(*loaded));
  return modules_.size();
}

Result<uint64_t> Runtime::findKernel(uint64_t module, std::string_view name) {
  if (module - 1 >= modules_.size())
    return fail(ErrorKind::Fault,
                "the host code looks for kernel {} in a module that is not loaded", name);
  LoadedModule &loaded = modules_[module - 1];
  if (const auto known = loaded.kernelHandles.find(name); known != loaded.kernelHandles.end())
    return known->second;

  const auto found = std::ranges::find(loaded.interface.kernels, name, &KernelInterface::name);
  if (found == loaded.interface.kernels.end())
    return fail(ErrorKind::Fault, "module {} has no kernel {}", loaded.name, name);
  kernels_.push_back({loaded.name, loaded.id, *found});
  return loaded.kernelHandles[found->name] = kernels_.size();
}

Result<const Runtime::Kernel *> Runtime::kernel(uint64_t handle) const {
  if (handle - 1 >= kernels_.size())
    return fail(ErrorKind::Fault, "the host code launches {:#x}, which is not a kernel", handle);
  return &kernels_[handle - 1];
}

void Runtime::print(std::string_view text) {
  monitor_.steps.add(emulator::stepsFor::printing(text.size()));
  if (monitor_.recorder != nullptr)
    monitor_.recorder->notePrinted(text.size());
  printed_.append(text);
}

Result<void> Runtime::launch(const Kernel &kernel, LaunchRequest request, uint64_t stream) {
  request.module = kernel.module;
  request.kernel = kernel.interface.name;
  request.grid = grid_.value_or(request.grid);
  request.block = control_.block.value_or(request.block);
  request.dynamicSharedBytes = control_.sharedBytes.value_or(request.dynamicSharedBytes);
  request.asynchronous = stream != 0;
  // A loop that is mapped to the GPU may be empty. IREE skips such a launch, and MLIR's runtime
  // goes on after the driver has refused it.
  if (std::ranges::count(request.grid, 0U) + std::ranges::count(request.block, 0U) > 0)
    return {};
  TRY(memory_.handToDevice());
  lastLaunch_ = {kernel.moduleName, request.kernel, request.grid, request.block,
                 request.dynamicSharedBytes};
  if (++outcome_.launchCount <= maximumListedLaunches)
    outcome_.launches.push_back(lastLaunch_);

  const Result<LaunchReport> report = device_.launch(request);
  if (report && report->stalled)
    stalledStream_ = stream;
  return record(report);
}

Result<void> Runtime::record(const Result<LaunchReport> &report) {
  printWithAddressesMasked(device_.takePrinted());
  if (!report && report.error().message.starts_with(undefinedBehaviour))
    return fail(ErrorKind::Fault, "{}, in launch {}", report.error().message, outcome_.launchCount);
  if (!report)
    return fail(report.error().kind, "launch {}, from module {}: {}", outcome_.launchCount,
                lastLaunch_.module, report.error().message);
  if (outcome_.launchCount <= maximumListedLaunches)
    outcome_.launches.back().milliseconds = report->milliseconds;
  if (report->work && !report->stalled)
    (outcome_.work ? *outcome_.work : outcome_.work.emplace()).add(*report->work);
  return {};
}

Result<void> Runtime::synchronize(std::optional<uint64_t> stream) {
  if (!stalledStream_ || (stream && stream != stalledStream_))
    return {};
  stalledStream_.reset();
  return record(device_.finishLaunch());
}

Result<void> Runtime::requireIdleDevice() const {
  if (!stalledStream_)
    return {};
  return fail(ErrorKind::Unsupported,
              "launch {}, from module {}: kernel `{}` waits for memory that another stream or the "
              "host may change, and a replay runs nothing beside a kernel",
              outcome_.launchCount, lastLaunch_.module, lastLaunch_.kernel);
}

} // namespace irscope
