#include "replay/driver/LaunchChoice.h"

#include "core/ir/IrLanguage.h"
#include "replay/driver/LaunchViews.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t listedLimit = 12;

std::string listLaunches(const std::vector<const RecordedLaunch *> &launches) {
  std::vector<std::string> items;
  for (const RecordedLaunch *launch :
       std::span(launches).first(std::min(launches.size(), listedLimit)))
    items.push_back(fmt::format("{} (@{}{}{})", launch->number, launch->kernel,
                                launch->configuration.empty() ? "" : ", ", launch->configuration));
  if (launches.size() > listedLimit)
    items.emplace_back("and more, which `irscope launches` lists");
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

} // namespace

std::vector<const RecordedLaunch *> launchesOf(const Trace &trace, int compilation) {
  std::vector<const RecordedLaunch *> launches;
  for (const RecordedLaunch &launch : trace.launches())
    if (launch.compilation == compilation && std::ranges::count(launch.grid, 0) == 0)
      launches.push_back(&launch);
  return launches;
}

Result<const RecordedLaunch *> launchNumbered(const Trace &trace, int number) {
  const std::vector<RecordedLaunch> &launches = trace.launches();
  if (number >= 1 && std::cmp_less_equal(number, launches.size()))
    return &launches[number - 1];
  if (launches.empty())
    return fail(ErrorKind::BadInput,
                "--launch {}: {} has no launches; `irscope record` keeps those of a Python script",
                number, trace.sourceName());
  std::vector<const RecordedLaunch *> all(launches.size());
  std::ranges::transform(launches, all.begin(), [](const RecordedLaunch &each) { return &each; });
  return fail(ErrorKind::BadInput, "--launch {}: there is no such launch; the trace has: {}",
              number, listLaunches(all));
}

Result<const RecordedLaunch *> launchFor(const Trace &trace, int stage, std::optional<int> number) {
  const int compilation = TRY(trace.stage(stage)).compilation;
  const std::vector<const RecordedLaunch *> own = launchesOf(trace, compilation);
  if (!number)
    return own.empty() ? nullptr : own.front();
  const RecordedLaunch *launch = TRY(launchNumbered(trace, *number));
  if (launch->compilation != compilation)
    return fail(ErrorKind::BadInput,
                "--launch {}: it is of compilation {}, and stage {} is of compilation {}, whose "
                "launches are: {}",
                *number, launch->compilation, stage, compilation, listLaunches(own));
  return launch;
}

std::string describeLaunch(const RecordedLaunch &launch) {
  return launch.configuration.empty()
             ? fmt::format("launch {}", launch.number)
             : fmt::format("launch {} ({})", launch.number, launch.configuration);
}

CompileRequest asLaunched(const Trace &trace, CompileRequest request) {
  if (trace.launches().empty())
    return request;
  const RecordedLaunch *launch = launchFor(trace, request.stage, std::nullopt).value_or(nullptr);
  if (launch == nullptr || !passedValuesOf(*launch))
    return request;
  if (request.architecture.empty() && launch->architecture > 0)
    request.architecture = fmt::format("sm_{}", launch->architecture);
  // MLIR states its own block, which grows where a pass gives tasks warps of their own.
  if (!request.launch.block &&
      !irLanguage(trace.stages()[request.stage - 1].language).nestsOperations())
    request.launch.block = launch->block;
  if (!request.launch.sharedBytes)
    request.launch.sharedBytes = launch->sharedBytes;
  return request;
}

Result<BufferContents> readBuffers(const Trace &trace, const RecordedLaunch &launch,
                                   TensorId LaunchBuffer::*moment) {
  TRY(passedValuesOf(launch));
  BufferContents contents;
  for (const LaunchBuffer &buffer : launch.buffers) {
    std::optional<std::string> &bytes = contents.emplace_back();
    if (buffer.byteCount == 0)
      bytes.emplace();
    else if (buffer.*moment != 0)
      bytes = TRY(trace.tensor(buffer.*moment));
    if (bytes && bytes->size() != buffer.byteCount)
      return fail(
          ErrorKind::BadInput,
          "launch {} of the trace is damaged: a buffer of {} bytes holds {}; record it again",
          launch.number, buffer.byteCount, bytes->size());
  }
  return contents;
}

Result<RecordedInputs> readInputs(const Trace &trace, const RecordedLaunch &launch,
                                  const Signature &signature, const GivenArguments &given,
                                  const ReplayRequest &request) {
  RecordedInputs recorded =
      TRY(recordedInputs(signature, launch, TRY(readBuffers(trace, launch, &LaunchBuffer::before)),
                         TRY(numberArguments(signature, given)), request.seed));
  if (request.compile.launch.grid)
    recorded.inputs.grid = request.compile.launch.grid;
  return recorded;
}

std::string describeMadeUp(const RecordedLaunch &launch) {
  return fmt::format("the trace lacks tensors of launch {}, so their elements are made up; the "
                     "sizes, strides, scalars and grid are the real ones",
                     launch.number);
}

} // namespace irscope
