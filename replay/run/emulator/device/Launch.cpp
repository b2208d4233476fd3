#include "replay/run/emulator/device/Launch.h"

#include "replay/run/emulator/device/BlockRunner.h"

#include <algorithm>
#include <map>
#include <thread>

namespace irscope::emulator {
namespace {

constexpr Dim3 gridLimit{0x7fffffff, 65535, 65535};
constexpr Dim3 blockLimit{1024, 1024, 64};
constexpr uint64_t threadLimit = 1024;
constexpr uint64_t staticSharedLimit = 48 << 10;
constexpr uint64_t parameterByteLimit = 32764;

/// The most that any GPU gives one block.
constexpr uint64_t sharedLimit = 227 << 10;

uint64_t volume(const Dim3 &sizes) {
  return uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

bool within(const Dim3 &sizes, const Dim3 &limit) {
  return std::ranges::equal(sizes, limit,
                            [](uint32_t size, uint32_t most) { return size >= 1 && size <= most; });
}

/// Empty for a launch that CUDA accepts.
std::string objection(const Kernel &kernel, const LaunchRequest &request) {
  const ptx::Function &syntax = *kernel.syntax;
  if (!within(request.grid, gridLimit))
    return fmt::format("the grid {} is not between (1, 1, 1) and {}", describe(request.grid),
                       describe(gridLimit));
  if (!within(request.block, blockLimit) || volume(request.block) > threadLimit)
    return fmt::format("the block {} is not between (1, 1, 1) and {} with at most {} threads",
                       describe(request.block), describe(blockLimit), threadLimit);
  if (syntax.requiredBlock && request.block != *syntax.requiredBlock)
    return fmt::format("the block is {} but .reqntid requires {}", describe(request.block),
                       describe(*syntax.requiredBlock));
  if (syntax.maximumBlock && volume(request.block) > volume(*syntax.maximumBlock))
    return fmt::format("the block has {} threads but .maxntid allows {}", volume(request.block),
                       volume(*syntax.maximumBlock));

  const Program &program = kernel.program;
  if (program.staticSharedBytes > staticSharedLimit)
    return fmt::format("it has {} bytes of static shared memory, and the limit is {}",
                       program.staticSharedBytes, staticSharedLimit);
  if (program.staticSharedBytes + request.dynamicSharedBytes > sharedLimit)
    return fmt::format("it needs {} bytes of shared memory, and the limit is {}",
                       program.staticSharedBytes + request.dynamicSharedBytes, sharedLimit);

  if (program.parameterBytes > parameterByteLimit)
    return fmt::format("its parameters have {} bytes, and the limit is {}", program.parameterBytes,
                       parameterByteLimit);
  if (request.parameters.size() != syntax.parameters.size())
    return fmt::format("it takes {} parameters but was given {}", syntax.parameters.size(),
                       request.parameters.size());
  for (size_t index = 0; index < syntax.parameters.size(); ++index)
    if (request.parameters[index].size() != syntax.parameters[index].sizeInBytes)
      return fmt::format("parameter {} has {} bytes but was given {}", index,
                         syntax.parameters[index].sizeInBytes, request.parameters[index].size());
  return {};
}

/// Hands out blocks in rising order, so a block may wait for any earlier one, and every block
/// below a failed one still runs.
class BlockQueue {
public:
  BlockQueue(LaunchState &launch, uint64_t workers)
      : launch_(launch), batch_(std::clamp<uint64_t>(launch.blockEnd / workers / 16, 1, 256)) {}

  void work() {
    uint64_t block = 0;
    try {
      BlockRunner runner(launch_);
      while ((block = next_.fetch_add(batch_)) < launch_.blockEnd) {
        for (const uint64_t end = block + batch_; block < end && block < launch_.blockEnd;
             ++block) {
          if (Result<void> result = runner.run(block); !result)
            return noteFailure(block, std::move(result.error()));
          if (std::string printed = runner.takePrinted(); !printed.empty()) {
            const std::lock_guard lock(reporting_);
            printed_[block] = std::move(printed);
          }
        }
      }
      const std::lock_guard lock(reporting_);
      work_.add(runner.work);
    } catch (const std::bad_alloc &) {
      noteFailure(block, {ErrorKind::Environment, "the emulator ran out of memory"});
    }
  }

  Result<LaunchReport> outcome() {
    if (failure_)
      return tl::unexpected(std::move(*failure_));
    std::string all;
    for (const auto &[block, printed] : printed_)
      all += printed;
    return LaunchReport{.printed = std::move(all), .work = work_};
  }

private:
  void noteFailure(uint64_t block, Error error) {
    const std::lock_guard lock(reporting_);
    if (block < launch_.blockEnd) {
      launch_.blockEnd = block;
      failure_ = std::move(error);
    }
  }

  LaunchState &launch_;
  uint64_t batch_;
  /// On a cache line of its own, away from what every block reads.
  alignas(64) std::atomic<uint64_t> next_ = 0;
  std::mutex reporting_;
  std::optional<Error> failure_;
  std::map<uint64_t, std::string> printed_;
  WorkCounts work_;
};

} // namespace

Result<void> checkLaunch(const Kernel &kernel, const LaunchRequest &request) {
  if (const std::string reason = objection(kernel, request); !reason.empty())
    return fail(ErrorKind::Fault, "cannot launch kernel `{}`: {}", request.kernel, reason);
  return {};
}

Result<LaunchReport> runLaunch(const Kernel &kernel, const LaunchRequest &request,
                               GlobalMemory &memory, std::span<std::byte> constants) {
  const Program &program = kernel.program;
  std::vector<std::byte> parameters(program.parameterBytes, poisonByte);
  for (size_t index = 0; index < request.parameters.size(); ++index)
    std::ranges::copy(request.parameters[index],
                      parameters.begin() + program.parameterOffsets[index]);

  const uint64_t blocks = volume(request.grid);
  static const uint64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const uint64_t workers = std::min(cores, blocks);
  LaunchState launch{program, request, memory, constants, parameters, blocks};
  BlockQueue queue(launch, workers);
  {
    std::vector<std::jthread> threads(workers - 1);
    for (std::jthread &thread : threads)
      thread = std::jthread([&] { queue.work(); });
    queue.work();
  }
  return queue.outcome();
}

} // namespace irscope::emulator
