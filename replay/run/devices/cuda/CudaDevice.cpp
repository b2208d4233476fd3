#include "replay/run/devices/cuda/CudaDevice.h"

#include "replay/run/devices/cuda/CudaDriver.h"
#include "replay/run/devices/cuda/OutputCapture.h"
#include "replay/run/ptx/PtxInterface.h"
#include "replay/run/ptx/Syntax.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <set>

namespace irscope {
namespace {

constexpr size_t jitLogBytes = 16384;

/// Whether a GPU runs PTX for this target. `sm_90a` is for that one architecture, `sm_100f` for
/// later ones of its family too, and a plain target for every later one.
bool runsTarget(int gpu, const PtxInterface &interface) {
  if (interface.target.ends_with('a'))
    return gpu == interface.architecture;
  if (interface.target.ends_with('f') && gpu / 10 != interface.architecture / 10)
    return false;
  return gpu >= interface.architecture;
}

bool declaresGlobalVariable(const ptx::Scope &scope) {
  return std::ranges::any_of(scope.items, [](const auto &item) {
    if (const auto *inner = std::get_if<ptx::Scope>(&item))
      return declaresGlobalVariable(*inner);
    const auto *variable = std::get_if<ptx::Variable>(&item);
    return variable != nullptr && variable->space == ptx::Space::Global;
  });
}

/// The driver may know syntax that the parser does not, and such a module may have some.
bool mayHaveGlobalVariables(std::string_view text) {
  const Result<ptx::Module> module = ptx::parseModule(text);
  return !module ||
         std::ranges::count(module->variables, ptx::Space::Global, &ptx::Variable::space) != 0 ||
         std::ranges::any_of(module->functions, [](const ptx::Function &function) {
           return function.body && declaresGlobalVariable(*function.body);
         });
}

bool usesDeviceHeap(const PtxInterface &interface) {
  return std::ranges::any_of(interface.externalFunctions, [](const std::string &function) {
    return function == "malloc" || function == "free";
  });
}

/// The driver reads as many parameters as the kernel has, whatever it was given.
Result<void> checkParameters(const PtxInterface &interface, const LaunchRequest &request) {
  const auto kernel = std::ranges::find(interface.kernels, request.kernel, &KernelInterface::name);
  if (kernel == interface.kernels.end())
    return fail(ErrorKind::Fault, "the module has no kernel {}", request.kernel);
  const std::vector<size_t> &wanted = kernel->parameterBytes;
  if (request.parameters.size() != wanted.size())
    return fail(ErrorKind::Fault, "kernel {} takes {} parameters, but the launch has {}",
                request.kernel, wanted.size(), request.parameters.size());
  for (size_t index = 0; index < wanted.size(); ++index)
    if (request.parameters[index].size() != wanted[index])
      return fail(ErrorKind::Fault, "parameter {} of kernel {} has {} bytes, but is given {}",
                  index, request.kernel, wanted[index], request.parameters[index].size());
  return {};
}

class CudaDevice final : public Device {
public:
  explicit CudaDevice(const CudaDriver &driver) : driver_(driver) {}
  CudaDevice(const CudaDevice &) = delete;
  CudaDevice &operator=(const CudaDevice &) = delete;

  /// Releasing the context frees its memory, modules and events.
  ~CudaDevice() override {
    if (context_)
      driver_.primaryCtxRelease(card_);
  }

