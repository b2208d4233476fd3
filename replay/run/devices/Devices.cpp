#include "replay/run/devices/Devices.h"

#include "replay/run/devices/cuda/CudaDevice.h"
#include "replay/run/emulator/CpuDevice.h"

namespace irscope {
namespace {

[[maybe_unused]] bool keepsGpuOpen = false;

Result<std::unique_ptr<Device>> openGpu() {
#ifdef IRSCOPE_HAVE_CUDA
  return openCudaDevice(keepsGpuOpen);
#else
  return fail(ErrorKind::Environment, "the cuda device was left out of this build; install the "
                                      "CUDA Toolkit and build again, or use --device cpu");
#endif
}

} // namespace

Result<std::unique_ptr<Device>> openDevice(std::string_view name) {
  if (name == "cpu")
    return makeCpuDevice();
  if (name != "cuda" && name != "auto")
    return fail(ErrorKind::BadInput, "there is no device '{}'; use auto, cuda or cpu", name);
  Result<std::unique_ptr<Device>> gpu = openGpu();
  if (!gpu && name == "auto")
    return makeCpuDevice();
  return gpu;
}

void keepGpuOpen() {
  keepsGpuOpen = true;
}

Result<std::unique_ptr<Device>> openDeviceFor(const Bundle &bundle, std::string_view name) {
  const bool mayBeGpu = name == "cuda" || name == "auto";
  const bool suitsGpu = !bundle.modules.empty() && bundle.instrumentation == Instrumentation::None;
  return openDevice(mayBeGpu && !suitsGpu ? "cpu" : name);
}

} // namespace irscope
