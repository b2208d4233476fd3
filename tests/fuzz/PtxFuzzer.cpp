// A libFuzzer target: any bytes are parsed as PTX and decoded for the emulator, and kernels that
// cannot loop are run.

#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/emulator/decode/Decode.h"
#include "replay/run/emulator/device/GlobalMemory.h"
#include "replay/run/ptx/PtxInterface.h"
#include "tests/fuzz/Require.h"
#include "tests/support/Expect.h"

#include <algorithm>

namespace irscope::test {
namespace {

using namespace emulator;

/// A module may rightly ask for gigabytes, which libFuzzer would take for a fault.
constexpr size_t limitBytes = 1 << 20;
constexpr size_t bufferBytes = 4096;

template <typename T> bool isAccepted(const Result<T> &result) {
  if (!result)
    require(result.error().kind != ErrorKind::Environment, result.error().message);
  return result.has_value();
}

/// Gives whether the module's variables fit.
bool decode(std::string_view text) {
  GlobalMemory memory;
  const VariableHome home{
      .place = [&](const ptx::Variable &variable) -> Result<std::optional<uint64_t>> {
        if (variable.sizeInBytes > limitBytes)
          return fail(ErrorKind::Unsupported, "too large to fuzz");
        return TRY(memory.allocate(variable.sizeInBytes));
      },
      .window = [&](uint64_t address) { return memory.window(address); }};
  const Result<ModuleImage> image = loadModule(text, home);
  if (!isAccepted(image))
    return false;
  const ExternalResolver resolve = [](std::string_view) { return std::optional<uint32_t>(0); };
  for (uint32_t index = 0; index < image->syntax->functions.size(); ++index)
    if (const ptx::Function &function = image->syntax->functions[index];
        function.body && !function.isKernel)
      isAccepted(decodeHostCall(*image, index, std::vector<uint64_t>(function.parameters.size()),
                                resolve));
  return true;
}

/// Each parameter points to a buffer of its own.
void launch(Device &device, ModuleId module, const KernelInterface &kernel) {
  LaunchRequest request{.module = module,
                        .kernel = kernel.name,
                        .block = {40, 1, 1},
                        .dynamicSharedBytes = bufferBytes};
  for (const size_t bytes : kernel.parameterBytes) {
    const DeviceAddress buffer = must(device.allocate(bufferBytes));
    std::vector<std::byte> &value = request.parameters.emplace_back(std::min(bytes, limitBytes));
    std::copy_n(reinterpret_cast<const std::byte *>(&buffer), std::min(bytes, sizeof buffer),
                value.begin());
  }
  isAccepted(device.launch(request));
}

void check(std::string_view text) {
  const Result<PtxInterface> interface = readPtxInterface(text);
  if (!decode(text))
    return;
  // This decodes the kernels.
  const std::unique_ptr<Device> device = makeCpuDevice();
  const Result<ModuleId> module = device->load(text);
  const auto mentions = [&](std::string_view word) {
    return text.find(word) != std::string_view::npos;
  };
  if (!isAccepted(module) || !isAccepted(interface) || mentions("bra") || mentions("brx") ||
      mentions("call"))
    return;
  for (const KernelInterface &kernel : interface->kernels)
    launch(*device, *module, kernel);
}

} // namespace
} // namespace irscope::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  irscope::test::check({reinterpret_cast<const char *>(data), size});
  return 0;
}
