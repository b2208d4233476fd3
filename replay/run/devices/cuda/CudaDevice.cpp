#include "replay/run/devices/cuda/CudaDevice.h"

#include "replay/run/devices/cuda/Assembler.h"
#include "replay/run/devices/cuda/CudaDriver.h"
#include "replay/run/devices/cuda/ModuleNeeds.h"
#include "replay/run/devices/cuda/OutputCapture.h"
#include "replay/run/ptx/Toolkit.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <set>
#include <utility>

namespace irscope {
namespace {

constexpr size_t jitLogBytes = 16384;
constexpr uint32_t portableClusterBlocks = 8;

/// Room for kernels that the emulator grants, and of which a GPU gives far less unless asked.
struct Limit {
  CUlimit which;
  std::string_view what;
  size_t wantedBytes = 0;
  size_t defaultBytes = 0;
};

constexpr Limit stackLimit{CU_LIMIT_STACK_SIZE, "stack for each thread", 512 << 10, 1 << 10};
constexpr Limit heapLimit{CU_LIMIT_MALLOC_HEAP_SIZE, "heap for kernels", 1 << 30, 8 << 20};
constexpr Limit printLimit{CU_LIMIT_PRINTF_FIFO_SIZE, "buffer for printf", 64 << 20, 1 << 20};

/// Whether a GPU runs PTX for this target. `sm_90a` is for that one architecture, `sm_100f` for
/// later ones of its family too, and a plain target for every later one.
bool runsTarget(int gpu, const PtxInterface &interface) {
  if (interface.target.ends_with('a'))
    return gpu == interface.architecture;
  if (interface.target.ends_with('f') && gpu / 10 != interface.architecture / 10)
    return false;
  return gpu >= interface.architecture;
}

/// The driver reads as many parameters as the kernel has, whatever it was given.
Result<const KernelInterface *> checkParameters(const PtxInterface &interface,
                                                const LaunchRequest &request) {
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
  return &*kernel;
}

/// An earlier device has left its hold on the context.
bool isContextKept = false;

class CudaDevice final : public Device {
public:
  CudaDevice(const CudaDriver &driver, bool keepsContext)
      : driver_(driver), keepsContext_(keepsContext) {}
  CudaDevice(const CudaDevice &) = delete;
  CudaDevice &operator=(const CudaDevice &) = delete;

  /// Releasing the context frees its memory, modules and events. One with raised limits is not
  /// kept.
  ~CudaDevice() override {
    if (context_ == nullptr)
      return;
    const bool keeps = keepsContext_ && raised_.empty() && freeAll();
    for (int holds = std::exchange(isContextKept, keeps) ? 2 : 1; holds > (keeps ? 1 : 0); --holds)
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
    Module module{
        std::string(ptx),
        TRY(readPtxInterface(ptx)),
    };
    module.needs = ModuleNeeds::of(ptx, module.interface);
    if (!runsTarget(architecture_, module.interface))
      return fail(ErrorKind::Unsupported,
                  "the code is for {}, which the {} cannot run; try another --arch, another GPU or "
                  "--device cpu",
                  module.interface.target, description());
    // The driver fixes these when the first kernel that uses them is loaded.
    for (const auto &[isNeeded, limit] :
         {std::pair(module.needs.usesHeap, heapLimit), std::pair(module.needs.prints, printLimit),
          std::pair(module.needs.hasOpenStack, stackLimit)})
      if (isNeeded && raised_.insert(limit.which).second)
        raise(limit);
    TRY(compile(module));
    modules_.push_back(std::move(module));
    return modules_.size() - 1;
  }

