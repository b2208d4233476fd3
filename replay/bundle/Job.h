#pragma once

#include "replay/bundle/Bundle.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace irscope {

using Dim3 = std::array<uint32_t, 3>;

/// The order in which the emulator runs blocks, warps and the lanes of a store or an atomic.
enum class Schedule : uint8_t {
  Parallel, ///< Blocks run on all cores.
  Forward,  ///< One thread runs them all, so that a run repeats exactly.
  Backward, ///< Likewise, from the last to the first. Results that differ from Forward's race.
  /// As a GPU is likeliest to run a faulty kernel: warps take turns at each access to memory,
  /// shared memory starts as zeros, and neither races nor member masks are checked.
  Lockstep,
};

/// In place of an architecture: a matrix instruction sums in f64, and rounds once.
inline constexpr uint32_t exactSums = 0;

/// Something that a run gives, to be followed back through the instructions that made it.
struct SliceCriterion {
  enum class Kind : uint8_t {
    Element, ///< Of the output, at a flat index.
    Printed, ///< The call that printed the byte at the index.
    Fault,
  };
  Kind kind = Kind::Element;
  std::string output;
  uint64_t index = 0;

  bool operator==(const SliceCriterion &) const = default;
};

/// How to run a job. A GPU heeds only the sizes.
struct RunControl {
  /// For the bundle's OpenLaunch; each replaces that size in every launch.
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<uint32_t> sharedBytes;
  /// The run ends with Timeout soon after this many steps; 0 for no limit.
  uint64_t stepLimit = 0;
  Schedule schedule = Schedule::Parallel;
  /// Asks for Outcome::touchedBytes and Outcome::blocks.
  bool profiles = false;
  /// Unless it is 0, it moves the results that a Jitter bundle or the PTX ISA leaves open.
  uint64_t jitterSeed = 0;
  /// Matrix products sum as on this architecture, in place of the PTX target: 90, or exactSums.
  std::optional<uint32_t> tensorCores;
  /// Asks for Outcome::slice.
  std::optional<SliceCriterion> slice;
  /// For a Taps bundle, as Mutants.h encodes them. Asks for Outcome::mutants.
  std::string mutants;

  bool operator==(const RunControl &) const = default;
};

/// Where the elements of a Pointer argument lie in a Storage.
struct View {
  uint32_t argument = 0;
  uint64_t byteOffset = 0;
  /// In elements, one for each size of the argument's array.
  std::vector<int64_t> strides;

  bool operator==(const View &) const = default;
};

/// One allocation that arguments point into, so that they may alias and have strides. Their arrays
/// are written into it in the order of the views, and read back from it after the run.
struct Storage {
  uint64_t byteCount = 0;
  /// Its address modulo 256.
  uint32_t misalignment = 0;
  std::vector<View> views;
  /// All of its bytes, with zeros for those of the views. None where the views cover it.
  std::optional<Array> rest;

  bool operator==(const Storage &) const = default;
};

/// What `irscope-run` reads: a bundle and one value for each of its arguments.
struct Job {
  Bundle bundle;
  std::vector<Array> arguments;
  RunControl control;
  /// An argument that is in none of them has an allocation of its own.
  std::vector<Storage> storages;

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

/// A basic block of the PTX, host code or kernel.
struct BlockCoverage {
  /// Of its instructions and literals, without the names of registers and labels. So a block that
  /// no pass has changed keeps it from stage to stage.
  uint64_t hash = 0;
  bool reached = false;

  bool operator==(const BlockCoverage &) const = default;
};

/// The part of an output that the program leaves undefined or poison.
struct UndefinedOutput {
  /// As Output::name.
  std::string name;
  /// As large as the output's data, with each undefined bit set.
  std::vector<std::byte> bits;
  /// Where the first of them comes from, as a clause: `memory that nothing has written`.
  std::string cause;
  /// That one is poison, which an operation made, and not merely unwritten.
  bool isPoison = false;
  /// The line of the stage that `cause` spoke of before it was reworded, or 0.
  uint32_t line = 0;

  bool operator==(const UndefinedOutput &) const = default;
};

/// Where the emulator stopped a run. Lines are those of the stage, and 0 where the PTX names none.
struct FaultSite {
  uint32_t line = 0;
  /// Of the other access of a race.
  uint32_t otherLine = 0;
  /// The number of the argument whose memory the access is in, or nearest to.
  std::optional<uint32_t> argument;

  bool operator==(const FaultSite &) const = default;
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
  /// The instructions that were interpreted, for the host's thread or for a whole warp.
  uint64_t steps = 0;
  /// For each argument, the end of the last byte that the run touched, rounded up to 16; 0 for all
  /// but a Pointer. It lies past the argument's end where the run faulted by reaching there.
  std::vector<uint64_t> touchedBytes;
  /// All blocks of the bundle, in an order that is the same for every run of it.
  std::vector<BlockCoverage> blocks;
  /// From a Source or Target bundle that ran to its end.
  std::vector<UndefinedOutput> undefined;
  /// After a run that ended: Storage::rest of each of the job's storages, as the run left it.
  std::vector<std::optional<Array>> rests;
  std::optional<FaultSite> fault;
  /// What the bundle's probes saw, as Probes.h encodes it.
  std::string probed;
  /// As Slice.h encodes it.
  std::string slice;
  /// What became of them, as Mutants.h encodes it.
  std::string mutants;
};

std::string encodeJob(const Job &job);
Result<Job> decodeJob(std::string_view bytes);

std::string encodeOutcome(const Outcome &outcome);
Result<Outcome> decodeOutcome(std::string_view bytes);

} // namespace irscope
