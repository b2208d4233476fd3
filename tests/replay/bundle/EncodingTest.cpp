#include "replay/bundle/Container.h"
#include "replay/bundle/Job.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope {
namespace {

using test::must;
using test::mustFail;
using testing::HasSubstr;

/// Makes arbitrary values, with text of any characters.
class Arbitrary {
public:
  explicit Arbitrary(unsigned seed) : random_(seed) {}

  uint32_t below(size_t limit) { return random_() % limit; }

  template <typename T> std::vector<T> some(T (Arbitrary::*make)()) {
    std::vector<T> items;
    for (size_t count = below(4); count > 0; --count)
      items.push_back((this->*make)());
    return items;
  }

  std::string text() {
    constexpr std::array wide{"\u00e9", "\u4e2d", "\U0001f600"};
    std::string utf8;
    for (size_t count = below(12); count > 0; --count)
      utf8 += below(4) == 0 ? wide[below(3)] : std::string(1, static_cast<char>(below(128)));
    return utf8;
  }

  int64_t size() { return below(4); }

  Array array() {
    Array made{static_cast<ElementType>(below(13)), some(&Arbitrary::size), {}};
    made.bytes.resize(*byteCount(made.shape, made.type));
    for (std::byte &byte : made.bytes)
      byte = static_cast<std::byte>(random_());
    return made;
  }

  Parameter parameter() {
    Parameter made{static_cast<ParameterKind>(below(4)), {}, {}, text(), text()};
    if (made.kind != ParameterKind::Pointer)
      made.type = array().type;
    if (made.kind == ParameterKind::Tensor || made.kind == ParameterKind::Buffer)
      made.shape = {size(), dynamicSize};
    return made;
  }

  Signature signature() {
    return {text(), some(&Arbitrary::parameter), some(&Arbitrary::parameter)};
  }
  Caveat caveat() {
    return {static_cast<CaveatKind>(below(caveatKindNames.size())), text(), some(&Arbitrary::text)};
  }
  KernelModule module() { return {text(), text()}; }
  Constant constant() { return {text(), array().bytes}; }
  Launch launch() {
    return {text(),           text(),    {UINT32_MAX, below(9), 1},
            {below(9), 2, 3}, below(99), below(99) / 7.0};
  }

  Job job() {
    return {{signature(), static_cast<int>(below(200)), text(), some(&Arbitrary::module),
             some(&Arbitrary::constant), some(&Arbitrary::caveat), some(&Arbitrary::text),
             some(&Arbitrary::text)},
            some(&Arbitrary::array)};
  }

private:
  std::mt19937 random_;
};

TEST(Encoding, BundlesJobsAndSignaturesSurvive) {
  Arbitrary arbitrary(1);
  for (int round = 0; round < 200; ++round) {
    const Job job = arbitrary.job();
    ASSERT_EQ(must(decodeJob(encodeJob(job))), job);
    ASSERT_EQ(must(decodeBundle(encodeBundle(job.bundle))), job.bundle);
    const std::vector<Signature> signatures = arbitrary.some(&Arbitrary::signature);
    ASSERT_EQ(must(decodeSignatures(encodeSignatures(signatures))), signatures);
  }
}

TEST(Encoding, OutcomesSurvive) {
  Arbitrary any(2);
  for (int round = 0; round < 100; ++round) {
    const Outcome sent{Error{static_cast<ErrorKind>(round % 6), any.text()},
                       any.text(),
                       any.text(),
                       any.some(&Arbitrary::launch),
                       {std::nullopt, any.array()},
                       any.some(&Arbitrary::array),
                       any.text(),
                       any.some(&Arbitrary::caveat),
                       any.below(99)};
    const Outcome got = must(decodeOutcome(encodeOutcome(sent)));
    ASSERT_EQ(got.launchCount, sent.launchCount);
    ASSERT_EQ(std::tie(got.error->kind, got.error->message, got.device, got.deviceDescription),
              std::tie(sent.error->kind, sent.error->message, sent.device, sent.deviceDescription));
    ASSERT_EQ(std::tie(got.launches, got.arguments, got.results, got.printed, got.caveats),
              std::tie(sent.launches, sent.arguments, sent.results, sent.printed, sent.caveats));
  }
  EXPECT_FALSE(must(decodeOutcome(encodeOutcome({}))).error);
}

TEST(Encoding, RefusesEveryCutAndAnyExcess) {
  const std::string bytes = encodeJob(Arbitrary(3).job());
  for (size_t length = 0; length < bytes.size(); ++length)
    ASSERT_EQ(mustFail(decodeJob(bytes.substr(0, length))).kind, ErrorKind::BadInput) << length;
  EXPECT_THAT(mustFail(decodeJob(bytes + "x")).message, HasSubstr("1 bytes follow its end"));
}

TEST(Encoding, RefusesEveryFlippedBit) {
  std::string bytes = encodeJob({{{"f"}, 80, "ptx"}, {Arbitrary(4).array()}});
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= static_cast<char>(1 << bit % 8);
    ASSERT_EQ(mustFail(decodeJob(bytes)).kind, ErrorKind::BadInput) << bit;
    bytes[bit / 8] ^= static_cast<char>(1 << bit % 8);
  }
  bytes[bytes.rfind("ptx")] = 'P';
  EXPECT_THAT(mustFail(decodeJob(bytes)).message, HasSubstr("checksum"));
}

