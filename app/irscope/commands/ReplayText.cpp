#include "app/irscope/commands/ReplayText.h"

#include "actions/replay/LaunchesAction.h"
#include "actions/replay/ReplayWords.h"
#include "app/irscope/Console.h"
#include "core/support/Plural.h"
#include "core/support/Text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace irscope {
namespace {

constexpr size_t shownElements = 10;
constexpr size_t shownLaunchLines = 20;

bool isUnchanged(const Replay &replay, const Output &output) {
  for (size_t i = 0; i < replay.inputs.size(); ++i)
    if (output.name == argumentName(i))
      return output.value == replay.inputs[i];
  return false;
}

bool isUnchangedRest(const Replay &replay, const Output &output) {
  for (size_t i = 0; i < replay.storages.size(); ++i)
    if (output.name == restName(i))
      return output.value == replay.storages[i].rest;
  return false;
}

void printOutputs(const Replay &replay) {
  if (!replay.outputs.empty())
    printText("\nOutputs\n");
  for (const Output &output : replay.outputs) {
    if (isUnchangedRest(replay, output))
      continue;
    const std::string name = replay.recorded ? argumentNameOf(*replay.recorded, output.name) : "";
    printText(fmt::format("  {:<8} {}{}{}\n", output.name, name.empty() ? "" : name + ": ",
                          summarize(output.value),
                          isUnchanged(replay, output) ? ", unchanged" : ""));
    if (output.value.elementCount() > 1)
      printText(fmt::format("  {:<8} {}\n", "", listElements(output.value, shownElements)));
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
  printText(isGpu(replay.device) ? "\nLaunches (GPU time)\n"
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

void printComparison(const Comparison &comparison) {
  printText(fmt::format("\nCompared with the original: {}\n", outcomeOf(comparison)));
  if (!comparison.agreement)
    printText(fmt::format("  {}\n", comparison.reason));
  for (const auto &[name, arrays] : comparison.outputs) {
    std::string line = fmt::format("  {:<8} {}", name, nameOf(arrays.agreement));
    if (arrays.differingCount > 0)
      line += " in " + countOf(arrays.differingCount, "element");
    if (arrays.largestError > 0)
      line += fmt::format(", by up to {:.3g}", arrays.largestError);
    if (!arrays.description.empty())
      line += fmt::format("; {}{}", name, arrays.description);
    printText(line + '\n');
  }
  if (comparison.printed.agreement != Agreement::Identical)
    printText(fmt::format("  {:<8} {}\n", "printed", nameOf(comparison.printed.agreement)));
}

} // namespace

void printReplay(const RunReport &report) {
  const Replay &replay = report.replay;
  const auto row = [](std::string_view label, std::string_view text) {
    printText(fmt::format("{:<10} {}\n", label, text));
  };
  row("Stage", std::to_string(report.stage));
  if (replay.bundle)
    row("Entry", describeSignature(replay.bundle->signature));
  if (replay.recorded)
    row("Launch", summarizeLaunch(*replay.recorded));
  row("Status", statusOf(replay));
  if (replay.error)
    row("Reason", replay.error->message);
  const auto operationRows = [&](std::string_view label, const StageOperation &operation) {
    row(label, operation.line != 0 ? fmt::format("line {}: {}", operation.line, operation.text)
                                   : "outside this dump: " + operation.text);
    if (operation.source)
      row("", operation.source->fileAndLine() + (operation.sourceText.empty() ? "" : ": ") +
                  operation.sourceText);
  };
  if (replay.fault && replay.fault->operation)
    operationRows("Operation", *replay.fault->operation);
  if (replay.fault && replay.fault->other)
    operationRows("And", *replay.fault->other);
  if (replay.fault && !replay.fault->argument.empty())
    row("Argument", replay.fault->argument);
  row("Device", replay.device.empty() ? "none: nothing ran"
                                      : describeDevice(replay.device, replay.deviceDescription));
  if (replay.bundle)
    row("Fidelity", fidelityOf(replay.caveats));
  for (const std::string &approximation : messagesOf(replay.caveats))
    row("", approximation);

  printOutputs(replay);
  if (!replay.printed.empty())
    printText("\nPrinted\n");
  for (const std::string_view line : splitLines(replay.printed))
    printText(fmt::format("  {}\n", line));
  printLaunches(replay);
  if (report.comparison)
    printComparison(*report.comparison);
}

} // namespace irscope
