// The runtime calls that MLIR's gpu dialect lowers to.

#include "replay/bundle/LaunchOptions.h"
#include "replay/run/emulator/slice/Recorder.h"
#include "replay/run/host/Externals.h"

#include <cstring>
#include <limits>

namespace irscope {
namespace {

Result<uint64_t> loadModule(const Call &call) {
  return call.runtime.loadModule(TRY(call.cString(call[0])));
}

Result<uint64_t> findKernel(const Call &call) {
  return call.runtime.findKernel(call[0], TRY(call.cString(call[1])));
}

Result<Dim3> readDim3(const Call &call, size_t first, std::string_view what) {
  Dim3 sizes{};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const uint64_t size = call[first + axis];
    if (size > std::numeric_limits<uint32_t>::max())
      return fail(ErrorKind::Fault, "the {} has size {} in {}", what, static_cast<int64_t>(size),
                  "xyz"[axis]);
    sizes[axis] = size;
  }
  return sizes;
}

/// Takes a kernel, the grid, the block, shared bytes, a stream, the parameters, extras and a count.
Result<uint64_t> launch(const Call &call, std::optional<Dim3> cluster) {
  constexpr size_t streamIndex = 8;
  constexpr size_t parametersIndex = 9;
  constexpr size_t countIndex = 11;
  const Runtime::Kernel &kernel = *TRY(call.runtime.kernel(call[0]));
  const std::vector<size_t> &parameterBytes = kernel.interface.parameterBytes;
  // Before LLVM 18 the call had no count.
  if (call.arguments.size() > countIndex && call[countIndex] != parameterBytes.size())
    return fail(ErrorKind::Fault,
                "kernel {} of module {} takes {} parameters, but the host code passes {}; do both "
                "sides agree on passing memrefs as bare pointers?",
                kernel.interface.name, kernel.moduleName, parameterBytes.size(), call[countIndex]);

  LaunchRequest request{.cluster = cluster};
  request.grid = TRY(readDim3(call, 1, "grid"));
  request.block = TRY(readDim3(call, 4, "block"));
  request.dynamicSharedBytes = call[7];
  const std::vector<int64_t> addresses =
      TRY(call.words(call[parametersIndex], parameterBytes.size()));
  if (emulator::Recorder *recorder = call.runtime.monitor().recorder)
    recorder->noteParameters({addresses.begin(), addresses.end()});
  auto &shadows = call.runtime.monitor().shadow.parameters;
  shadows.clear();
  for (size_t index = 0; index < addresses.size(); ++index) {
    const auto value = TRY(call.bytesAlone(addresses[index], parameterBytes[index], Access::Read));
    request.parameters.emplace_back(value.begin(), value.end());
    const emulator::ShadowCells cells = call.thread.shadowOf(addresses[index], value.size());
    shadows.emplace_back(cells.begin(), cells.end());
  }
  TRY(call.runtime.launch(kernel, std::move(request), call[streamIndex]));
  return 0;
}

Result<uint64_t> launchKernel(const Call &call) {
  return launch(call, std::nullopt);
}

/// The cluster's sizes stand between the kernel and the grid.
Result<uint64_t> launchClusters(const Call &call) {
  std::vector<uint64_t> arguments(call.arguments.begin(), call.arguments.end());
  arguments.erase(arguments.begin() + 1, arguments.begin() + 4);
  return launch({call.runtime, call.thread, arguments}, TRY(readDim3(call, 1, "cluster")));
}

Result<uint64_t> takeGrid(const Call &call) {
  if (const std::optional<Dim3> grid = call.runtime.takeGrid()) {
    const std::array<uint64_t, 3> sizes{(*grid)[0], (*grid)[1], (*grid)[2]};
    std::memcpy(TRY(call.bytes(call[0], sizeof sizes, Access::Write)).data(), sizes.data(),
                sizeof sizes);
  }
  return call[0];
}

/// Takes a rank, a memref descriptor, the data type, the interleave, the swizzle, the L2 promotion,
/// the fill and the box. Gives the address of the map, in device memory.
Result<uint64_t> encodeTensorMap(const Call &call) {
  // By CUtensorMapDataType. A memref holds 4-bit and 6-bit floats as bytes.
  constexpr uint8_t elementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4, 1, 1, 1};
  constexpr uint64_t maximumRank = 5;
  const auto option = [&](size_t index) { return static_cast<uint32_t>(call[index]); };
  const uint64_t rank = call[0];
  if (rank == 0 || rank > maximumRank || option(2) >= std::size(elementBytes))
    return fail(ErrorKind::Fault, "no tensor map has rank {} and data type {}", rank, option(2));
  const uint64_t width = elementBytes[option(2)];
  const auto [offset, view] = TRY(call.rankedMemref(rank, call[1], width));
  if (offset != 0)
    call.runtime.approximate("a tensor map's memref has an offset, which the replay ignores as "
                             "MLIR's CUDA runtime does");

