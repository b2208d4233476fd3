#pragma once

#include "replay/bundle/Bundle.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace irscope {

using Dim3 = std::array<uint32_t, 3>;

/// What `irscope-run` reads: a bundle and one value for each of its arguments.
struct Job {
  Bundle bundle;
  std::vector<Array> arguments;

  bool operator==(const Job &) const = default;
};

struct Launch {
  /// Kernel names repeat across modules, so it takes both to name one.
  std::string module;
  std::string kernel;
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// GPU time on the `cuda` device. On `cpu`, the time that emulation took.
  double milliseconds = 0;

  bool operator==(const Launch &) const = default;
};

/// What the emulator counts in kernels.
struct WorkCounts {
  /// PTX instructions, once for each warp that issues them.
  uint64_t instructions = 0;
  /// Loads, stores and atomics, once for each thread.
  uint64_t globalAccesses = 0;
  uint64_t sharedAccesses = 0;

  void add(const WorkCounts &more) {
    instructions += more.instructions;
    globalAccesses += more.globalAccesses;
    sharedAccesses += more.sharedAccesses;
  }
  bool operator==(const WorkCounts &) const = default;
};

/// What `irscope-run` writes. A run that failed keeps what happened until then.
struct Outcome {
  std::optional<Error> error;
  /// `cuda` or `cpu`; empty where no device could be opened.
  std::string device;
  /// For people: the card and its architecture, or `PTX emulator`.
  std::string deviceDescription;
  std::vector<Launch> launches;
  /// After a run that ended: each Buffer and Pointer argument as the run left it, at its own
  /// number, and nothing for the others.
  std::vector<std::optional<Array>> arguments;
  std::vector<Array> results;
  /// What the program printed, with addresses masked.
  std::string printed;
  /// Further to the bundle's.
  Caveats caveats;
  /// All launches, of which a long run lists only the first.
  uint64_t launchCount = 0;
  /// Over all launches; none on a GPU, and where nothing was launched.
  std::optional<WorkCounts> work;
};

std::string encodeJob(const Job &job);
Result<Job> decodeJob(std::string_view bytes);

std::string encodeOutcome(const Outcome &outcome);
Result<Outcome> decodeOutcome(std::string_view bytes);

} // namespace irscope