  Result<LaunchReport> launch(const LaunchRequest &asked) override {
    LaunchRequest request = asked;
    Module &module = modules_.at(request.module);
    const KernelInterface *kernel = TRY(checkParameters(module.interface, request));
    if (!request.cluster)
      request.cluster = kernel->requiredCluster;
    if (request.cluster)
      TRY(requireHopper("clusters"));
    const Result<void> warmed =
        module.launched.contains(request.kernel) ? Result<void>() : warmUp(module, request);
    module.launched.insert(request.kernel);
    Result<LaunchReport> report =
        warmed.and_then([&] { return runAndCapture(module.handle, module.interface, request); });
    if (!report && report.error().kind == ErrorKind::Fault)
      report.error().message += shortfalls_;
    return report;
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
    /// PTX, or the cubin that has taken its place.
    std::string image;
    PtxInterface interface;
    ModuleNeeds needs;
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

  bool freeAll() const {
    const auto isDone = [](CUresult result) { return result == CUDA_SUCCESS; };
    return std::ranges::all_of(
               allocations_,
               [&](const auto &each) { return isDone(driver_.memFree(each.first)); }) &&
           std::ranges::all_of(
               modules_,
               [&](const Module &each) { return isDone(driver_.moduleUnload(each.handle)); }) &&
           isDone(driver_.eventDestroy(start_)) && isDone(driver_.eventDestroy(stop_));
  }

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

  /// A stack is reserved for every thread that the GPU can hold, so few have room for all of it.
  void raise(const Limit &limit) {
    const auto isGranted = [&](size_t bytes) {
      return driver_.ctxSetLimit && driver_.ctxSetLimit(limit.which, bytes) == CUDA_SUCCESS;
    };
    size_t bytes = limit.wantedBytes;
    while (bytes > limit.defaultBytes && !isGranted(bytes))
      bytes /= 2;
    if (bytes == limit.wantedBytes)
      return;
    // The most that fits leaves too little for the arguments.
    if (bytes > limit.defaultBytes && isGranted(bytes / 2))
      bytes /= 2;
    shortfalls_ += fmt::format("; the GPU gave a {} of {} KiB, where {} KiB were asked for",
                               limit.what, bytes >> 10, limit.wantedBytes >> 10);
  }

  /// A cubin loads on any driver of its toolkit's major release, so an installed ptxas may serve
  /// where the driver is too old for the PTX.
  Result<void> compile(Module &module) const {
    CUresult status = CUDA_SUCCESS;
    const Result<CUmodule> handle = loadImage(module.image, &status);
    if (status != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
      module.handle = TRY(handle);
      return {};
    }
    const PtxInterface &interface = module.interface;
    const std::string architecture =
        fmt::format("sm_{}{}", architecture_, interface.target.ends_with('a') ? "a" : "");
    std::string attempts;
    for (const std::filesystem::path &ptxas : findEveryPtxas()) {
      Result<std::string> cubin = assemble(ptxas, module.image, architecture);
      const Result<CUmodule> loaded = cubin.and_then([&](auto &image) { return loadImage(image); });
      if (loaded) {
        module.image = std::move(*cubin);
        module.handle = *loaded;
        return {};
      }
      attempts += fmt::format("\n{} does not help: {}", ptxas.string(), loaded.error().message);
    }
    int release = 0;
    const bool isKnown =
        driver_.driverGetVersion && driver_.driverGetVersion(&release) == CUDA_SUCCESS;
    return fail(
        ErrorKind::Unsupported,
        "the code is PTX {}.{}, which needs a driver for CUDA {} or later{}; update the "
        "driver, set CUDA_ROOT to a toolkit whose ptxas has that version and whose cubins "
        "this driver loads, or use --device cpu{}",
        interface.version / 10, interface.version % 10, cudaReleaseFor(interface.version),
        isKnown ? fmt::format(", and this one is for {}.{}", release / 1000, release % 1000 / 10)
                : "",
        attempts);
  }

  Result<CUmodule> loadImage(const std::string &image, CUresult *status = nullptr) const {
    std::string log(jitLogBytes, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
    std::array<void *, 2> values{log.data(), reinterpret_cast<void *>(jitLogBytes)};
    CUmodule handle = nullptr;
    const CUresult result = driver_.moduleLoadDataEx(&handle, image.c_str(), options.size(),
                                                     options.data(), values.data());
    if (status != nullptr)
      *status = result;
    const Result<void> loaded = driver_.check(
        result, image.starts_with("\177ELF") ? "loading the cubin" : "compiling the PTX");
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
    if (std::ranges::any_of(modules_, &ModuleNeeds::usesHeap, &Module::needs))
      return {};

    // A module's own variables are in no snapshot. A fresh copy of the module stands in for it, as
    // long as no kernel has changed them.
    const bool needsCopy = module.needs.hasVariables;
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

    CUmodule handle = needsCopy ? TRY(loadImage(module.image)) : module.handle;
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
    CapturedOutput captured =
        TRY(captureOutput([&] { milliseconds = runTimed(function, request); }));
    // The timed run's text takes the place of the warm-up's.
    printed_ = std::move(captured.printed);
    if (!milliseconds)
      return withDetail(milliseconds.error(), captured.errors);
    return LaunchReport{*milliseconds};
  }

  Result<CUfunction> prepare(CUmodule handle, const LaunchRequest &request) const {
    CUfunction function = nullptr;
    TRY(driver_.check(driver_.moduleGetFunction(&function, handle, request.kernel.c_str()),
                      fmt::format("loading kernel {}", request.kernel)));
    if (const Dim3 blocks = request.cluster.value_or(Dim3());
        uint64_t{blocks[0]} * blocks[1] * blocks[2] > portableClusterBlocks)
      TRY(driver_.check(driver_.funcSetAttribute(
                            function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
                        "allowing a large cluster"));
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
  bool keepsContext_;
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
  std::set<CUlimit> raised_;
  /// The limits that the GPU did not grant, which may be why a kernel faults.
  std::string shortfalls_;
};

} // namespace

Result<std::unique_ptr<Device>> openCudaDevice(bool keepsContext) {
  auto device = std::make_unique<CudaDevice>(TRY(CudaDriver::load()), keepsContext);
  TRY(device->open());
  return device;
}

} // namespace irscope
