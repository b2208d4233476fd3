// The ways in which a user puts other code in the place of a stage, or picks a part of it.

#include "tests/replay/driver/Direct.h"
#include "tests/replay/driver/KernelLogs.h"

#include <nlohmann/json.hpp>

namespace irscope::test {
namespace {

using Json = nlohmann::json;

class StandIns : public testing::Test {
protected:
  Json replay(const std::string &log, int stage, int exitStatus, std::vector<std::string> options) {
    options.insert(options.begin(),
                   {"replay", log, std::to_string(stage), "--json", "--device=cpu"});
    const Finished finished = runIrscope(options);
    EXPECT_EQ(finished.status, exitStatus) << finished.out << finished.err;
    return Json::parse(finished.out);
  }

  /// The option for a copy of what `show` prints, with the first `from` replaced.
  std::string edit(std::vector<std::string> show, const std::string &from, const std::string &to) {
    show.insert(show.begin(), "show");
    std::string text = runIrscope(show).out;
    return "--edit=" +
           folder.write("edited", text.replace(text.find(from), from.size(), to)).string();
  }

  ScratchFolder folder;
};

TEST_F(StandIns, AnEditedFunctionRunsAmongTheGlobalsThatItsDumpLacks) {
  // Stage 4 shows @entry alone, and its weights are a global.
  const std::string log = sourcePath("sample_dumps/hostmix.log");
  const Json same = replay(log, 4, 0, {edit({log, "4"}, "arith.mulf", "arith.mulf")});
  EXPECT_EQ(same.at("comparison").at("outcome"), "identical");

  for (const std::vector<std::string> &show :
       {std::vector<std::string>{log, "4"}, {log, "4", "--whole"}}) {
    const Json changed =
        replay(log, 4, 1, {"--arg=0=8xf32=1", edit(show, "arith.divf", "arith.mulf")});
    EXPECT_EQ(changed.at("status"), "ok");
    EXPECT_EQ(changed.at("outputs")[0].at("max"), 8 * 36);
    EXPECT_EQ(changed.at("comparison").at("outcome"), "different");
    EXPECT_EQ(changed.at("comparison").at("outputs")[0].at("differing"), 8);
  }
  EXPECT_EQ(replay(log, 4, 3, {edit({log, "4"}, "arith.mulf", "typo")}).at("comparison"), nullptr);
  replay(log, 4, 2, {"--edit", folder / "absent"});
}

TEST_F(StandIns, AnEditThatMendsAFaultHasNothingToAgreeWith) {
  const std::string log =
      folder.write("log", logOf({kernelModule("memref.store %value, %out[%c4] : memref<4xi32>")}));
  const Json comparison =
      replay(log, 1, 3, {edit({log, "1"}, "%out[%c4]", "%out[%x]")}).at("comparison");
  EXPECT_EQ(comparison.at("outcome"), "inconclusive");
  EXPECT_THAT(comparison.value("reason", ""), HasSubstr("fault"));
}

TEST_F(StandIns, AUsersCommandTranslatesAPrivateDialect) {
  const std::string log = folder.write("log", logOf({R"(func.func @f(%x: i32) -> i32 {
  %y = toy.add %x, %x : i32
  return %y : i32
})"}));
  replay(log, 1, 3, {});
  const Json ran =
      replay(log, 1, 0, {"--arg=0=21", "--front-end", "sed -e 's/toy.add /arith.addi /'"});
  EXPECT_EQ(ran.at("outputs")[0].at("max"), 42);
  EXPECT_THAT(
      replay(log, 1, 3, {"--front-end", "sh -c 'echo too early >&2; exit 1'"}).value("reason", ""),
      HasSubstr("too early"));
  replay(log, 1, 4, {"--front-end", "no-such-compiler"});
  replay(log, 1, 2, {"--front-end", "$(echo cat)"});
}

TEST_F(StandIns, ALaunchedKernelOrACalleeRunsByName) {
  const std::string log = sourcePath("sample_dumps/staged.log");
  EXPECT_EQ(replay(log, 2, 0, {"--entry=twice", "--arg=0=4"}).at("outputs")[0].at("max"), 8);
  const Json kernel = replay(log, 2, 0, {"--entry=entry_kernel", "--arg=0=64xf32=1"});
  EXPECT_EQ(kernel.at("launches")[0].at("block"), Json({64, 1, 1}));
  EXPECT_EQ(kernel.at("outputs")[1].at("max"), 128);
  for (const char *option :
       {"--grid=0", "--grid=1,1,1,1", "--block=8,", "--block=-1", "--shared-bytes=x"})
    replay(log, 2, 2, {option});
}

/// Two kernels, compiled once for each element type into one log.
std::string clangLog(std::initializer_list<std::string> types) {
  std::string log;
  for (const std::string &type : types)
    log += runProgram({"clang++-22", "-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib",
                       "-w", "-O1", "-S", "-emit-llvm", "-o-", "-DT=" + type, "-mllvm",
                       "-print-after-all", "-"},
                      R"(extern "C" __attribute__((global)) void put(T *out, T x) { *out = x + 41; }
                         namespace my { __attribute__((global)) void zero(int *out) { *out = 0; } })")
               .err;
  return log;
}

/// The number of the last stage that shows `put` alone.
int lastStageOfPut(const std::string &log) {
  int last = 0;
  const auto trace = must(openTrace(log));
  for (const Stage &stage : trace->stages())
    if (stage.symbol == "put")
      last = stage.index;
  return last;
}

TEST_F(StandIns, AnEditedKernelOfAnLlvmLogTakesItsPlace) {
  const std::string log = folder.write("log", clangLog({"int"}));
  const int stage = lastStageOfPut(log);
  const Json changed = replay(log, stage, 1,
                              {"--entry=put", "--arg=0=1xi32", "--arg=1=1",
                               edit({log, std::to_string(stage)}, ", 41", ", 50")});
  EXPECT_EQ(changed.at("comparison").at("reason"), "arg0[0] is 51, not 42");
  EXPECT_EQ(replay(log, stage, 0, {"--entry=zero", "--arg=0=1xi32=5"}).at("outputs")[0].at("max"),
            0);
  EXPECT_THAT(runIrscope({"ptx", log, std::to_string(stage)}).out,
              AllOf(HasSubstr(".entry put"), HasSubstr(".entry _ZN2my4zeroEPi")));
}

TEST_F(StandIns, AnEntryHasTheSignatureOfItsOwnCompilation) {
  const std::string log = folder.write("log", clangLog({"int", "float"}));
  const Json ran =
      replay(log, lastStageOfPut(log), 0, {"--entry=put", "--arg=0=1xf32", "--arg=1=0.5"});
  EXPECT_EQ(ran.at("outputs")[0].at("max"), 41.5);
}

TEST_F(StandIns, APointerMayBeNull) {
  const std::string log = folder.write("log", logOf({R"(llvm.func @f(%p: !llvm.ptr) -> i64 {
  %n = llvm.ptrtoint %p : !llvm.ptr to i64
  llvm.return %n : i64
})"}));
  EXPECT_EQ(replay(log, 1, 0, {"--arg=0=null"}).at("outputs")[0].at("max"), 0);
}

} // namespace
} // namespace irscope::test
