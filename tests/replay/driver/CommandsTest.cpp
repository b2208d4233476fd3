#include "replay/bundle/Npy.h"
#include "tests/replay/driver/Direct.h"
#include "tests/replay/driver/KernelLogs.h"
#include "tests/support/Process.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace irscope::test {
namespace {

using Json = nlohmann::json;

const std::string storesItsId = "memref.store %value, %out[%x] : memref<4xi32>";

class Commands : public testing::Test {
protected:
  /// Runs `irscope COMMAND LOG 1 OPTIONS` on a log of one dump.
  Finished run(const std::string &command, const std::string &dump,
               std::vector<std::string> options) {
    options.insert(options.begin(),
                   {command, folder.write(fmt::format("{}.log", ++logCount_), logOf({dump})), "1"});
    return runIrscope(options);
  }

  /// The JSON of a replay that must end as stated.
  Json report(const std::string &dump, int exitStatus, const std::string &status,
              std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--json", "--device", "cpu"});
    const Finished finished = run("replay", dump, options);
    EXPECT_EQ(finished.status, exitStatus) << finished.err;
    Json json = Json::parse(finished.out);
    EXPECT_EQ(json.at("status"), status) << json.at("reason");
    return json;
  }

  Array saved(const std::string &name) {
    std::ifstream in(folder / name, std::ios::binary);
    return must(readNpy(in, SIZE_MAX));
  }

  ScratchFolder folder;

private:
  int logCount_ = 0;
};

Json doctor() {
  return Json::parse(runIrscope({"doctor", "--json"}).out);
}

TEST_F(Commands, ReplayReportsARunAndSavesItsBuffers) {
  const Json json = report(kernelModule(storesItsId), 0, "ok", {"--output", folder / "new/out"});
  EXPECT_EQ(json.at("reason"), nullptr);
  EXPECT_EQ(json.at("fidelity"), "exact");
  EXPECT_EQ(json.at("device"), "cpu");
  ASSERT_EQ(json.at("launches").size(), 1);
  const Json &launch = json.at("launches")[0];
  EXPECT_EQ(launch.at("kernel"), "entry_kernel");
  EXPECT_EQ(launch.at("grid"), Json({1, 1, 1}));
  EXPECT_EQ(launch.at("block"), Json({4, 1, 1}));
  EXPECT_EQ(launch.at("registers") > 0, doctor().at("ptxas").is_string());
  EXPECT_EQ(json.at("outputs")[0].at("mean"), 1.5);
  EXPECT_THAT(valuesOf(saved("new/out/arg0.npy")), ElementsAre(0, 1, 2, 3));
}

TEST_F(Commands, ReplayTakesFilesAndSavesTensorsAsTheyWentIn) {
  const std::string doubles = R"(func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
  %y = linalg.add ins(%x, %x : tensor<?xi32>, tensor<?xi32>) outs(%x : tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
})";
  EXPECT_THAT(report(doubles, 2, "error").value("reason", ""), HasSubstr("--arg 0=64xi32"));
  report(doubles, 0, "ok", {"--arg", "0=@" + npyPath("vector"), "--output", folder.path()});
  EXPECT_THAT(valuesOf(saved("arg0.npy")), ElementsAre(0, 1, 2));
  EXPECT_THAT(valuesOf(saved("result0.npy")), ElementsAre(0, 2, 4));
}

TEST_F(Commands, ReplayReportsAFault) {
  const Json json = report(kernelModule("%next = arith.addi %x, %c1 : index\n"
                                        "memref.store %value, %out[%next] : memref<4xi32>"),
                           1, "fault");
  EXPECT_THAT(json.value("reason", ""), HasSubstr("entry_kernel"));
  EXPECT_EQ(json.at("device"), "cpu");
}

TEST_F(Commands, ReplayShowsWhatARacyProgramPrintsAndStillReportsTheRace) {
  const Json json = report(R"(func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)
      threads(%x, %y, %z) in (%g = %c64, %h = %c1, %i = %c1)
      workgroup(%words : memref<64xindex, #gpu.address_space<workgroup>>) {
    memref.store %x, %words[%x] : memref<64xindex, #gpu.address_space<workgroup>>
    %other = arith.xori %x, %c32 : index
    %seen = memref.load %words[%other] : memref<64xindex, #gpu.address_space<workgroup>>
    %chosen = arith.cmpi eq, %x, %c1 : index
    scf.if %chosen {
      gpu.printf "seen %d\n", %seen : index
    }
    gpu.terminator
  }
  return
})",
                           1, "fault");
  EXPECT_THAT(json.value("reason", ""), HasSubstr("shared-memory race"));
  EXPECT_EQ(json.at("printed"), "seen 33\n");
  EXPECT_THAT(json.at("caveats").dump(), HasSubstr("lockstep"));
}

