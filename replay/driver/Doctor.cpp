#include "replay/driver/Doctor.h"

#include "replay/driver/Ptxas.h"

namespace irscope {

Installation examineInstallation(const std::filesystem::path &programFolder,
                                 const std::stop_token &stop) {
  const Workers workers(programFolder, {.stop = stop});
  Installation installation;
  if (Result<Toolchain> toolchain = workers.toolchain())
    installation.toolchain = std::move(*toolchain);
  else
    installation.problems.push_back(toolchain.error().message);

  if (installation.toolchain && !installation.toolchain->ptxas.empty())
    installation.ptxasVersion =
        ptxasVersion(installation.toolchain->ptxas, workers.limits()).value_or("");

  if (Result<std::vector<DeviceReport>> devices = workers.devices())
    installation.devices = std::move(*devices);
  else
    installation.problems.push_back(devices.error().message);
  return installation;
}

const DeviceReport *chooseDevice(const std::vector<DeviceReport> &devices,
                                 std::string_view wanted) {
  for (const std::string_view name : {"cuda", "cpu"})
    for (const DeviceReport &device : devices)
      if (device.name == name && device.available && (wanted == "auto" || wanted == name))
        return &device;
  return nullptr;
}

} // namespace irscope
