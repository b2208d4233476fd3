#include "app/irscope/commands/ReplayText.h"

#include "actions/json/ComparisonJson.h"
#include "app/irscope/Console.h"
#include "core/support/Text.h"
#include "replay/driver/Arguments.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace irscope {
namespace {

constexpr size_t shownElements = 10;
constexpr size_t shownLaunchLines = 20;

std::string_view fidelityOf(const Replay &replay) {
  if (!replay.bundle)
    return {};
  return replay.caveats.empty() ? "exact" : "approximate";
}

const KernelResources *resourcesOf(const Replay &replay, const Launch &launch) {
  for (const KernelResources &resources : replay.resources)
    if (resources.module == launch.module && resources.kernel == launch.kernel)
      return &resources;
  return nullptr;
}

bool isUnchanged(const Replay &replay, const Output &output) {
  for (size_t i = 0; i < replay.inputs.size(); ++i)
    if (output.name == argumentName(i))
      return output.value == replay.inputs[i];
  return false;
}

void printOutputs(const Replay &replay) {
  if (!replay.outputs.empty())
    printText("\nOutputs\n");
  for (const Output &output : replay.outputs) {
    printText(fmt::format("  {:<8} {}{}\n", output.name, summarize(output.value),
                          isUnchanged(replay, output) ? ", unchanged" : ""));
    const size_t count = output.value.elementCount();
    if (count < 2)
      continue;
    std::string elements;
    for (size_t i = 0; i < std::min(count, shownElements); ++i)
      elements += (i > 0 ? ", " : "") + formatElement(output.value, i);
    printText(fmt::format("  {:<8} [{}{}]\n", "", elements, count > shownElements ? ", ..." : ""));
  }
}

/// Launches that differ only in their times.
struct LaunchGroup {
  const Launch *first = nullptr;
  size_t count = 0;
  double milliseconds = 0;
};

std::vector<LaunchGroup> foldLaunches(const std::vector<Launch> &launches) {
  using Key = std::tuple<std::string_view, std::string_view, Dim3, Dim3, uint32_t>;
  std::map<Key, size_t> positions;
  std::vector<LaunchGroup> groups;
  for (const Launch &launch : launches) {
    const Key key{launch.module, launch.kernel, launch.grid, launch.block,
                  launch.dynamicSharedBytes};
    const auto [found, isNew] = positions.emplace(key, groups.size());
    if (isNew)
      groups.push_back({&launch});
    ++groups[found->second].count;
    groups[found->second].milliseconds += launch.milliseconds;
  }
  return groups;
}

std::string describe(const Replay &replay, const LaunchGroup &group) {
  const Launch &launch = *group.first;
  std::string line =
      fmt::format("{}::{}  grid {}  block {}  {:.3f} ms", launch.module, launch.kernel,
                  formatDim3(launch.grid), formatDim3(launch.block), group.milliseconds);
  if (group.count > 1)
    line += fmt::format(" in {} launches", group.count);
  if (const KernelResources *resources = resourcesOf(replay, launch)) {
    line += fmt::format("  {} registers, {} B shared memory", resources->registers,
                        resources->sharedBytes);
    if (resources->spillBytes > 0)
      line += fmt::format(", {} B spilled", resources->spillBytes);
  }
  if (launch.dynamicSharedBytes > 0)
    line += fmt::format("  {} B dynamic shared memory", launch.dynamicSharedBytes);
  return line;
}

void printLaunches(const Replay &replay) {
  if (replay.launches.empty())
    return;
  printText(replay.device == "cuda" ? "\nLaunches (GPU time)\n"
                                    : "\nLaunches (emulation time, not GPU time)\n");
  const std::vector<LaunchGroup> groups = foldLaunches(replay.launches);
  uint64_t unshown = replay.launchCount;
  for (size_t i = 0; i < std::min(groups.size(), shownLaunchLines); ++i) {
    printText(fmt::format("  {}\n", describe(replay, groups[i])));
    unshown -= groups[i].count;
  }
  if (unshown > 0)
    printText(
        fmt::format("  and {} more; --json lists the first {}\n", unshown, replay.launches.size()));
}

Json toJson(const Replay &replay, const Launch &launch) {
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

Json toJson(const Output &output) {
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

void printComparison(const Comparison &comparison) {
  printText(fmt::format("\nCompared with the original: {}\n", outcomeOf(comparison)));
  if (!comparison.agreement)
    printText(fmt::format("  {}\n", comparison.reason));
  for (const auto &[name, arrays] : comparison.outputs) {
    std::string line = fmt::format("  {:<8} {}", name, nameOf(arrays.agreement));
    if (arrays.differingCount > 0)
      line += fmt::format(" in {} element{}", arrays.differingCount,
                          arrays.differingCount == 1 ? "" : "s");
    if (arrays.largestError > 0)
      line += fmt::format(", by up to {:.3g}", arrays.largestError);
    if (!arrays.description.empty())
      line += fmt::format("; {}{}", name, arrays.description);
    printText(line + '\n');
  }
  if (comparison.printed.agreement != Agreement::Identical)
    printText(fmt::format("  {:<8} {}\n", "printed", nameOf(comparison.printed.agreement)));
}

std::string reasonOf(const Replay &replay) {
  if (replay.error)
    return replay.error->message;
  std::string reason;
  for (const std::string &approximation : messagesOf(replay.caveats))
    reason += (reason.empty() ? "" : "; ") + approximation;
  return reason;
}

} // namespace

void printReplayText(const Replay &replay, int stage, const std::optional<Comparison> &edit) {
  const auto row = [](std::string_view label, std::string_view text) {
    printText(fmt::format("{:<10} {}\n", label, text));
  };
  row("Stage", std::to_string(stage));
  if (replay.bundle) {
    const Signature &signature = replay.bundle->signature;
    std::string arguments;
    for (const Parameter &parameter : signature.arguments)
      arguments += (arguments.empty() ? "" : ", ") + describeParameter(parameter);
    row("Entry", fmt::format("@{}({})", signature.entry, arguments));
  }
  row("Status", statusOf(replay));
  if (replay.error)
    row("Reason", replay.error->message);
  row("Device", replay.device.empty()
                    ? "none: nothing ran"
                    : fmt::format("{} ({})", replay.device, replay.deviceDescription));
  if (replay.bundle)
    row("Fidelity", fidelityOf(replay));
  for (const std::string &approximation : messagesOf(replay.caveats))
    row("", approximation);

  printOutputs(replay);
  if (!replay.printed.empty())
    printText("\nPrinted\n");
  for (const std::string_view line : splitLines(replay.printed))
    printText(fmt::format("  {}\n", line));
  printLaunches(replay);
  if (edit)
    printComparison(*edit);
}

void printReplayJson(const Replay &replay, int stage, const std::optional<Comparison> &edit) {
  Json launches = Json::array();
  for (const Launch &launch : replay.launches)
    launches.push_back(toJson(replay, launch));
  Json outputs = Json::array();
  for (const Output &output : replay.outputs)
    outputs.push_back(toJson(output));
  printJson({{"status", statusOf(replay)},
             {"reason", stringOrNull(reasonOf(replay))},
             {"fidelity", stringOrNull(fidelityOf(replay))},
             {"device", stringOrNull(replay.device)},
             {"deviceDescription", stringOrNull(replay.deviceDescription)},
             {"stage", stage},
             {"entry", replay.bundle ? Json(replay.bundle->signature.entry) : Json()},
             {"launches", launches},
             {"launchCount", replay.launchCount},
             {"outputs", outputs},
             {"printed", stringOrNull(replay.printed)},
             {"approximations", messagesOf(replay.caveats)},
             {"caveats", caveatsToJson(replay.caveats)},
             {"warnings", replay.warnings},
             {"comparison", edit ? comparisonToJson(*edit) : Json()}});
}

} // namespace irscope
