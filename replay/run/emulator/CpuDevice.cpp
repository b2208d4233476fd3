#include "replay/run/emulator/CpuDevice.h"

#include "replay/run/emulator/asynchronous/TensorMap.h"
#include "replay/run/emulator/decode/Decode.h"
#include "replay/run/emulator/device/DeviceLibrary.h"
#include "replay/run/emulator/device/GridRunner.h"
#include "replay/run/emulator/device/Launch.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

namespace irscope {
namespace {

using namespace emulator;

/// Each part points into the one before it, so it never moves.
struct LoadedModule {
  std::string text;
  ModuleImage image;
  std::map<std::string_view, Result<Kernel>> kernels;
};

class CpuDevice final : public Device {
public:
  std::string_view name() const override { return "cpu"; }
  std::string description() const override { return "PTX emulator"; }

  Caveats caveats() const override {
    if (fromLibm_.empty())
      return {};
    std::string names;
    for (const std::string &function : fromLibm_)
      names += (names.empty() ? "" : ", ") + function;
    return {
        {CaveatKind::StandIn,
         fmt::format("the kernels were compiled without libdevice, so the host's libm served {}",
                     names)}};
  }

  void setMonitor(Monitor *monitor) override {
    grid_.reset();
    monitor_ = monitor != nullptr ? monitor : &idleMonitor_;
  }

  Result<DeviceAddress> allocate(size_t bytes) override { return memory_.allocate(bytes); }
  Result<void> release(DeviceAddress allocation) override { return memory_.release(allocation); }

  Result<void> upload(DeviceAddress to, std::span<const std::byte> from) override {
    std::ranges::copy(from, TRY(memory_.bytesAt(to, from.size())).begin());
    return {};
  }

  Result<void> download(std::span<std::byte> to, DeviceAddress from) override {
    std::ranges::copy(TRY(memory_.bytesAt(from, to.size())), to.begin());
    return {};
  }

  Result<ModuleId> load(std::string_view ptx) override {
    auto module = std::make_unique<LoadedModule>();
    module->text = ptx;
    module->image = TRY(loadModule(module->text, variableHome()));

    std::set<std::string> fromLibm;
    const ExternalResolver resolve = [&](std::string_view function) {
      const std::optional<uint32_t> number = findDeviceFunction(function);
      if (number && isServedFromLibm(*number))
        fromLibm.emplace(function);
      return number;
    };
    const std::vector<ptx::Function> &functions = module->image.syntax->functions;
    for (uint32_t index = 0; index < functions.size(); ++index) {
      const ptx::Function &function = functions[index];
      if (function.isKernel && function.body)
        module->kernels.emplace(
            function.name, decodeKernel(module->image, index, resolve).map([&](Program program) {
              monitor_->coverage.attach(program, *module->image.syntax, module->text);
              monitor_->approximations.attach(program);
              return Kernel{&function, std::move(program)};
            }));
    }
    // Where some kernels can run, the others are refused when they are launched.
    const auto canRun = [](const auto &kernel) { return kernel.second.has_value(); };
    if (!module->kernels.empty() && std::ranges::none_of(module->kernels, canRun))
      return tl::unexpected(module->kernels.begin()->second.error());
    fromLibm_.merge(fromLibm);
    modules_.push_back(std::move(module));
    return modules_.size() - 1;
  }

  Result<LaunchReport> launch(const LaunchRequest &request) override {
    if (request.module >= modules_.size())
      return fail(ErrorKind::Fault, "cannot launch kernel `{}`: module {} was never loaded",
                  request.kernel, request.module);
    LoadedModule &module = *modules_[request.module];
    const auto kernel = module.kernels.find(request.kernel);
    if (kernel == module.kernels.end())
      return fail(ErrorKind::Fault, "cannot launch kernel `{}`: its module has no such kernel",
                  request.kernel);
    if (!kernel->second)
      return tl::unexpected(kernel->second.error());
    const ptx::Function &syntax = *kernel->second->syntax;
    if (syntax.blocksAreClusters)
      return fail(ErrorKind::Unsupported, "the emulator lacks `.blocksareclusters`");
    LaunchRequest stated = request;
    if (!stated.cluster)
      stated.cluster = syntax.requiredCluster;
    TRY(checkLaunch(*kernel->second, stated));

    monitor_->probes.noteLaunch();
    grid_.emplace(kernel->second->program, std::move(stated), memory_, module.image.constantBank,
                  *monitor_);
    launchStart_ = std::chrono::steady_clock::now();
    return runGrid(request.asynchronous);
  }

  Result<LaunchReport> finishLaunch() override { return runGrid(false); }
  std::string takePrinted() override { return grid_ ? grid_->takePrinted() : ""; }

  Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request) override {
    return emulator::encodeTensorMap(request);
  }

private:
  Result<LaunchReport> runGrid(bool mayStall) {
    bool ended = false;
    do
      ended = TRY(grid_->run());
    while (!ended && !mayStall);
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - launchStart_;
    return LaunchReport{taken.count(), grid_->work(), !ended};
  }

  VariableHome variableHome() {
    return {.place = [this](const ptx::Variable &variable) -> Result<std::optional<uint64_t>> {
              if (variable.external)
                return std::nullopt;
              TRY(monitor_->steps.spend(stepsFor::allocating(variable.sizeInBytes)));
              const uint64_t address = TRY(memory_.allocate(variable.sizeInBytes));
              TRY(monitor_->shadow.add(address, variable.sizeInBytes));
              return address;
            },
            .window = [this](uint64_t address) { return memory_.window(address); }};
  }

  Monitor idleMonitor_;
  Monitor *monitor_ = &idleMonitor_;
  GlobalMemory memory_;
  std::vector<std::unique_ptr<LoadedModule>> modules_;
  std::set<std::string> fromLibm_;
  /// Of the last launch.
  std::optional<GridRunner> grid_;
  std::chrono::steady_clock::time_point launchStart_;
};

} // namespace

std::unique_ptr<Device> makeCpuDevice() {
  return std::make_unique<CpuDevice>();
}

} // namespace irscope
