// A libFuzzer target: any bytes are read as a `.npy` file, and an array is written and read again.

#include "replay/bundle/Npy.h"
#include "tests/fuzz/Require.h"

#include <cmath>
#include <sstream>

namespace irscope::test {
namespace {

constexpr size_t limitBytes = 1 << 20;

Result<Array> read(const std::string &bytes) {
  std::istringstream in(bytes);
  return readNpy(in, limitBytes);
}

void check(const std::string &bytes) {
  const Result<Array> array = read(bytes);
  if (!array)
    return require(array.error().kind == ErrorKind::BadInput, array.error().message);
  require(byteCount(array->shape, array->type) == array->bytes.size(), "the data fits the shape");
  const Result<Array> again = read(encodeNpy(*array));
  require(again && again->shape == array->shape, "what is written can be read");
  for (size_t i = 0; i < array->elementCount(); ++i)
    require(again->at(i) == array->at(i) || (std::isnan(again->at(i)) && std::isnan(array->at(i))),
            "the elements are kept");
}

} // namespace
} // namespace irscope::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  irscope::test::check({reinterpret_cast<const char *>(data), size});
  return 0;
}
