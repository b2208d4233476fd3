#pragma once

#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/Taps.h"

namespace irscope {

/// What a tap gives in place of its own value.
struct Patch {
  enum class Kind : uint8_t {
    Copy,     ///< The value of the tap `first`.
    Constant, ///< `constant`.
    Combine,  ///< `operation` on the values of `first` and `second`, or else of `first` and
              ///< `constant`.
  };
  uint32_t tap = 0;
  Kind kind = Kind::Copy;
  uint32_t first = 0;
  uint32_t second = 0;
  uint64_t constant = 0;
  /// As Tap::operation, and the type of its operands.
  std::string operation;
  Tap::Type type = Tap::Type::Integer;
  uint32_t width = 0;

  auto operator<=>(const Patch &) const = default;
};

/// The program with a small change.
struct Mutant {
  std::vector<Patch> patches;
  /// The taps whose values are wanted back.
  std::vector<uint32_t> watched;
};

/// Each mutant is run, and its outputs are compared with these.
struct MutantTrials {
  std::vector<Mutant> mutants;
  std::vector<Output> expected;
  std::string printed;
};

/// One value of a watched tap.
struct TapValue {
  uint64_t value = 0;
  uint32_t tap = 0;
  /// From 1; 0 on the host.
  uint32_t launch = 0;
  Dim3 block{};
  Dim3 thread{};
};

struct MutantResult {
  /// It ended, and gave the expected outputs.
  bool isRight = false;
  /// The earliest, in order.
  std::vector<TapValue> values;
  /// How many of the taps it came to.
  uint64_t coverage = 0;
};

struct MutantResults {
  /// The program is right as it is.
  bool needsNone = false;
  std::vector<MutantResult> mutants;
};

/// Whether the run of a bundle with these globals ended, and gave what the trials expect.
bool isRight(Outcome outcome, const std::vector<GlobalPart> &globals, const MutantTrials &trials);

std::string encodeTrials(const MutantTrials &trials);
std::string encodeResults(const MutantResults &results);
/// Both fail with BadInput on damaged bytes.
Result<MutantTrials> decodeTrials(std::string_view bytes);
Result<MutantResults> decodeResults(std::string_view bytes);

} // namespace irscope
