// A libcuda.so.1 for tests, backed by the emulator. It refuses what cuda.h says that the real
// driver refuses, and exports only what a CUDA 12.0 driver has. These variables shape its one card:
//   STAND_IN_ARCHITECTURE  86 by default; 0 for a machine with no card
//   STAND_IN_MEMORY_BYTES  1 GiB by default
//   STAND_IN_RELEASE       that of CUDA, as cuDriverGetVersion gives it; 13040 by default
// It cannot run a cubin. It shows the limits that it has been given in STAND_IN_LIMIT_0 and so on.

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/ptx/PtxInterface.h"

#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <map>
#include <optional>
#include <utility>

#undef cuEventElapsedTime

// The driver's handles point at these.
// NOLINTBEGIN(readability-identifier-naming)
struct CUfunc_st {
  irscope::ModuleId module = 0;
  irscope::KernelInterface interface;
  unsigned dynamicSharedLimit = 48 * 1024;
  unsigned clusterLimit = 8;
};

struct CUmod_st {
  std::vector<CUfunc_st> functions;
};

struct CUevent_st {
  std::optional<double> recordedAt;
  bool complete = false;
};

struct CUctx_st {
  std::unique_ptr<irscope::Device> emulator = irscope::makeCpuDevice();
  std::map<CUdeviceptr, size_t> allocations;
  std::list<CUmod_st> modules;
  std::list<CUevent_st> events;
  /// A kernel's fault and text show only at the next synchronization. The fault then stays.
  CUresult pendingFault = CUDA_SUCCESS;
  CUresult fault = CUDA_SUCCESS;
  std::string pendingText;
  std::string pendingAssertion;
  /// Each launch takes one millisecond, and the first of all a hundred more.
  double clock = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace {

/// The threads that the card holds at once, each of which needs a stack.
constexpr uint64_t residentThreads = 1024;

bool initialized = false;
int retained = 0;
std::unique_ptr<CUctx_st> primary;
thread_local CUcontext current = nullptr;

uint64_t setting(const char *name, uint64_t otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoull(text) : otherwise;
}

int architecture() {
  return setting("STAND_IN_ARCHITECTURE", 86);
}

int sharedBytesWithOptIn() {
  return (architecture() == 90 || architecture() == 100 ? 227 : 99) * 1024;
}

int release() {
  return setting("STAND_IN_RELEASE", 13040);
}

/// From the PTX manual's table of releases.
int newestPtxVersion() {
  const int minor = release() % 1000 / 10;
  return release() >= 13000 ? 90 + minor : 80 + minor - (minor >= 6 ? 1 : 0);
}

CUresult cardStatus(CUdevice card) {
  if (!initialized)
    return CUDA_ERROR_NOT_INITIALIZED;
  return card == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult contextStatus() {
  if (!initialized)
    return CUDA_ERROR_NOT_INITIALIZED;
  return current ? current->fault : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult statusOf(const irscope::Result<void> &result) {
  return result ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

struct ErrorText {
  const char *name;
  const char *text;
};

#define DESCRIBE(status, text)                                                                     \
  {                                                                                                \
    status, {                                                                                      \
      #status, text                                                                                \
    }                                                                                              \
  }

CUresult describe(CUresult status, const char *ErrorText::*part, const char **out) {
  static const std::map<CUresult, ErrorText> texts{
      DESCRIBE(CUDA_ERROR_INVALID_VALUE, "stand-in: bad argument"),
      DESCRIBE(CUDA_ERROR_OUT_OF_MEMORY, "stand-in: memory is full"),
      DESCRIBE(CUDA_ERROR_NO_DEVICE, "stand-in: no card"),
      DESCRIBE(CUDA_ERROR_INVALID_IMAGE, "stand-in: a cubin cannot run"),
      DESCRIBE(CUDA_ERROR_INVALID_PTX, "stand-in: the PTX does not compile"),
      DESCRIBE(CUDA_ERROR_ASSERT, "stand-in: an assertion failed"),
      DESCRIBE(CUDA_ERROR_ILLEGAL_ADDRESS, "stand-in: a kernel faulted")};
  const auto found = texts.find(status);
  *out = found == texts.end() ? nullptr : found->second.*part;
  return *out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

#define REQUIRE(...)                                                                               \
  if (const CUresult status = (__VA_ARGS__))                                                       \
  return status

// cuda.h gives each of these C linkage and its versioned name.
// NOLINTBEGIN(readability-identifier-naming)

CUresult cuGetErrorName(CUresult error, const char **name) {
  return describe(error, &ErrorText::name, name);
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  return describe(error, &ErrorText::text, text);
}

CUresult cuInit(unsigned flags) {
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  // Nothing promises that a driver keeps quiet.
  std::puts("stand-in driver: starting");
  std::fflush(stdout);
  initialized = architecture() != 0;
  return initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version) {
  *version = release();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *card, int ordinal) {
  *card = ordinal;
  return cardStatus(ordinal);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice card) {
  std::snprintf(name, length, "Stand-in driver on the PTX emulator, not a GPU");
  return cardStatus(card);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card) {
  REQUIRE(cardStatus(card));
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *value = architecture() / 10;
  else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
    *value = architecture() % 10;
  else if (attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
    *value = sharedBytesWithOptIn();
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) {
  REQUIRE(cardStatus(card));
  // A line for each use of the context, with what is left in it.
  if (const char *path = std::getenv("STAND_IN_RETAINS"))
    std::ofstream(path, std::ios::app)
        << (retained == 0 ? "new"
                          : std::to_string(primary->allocations.size() + primary->modules.size() +
                                           primary->events.size()))
        << '\n';
  if (retained++ == 0)
    primary = std::make_unique<CUctx_st>();
  *context = primary.get();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
  REQUIRE(cardStatus(card));
  if (retained == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (--retained == 0) {
    primary.reset();
    current = nullptr;
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  REQUIRE(cardStatus(0));
  if (context && context != primary.get())
    return CUDA_ERROR_INVALID_CONTEXT;
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  REQUIRE(contextStatus());
  std::fputs(std::exchange(current->pendingText, {}).c_str(), stdout);
  std::fputs(std::exchange(current->pendingAssertion, {}).c_str(), stderr);
  for (CUevent_st &event : current->events)
    event.complete = true;
  return current->fault = current->pendingFault;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t bytes) {
  REQUIRE(contextStatus());
  if (bytes * (limit == CU_LIMIT_STACK_SIZE ? residentThreads : 1) >
      setting("STAND_IN_MEMORY_BYTES", 1 << 30))
    return CUDA_ERROR_OUT_OF_MEMORY;
  setenv(("STAND_IN_LIMIT_" + std::to_string(limit)).c_str(), std::to_string(bytes).c_str(), 1);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  REQUIRE(contextStatus());
  if (bytes == 0)
    return CUDA_ERROR_INVALID_VALUE;
  size_t used = bytes;
  for (const auto &[start, size] : current->allocations)
    used += size;
  if (used > setting("STAND_IN_MEMORY_BYTES", 1 << 30))
    return CUDA_ERROR_OUT_OF_MEMORY;
  *address = current->emulator->allocate(bytes).value();
  current->allocations[*address] = bytes;
  // The emulator poisons fresh memory, and a GPU does not.
  return cuMemsetD8(*address, 0x5A, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  REQUIRE(contextStatus());
  current->allocations.erase(address);
  return statusOf(current->emulator->release(address));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  REQUIRE(contextStatus());
  return statusOf(current->emulator->upload(to, {static_cast<const std::byte *>(from), bytes}));
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  REQUIRE(cuCtxSynchronize());
  return statusOf(current->emulator->download({static_cast<std::byte *>(to), bytes}, from));
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t bytes) {
  return cuMemcpyHtoD(to, std::vector(bytes, value).data(), bytes);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  REQUIRE(contextStatus());
  std::vector<std::byte> contents(bytes);
  REQUIRE(statusOf(current->emulator->download(contents, from)));
  return cuMemcpyHtoD(to, contents.data(), bytes);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned optionCount,
                            CUjit_option *options, void **values) {
  REQUIRE(contextStatus());
  const std::string_view ptx = static_cast<const char *>(image);
  if (ptx.starts_with("\177ELF"))
    return CUDA_ERROR_INVALID_IMAGE;
  if (const auto header = irscope::readPtxInterface(ptx);
      header && header->version > newestPtxVersion())
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  const irscope::Result<irscope::ModuleId> id = current->emulator->load(ptx);
  if (!id) {
    std::map<CUjit_option, void *> given;
    for (unsigned index = 0; index < optionCount; ++index)
      given[options[index]] = values[index];
    std::snprintf(static_cast<char *>(given[CU_JIT_ERROR_LOG_BUFFER]),
                  reinterpret_cast<size_t>(given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]),
                  "stand-in JIT: %s\n", id.error().message.c_str());
    return CUDA_ERROR_INVALID_PTX;
  }
  const irscope::PtxInterface interface = irscope::readPtxInterface(ptx).value();
  if (interface.architecture > architecture())
    return CUDA_ERROR_INVALID_PTX;
  *module = &current->modules.emplace_back();
  for (const irscope::KernelInterface &kernel : interface.kernels)
    (*module)->functions.push_back({*id, kernel});
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  REQUIRE(contextStatus());
  const auto isIt = [module](const CUmod_st &loaded) { return &loaded == module; };
  return current->modules.remove_if(isIt) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  REQUIRE(contextStatus());
  for (CUfunc_st &candidate : module->functions)
    if (candidate.interface.name == name) {
      *function = &candidate;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  REQUIRE(contextStatus());
  if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
    function->clusterLimit = value != 0 ? 16 : 8;
    return CUDA_SUCCESS;
  }
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 ||
      value > sharedBytesWithOptIn())
    return CUDA_ERROR_INVALID_VALUE;
  function->dynamicSharedLimit = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
  REQUIRE(contextStatus());
  if (config->hStream)
    return CUDA_ERROR_INVALID_HANDLE;
  irscope::LaunchRequest request{function->module,
                                 function->interface.name,
                                 {config->gridDimX, config->gridDimY, config->gridDimZ},
                                 {config->blockDimX, config->blockDimY, config->blockDimZ},
                                 config->sharedMemBytes};
  const irscope::Dim3 &grid = request.grid;
  const uint64_t threads = uint64_t{config->blockDimX} * config->blockDimY * config->blockDimZ;
  if (extra || config->sharedMemBytes > function->dynamicSharedLimit || threads == 0 ||
      threads > 1024 || std::ranges::min(grid) == 0 || std::max(grid[1], grid[2]) > 65535)
    return CUDA_ERROR_INVALID_VALUE;
  for (const CUlaunchAttribute &attribute : std::span(config->attrs, config->numAttrs)) {
    if (architecture() < 90 || attribute.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      return CUDA_ERROR_INVALID_VALUE;
    const auto [x, y, z] = attribute.value.clusterDim;
    request.cluster = {x, y, z};
    if (x * y * z - 1 >= function->clusterLimit || grid[0] % x != 0 || grid[1] % y != 0 ||
        grid[2] % z != 0 ||
        request.cluster != function->interface.requiredCluster.value_or(*request.cluster))
      return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  }

  for (const size_t bytes : function->interface.parameterBytes) {
    const auto *value = static_cast<const std::byte *>(*parameters++);
    request.parameters.emplace_back(value, value + bytes);
  }
  if (const auto launched = current->emulator->launch(request); !launched) {
    const std::string &message = launched.error().message;
    const bool isAssertion = message.find("__assertfail") != std::string::npos;
    current->pendingFault = isAssertion ? CUDA_ERROR_ASSERT : CUDA_ERROR_ILLEGAL_ADDRESS;
    current->pendingAssertion = isAssertion ? message : "";
  }
  current->pendingText += current->emulator->takePrinted();
  current->clock += current->clock == 0 ? 101 : 1;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void **parameters, void **extra) {
  const CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream};
  return cuLaunchKernelEx(&config, function, parameters, extra);
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  REQUIRE(contextStatus());
  if (architecture() < 90 || reinterpret_cast<uintptr_t>(map) % 64 != 0 || rank == 0 || rank > 5 ||
      !strides || std::count(steps, steps + rank, 1) != rank)
    return CUDA_ERROR_INVALID_VALUE;
  const auto encoded = current->emulator->encodeTensorMap({reinterpret_cast<CUdeviceptr>(address),
                                                           type,
                                                           interleave,
                                                           swizzle,
                                                           promotion,
                                                           fill,
                                                           {sizes, sizes + rank},
                                                           {strides, strides + rank - 1},
                                                           {box, box + rank}});
  if (!encoded)
    return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(map, encoded->data(), sizeof *map);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  REQUIRE(contextStatus());
  *event = &current->events.emplace_back();
  return flags == CU_EVENT_DEFAULT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventDestroy(CUevent event) {
  REQUIRE(contextStatus());
  return current->events.remove_if([&](const CUevent_st &each) { return &each == event; }) == 1
             ? CUDA_SUCCESS
             : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  REQUIRE(contextStatus());
  *event = {current->clock};
  return stream ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}

extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
  REQUIRE(contextStatus());
  if (!start->recordedAt || !stop->recordedAt)
    return CUDA_ERROR_INVALID_HANDLE;
  if (!start->complete || !stop->complete)
    return CUDA_ERROR_NOT_READY;
  *milliseconds = *stop->recordedAt - *start->recordedAt;
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-identifier-naming)
