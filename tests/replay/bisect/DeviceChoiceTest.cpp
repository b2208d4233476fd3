#include "core/support/Files.h"
#include "core/support/Text.h"
#include "tests/replay/bisect/SmallLogs.h"

namespace irscope::test {
namespace {

class DeviceChoice : public Bisect {};

TEST_F(DeviceChoice, AutoIsSettledByTheFirstKernel) {
  const std::string script = folder.write("runner", R"sh(echo "$3" >>"$0.asked"; exec "$@")sh");
  const Finished finished = runIrscope(
      {"bisect", sourcePath("sample_dumps/tiling-bug.log"), "--to=3", "--device=auto", "--json",
       "--runner", fmt::format("sh {} {}", script, buildPath("bin/irscope-run").string())});
  const std::string device = nlohmann::json::parse(finished.out).at("device");
  const std::string text = must(readFile(folder / "runner.asked"));
  std::vector<std::string_view> asked = splitLines(text);
  ASSERT_GT(asked.size(), 2);
  EXPECT_EQ(asked.front(), "auto");
  asked.erase(asked.begin());
  EXPECT_THAT(asked, testing::Each(device));
}

TEST_F(DeviceChoice, OnlyKernelsNeedTheGpu) {
  const auto onHiddenGpu = [](const std::string &log) {
    return runProgram({"env", "CUDA_VISIBLE_DEVICES=", buildPath("bin/irscope"), "bisect", log,
                       "--device=cuda", "--no-cache"});
  };
  const Finished host = onHiddenGpu(
      folder.write("host.log", dump("After", "a", storing(1)) + dump("After", "b", storing(2))));
  EXPECT_EQ(host.status, 1) << host.err;
  EXPECT_THAT(host.out, HasSubstr("Device: cpu"));
  EXPECT_EQ(onHiddenGpu(sourcePath("sample_dumps/tiling-bug.log")).status, 4);
}

} // namespace
} // namespace irscope::test
