#include "replay/bundle/Session.h"
#include "replay/bundle/Container.h"
#include "tests/support/Expect.h"

namespace irscope {
namespace {

using test::must;

constexpr size_t blobBytes = 10'000;

/// With a blob full of each letter.
SessionRequest requestWith(std::string_view letters) {
  std::vector<std::string> blobs;
  for (const char letter : letters)
    blobs.emplace_back(blobBytes, letter);
  return {"cpu", 2.5, packContainer({letters, {blobs.begin(), blobs.end()}})};
}

/// How many blobs each request carries.
std::vector<size_t> sentFor(const std::vector<std::string> &jobs, RequestWriter writer) {
  RequestReader reader;
  std::vector<size_t> counts;
  for (const std::string &letters : jobs) {
    const std::string bytes = must(writer.write(requestWith(letters)));
    EXPECT_EQ(must(reader.read(bytes)).job, requestWith(letters).job);
    counts.push_back(bytes.size() / blobBytes);
  }
  return counts;
}

TEST(Session, SendsEachBlobOnce) {
  EXPECT_EQ(sentFor({"aab", "bc", "ca", ""}, RequestWriter()), (std::vector<size_t>{2, 1, 0, 0}));
}

TEST(Session, KeepsOnlyTheLatestJobOnceItHoldsTooMuch) {
  EXPECT_EQ(sentFor({"ab", "bcd", "bd", "a"}, RequestWriter(3 * blobBytes + 100)),
            (std::vector<size_t>{2, 2, 0, 1}));
}

TEST(Session, ARequestWithoutItsEarlierOnesIsRefused) {
  RequestWriter writer;
  must(writer.write(requestWith("a")));
  EXPECT_EQ(test::mustFail(RequestReader().read(must(writer.write(requestWith("a"))))).kind,
            ErrorKind::BadInput);
}

} // namespace
} // namespace irscope