  TensorMapRequest request{view.lowestAddress() - (offset * width),
                           option(2),
                           option(3),
                           option(4),
                           option(5),
                           option(6)};
  const std::vector<int64_t> box = TRY(call.words(call[7], rank));
  for (size_t axis = rank; axis-- > 0;) {
    request.sizes.push_back(view.sizes()[axis]);
    request.box.push_back(box[axis]);
    if (axis + 1 < rank)
      request.strideBytes.push_back(view.strides()[axis] * width);
  }
  return call.runtime.memory().adopt("a tensor map",
                                     TRY(call.runtime.device().encodeTensorMap(request)));
}

Result<uint64_t> allocate(const Call &call) {
  const bool hostShared = call.arguments.size() > 2 && static_cast<uint8_t>(call[2]) != 0;
  return call.runtime.memory().allocate(hostShared ? Origin::HostShared : Origin::Gpu,
                                        "memory from gpu.alloc", call[0]);
}

Result<uint64_t> release(const Call &call) {
  if (call[0] != 0)
    TRY(call.runtime.memory().release(call[0], Actor::Runtime));
  return 0;
}

Result<uint64_t> copy(const Call &call) {
  TRY(call.copy(call[0], call[1], call[2], Actor::Runtime));
  return 0;
}

template <typename Element> Result<uint64_t> fill(const Call &call) {
  const auto value = static_cast<Element>(call[1]);
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(call[2], sizeof value, &bytes))
    return fail(ErrorKind::Fault, "the count is {}", static_cast<int64_t>(call[2]));
  const std::span<std::byte> target =
      TRY(call.bytes(call[0], bytes, Access::Write, Actor::Runtime));
  for (size_t offset = 0; offset < bytes; offset += sizeof value)
    std::memcpy(&target[offset], &value, sizeof value);
  return 0;
}

Result<uint64_t> selectDevice(const Call &call) {
  if (static_cast<int32_t>(call[0]) != 0)
    call.runtime.approximate("the program selects a second GPU, and the replay uses one");
  return 0;
}

Result<uint64_t> makeHandle(const Call &call) {
  return call.runtime.newHandle();
}

Result<uint64_t> synchronize(const Call &call) {
  TRY(call.runtime.synchronize(call[0]));
  return 0;
}

} // namespace

void addGpuExternals(ExternalTable &table) {
  table["mgpuModuleLoad"] = table["mgpuModuleLoadJIT"] = {1, loadModule};
  table["mgpuModuleGetFunction"] = {2, findKernel};
  table["mgpuLaunchKernel"] = {11, launchKernel};
  table["mgpuLaunchClusterKernel"] = {14, launchClusters};
  table["mgpuTensorMapEncodeTiledMemref"] = {8, encodeTensorMap};
  table[std::string(takeGridName)] = {1, takeGrid};
  table["mgpuMemAlloc"] = {1, allocate};
  table["mgpuMemFree"] = {1, release};
  table["mgpuMemcpy"] = {3, copy};
  table["mgpuMemset16"] = {3, fill<uint16_t>};
  table["mgpuMemset32"] = {3, fill<uint32_t>};
  table["mgpuSetDefaultDevice"] = {1, selectDevice};

  // Each call has finished when it returns, which is one of the orders that streams allow.
  table["mgpuStreamCreate"] = table["mgpuEventCreate"] = {0, makeHandle};
  table["mgpuStreamSynchronize"] = {.arity = 1, .run = synchronize, .awaitsDevice = true};
  for (const char *name : {"mgpuStreamDestroy", "mgpuStreamWaitEvent", "mgpuEventDestroy",
                           "mgpuEventSynchronize", "mgpuEventRecord"})
    table[name] = {0, doNothing};
  // Kernels see all host allocations already, and modules stay loaded for the whole run.
  for (const char *name :
       {"mgpuMemHostRegister", "mgpuMemHostRegisterMemRef", "mgpuMemHostUnregister",
        "mgpuMemHostUnregisterMemRef", "mgpuModuleUnload"})
    table[name] = {0, doNothing};
}

} // namespace irscope