  Result<void> open() {
    TRY(driver_.check(driver_.init(0), "starting the NVIDIA driver"));
    TRY(driver_.check(driver_.deviceGet(&card_, 0), "finding a GPU"));
    std::array<char, 256> name{};
    TRY(driver_.check(driver_.deviceGetName(name.data(), name.size() - 1, card_),
                      "reading the GPU's name"));
    cardName_ = name.data();
    architecture_ = 10 * TRY(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
    architecture_ += TRY(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    sharedBytesLimit_ = TRY(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));

    CUcontext context = nullptr;
    TRY(driver_.check(driver_.primaryCtxRetain(&context, card_), "opening the GPU"));
    context_ = context;
    TRY(driver_.check(driver_.ctxSetCurrent(context_), "opening the GPU"));
    for (CUevent *event : {&start_, &stop_})
      TRY(driver_.check(driver_.eventCreate(event, CU_EVENT_DEFAULT), "creating an event"));
    return {};
  }

  std::string_view name() const override { return "cuda"; }
  std::string description() const override {
    return fmt::format("{} (sm_{})", cardName_, architecture_);
  }
  Caveats caveats() const override { return {}; }

  // Everything goes to the default stream, which keeps fills, copies and kernels in order.
  Result<DeviceAddress> allocate(size_t bytes) override {
    // The driver refuses a size of zero.
    bytes = std::max<size_t>(bytes, 1);
    CUdeviceptr address = 0;
    TRY(driver_.check(driver_.memAlloc(&address, bytes),
                      fmt::format("allocating {} bytes on the GPU", bytes)));
    allocations_[address] = bytes;
    TRY(driver_.check(driver_.memsetD8(address, static_cast<unsigned char>(poisonByte), bytes),
                      "filling GPU memory"));
    return address;
  }

  Result<void> release(DeviceAddress allocation) override {
    allocations_.erase(allocation);
    return driver_.check(driver_.memFree(allocation), "freeing GPU memory");
  }

  Result<void> upload(DeviceAddress to, std::span<const std::byte> from) override {
    return driver_.check(driver_.memcpyHtoD(to, from.data(), from.size()), "copying to the GPU");
  }

  Result<void> download(std::span<std::byte> to, DeviceAddress from) override {
    return driver_.check(driver_.memcpyDtoH(to.data(), from, to.size()), "copying from the GPU");
  }

  Result<ModuleId> load(std::string_view ptx) override {
    Module module{std::string(ptx), TRY(readPtxInterface(ptx)), mayHaveGlobalVariables(ptx)};
    if (!runsTarget(architecture_, module.interface))
      return fail(ErrorKind::Unsupported,
                  "the code is for {}, which the {} cannot run; try another --arch, another GPU or "
                  "--device cpu",
                  module.interface.target, description());
    module.handle = TRY(compile(module.ptx));
    modules_.push_back(std::move(module));
    return modules_.size() - 1;
  }

  Result<LaunchReport> launch(const LaunchRequest &request) override {
    Module &module = modules_.at(request.module);
    TRY(checkParameters(module.interface, request));
    if (request.cluster)
      TRY(requireHopper("clusters"));
    if (!module.launched.contains(request.kernel)) {
      TRY(warmUp(module, request));
      module.launched.insert(request.kernel);
    }
    return runAndCapture(module.handle, module.interface, request);
  }

  std::string takePrinted() override { return std::exchange(printed_, {}); }

  Result<std::vector<std::byte>> encodeTensorMap(const TensorMapRequest &request) override {
    TRY(requireHopper("TMA"));
    // The driver wants an array of strides even where the rank leaves it empty.
    std::vector<cuuint64_t> strideBytes = request.strideBytes;
    strideBytes.push_back(0);
    const std::vector<cuuint32_t> steps(request.sizes.size(), 1);
    CUtensorMap map{};
    const CUresult status = driver_.tensorMapEncodeTiled(
        &map, static_cast<CUtensorMapDataType>(request.dataType), request.sizes.size(),
        std::bit_cast<void *>(request.address), request.sizes.data(), strideBytes.data(),
        request.box.data(), steps.data(), static_cast<CUtensorMapInterleave>(request.interleave),
        static_cast<CUtensorMapSwizzle>(request.swizzle),
        static_cast<CUtensorMapL2promotion>(request.l2Promotion),
        static_cast<CUtensorMapFloatOOBfill>(request.outOfBoundsFill));
    const Result<void> encoded = driver_.check(status, "encoding a tensor map");
    if (status == CUDA_ERROR_INVALID_VALUE)
      return fail(ErrorKind::Fault, "{}: its address, strides, box or swizzle break TMA's rules",
                  encoded.error().message);
    TRY(encoded);
    const auto bytes = std::as_bytes(std::span(&map, 1));
    return std::vector(bytes.begin(), bytes.end());
  }

private:
  struct Module {
    std::string ptx;
    PtxInterface interface;
    bool hasVariables = false;
    CUmodule handle = nullptr;
    std::set<std::string> launched;
  };

  /// A second copy, on the GPU, of each allocation.
  struct Snapshot {
    const CudaDriver &driver;
    std::map<DeviceAddress, CUdeviceptr> copies;

    ~Snapshot() {
      for (const auto &[original, copy] : copies)
        driver.memFree(copy);
    }
  };

  Result<void> requireHopper(std::string_view feature) const {
    if (architecture_ >= 90)
      return {};
    return fail(ErrorKind::Unsupported, "the {} has no {}, which came with sm_90", description(),
                feature);
  }

  Result<int> attribute(CUdevice_attribute which) const {
    int value = 0;
    TRY(driver_.check(driver_.deviceGetAttribute(&value, which, card_), "querying the GPU"));
    return value;
  }

  Result<CUmodule> compile(const std::string &ptx) const {
    std::string log(jitLogBytes, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
    std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(jitLogBytes)};
    CUmodule handle = nullptr;
    const Result<void> loaded =
        driver_.check(driver_.moduleLoadDataEx(&handle, ptx.c_str(), options.size(), options.data(),
                                               values.data()),
                      "compiling the PTX");
    if (!loaded)
      return withDetail(loaded.error(), log.substr(0, log.find('\0')));
    return handle;
  }

  static tl::unexpected<Error> withDetail(const Error &error, std::string_view detail) {
    detail = detail.substr(0, std::min(detail.find_last_not_of('\n') + 1, jitLogBytes));
    return fail(error.kind, "{}{}{}", error.message, detail.empty() ? "" : ":\n", detail);
  }

  /// Runs the launch once and undoes it, so that the timed run does not pay for a first use.
  Result<void> warmUp(const Module &module, const LaunchRequest &request) {
    // No snapshot holds the kernels' own heap, so a write or a `free` there would happen twice.
    if (std::ranges::any_of(modules_, usesDeviceHeap, &Module::interface))
      return {};

    // A module's own variables are in no snapshot. A fresh copy of the module stands in for it, as
    // long as no kernel has changed them.
    const bool needsCopy = module.hasVariables;
    if (needsCopy && !module.launched.empty())
      return {};

    Snapshot snapshot{driver_};
    for (const auto &[address, bytes] : allocations_) {
      CUdeviceptr copy = 0;
      const CUresult status = driver_.memAlloc(&copy, bytes);
      // A cold timing is better than no result.
      if (status == CUDA_ERROR_OUT_OF_MEMORY)
        return {};
      TRY(driver_.check(status, "allocating for the warm-up"));
      snapshot.copies[address] = copy;
      TRY(driver_.check(driver_.memcpyDtoD(copy, address, bytes), "saving memory for the warm-up"));
    }

    CUmodule handle = needsCopy ? TRY(compile(module.ptx)) : module.handle;
    TRY(runAndCapture(handle, module.interface, request));
    if (needsCopy)
      TRY(driver_.check(driver_.moduleUnload(handle), "unloading a module"));

    constexpr std::string_view undoing = "undoing the warm-up";
    for (const auto &[address, copy] : snapshot.copies)
      TRY(driver_.check(driver_.memcpyDtoD(address, copy, allocations_.at(address)), undoing));
    return driver_.check(driver_.ctxSynchronize(), undoing);
  }

  Result<LaunchReport> runAndCapture(CUmodule handle, const PtxInterface &interface,
                                     const LaunchRequest &request) {
    CUfunction function = TRY(prepare(handle, request));
    // Only through vprintf and __assertfail can a kernel print.
    if (interface.externalFunctions.empty())
      return LaunchReport{TRY(runTimed(function, request))};

    Result<double> milliseconds;
    // The timed run's text takes the place of the warm-up's.
    printed_ = TRY(captureOutput([&] { milliseconds = runTimed(function, request); }));
    if (!milliseconds)
      return withDetail(milliseconds.error(), printed_);
    return LaunchReport{*milliseconds};
  }

  Result<CUfunction> prepare(CUmodule handle, const LaunchRequest &request) const {
    CUfunction function = nullptr;
    TRY(driver_.check(driver_.moduleGetFunction(&function, handle, request.kernel.c_str()),
                      fmt::format("loading kernel {}", request.kernel)));
    if (request.dynamicSharedBytes == 0)
      return function;

    // Static shared memory counts towards the 48 KB that need no opt-in, so any amount may need it.
    const int bytes =
        std::min<uint32_t>(request.dynamicSharedBytes, std::numeric_limits<int>::max());
    const CUresult status =
        driver_.funcSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    if (status == CUDA_ERROR_INVALID_VALUE)
      return fail(ErrorKind::Fault,
                  "kernel {} asks for {} bytes of dynamic shared memory; the {} has {} for static "
                  "and dynamic together",
                  request.kernel, request.dynamicSharedBytes, description(), sharedBytesLimit_);
    TRY(driver_.check(status, "reserving shared memory"));
    return function;
  }

  CUresult enqueue(CUfunction function, const LaunchRequest &request) const {
    std::vector<void *> parameters;
    parameters.reserve(request.parameters.size());
    for (const std::vector<std::byte> &parameter : request.parameters)
      parameters.push_back(const_cast<std::byte *>(parameter.data()));
    const Dim3 &grid = request.grid;
    const Dim3 &block = request.block;
    if (!request.cluster)
      return driver_.launchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                  request.dynamicSharedBytes, nullptr, parameters.data(), nullptr);
    const Dim3 &blocks = *request.cluster;
    CUlaunchAttribute cluster{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                              .value = {.clusterDim = {blocks[0], blocks[1], blocks[2]}}};
    const CUlaunchConfig configuration{
        grid[0], grid[1],  grid[2], block[0], block[1], block[2], request.dynamicSharedBytes,
        nullptr, &cluster, 1};
    return driver_.launchKernelEx(&configuration, function, parameters.data(), nullptr);
  }