TEST(Encoding, DamageUnderAGoodChecksumIsRefusedOrLeavesASoundValue) {
  Arbitrary arbitrary(4);
  for (int round = 0; round < 2000; ++round) {
    const std::string bytes = encodeJob(arbitrary.job());
    Container container = must(unpackContainer(bytes, "job"));
    std::string manifest(container.manifest);
    manifest[arbitrary.below(manifest.size())] ^= static_cast<char>(1 << arbitrary.below(8));
    container.manifest = manifest;
    const Result<Job> job = decodeJob(packContainer(container));
    if (!job) {
      ASSERT_EQ(job.error().kind, ErrorKind::BadInput);
      continue;
    }
    for (const Array &array : job->arguments)
      ASSERT_EQ(byteCount(array.shape, array.type), array.bytes.size());
  }
}

TEST(Encoding, OnlyBlobsKeepBytesThatAreNotUtf8) {
  const Outcome got =
      must(decodeOutcome(encodeOutcome({.error = Error{{}, "a\xFFz"}, .printed = "a\xFFz"})));
  EXPECT_EQ(got.error->message, "a\ufffdz");
  EXPECT_EQ(got.printed, "a\xFFz");
}

TEST(Encoding, NamesANewerVersionAndTheWrongKind) {
  std::string bytes = encodeBundle({});
  EXPECT_THAT(mustFail(decodeJob(bytes)).message, HasSubstr("job, but found \"bundle\""));
  bytes[8] = 99;
  EXPECT_THAT(mustFail(decodeBundle(bytes)).message, HasSubstr("format version 99"));
}

/// Spelled from docs/internals/bundle-format.md rather than by the encoder, so that the format
/// cannot drift.
TEST(Encoding, ReadsTheDocumentedLayoutOfVersion1) {
  using namespace std::string_literals;
  const std::string manifest =
      R"({"bundle": {"signature": {"entry": "f\u00ff", "arguments": [], "results": []},)"
      R"("architecture": 80, "hostPtx": 0, "modules": [], "constants": [],)"
      R"("approximations": ["made up"], "warnings": [], "addedLater": 1}})";
  const std::string bytes = "\x89IRS\r\n\x1A\n\1\0\0\0\1\0\0\0"s +
                            static_cast<char>(manifest.size()) + std::string(7, '\0') + manifest +
                            "\3\0\0\0\0\0\0\0ptx"s;
  EXPECT_EQ(must(decodeBundle(bytes)),
            (Bundle{{"f\xFF"}, 80, "ptx", {}, {}, {{CaveatKind::StandIn, "made up"}}}));
}

TEST(Encoding, NamesTheDamagedField) {
  const std::string bytes = encodeJob({{{"f", {{ParameterKind::Buffer, ElementType::I8, {7}}}}},
                                       {{ElementType::I8, {2}, std::vector<std::byte>(2)}}});
  const auto complaint = [&](std::string_view from, std::string_view to) {
    Container container = must(unpackContainer(bytes, "job"));
    std::string manifest(container.manifest);
    container.manifest = manifest.replace(manifest.find(from), from.size(), to);
    return mustFail(decodeJob(packContainer(container))).message;
  };
  EXPECT_THAT(complaint("[2]", "[3]"), HasSubstr("job.arguments[0] should be as large as"));
  EXPECT_THAT(complaint("[7]", "[-2]"), HasSubstr("job.bundle.signature.arguments[0]"));
  EXPECT_THAT(complaint("\"data\":1", "\"data\":0"), HasSubstr("unused blob"));
  EXPECT_THAT(complaint("\"data\":1", "\"data\":2"), HasSubstr("unused blob"));
  EXPECT_THAT(complaint("ture\":0", "ture\":4294967296"), HasSubstr("architecture should be"));
  EXPECT_THAT(complaint("\"entry\"", "\"exit\""), HasSubstr("has no \"entry\""));
  EXPECT_THAT(complaint("\"i8\"", "\"i7\""), HasSubstr("an element type"));
}

} // namespace
} // namespace irscope
