#include "core/support/Files.h"
#include "tests/app/Running.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

namespace fs = std::filesystem;

class Caching : public testing::Test {
protected:
  Finished irscope(const Words &arguments, std::string_view input = {}) const {
    Words command{"sh", "-c", "umask 0; XDG_CACHE_HOME=$0 exec \"$@\"", folder.path(),
                  buildPath("bin/irscope")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return runProgram(command, input);
  }
  std::vector<fs::path> traces() const { return {fs::directory_iterator(cache / "traces"), {}}; }

  const ScratchFolder folder;
  const fs::path cache = folder / "irscope";
  const std::string text = sourceText("sample_dumps/tiling-bug.log");
  const std::string log = folder.write("a.log", text);
};

TEST_F(Caching, IsPrivateEvenWhereItWasNot) {
  const auto expectPrivate = [&] {
    EXPECT_EQ(fs::status(cache).permissions(), fs::perms(0700));
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(cache))
      EXPECT_EQ(entry.status().permissions(), fs::perms(entry.is_directory() ? 0700 : 0600))
          << entry.path();
  };
  irscope({"bisect", log, "--device", "cpu"});
  ASSERT_FALSE(fs::is_empty(cache / "replays"));
  expectPrivate();
  outputOf({"chmod", "-R", "go+rX", cache});
  irscope({"passes", log});
  expectPrivate();
}

TEST_F(Caching, ForgetsALogOrAnInputThatIsGone) {
  const std::string other = folder.write("b.log", text);
  const std::string input = folder.write("in.mlir", irscope({"show", log, "1", "--whole"}).out);
  irscope({"passes", other});
  irscope({"passes", log, "--input", input});
  irscope({"passes", "-"}, text);
  EXPECT_EQ(traces().size(), 3);
  fs::remove(other);
  fs::remove(input);
  folder.write("irscope/traces/0123456789abcdef.irdb", "from a release that noted no source");
  irscope({"passes", log});
  EXPECT_EQ(traces().size(), 1);
}

TEST_F(Caching, KeepsOnlySoManyTraces) {
  for (int i = 0; i < 103; ++i)
    irscope({"passes", folder.write(std::to_string(i) + ".mlir", "module {\n}\n")});
  EXPECT_EQ(traces().size(), 100);
}

TEST_F(Caching, RebuildsATraceThatIsDamagedAnywhere) {
  irscope({"passes", log});
  const fs::path trace = traces().at(0);
  const std::string whole = must(readFile(trace));
  for (size_t back = 1; back <= whole.size(); back += back < 40 ? 7 : 2039) {
    std::string damaged = whole;
    damaged[whole.size() - back] ^= 1;
    must(writeFile(trace, damaged));
    ASSERT_TRUE(irscope({"export", log, "--log"}).out == text) << back;
    ASSERT_FALSE(must(readFile(trace)) == damaged) << back;
  }
}

} // namespace
} // namespace irscope::test
