#pragma once

#include "core/support/Result.h"

#include <cuda.h>

#include <string_view>

namespace irscope {

/// The part of the CUDA driver API that irscope uses, from libcuda.so.1.
struct CudaDriver {
  /// Fails with Environment where no driver is installed.
  static Result<CudaDriver> load();

  /// Turns a failure into an error that quotes the driver's name and text for it.
  Result<void> check(CUresult status, std::string_view action) const;

  decltype(&cuGetErrorName) getErrorName;
  decltype(&cuGetErrorString) getErrorString;
  decltype(&cuInit) init;
  /// These two may be null, since most replays can do without them.
  decltype(&cuDriverGetVersion) driverGetVersion;
  decltype(&cuCtxSetLimit) ctxSetLimit;

  decltype(&cuDeviceGet) deviceGet;
  decltype(&cuDeviceGetName) deviceGetName;
  decltype(&cuDeviceGetAttribute) deviceGetAttribute;
  decltype(&cuDevicePrimaryCtxRetain) primaryCtxRetain;
  decltype(&cuDevicePrimaryCtxRelease) primaryCtxRelease;
  decltype(&cuCtxSetCurrent) ctxSetCurrent;
  CUresult (*ctxSynchronize)();
  decltype(&cuMemAlloc) memAlloc;
  decltype(&cuMemFree) memFree;
  decltype(&cuMemsetD8) memsetD8;
  decltype(&cuMemcpyHtoD) memcpyHtoD;
  decltype(&cuMemcpyDtoH) memcpyDtoH;
  decltype(&cuMemcpyDtoD) memcpyDtoD;
  decltype(&cuModuleLoadDataEx) moduleLoadDataEx;
  decltype(&cuModuleUnload) moduleUnload;
  decltype(&cuModuleGetFunction) moduleGetFunction;
  decltype(&cuFuncSetAttribute) funcSetAttribute;
  decltype(&cuLaunchKernel) launchKernel;
  decltype(&cuLaunchKernelEx) launchKernelEx;
  decltype(&cuTensorMapEncodeTiled) tensorMapEncodeTiled;
  decltype(&cuEventCreate) eventCreate;
  decltype(&cuEventDestroy) eventDestroy;
  decltype(&cuEventRecord) eventRecord;
  decltype(&cuEventElapsedTime) eventElapsedTime;
};

} // namespace irscope
