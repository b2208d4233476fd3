#include "actions/json/ComparisonJson.h"
#include "actions/json/LaunchesJson.h"
#include "actions/replay/BundleAction.h"
#include "actions/replay/DoctorAction.h"
#include "actions/replay/PtxAction.h"
#include "actions/replay/ReplayAction.h"
#include "actions/replay/ReplayWords.h"
#include "replay/bundle/Container.h"

#include <fmt/ranges.h>

namespace irscope {
namespace {

Json launchToJson(const Replay &replay, const Launch &launch) {
  const KernelResources *resources = resourcesOf(replay, launch);
  return {{"module", launch.module},
          {"kernel", launch.kernel},
          {"grid", launch.grid},
          {"block", launch.block},
          {"dynamicSharedBytes", launch.dynamicSharedBytes},
          {"milliseconds", launch.milliseconds},
          {"registers", resources != nullptr ? Json(resources->registers) : Json()},
          {"sharedBytes", resources != nullptr ? Json(resources->sharedBytes) : Json()},
          {"spillBytes", resources != nullptr ? Json(resources->spillBytes) : Json()}};
}

Json outputToJson(const Output &output) {
  const Array &array = output.value;
  const ArrayStatistics statistics = measure(array);
  const auto element = [&](std::optional<size_t> position) {
    return position ? Json::parse(formatElement(array, *position)) : Json();
  };
  return {{"name", output.name},
          {"type", nameOf(array.type)},
          {"shape", array.shape},
          {"min", element(statistics.least)},
          {"max", element(statistics.greatest)},
          {"mean", statistics.least ? Json(statistics.mean) : Json()},
          {"nan", statistics.nanCount},
          {"infinite", statistics.infiniteCount},
          {"unwritten", statistics.unwrittenCount}};
}

Json operationToJson(const std::optional<StageOperation> &operation) {
  return {
      {"line", operation && operation->line != 0 ? Json(operation->line) : Json()},
      {"text", operation ? Json(operation->text) : Json()},
      {"source", operation && operation->source ? Json(operation->source->fileAndLine()) : Json()}};
}

Json faultToJson(const Fault &fault) {
  Json fields = operationToJson(fault.operation);
  fields["argument"] = stringOrNull(fault.argument);
  fields["other"] = fault.other ? operationToJson(fault.other) : Json();
  return fields;
}

std::string reasonOf(const Replay &replay) {
  return replay.error ? replay.error->message
                      : fmt::format("{}", fmt::join(messagesOf(replay.caveats), "; "));
}

} // namespace

std::string toJson(const RunReport &report) {
  const Replay &replay = report.replay;
  Json launches = Json::array();
  for (const Launch &launch : replay.launches)
    launches.push_back(launchToJson(replay, launch));
  Json outputs = Json::array();
  for (const Output &output : replay.outputs)
    outputs.push_back(outputToJson(output));
  return serialized(
      {{"status", statusOf(replay)},
       {"reason", stringOrNull(reasonOf(replay))},
       {"fault", replay.fault ? faultToJson(*replay.fault) : Json()},
       {"fidelity", replay.bundle ? Json(fidelityOf(replay.caveats)) : Json()},
       {"device", stringOrNull(replay.device)},
       {"deviceDescription", stringOrNull(replay.deviceDescription)},
       {"stage", report.stage},
       {"entry", replay.bundle ? Json(replay.bundle->signature.entry) : Json()},
       {"launch", replay.recorded ? recordedLaunchToJson(*replay.recorded) : Json()},
       {"launches", launches},
       {"launchCount", replay.launchCount},
       {"outputs", outputs},
       {"printed", stringOrNull(replay.printed)},
       {"approximations", messagesOf(replay.caveats)},
       {"caveats", caveatsToJson(replay.caveats)},
       {"warnings", replay.warnings},
       {"comparison", report.comparison ? comparisonToJson(*report.comparison) : Json()}});
}

std::string toJson(const PtxReport &report) {
  const Bundle &bundle = report.bundle;
  Json modules = Json::array();
  for (const KernelModule &module : report.modules)
    modules.push_back({{"name", module.name}, {"ptx", module.ptx}});
  return serialized({{"stage", report.stage},
                     {"entry", stringOrNull(bundle.signature.entry)},
                     {"architecture", stringOrNull(architectureOf(bundle))},
                     {"fidelity", fidelityOf(bundle.caveats)},
                     {"approximations", messagesOf(bundle.caveats)},
                     {"warnings", bundle.warnings},
                     {"modules", modules}});
}

std::string toJson(const SavedBundle &saved) {
  const Bundle &bundle = saved.bundle;
  return serialized({{"file", saved.file.string()},
                     {"bytes", saved.bytes},
                     {"formatVersion", bundleFormatVersion},
                     {"stage", saved.stage},
                     {"entry", bundle.signature.entry},
                     {"launch", saved.recorded ? recordedLaunchToJson(*saved.recorded) : Json()},
                     {"architecture", fmt::format("sm_{}", bundle.architecture)},
                     {"approximations", messagesOf(bundle.caveats)},
                     {"warnings", bundle.warnings}});
}

std::string toJson(const DoctorReport &report) {
  const Installation &installation = report.installation;
  Json devices = Json::array();
  for (const DeviceReport &device : installation.devices)
    devices.push_back({{"name", device.name},
                       {"available", device.available},
                       {"description", stringOrNull(device.description)},
                       {"reason", stringOrNull(device.reason)}});
  const Toolchain tools = installation.toolchain.value_or(Toolchain());
  return serialized({{"version", IRSCOPE_VERSION},
                     {"window", report.hasWindow},
                     {"llvm", stringOrNull(tools.llvmVersion)},
                     {"olderMlir", tools.olderMlir},
                     {"ireeOpt", stringOrNull(tools.ireeOpt)},
                     {"libdevice", stringOrNull(tools.libdevice)},
                     {"ptxas", stringOrNull(tools.ptxas)},
                     {"ptxasVersion", stringOrNull(installation.ptxasVersion)},
                     {"devices", devices},
                     {"defaultDevice", stringOrNull(report.defaultDevice)},
                     {"samples", stringOrNull(report.samples.native())},
                     {"problems", installation.problems}});
}

} // namespace irscope
