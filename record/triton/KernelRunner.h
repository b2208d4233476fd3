#pragma once

#include "core/support/Hash.h"
#include "core/trace/Recording.h"
#include "replay/bundle/Bundle.h"

#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <unordered_map>

namespace irscope {

struct KernelRun {
  /// What the kernel did wrong, or why the emulator cannot run it.
  std::optional<Error> error;
  /// As the kernel left them; none after an error.
  std::vector<std::string> buffers;
  std::string printed;
  uint64_t instructions = 0;
};

/// Runs launches of PTX on the emulator, and compiles each kernel's host part once. Not
/// thread-safe.
class KernelRunner {
public:
  /// `programFolder` is as for Workers.
  explicit KernelRunner(std::filesystem::path programFolder)
      : programFolder_(std::move(programFolder)) {}

  /// `metadata` is Triton's, as JSON. There is no time limit, as there would be none on a GPU.
  Result<KernelRun> run(const std::string &ptx, const std::string &metadata,
                        const RecordedLaunch &launch, std::span<const std::string> buffers,
                        const std::stop_token &stop);

private:
  std::filesystem::path programFolder_;
  /// By the PTX and its metadata.
  std::unordered_map<ContentHash, Bundle, ContentHash::Hasher> bundles_;
};

} // namespace irscope
