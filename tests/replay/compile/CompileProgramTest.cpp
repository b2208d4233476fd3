#include "replay/bundle/Bundle.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"
#include "tests/support/Process.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view exponential = R"(
  func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
    %y = math.exp %x : tensor<8xf32>
    return %y : tensor<8xf32>
  })";

class CompileProgram : public testing::Test {
protected:
  Finished run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), buildPath("bin/irscope-compile"));
    arguments.insert(arguments.begin(), command_.begin(), command_.end());
    return runProgram(arguments);
  }

  Finished bundle(std::string_view stage, std::vector<std::string> options = {}) {
    const std::string file = folder_.write("stage", stage);
    const std::string signature = folder_.write("signature", run({"entries", file}).out);
    options.insert(options.begin(), {"bundle", file, "--signature", signature});
    return run(options);
  }

  void hideToolkit() { command_.push_back("CUDA_ROOT=" + folder_.path().string()); }

private:
  ScratchFolder folder_;
  std::vector<std::string> command_{"env"};
};

TEST_F(CompileProgram, CompilesTheEntryThatItLists) {
  const Finished finished = bundle(exponential, {"--arch", "sm_86"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.err, "");
  const Bundle compiled = must(decodeBundle(finished.out));
  EXPECT_EQ(compiled.signature.entry, "f");
  EXPECT_EQ(compiled.architecture, 86);
}

TEST_F(CompileProgram, LeavesLibdeviceCallsOpenWithoutAToolkit) {
  hideToolkit();
  EXPECT_THAT(run({"about"}).out, HasSubstr(R"("libdevice":null)"));
  const Bundle compiled = must(decodeBundle(bundle(exponential).out));
  ASSERT_EQ(compiled.modules.size(), 1);
  EXPECT_THAT(compiled.modules[0].ptx, testing::ContainsRegex(R"(\.extern \.func.* __nv_expf)"));
}

TEST_F(CompileProgram, TurnsAFatalErrorOfLlvmIntoARefusal) {
  const Finished finished = bundle(R"(
    llvm.func @f() -> i64 {
      %t = llvm.call_intrinsic "llvm.x86.rdtsc"() : () -> i64
      llvm.return %t : i64
    })");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("llvm.x86.rdtsc"));
  EXPECT_THAT(finished.err, Not(HasSubstr("LLVM ERROR")));
}

TEST_F(CompileProgram, TellsBadUsageFromAnUnsupportedStage) {
  EXPECT_EQ(run({}).status, 2);
  EXPECT_EQ(run({"entries", "no-such-file"}).status, 2);
  EXPECT_EQ(bundle(exponential, {"--arch", "gfx90a"}).status, 2);
  EXPECT_EQ(bundle("func.func @f() { return }\nfunc.func @g() { return }").status, 2);
  EXPECT_EQ(run({"entries", sourcePath("CMakeLists.txt")}).status, 3);
}

} // namespace
} // namespace irscope::test
