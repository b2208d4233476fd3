#include "replay/bundle/Npy.h"
#include "core/support/Files.h"
#include "tests/replay/driver/Support.h"

#include <numeric>
#include <random>
#include <sstream>

namespace irscope::test {
namespace {

std::string saved(const std::string &name) {
  return must(readFile(npyPath(name)));
}

Result<Array> parse(const std::string &bytes) {
  std::istringstream in(bytes);
  return readNpy(in, 1 << 20);
}

TEST(Npy, ReadsEveryLayoutThatNumpyWrites) {
  std::vector<double> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  const std::pair<const char *, const char *> files[] = {
      {"i1", "i8"},         {"i2", "i16"},       {"i4", "i32"},
      {"i8", "i64"},        {"u1", "ui8"},       {"u2", "ui16"},
      {"u4", "ui32"},       {"u8", "ui64"},      {"f2", "f16"},
      {"f4", "f32"},        {"f8", "f64"},       {"version2", "f32"},
      {"bfloat16", "bf16"}, {"version3", "f32"}, {"fortran-big-endian", "f32"}};
  for (const auto &[name, type] : files) {
    const Array array = must(parse(saved(name)));
    EXPECT_EQ(formatShape(array.shape, array.type), std::string("2x3x4x") + type) << name;
    EXPECT_EQ(valuesOf(array), counting) << name;
  }
  const Array flags = must(parse(saved("b1")));
  EXPECT_EQ(flags.type, ElementType::I1);
  EXPECT_EQ(flags.at(3), 1);
  EXPECT_EQ(flags.at(4), 0);
  EXPECT_THAT(valuesOf(must(parse(saved("scalar")))), ElementsAre(-2.5));
  EXPECT_THAT(must(parse(saved("empty"))).shape, ElementsAre(0, 3));
}

TEST(Npy, WritesTheBytesThatNumpyWrites) {
  for (const char *name : {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8",
                           "scalar", "vector", "empty"})
    EXPECT_EQ(encodeNpy(must(parse(saved(name)))), saved(name)) << name;
  EXPECT_EQ(encodeNpy(must(parse(saved("bfloat16")))), saved("f4"));
}

TEST(Npy, SaysWhatItCannotRead) {
  const auto edited = [](std::string_view from, std::string_view to) {
    std::string bytes = saved("f4");
    return bytes.replace(bytes.find(from), to.size(), to);
  };
  const std::pair<std::string, const char *> cases[] = {
      {saved("complex"), "'<c8'"},
      {saved("records"), "records"},
      {"", "not a .npy file"},
      {"PK\3\4 and so on", ".npz"},
      {edited("\1", "\4"), "version 4"},
      {edited("(2", "(-2,3,"), "damaged"},
      {edited("(2", "(999999, 4), }"), "over the limit of 1 MiB"},
      {edited("(2", "(4294967296, 4294967296), }"), "over the limit"},
      {saved("f4").substr(0, 200), "72 of 96 bytes"}};
  for (const auto &[bytes, words] : cases)
    EXPECT_THAT(mustFail(parse(bytes)), failsAs(ErrorKind::BadInput, words));
}

TEST(Npy, DamageIsRefusedOrLeavesASoundArray) {
  const std::string whole = saved("fortran-big-endian");
  for (size_t length = 0; length < whole.size(); ++length)
    ASSERT_FALSE(parse(whole.substr(0, length))) << length;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = whole;
    bytes[random() % 80] = whole[random() % 80];
    if (const Result<Array> array = parse(bytes))
      ASSERT_EQ(byteCount(array->shape, array->type), array->bytes.size());
  }
}

} // namespace
} // namespace irscope::test
