#include "replay/run/devices/cuda/CudaDriver.h"

#include <dlfcn.h>

namespace irscope {
namespace {

ErrorKind kindOf(CUresult status) {
  switch (status) {
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
  case CUDA_ERROR_INVALID_CLUSTER_SIZE:
#if CUDA_VERSION >= 12080
  case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
    return ErrorKind::Fault;
  case CUDA_ERROR_LAUNCH_TIMEOUT:
    return ErrorKind::Timeout;
  case CUDA_ERROR_INVALID_PTX:
  case CUDA_ERROR_INVALID_IMAGE:
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND:
    return ErrorKind::Unsupported;
  default:
    return ErrorKind::Environment;
  }
}

} // namespace

Result<CudaDriver> CudaDriver::load() {
  // Never closed: the driver's threads outlive any context.
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail(ErrorKind::Environment, "no NVIDIA driver was found ({})", dlerror());

  const char *missing = nullptr;
  const auto bind = [&]<typename Function>(Function &function, const char *symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function)
      missing = symbol;
  };
  // The names are spelled out, because cuda.h's macros follow the toolkit and not the driver: they
  // would ask a CUDA 12.0 driver for cuEventElapsedTime_v2, which came with 12.8.
  CudaDriver driver{};
  bind(driver.driverGetVersion, "cuDriverGetVersion");
  bind(driver.ctxSetLimit, "cuCtxSetLimit");
  missing = nullptr;
  bind(driver.getErrorName, "cuGetErrorName");
  bind(driver.getErrorString, "cuGetErrorString");
  bind(driver.init, "cuInit");
  bind(driver.deviceGet, "cuDeviceGet");
  bind(driver.deviceGetName, "cuDeviceGetName");
  bind(driver.deviceGetAttribute, "cuDeviceGetAttribute");
  bind(driver.primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  bind(driver.primaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
  bind(driver.ctxSetCurrent, "cuCtxSetCurrent");
  bind(driver.ctxSynchronize, "cuCtxSynchronize");
  bind(driver.memAlloc, "cuMemAlloc_v2");
  bind(driver.memFree, "cuMemFree_v2");
  bind(driver.memsetD8, "cuMemsetD8_v2");
  bind(driver.memcpyHtoD, "cuMemcpyHtoD_v2");
  bind(driver.memcpyDtoH, "cuMemcpyDtoH_v2");
  bind(driver.memcpyDtoD, "cuMemcpyDtoD_v2");
  bind(driver.moduleLoadDataEx, "cuModuleLoadDataEx");
  bind(driver.moduleUnload, "cuModuleUnload");
  bind(driver.moduleGetFunction, "cuModuleGetFunction");
  bind(driver.funcSetAttribute, "cuFuncSetAttribute");
  bind(driver.launchKernel, "cuLaunchKernel");
  bind(driver.launchKernelEx, "cuLaunchKernelEx");
  bind(driver.tensorMapEncodeTiled, "cuTensorMapEncodeTiled");
  bind(driver.eventCreate, "cuEventCreate");
  bind(driver.eventDestroy, "cuEventDestroy_v2");
  bind(driver.eventRecord, "cuEventRecord");
  bind(driver.eventElapsedTime, "cuEventElapsedTime");
  if (missing)
    return fail(ErrorKind::Environment, "the NVIDIA driver lacks {}; install one for CUDA 12 or 13",
                missing);
  return driver;
}

Result<void> CudaDriver::check(CUresult status, std::string_view action) const {
  if (status == CUDA_SUCCESS)
    return {};
  const char *name = nullptr;
  const char *text = nullptr;
  if (getErrorName(status, &name) != CUDA_SUCCESS || getErrorString(status, &text) != CUDA_SUCCESS)
    return fail(kindOf(status), "{} failed with CUDA error {}", action, static_cast<int>(status));
  return fail(kindOf(status), "{} failed with {} ({})", action, name, text);
}

} // namespace irscope