TEST_F(Commands, ReplayEndsAKernelThatNeverDoes) {
  const Json json = report(kernelModule(R"(scf.while : () -> () {
        %seen = memref.atomic_rmw addi %value, %out[%c1] : (i32, memref<4xi32>) -> i32
        %true = arith.constant true
        scf.condition(%true)
      } do {
        scf.yield
      })"),
                           1, "timeout", {"--timeout", "0.3"});
  EXPECT_EQ(json.at("device"), "cpu");
}

TEST_F(Commands, ReplayNamesWhatItCannotCompile) {
  const Json json = report(kernelModule("mystery.op %x"), 3, "unsupported");
  EXPECT_THAT(json.value("reason", ""), HasSubstr("mystery"));
  EXPECT_EQ(json.at("device"), nullptr);
  EXPECT_EQ(json.at("fidelity"), nullptr);
  EXPECT_EQ(json.at("launches"), Json::array());
}

TEST_F(Commands, ReplayNeverFallsBackFromAMissingGpu) {
  if (doctor().at("defaultDevice") == "cuda")
    GTEST_SKIP() << "this machine has a GPU";
  const Finished finished = run("replay", kernelModule(storesItsId), {"--device=cuda", "--json"});
  EXPECT_EQ(finished.status, 4);
  EXPECT_EQ(Json::parse(finished.out).at("status"), "error");
}

TEST_F(Commands, ReplayRefusesBadUsage) {
  for (const char *option : {"--arg=7", "--arg=1=0", "--arg=0=5xi32", "--timeout=0", "--seed=x",
                             "--seed=-1", "--device=tpu", "--arch=gfx90a", "--entry=absent"}) {
    const Finished finished = run("replay", kernelModule(storesItsId), {option});
    EXPECT_EQ(finished.status, 2) << option;
    EXPECT_NE(finished.err, "") << option;
  }
  EXPECT_EQ(runIrscope({"replay", sourcePath("sample_dumps/staged.log"), "16"}).status, 2);
}

TEST_F(Commands, ReplayLabelsEmulationAndFoldsRepeatedLaunches) {
  std::string module = kernelModule(storesItsId);
  module.insert(module.find("gpu.launch"), "affine.for %i = 0 to 50 {\n");
  module.insert(module.find("return"), "}\n");
  const Finished finished = run("replay", module, {"--device", "cpu"});
  EXPECT_THAT(finished.out, AllOf(HasSubstr("cpu (PTX emulator"), HasSubstr("not GPU time"),
                                  HasSubstr("4xi32, min 0, max 3"), HasSubstr("in 50 launches")));
}

TEST_F(Commands, PtxPrintsTheKernelsOrTheHost) {
  const std::string module = kernelModule(storesItsId);
  EXPECT_THAT(run("ptx", module, {"--arch", "sm_86"}).out,
              AllOf(HasSubstr(".target sm_86"), HasSubstr(".entry entry_kernel")));
  EXPECT_THAT(run("ptx", module, {"--host"}).out, HasSubstr("mgpuLaunchKernel"));
  EXPECT_EQ(run("ptx", module, {"--module", "absent"}).status, 2);
  EXPECT_EQ(run("ptx", kernelModule("mystery.op %x"), {}).status, 3);

  const Finished listed =
      runIrscope({"ptx", sourcePath("sample_dumps/matmul.log"), "10", "--json"});
  EXPECT_EQ(Json::parse(listed.out).at("modules").size(), 2);
}

TEST_F(Commands, DoctorFindsTheEmulator) {
  const Finished finished = runIrscope({"doctor"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("PTX emulator"));
  EXPECT_THAT(doctor().value("llvm", ""), testing::StartsWith("22."));
  EXPECT_EQ(std::ranges::count(doctor().at("olderMlir").get<std::vector<int>>(), 16) == 1,
            isInstalled("mlir-opt-16"));
}

} // namespace
} // namespace irscope::test
