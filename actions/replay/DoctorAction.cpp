#include "actions/replay/DoctorAction.h"

#include "core/support/RecordedPrograms.h"

#include <fmt/ranges.h>

namespace irscope {

std::filesystem::path findSamples(const std::filesystem::path &programFolder) {
  // Once installed, and in a checkout.
  for (const char *place : {"../share/irscope/sample_dumps", "../../sample_dumps"}) {
    std::error_code absent;
    if (std::filesystem::path folder = canonical(programPath(programFolder, place), absent);
        !absent)
      return folder;
  }
  return {};
}

Answer<DoctorReport> checkInstallation(const std::filesystem::path &programFolder,
                                       const std::stop_token &stop) {
  std::error_code unreadable;
  DoctorReport report{examineInstallation(programFolder, stop),
                      exists(programPath(programFolder, "irscope-gui"), unreadable)};
  if (const DeviceReport *chosen = chooseDevice(report.installation.devices, "auto"))
    report.defaultDevice = chosen->name;
  report.samples = findSamples(programFolder);
  const Status status = report.installation.problems.empty() ? Status::Done : Status::Failed;
  return {std::move(report), status};
}

std::vector<DoctorRow> describeInstallation(const DoctorReport &report) {
  const Installation &installation = report.installation;
  const bool isWheel = !ownPython().empty();
  const std::string cudaAdvice = isWheel ? "pip install nvidia-cuda-nvcc, or set CUDA_ROOT"
                                         : "install the CUDA Toolkit, or set CUDA_ROOT";
  std::vector<DoctorRow> rows{
      {"irscope", IRSCOPE_VERSION},
      {"window", report.hasWindow
                     ? "irscope-gui"
                     : "not found; a build with -DIRSCOPE_BUILD_WINDOW=OFF leaves it out"}};
  if (const std::optional<Toolchain> &tools = installation.toolchain) {
    rows.push_back({"LLVM, MLIR", tools->llvmVersion});
    rows.push_back(
        {"older MLIR", !tools->olderMlir.empty()
                           ? fmt::format("{}", fmt::join(tools->olderMlir, ", "))
                           : "not found; typed pointers need the package mlir-16-tools"});
    rows.push_back(
        {"IREE", !tools->ireeOpt.empty()
                     ? tools->ireeOpt
                     : "not found, so Torch, ONNX and StableHLO stages do not run; " +
                           std::string(isWheel ? "pip install iree-base-compiler, or set IREE_OPT"
                                               : "set IREE_OPT, or put iree-opt on PATH")});
    rows.push_back(
        {"libdevice",
         !tools->libdevice.empty()
             ? tools->libdevice
             : "not found, so replays that call math functions are approximate; " + cudaAdvice});
    rows.push_back(
        {"ptxas", !tools->ptxas.empty()
                      ? fmt::format("{} ({})", tools->ptxas,
                                    installation.ptxasVersion.empty() ? "does not run"
                                                                      : installation.ptxasVersion)
                      : "not found, so replays show no registers or shared memory; " + cudaAdvice});
  }
  for (const DeviceReport &device : installation.devices)
    rows.push_back(
        {"device " + device.name,
         device.available
             ? device.description + (device.name == report.defaultDevice ? " (the default)" : "")
             : "not available: " + device.reason});
  if (!report.samples.empty())
    rows.push_back({"samples", report.samples});
  return rows;
}

} // namespace irscope
