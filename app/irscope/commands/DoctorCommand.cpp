#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "replay/driver/Doctor.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

bool hasWindow() {
  std::error_code unreadable;
  return exists(programPath({}, "irscope-gui"), unreadable);
}

void printAsText(const Installation &installation) {
  const auto row = [](std::string_view label, std::string_view text) {
    printText(fmt::format("{:<12} {}\n", label, text));
  };
  row("irscope", IRSCOPE_VERSION);
  row("window", hasWindow() ? "irscope-gui"
                            : "not found; a build with -DIRSCOPE_BUILD_WINDOW=OFF leaves it out");
  if (const std::optional<Toolchain> &tools = installation.toolchain) {
    row("LLVM, MLIR", tools->llvmVersion);
    std::string older;
    for (const int version : tools->olderMlir)
      older += fmt::format("{}{}", older.empty() ? "" : ", ", version);
    row("older MLIR",
        !older.empty() ? older : "not found; typed pointers need the package mlir-16-tools");
    row("libdevice", !tools->libdevice.empty()
                         ? tools->libdevice
                         : "not found, so replays that call math functions are approximate; "
                           "install the CUDA Toolkit, or set CUDA_ROOT");
    row("ptxas", !tools->ptxas.empty()
                     ? fmt::format("{} ({})", tools->ptxas,
                                   installation.ptxasVersion.empty() ? "does not run"
                                                                     : installation.ptxasVersion)
                     : "not found, so replays show no registers or shared memory; install the "
                       "CUDA Toolkit, or set CUDA_ROOT");
  }
  const DeviceReport *chosen = chooseDevice(installation.devices, "auto");
  for (const DeviceReport &device : installation.devices)
    row("device " + device.name,
        device.available ? device.description + (&device == chosen ? " (the default)" : "")
                         : "not available: " + device.reason);
}

void printAsJson(const Installation &installation) {
  Json devices = Json::array();
  for (const DeviceReport &device : installation.devices)
    devices.push_back({{"name", device.name},
                       {"available", device.available},
                       {"description", stringOrNull(device.description)},
                       {"reason", stringOrNull(device.reason)}});
  const Toolchain tools = installation.toolchain.value_or(Toolchain());
  const DeviceReport *chosen = chooseDevice(installation.devices, "auto");
  printJson({{"version", IRSCOPE_VERSION},
             {"window", hasWindow()},
             {"llvm", stringOrNull(tools.llvmVersion)},
             {"olderMlir", tools.olderMlir},
             {"libdevice", stringOrNull(tools.libdevice)},
             {"ptxas", stringOrNull(tools.ptxas)},
             {"ptxasVersion", stringOrNull(installation.ptxasVersion)},
             {"devices", devices},
             {"defaultDevice", chosen != nullptr ? Json(chosen->name) : Json()},
             {"problems", installation.problems}});
}

class DoctorCommand : public Command {
public:
  std::string name() const override { return "doctor"; }
  std::string summary() const override { return "Say which devices and tools were found"; }
  std::vector<Option> options() override { return {{"--json", &json_, "Print JSON"}}; }

  Result<int> run() override {
    const Installation installation = examineInstallation();
    if (json_)
      printAsJson(installation);
    else
      printAsText(installation);
    for (const std::string &problem : installation.problems)
      printError(problem);
    return installation.problems.empty() ? 0 : exitStatus(ErrorKind::Environment);
  }

private:
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> makeDoctorCommand() {
  return std::make_unique<DoctorCommand>();
}

} // namespace irscope
