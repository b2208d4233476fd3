#include "replay/run/host/Runtime.h"

#include <algorithm>
#include <charconv>

namespace irscope {

void Runtime::print(std::string_view text) {
  const size_t room = maximumPrintedBytes - outcome_.printed.size();
  outcome_.printed += text.substr(0, room);
  if (text.size() > room && !printingIsCut_) {
    printingIsCut_ = true;
    approximate(
        fmt::format("only the first {} MiB of printed text is kept", maximumPrintedBytes >> 20));
  }
}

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

std::string_view Runtime::lastPrintedLine() const {
  if (printingIsCut_)
    return {};
  std::string_view text = outcome_.printed;
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

void Runtime::approximate(const std::string &reason) {
  if (std::ranges::count(outcome_.approximations, reason) == 0)
    outcome_.approximations.push_back(reason);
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

Result<void> Runtime::launch(const Kernel &kernel, LaunchRequest request) {
  request.module = kernel.module;
  request.kernel = kernel.interface.name;
  TRY(memory_.handToDevice());
  const Result<LaunchReport> report = device_.launch(request);

  if (++outcome_.launchCount <= maximumListedLaunches)
    outcome_.launches.push_back({kernel.moduleName, request.kernel, request.grid, request.block,
                                 request.dynamicSharedBytes, report ? report->milliseconds : 0});
  if (!report)
    return fail(report.error().kind, "launch {}, from module {}: {}", outcome_.launchCount,
                kernel.moduleName, report.error().message);
  if (report->work)
    (outcome_.work ? *outcome_.work : outcome_.work.emplace()).add(*report->work);
  printWithAddressesMasked(report->printed);
  return {};
}

} // namespace irscope
