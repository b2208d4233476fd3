// A libFuzzer target: any bytes are read as a bundle, a job, an outcome and signatures.

#include "replay/bundle/Container.h"
#include "replay/bundle/Job.h"
#include "tests/fuzz/Require.h"

namespace irscope::test {
namespace {

template <typename T>
void check(std::string_view bytes, Result<T> (*decode)(std::string_view),
           std::string (*encode)(const T &)) {
  const Result<T> value = decode(bytes);
  if (!value)
    return require(value.error().kind == ErrorKind::BadInput, value.error().message);
  // Version 1 may hold strings that are not UTF-8, which the first writing mends.
  const std::string written = encode(*value);
  const Result<T> again = decode(written);
  require(again && encode(*again) == written, "what is written reads as the same");
}

/// A changed container fails its checksum. So the bytes also serve as the contents of a sound one:
/// the manifest and the blobs, with a zero byte between them.
std::string pack(std::string_view contents) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; contents.remove_prefix(end + 1)) {
    end = contents.find('\0');
    parts.push_back(contents.substr(0, end));
  }
  return packContainer({parts.front(), {parts.begin() + 1, parts.end()}});
}

} // namespace
} // namespace irscope::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace irscope;
  const std::string_view bytes(reinterpret_cast<const char *>(data), size);
  test::check(bytes, decodeSignatures, encodeSignatures);
  const std::string packed = test::pack(bytes);
  for (const std::string_view container : {bytes, std::string_view(packed)}) {
    test::check(container, decodeBundle, encodeBundle);
    test::check(container, decodeJob, encodeJob);
    test::check(container, decodeOutcome, encodeOutcome);
  }
  return 0;
}
