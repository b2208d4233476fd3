#pragma once

#include "replay/bundle/ArrayRecipe.h"
#include "replay/bundle/Job.h"
#include "replay/driver/ArgumentLinks.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace irscope {

/// For all the arguments of a replay together. A run holds several copies of them.
inline constexpr size_t argumentLimitBytes = size_t{1} << 30;

/// Values spelled as for `--arg`, each under the number or the name of its argument.
using GivenArguments = std::map<std::variant<int, std::string>, std::string>;

/// Splits each `I=VALUE` or `NAME=VALUE` of `--arg`. Fails with BadInput, also where an argument
/// gets two values.
Result<GivenArguments> splitArgumentOptions(const std::vector<std::string> &options);

/// The same values by number. Fails with BadInput where the signature has no such argument.
Result<std::map<int, std::string>> numberArguments(const Signature &signature,
                                                   const GivenArguments &given);

/// What an argument gets without `--arg`; none where the user must give it, or it follows another.
std::optional<ArrayRecipe> inferredRecipe(const Signature &signature, size_t number);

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
  /// All floats are drawn from ranges, so two are equal only by chance.
  bool floatsAreRandom = true;
  /// The user has chosen the very values of some.
  bool floatsAreGiven = false;
  /// Those of a recorded launch.
  std::vector<Storage> storages;
  std::optional<Dim3> grid;
  /// The values that follow others.
  ArgumentLinks links;
};

/// The value that `--arg` gives an argument; none for a null pointer. Fails with BadInput.
Result<std::optional<Array>> givenValue(const Parameter &parameter, int number,
                                        const std::string &value, uint64_t seed);

/// Gives each argument its value from `given`, else the one that the IR suggests, else seeded
/// random data. Fails with BadInput where a given value does not fit, breaks a promise of the IR's,
/// or is needed and missing, and with Unsupported where the IR's own shapes are over the limit.
Result<Inputs> makeInputs(const Signature &signature, const std::map<int, std::string> &given,
                          uint64_t seed);

/// The grid of the inputs, where they have one, replaces that of `control`.
Job jobOf(Bundle bundle, Inputs inputs, const RunControl &control = {});

/// The inputs with other values of the same shapes.
Inputs withValues(const Inputs &inputs, std::vector<Array> values);

} // namespace irscope
