#include "core/support/CacheFolder.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

const std::string first(16, '1');
const std::string second(16, '2');

TEST(CacheFolder, KeepsTheLatestEntryHoweverLargeAndNoOtherOverTheLimit) {
  const ScratchFolder folder;
  const CacheFolder cache(folder.path(), {.bytes = 100, .entries = 10});
  for (const std::string &name : {first, second})
    must(cache.keep(name, std::string(1000, 'x')));
  cache.trim();
  EXPECT_FALSE(cache.find(first));
  EXPECT_EQ(cache.read(second), std::string(1000, 'x'));
}

TEST(CacheFolder, RemovesStaleDraftsAndNoFileOfAnyoneElse) {
  const ScratchFolder folder;
  for (const char *name : {"notes.txt", ".irscope-old.tmp"})
    fs::last_write_time(folder.write(name, "x"),
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
  folder.write(".irscope-new.tmp", "x");
  const CacheFolder cache(folder.path(), {});
  cache.forgetOrphans();
  cache.trim();
  EXPECT_TRUE(fs::exists(folder / "notes.txt") && fs::exists(folder / ".irscope-new.tmp"));
  EXPECT_FALSE(fs::exists(folder / ".irscope-old.tmp"));
}

TEST(CacheFolder, NoEntryStandsInForAnother) {
  const ScratchFolder folder;
  const CacheFolder cache(folder.path(), {});
  must(cache.keep(first, "contents"));
  fs::rename(folder / first, folder / second);
  EXPECT_FALSE(cache.read(second));
}

} // namespace
} // namespace irscope::test