  Result<double> runTimed(CUfunction function, const LaunchRequest &request) const {
    const Dim3 &grid = request.grid;
    const Dim3 &block = request.block;
    const std::string action =
        fmt::format("kernel {} with grid {}x{}x{} and block {}x{}x{}", request.kernel, grid[0],
                    grid[1], grid[2], block[0], block[1], block[2]);

    TRY(driver_.check(driver_.eventRecord(start_, nullptr), action));
    const CUresult status = enqueue(function, request);
    if (status == CUDA_ERROR_INVALID_VALUE)
      return fail(ErrorKind::Fault, "{}: the launch breaks a limit of the GPU or of the kernel",
                  driver_.check(status, action).error().message);
    TRY(driver_.check(status, action));
    // Synchronizing is what flushes the kernel's text, so it comes before any report of a fault.
    const CUresult recorded = driver_.eventRecord(stop_, nullptr);
    TRY(driver_.check(driver_.ctxSynchronize(), action));
    TRY(driver_.check(recorded, action));

    float milliseconds = 0;
    TRY(driver_.check(driver_.eventElapsedTime(&milliseconds, start_, stop_), "timing a kernel"));
    return milliseconds;
  }

  CudaDriver driver_;
  CUdevice card_ = 0;
  CUcontext context_ = nullptr;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;
  std::string cardName_;
  int architecture_ = 0;
  int sharedBytesLimit_ = 0;
  std::map<DeviceAddress, size_t> allocations_;
  std::vector<Module> modules_;
  std::string printed_;
};

} // namespace

Result<std::unique_ptr<Device>> openCudaDevice() {
  auto device = std::make_unique<CudaDevice>(TRY(CudaDriver::load()));
  TRY(device->open());
  return device;
}

} // namespace irscope
