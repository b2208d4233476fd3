#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/bundle/Signature.h"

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

  bool operator==(const Bundle &) const = default;
};

/// The versioned file form.
std::string encodeBundle(const Bundle &bundle);
/// Fails with BadInput on damaged bytes, or on a version from a newer release.
Result<Bundle> decodeBundle(std::string_view bytes);

} // namespace irscope
