#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/bundle/Signature.h"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// The host PTX's one way in: `.func irscope_main(.param .b64 arguments, .param .b64 results)`.
/// It runs the module's constructors, calls the entry and fills in the results.
///
/// Both parameters point at 8-byte slots, in the order of the signature.
///   arguments  Scalar: its bits, in the low bytes.
///              Tensor, Buffer: the address of its dense data, then one size per dimension.
///              Pointer: its address.
///   results    Scalar: its bits, in the low bytes.
///              Tensor, Buffer: the address of its first element, then one size per dimension,
///              then one stride per dimension, in elements.
inline constexpr std::string_view hostMainName = "irscope_main";

/// Device code. Where MLIR's host code would pass PTX to `mgpuModuleLoadJIT`, a bundle's passes
/// `name` as a C string.
struct KernelModule {
  std::string name;
  std::string ptx;

  bool operator==(const KernelModule &) const = default;
};

/// The contents of a large global, which the host PTX declares `.extern .global` under `name`.
struct Constant {
  std::string name;
  std::vector<std::byte> bytes;

  bool operator==(const Constant &) const = default;
};

/// What a compile adds to a stage's code. Only the emulator runs a bundle that has any.
enum class Instrumentation : uint8_t {
  None,
  /// Both follow poison and undefined bits, and fault on undefined behaviour. Where the rules
  /// leave a choice, as for a frozen value, it counts as undefined in the Source, whose results
  /// others must match, and as defined in the Target.
  Source,
  Target,
  /// Each result that fast-math flags or contraction leave open moves by its last bit, in a way
  /// that RunControl::jitterSeed picks.
  Jitter,
  /// The operands and results of the stage's operations pass through taps; see Taps.h.
  Taps,
  /// Faults where a load breaks strict aliasing. Much sound code does so to no ill effect, so this
  /// is no part of Source.
  Aliasing,
};

constexpr bool checksBehaviour(Instrumentation instrumentation) {
  return instrumentation == Instrumentation::Source || instrumentation == Instrumentation::Target;
}

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 6> instrumentationNames{
    "none", "source", "target", "jitter", "taps", "aliasing"};

/// What a bare kernel's launch depends on, and neither the stage nor the user has stated.
struct OpenLaunch {
  /// The number of axes, from x up to the last that the kernel reads; 0 where it is not open.
  uint32_t gridRank = 0;
  uint32_t blockRank = 0;
  bool sharedBytes = false;

  bool operator==(const OpenLaunch &) const = default;
};

/// A compiled stage, as pure data.
struct Bundle {
  Signature signature;
  /// The oldest GPU that runs every kernel: 80 for sm_80.
  int architecture = 0;
  std::string hostPtx;
  std::vector<KernelModule> modules;
  std::vector<Constant> constants;
  /// Why the results may differ from the real program's. Empty for an exact replay.
  Caveats caveats;
  std::vector<std::string> warnings;
  /// The command-line names of the producer's passes whose work the lowering used. A fault in one
  /// of them is in this bundle too, so the bundle cannot clear that pass.
  std::vector<std::string> loweringPasses;
  Instrumentation instrumentation = Instrumentation::None;
  OpenLaunch openLaunch;

  bool operator==(const Bundle &) const = default;
};

/// The versioned file form.
std::string encodeBundle(const Bundle &bundle);
/// Fails with BadInput on damaged bytes, or on a version from a newer release.
Result<Bundle> decodeBundle(std::string_view bytes);

} // namespace irscope
