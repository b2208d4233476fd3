#pragma once

#include "replay/bundle/Job.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace irscope {

/// For all the arguments of a replay together. A run holds several copies of them.
inline constexpr size_t argumentLimitBytes = size_t{1} << 30;

/// Splits each `I=VALUE` of `--arg`. Fails with BadInput, also where a number comes twice.
Result<std::map<int, std::string>> splitArgumentOptions(const std::vector<std::string> &options);

/// For people: `tensor<?x8xf32>`, `i32`, `pointer`.
std::string describeParameter(const Parameter &parameter);

/// Reads a `.npy` file. Fails with BadInput.
Result<Array> loadArray(const std::string &path);

struct Inputs {
  /// One for each argument of the signature.
  std::vector<Array> values;
  /// About values that had to be made up and may not suit the program.
  std::vector<std::string> warnings;
  /// The numbers of the pointers that were given as `null`. Their values are the i64 0.
  std::vector<size_t> nullPointers;
};

/// Of the random values whose range nobody has stated.
enum class Signs {
  Mixed,
  Positive, ///< Floats are not negative.
  NonZero,  ///< Integers are not zero.
};

/// Gives each argument its value from `given`, else the one that the IR suggests, else seeded
/// random data. Fails with BadInput where a given value does not fit, breaks a promise of the IR's,
/// or is needed and missing, and with Unsupported where the IR's own shapes are over the limit.
Result<Inputs> makeInputs(const Signature &signature, const std::map<int, std::string> &given,
                          uint64_t seed, Signs signs = Signs::Mixed);

/// See Inputs for the last two.
Job jobOf(Bundle bundle, std::vector<Array> values, const std::vector<size_t> &nullPointers);

} // namespace irscope
