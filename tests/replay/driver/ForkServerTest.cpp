#include "core/support/ForkServer.h"
#include "core/support/ChildProcess.h"
#include "tests/replay/driver/Support.h"

#include <sys/stat.h>

namespace irscope::test {
namespace {

constexpr std::string_view module = "func.func @first(%x: i32) {\n  return\n}";

class Forks : public testing::Test {
protected:
  /// Only the server could answer, since the program itself is missing.
  ChildResult entriesOf(std::variant<std::string, FileArgument> stage, double seconds = 60) const {
    return must(runChild(
        {.program = "/none", .arguments = {"entries", std::move(stage)}, .server = &server_},
        {seconds}));
  }

private:
  const ForkServer server_{{buildPath("bin/irscope-compile"), "serve"}};
};

TEST_F(Forks, GiveWhatANewProcessGives) {
  for (const std::string_view text : {module, std::string_view("func.func @broken(")}) {
    const ChildResult fresh =
        must(runChild({buildPath("bin/irscope-compile"), {"entries", FileArgument{text}}}, {}));
    const ChildResult forked = entriesOf(FileArgument{text});
    EXPECT_EQ(forked.succeeded(), text == module);
    EXPECT_EQ(std::tie(forked.code, forked.out, forked.err),
              std::tie(fresh.code, fresh.out, fresh.err));
  }
}

TEST_F(Forks, OneThatHangsIsKilledAndTheServerGoesOn) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder / "silent").c_str(), 0600), 0);
  EXPECT_EQ(entriesOf((folder / "silent").string(), 0.1).end, ChildResult::End::TimedOut);
  EXPECT_THAT(entriesOf(FileArgument{module}).out, HasSubstr("first"));
}

TEST(ForkServers, ThatHaveGoneLeaveTheWorkToANewProcess) {
  for (const char *program : {"true", "/none"}) {
    const ForkServer server({program});
    EXPECT_EQ(
        must(runChild({.program = "/bin/echo", .arguments = {"here"}, .server = &server}, {})).out,
        "here\n");
  }
}

} // namespace
} // namespace irscope::test
