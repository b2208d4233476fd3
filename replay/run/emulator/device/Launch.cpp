#include "replay/run/emulator/device/Launch.h"

#include "replay/run/emulator/machine/ClusterShape.h"

#include <algorithm>
#include <functional>

namespace irscope::emulator {
namespace {

constexpr Dim3 gridLimit{0x7fffffff, 65535, 65535};
constexpr Dim3 blockLimit{1024, 1024, 64};
constexpr uint64_t threadLimit = 1024;
constexpr uint64_t staticSharedLimit = 48 << 10;
constexpr uint64_t parameterByteLimit = 32764;

/// The most that any GPU gives one block.
constexpr uint64_t sharedLimit = 227 << 10;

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
  if (request.cluster) {
    const Dim3 &cluster = *request.cluster;
    if (syntax.requiredCluster && cluster != *syntax.requiredCluster)
      return fmt::format("the cluster is {} but .reqnctapercluster requires {}", describe(cluster),
                         describe(*syntax.requiredCluster));
    if (!within(cluster, request.grid) || volume(cluster) > clusterBlockLimit ||
        !std::ranges::equal(request.grid, cluster, std::not_fn(std::modulus())))
      return fmt::format("the cluster {} does not divide the grid {}, or has more than {} blocks",
                         describe(cluster), describe(request.grid), clusterBlockLimit);
  }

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

} // namespace

Result<void> checkLaunch(const Kernel &kernel, const LaunchRequest &request) {
  if (const std::string reason = objection(kernel, request); !reason.empty())
    return fail(ErrorKind::Fault, "cannot launch kernel `{}`: {}", request.kernel, reason);
  return {};
}

} // namespace irscope::emulator
