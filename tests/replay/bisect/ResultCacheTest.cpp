#include "replay/driver/ResultCache.h"
#include "core/support/Files.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <gtest/gtest.h>

#include <thread>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
  ResultCache open(ResultCache::Limits limits = {}) const {
    return {folder, {scratch / "program", scratch / "package"}, limits};
  }
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  const ScratchFolder scratch;
  const fs::path folder = scratch / "cache";
};

TEST_F(Cache, AnswersOnlyTheSameQuestion) {
  open().keep({"ab", "c"}, "yes");
  EXPECT_EQ(open().find({"ab", "c"}), "yes");
  EXPECT_EQ(open().find({"a", "bc"}), std::nullopt);
}

TEST_F(Cache, ServesNothingThatOtherCodeMade) {
  fs::create_directories(scratch / "package/inner");
  for (const char *file : {"program", "package/inner/library"}) {
    scratch.write(file, "old");
    open().keep({"q"}, "a");
    ASSERT_EQ(open().find({"q"}), "a");
    scratch.write(file, "newer");
    EXPECT_EQ(open().find({"q"}), std::nullopt) << file;
  }
}

TEST_F(Cache, ADamagedAnswerIsAbsentUntilItIsKeptAgain) {
  open().keep({"q"}, "answer");
  const fs::path file = files().at(0);
  const std::string whole = must(readFile(file));
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    for (const std::string &damaged : {flipped, whole.substr(0, i)}) {
      must(writeFile(file, damaged));
      ASSERT_EQ(open().find({"q"}), std::nullopt);
    }
  }
  open().keep({"q"}, "answer");
  EXPECT_EQ(open().find({"q"}), "answer");
}

TEST_F(Cache, DropsWhatWasUsedLongestAgo) {
  constexpr ResultCache::Limits limits{.bytes = 8000, .answers = 10};
  for (int i = 0; i < 10; ++i)
    open(limits).keep({std::to_string(i)}, "a");
  for (const fs::path &file : files())
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  ASSERT_TRUE(open().find({"0"}));
  for (int i = 10; i < 15; ++i)
    open(limits).keep({std::to_string(i)}, "a");
  EXPECT_EQ(files().size(), 10);
  EXPECT_TRUE(open().find({"0"}));

  for (int i = 0; i < 20; ++i)
    open(limits).keep({std::to_string(i)}, std::string(950 + (i * 5), 'a'));
  uint64_t bytes = 0;
  for (const fs::path &file : files())
    bytes += fs::file_size(file);
  EXPECT_LE(bytes, limits.bytes);
  EXPECT_GT(bytes, limits.bytes / 2);
}

TEST_F(Cache, ManyUsersAtOnceSeeWholeAnswersOrNone) {
  const auto use = [&] {
    ResultCache cache = open({.bytes = 200'000});
    for (int i = 0; i < 300; ++i) {
      const std::string answer(20'000, static_cast<char>(i % 16));
      EXPECT_EQ(cache.find({answer.substr(0, 1)}).value_or(answer), answer);
      cache.keep({answer.substr(0, 1)}, answer);
    }
  };
  const std::jthread users[] = {std::jthread(use), std::jthread(use), std::jthread(use)};
}

TEST_F(Cache, AFolderThatCannotBeMadeKeepsNothing) {
  scratch.write("cache", "a file");
  open().keep({"q"}, "a");
  EXPECT_EQ(open().find({"q"}), std::nullopt);
}

} // namespace
} // namespace irscope::test
