#pragma once

#include "replay/bundle/Array.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace irscope::test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline std::vector<double> valuesOf(const Array &array) {
  std::vector<double> values(array.elementCount());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = array.at(i);
  return values;
}

/// A file that numpy wrote; see npy/README.md.
inline std::string npyPath(const std::string &name) {
  return sourcePath("tests/replay/driver/npy/" + name + ".npy");
}

/// Matches an Error.
MATCHER_P2(failsAs, kind, words, std::string("is of the right kind and says ") + words) {
  *result_listener << "kind " << static_cast<int>(arg.kind) << ": " << arg.message;
  return arg.kind == kind && arg.message.find(words) != std::string::npos;
}

} // namespace irscope::test
