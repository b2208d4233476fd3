#include "replay/bisect/Bisect.h"
#include "core/support/Files.h"
#include "tests/replay/bisect/SmallLogs.h"
#include "tests/replay/driver/KernelLogs.h"

namespace irscope::test {
namespace {

using testing::Not;

const std::string tilingLog = sourcePath("sample_dumps/tiling-bug.log");

TEST_F(Bisect, NamesTheTilingPassWithNoOptionsAndThenFromTheCache) {
  const Finished text = runIrscope({"bisect", tilingLog});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.out, AllOf(testing::StartsWith("Culprit: Stage 2, scf-parallel-loop-tiling,"),
                              HasSubstr("1 of 10 elements differs, 1 never written"),
                              HasSubstr("arg0[6] is still"), HasSubstr("+      scf.if"),
                              HasSubstr("Unchecked\n  Stage 1: canonicalize")));
  const Answer first(tilingLog, {});
  const Answer again(tilingLog, {});
  EXPECT_EQ(again.verdict(), "culprit 2");
  EXPECT_EQ(again.report.at("runCount"), 0);
  EXPECT_EQ(again.report.at("stages"), first.report.at("stages"));
  EXPECT_GT(Answer(tilingLog, {"--to=2", "--seed=1"}).report.at("runCount"), 0);
  EXPECT_EQ(Answer(tilingLog, {"--from=2", "--to=4"}).verdict(), "agree");
}

TEST_F(Bisect, GivesARangeWhereStagesCannotRun) {
  const Answer answer = of({storing(1), storing(1), unreadable(0), unreadable(1), storing(2)});
  EXPECT_EQ(answer.verdict(), "culprit 3-5");
  EXPECT_THAT(answer.statuses(), ElementsAre("ok", "ok", "unsupported", "unsupported", "differs"));
}

TEST_F(Bisect, ADisagreementThatHealsIsPassing) {
  const Answer answer = of({storing(1), storing(2), storing(2), storing(1, 1)}, {"--from=1"});
  EXPECT_EQ(answer.verdict(), "agree");
  EXPECT_EQ(answer.status, 0);
  EXPECT_EQ(answer.report.at("passing").dump(), R"([{"first":2,"last":3}])");
}

TEST_F(Bisect, IsInconclusiveWithNothingToCompare) {
  const std::string mute = "func.func @f() {\n  %unused = arith.constant 1 : i32\n  return\n}";
  for (const Answer &answer :
       {of({storing(1)}), of({storing(1), storing(1), unreadable(0)}),
        of({unreadable(0), unreadable(1)}), of({mute, "func.func @f() {\n  return\n}"})}) {
    EXPECT_EQ(answer.verdict(), "inconclusive") << answer.summary();
    EXPECT_EQ(answer.status, 3);
  }
}

TEST_F(Bisect, TheInputOrExpectedValuesCheckTheFirstPass) {
  const std::vector dumps{inModule(storing(2)), inModule(storing(2, 1))};
  EXPECT_THAT(of(dumps).notes(), Contains(HasSubstr("went unchecked")));
  const std::string input = "--input=" + folder.write("in.mlir", storing(1)).string();
  EXPECT_EQ(of(dumps, {input}).verdict(), "culprit 1");
  EXPECT_EQ(of(dumps, {expecting(1)}).verdict(), "culprit 1");
  EXPECT_EQ(of(dumps, {expecting(2)}).verdict(), "agree");
  EXPECT_THAT(of(dumps, {input, expecting(3)}).summary(), HasSubstr("Even the compiler's input"));
}

TEST_F(Bisect, InALogOfBeforeDumpsTheEarlierHeaderIsToBlame) {
  const Answer answer =
      ofLog(dump("Before", "a", inModule(storing(1))) + dump("Before", "b", inModule(storing(2))) +
            dump("Before", "c", inModule(storing(2, 1))));
  EXPECT_EQ(answer.verdict(), "culprit 1");
}

TEST_F(Bisect, TellsAWrapperFromThePassesThatItRuns) {
  const auto inlining = [&](int before, int after) {
    return ofLog(dump("Before", "inline", inModule(storing(1))) +
                 dump("Before", "canonicalize", storing(before, 1)) +
                 dump("After", "canonicalize", storing(after, 2)) +
                 dump("After", "inline", inModule(storing(after, 2))));
  };
  const Answer nested = inlining(1, 2);
  EXPECT_THAT(nested.summary(), HasSubstr("Stage 1, canonicalize, within inline (stage 2)"));
  EXPECT_EQ(nested.report.at("culprit").at("wrapper").at("index"), 2);
  EXPECT_EQ(inlining(2, 2).verdict(), "culprit 2");
  EXPECT_THAT(ofLog(dump("After", "cse", inModule(storing(1))) +
                    dump("After", "canonicalize", storing(2)) +
                    dump("After", "inline", inModule(storing(2))))
                  .summary(),
              HasSubstr("probably within inline (stage 3)"));
}

TEST_F(Bisect, DoesNotBlameAPassWhoseInputIsWrong) {
  const auto pass = [](int value) {
    return dump("Before", "cse", inModule(storing(value))) +
           dump("After", "cse", inModule(storing(value)));
  };
  const Answer answer = ofLog(pass(1) + pass(2));
  EXPECT_EQ(answer.verdict(), "culprit 1-2");
  EXPECT_THAT(answer.summary(), HasSubstr("does not show"));
}

TEST_F(Bisect, ChecksEachEntry) {
  const std::vector dumps{storing(1), storing(1, 1), storing(5, 0, "g"), storing(6, 0, "g")};
  const Answer both = of(dumps);
  EXPECT_EQ(both.verdict(), "culprit 4");
  EXPECT_EQ(both.report.at("entry"), "g");
  EXPECT_EQ(both.report.at("entries").at(1).at("outcome"), "partial");
  EXPECT_EQ(of(dumps, {"--entry=f"}).verdict(), "partial");
  EXPECT_EQ(of(dumps, {"--entry=h"}).status, 2);
}

TEST_F(Bisect, AnEntryThatArisesDuringAPassingFaultDoesNotBlameTheHealing) {
  const auto both = [](int value, int filler) {
    return inModule(storing(value, filler) + '\n' + storing(value, filler, "part"));
  };
  EXPECT_EQ(of({inModule(storing(1)), both(2, 0), both(1, 1), both(1, 2)}, {"--from=1"}).verdict(),
            "agree");
}

TEST_F(Bisect, ValuesForOneEntryNeitherSpareNorBlameAnother) {
  const std::string dynamic = "func.func @any(%out: memref<?xi32>) {\n  return\n}";
  const std::vector dumps{dynamic, storing(1), storing(2)};
  const Answer answer = of(dumps, {"--arg=0=4xi32"});
  EXPECT_EQ(answer.verdict(), "culprit 3");
  EXPECT_THAT(answer.notes(), Contains(HasSubstr("It ran without --arg")));
  EXPECT_EQ(of(dumps, {"--arg=0=4xf32"}).status, 2);

  const Answer unclear =
      of({storing(1), storing(5, 0, "g"), storing(1, 1), storing(5, 1, "g")}, {expecting(1)});
  EXPECT_EQ(unclear.status, 2);
  EXPECT_THAT(unclear.summary(), HasSubstr("choose one with --entry: f, g"));
}

TEST_F(Bisect, LooksBehindNansAndDoesNotTakeThemForAgreement) {
  // With inputs of both signs, one of the 32 roots is sure to be NaN, and so is their sum.
  const auto sumOfRoots = [](const char *start) {
    return fmt::format(R"(func.func @f(%in: memref<32xf32>) -> f32 {{
  %start = arith.constant {} : f32
  %total = affine.for %i = 0 to 32 iter_args(%sum = %start) -> f32 {{
    %x = affine.load %in[%i] : memref<32xf32>
    %root = math.sqrt %x : f32
    %next = arith.addf %sum, %root : f32
    affine.yield %next : f32
  }}
  return %total : f32
}})",
                       start);
  };
  const std::vector dumps{sumOfRoots("0.0"), sumOfRoots("1.0")};
  const Answer answer = of(dumps);
  EXPECT_EQ(answer.verdict(), "culprit 2");
  EXPECT_THAT(answer.report["culprit"]["arguments"], Contains("0=32xf32=0..1"));

  const Answer blind = of(dumps, {"--arg=0=32xf32=-1..1"});
  EXPECT_EQ(blind.verdict(), "inconclusive");
  EXPECT_THAT(blind.summary(), HasSubstr("All that @f writes is NaN"));
}

TEST_F(Bisect, AFileOfIrHasNoPassThatWentUnchecked) {
  const Answer answer(folder.write("f.mlir", storing(1)), {});
  EXPECT_EQ(answer.verdict(), "inconclusive");
  EXPECT_THAT(answer.notes(), testing::IsEmpty());
}

TEST_F(Bisect, AnEntryOfALaterCompilationIsNotCalledMissing) {
  const std::string other = "module @other {\nfunc.func @g(%out: memref<i32>) {\n"
                            "  \"toy.store\"(%out) : (memref<i32>) -> ()\n  return\n}\n}";
  const Answer answer = ofLog(dump("After", "cse", "module @one {\n" + storing(1) + "\n}") +
                                  dump("After", "cse", other),
                              {"--entry=g"});
  EXPECT_EQ(answer.verdict(), "inconclusive");
  EXPECT_THAT(answer.summary(), HasSubstr("toy.store"));
}

TEST_F(Bisect, ListsTheStagesAroundMachineIrInOneRow) {
  const std::string source = folder.write("two.c", "int f(int x) { return x * 3; }\n"
                                                   "int g(int x) { return x + 4; }\n");
  const Finished clang =
      runProgram({"clang-22", "-O0", "-S", "-o-", "-mllvm", "-print-after-all", source});
  const Finished text = runIrscope({"bisect", folder.write("two.log", clang.err), "--entry=g"});
  EXPECT_THAT(text.out,
              testing::ContainsRegex("\n2-[0-9]+ +ok [^\n]*\n[^\n]* unsupported [^\n]*\n\n"));
  EXPECT_THAT(text.out, Not(HasSubstr("earlier")));
}

TEST_F(Bisect, ReportsResultsThatVary) {
  // It runs another job in the place of every other one that has a certain constant.
  ASSERT_EQ(runIrscope({"bundle", folder.write("other.mlir", storing(654321)), "1", "-o",
                        folder / "other.job"})
                .status,
            0);
  const std::string script = folder.write("runner", R"sh(
        cd "$(dirname "$0")"; job=job$$; cat >$job
        if grep -aq 123456 $job && ! rmdir turn 2>/dev/null; then
          mkdir turn; job=other.job
        fi
        exec "$@" <$job)sh");
  const std::string runner = fmt::format("sh {} {}", script, buildPath("bin/irscope-run").string());
  const std::string sum = R"(func.func @f(%out: memref<i32>) {
  %a = arith.constant 123455 : i32
  %old = memref.load %out[] : memref<i32>
  %b = arith.addi %a, %old : i32
  memref.store %b, %out[] : memref<i32>
  return
})";
  const std::vector<std::string> options{"--runner", runner, "--arg=0=i32=1"};
  const Answer later = of({sum, storing(123456)}, options);
  EXPECT_EQ(later.verdict(), "culprit 2");
  EXPECT_THAT(later.statuses(), ElementsAre("ok", "varies"));
  const Answer atOnce = of({storing(123456), sum}, options);
  EXPECT_EQ(atOnce.verdict(), "inconclusive");
  EXPECT_THAT(atOnce.summary(), HasSubstr("vary already at stage 1"));
}

TEST_F(Bisect, WhatOnlyTheReplaysOwnMappingBreaksIsNotLaidOnAPass) {
  // Each iteration reads what the one before wrote, so the results depend on their order.
  const auto shifting = [](const std::string &loop) {
    return R"(func.func @f(%x: memref<9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  )" + loop +
           R"( {
    %value = memref.load %x[%i] : memref<9xf32>
    %next = arith.addi %i, %c1 : index
    memref.store %value, %x[%next] : memref<9xf32>
  }
  return
})";
  };
  const std::string parallel = shifting("scf.parallel (%i) = (%c0) to (%c8) step (%c1)");
  const std::string serial = shifting("scf.for %i = %c0 to %c8 step %c1");
  const Answer lowered = fromInput({parallel, serial});
  EXPECT_EQ(lowered.verdict(), "agree");
  EXPECT_THAT(lowered.notes(), Contains(HasSubstr("run with their loops in order")));
  const Answer parallelized = of({serial, parallel});
  EXPECT_EQ(parallelized.verdict(), "culprit 2");
  EXPECT_THAT(parallelized.notes(),
              Contains(HasSubstr("right when its parallel loops run in order")));
}

TEST_F(Bisect, PoisonThatOnlyAKernelShowsIsNotCalledARace) {
  const auto rounding = [](const std::string &operations) {
    return fmt::format(R"(func.func @f(%x: memref<8xf32>) {{
  affine.for %i = 0 to 8 {{
    %value = affine.load %x[%i] : memref<8xf32>
    {}
    affine.store %whole, %x[%i] : memref<8xf32>
  }}
  return
}})",
                       operations);
  };
  const std::string exact = rounding("%whole = math.trunc %value : f32");
  const std::string throughInteger = rounding(R"(%integer = arith.fptosi %value : f32 to i64
    %back = arith.sitofp %integer : i64 to f32
    %whole = math.copysign %back, %value : f32)");
  const Answer answer = fromInput({exact, throughInteger}, {"--arg=0=8xf32=1e30"});
  EXPECT_EQ(answer.verdict(), "culprit 1");
  EXPECT_THAT(answer.notes(), testing::Not(Contains(HasSubstr("run in order"))));
}

TEST_F(Bisect, AFirstBeforeDumpThatCannotRunIsNotCalledUnseen) {
  const std::string opaque = "func.func @f(%out: memref<i32>) {\n"
                             "  \"toy.store\"(%out) : (memref<i32>) -> ()\n  return\n}";
  const Answer answer = ofLog(dump("Before", "lower", inModule(opaque)) +
                              dump("After", "lower", inModule(storing(1))));
  EXPECT_THAT(answer.unchecked(), ElementsAre("1 cannot-run"));
}

std::string summing(const std::string &type, bool backwards, const std::string &factor = "1.0") {
  return fmt::format(R"(func.func @f(%x: memref<16x256x{0}>, %out: memref<16x{0}>) {{
  %zero = arith.constant 0.0 : {0}
  %factor = arith.constant {2} : {0}
  affine.for %row = 0 to 16 {{
    %total = affine.for %i = 0 to 256 iter_args(%sum = %zero) -> {0} {{
      %term = affine.load %x[%row, {1}] : memref<16x256x{0}>
      %next = arith.addf %sum, %term : {0}
      affine.yield %next : {0}
    }}
    %scaled = arith.mulf %total, %factor : {0}
    affine.store %scaled, %out[%row] : memref<16x{0}>
  }}
  return
}})",
                     type, backwards ? "255 - %i" : "%i", factor);
}

TEST_F(Bisect, AllowsTheRoundingThatALongSumGathersUnlessToldOtherwise) {
  const std::vector reordered{summing("f16", false), summing("f16", true)};
  const Answer lenient = fromInput(reordered);
  EXPECT_EQ(lenient.verdict(), "agree");
  EXPECT_THAT(lenient.notes(), Contains(HasSubstr("inputs or sums by one ULP")));
  EXPECT_EQ(of(reordered, {"--ulps=0"}).verdict(), "culprit 2");
  EXPECT_EQ(of({summing("f16", false), summing("f16", true, "1.1")}).verdict(), "culprit 2");

  const std::vector scaled{summing("f32", false), summing("f32", false, "1.0002")};
  EXPECT_EQ(of(scaled).verdict(), "culprit 2");
  EXPECT_EQ(fromInput(scaled, {"--rtol=1e-3"}).verdict(), "agree");
}

TEST_F(Bisect, ByTimeNamesThePassThatAddsWork) {
  const auto storingTimes = [](int count, int filler) {
    return kernelModule(fmt::format(R"(%unused = arith.constant {} : i32
      affine.for %round = 0 to {} {{
        %old = memref.atomic_rmw maxs %value, %out[%x] : (i32, memref<4xi32>) -> i32
      }})",
                                    filler, count));
  };
  const Answer answer =
      of({storingTimes(2, 0), storingTimes(2, 1), storingTimes(50, 1)}, {"--by=time"});
  EXPECT_EQ(answer.verdict(), "culprit 3");
  EXPECT_THAT(answer.summary(), AllOf(HasSubstr("emulated"), Not(HasSubstr("GPU time"))));
  const nlohmann::json cost = answer.report.at("stages").at(2).at("cost");
  EXPECT_EQ(cost.at("globalAccesses"), 4 * 50);
  EXPECT_EQ(cost.at("sharedAccesses"), 0);
  EXPECT_TRUE(cost.at("milliseconds").is_null());
  EXPECT_EQ(of({storingTimes(50, 1), storingTimes(2, 1)}, {"--by=time", "--from=1"}).verdict(),
            "agree");
}

TEST_F(Bisect, RefusesBadUsageAndAMissingRunner) {
  const std::vector dumps{storing(1), storing(2)};
  for (const std::string &option :
       {std::string("--rtol=-1"), std::string("--ulps=0.5"), std::string("--expect=arg0"),
        std::string("--from=9"), std::string("--arg=7=1"), "--expect=arg0=@" + npyPath("vector"),
        "--expect=result0=@" + npyPath("scalar")})
    EXPECT_EQ(of(dumps, {option}).status, 2) << option;
  EXPECT_EQ(of(dumps, {"--runner=false"}).status, 4);
}

TEST_F(Bisect, TellsEachStageAsItGoesAndCanBeStopped) {
  const auto trace = must(openTrace(tilingLog, {}));
  std::stop_source source;
  BisectRequest request{.replay = requestFor(0)};
  request.replay.compile.stop = source.get_token();
  std::map<int, StageStatus> told;
  request.onStage = [&](const std::string &, const StageCheck &stage) {
    told[stage.index] = stage.status;
    if (stage.index == 2)
      source.request_stop();
  };
  EXPECT_EQ(mustFail(bisect(*trace, request)).kind, ErrorKind::Cancelled);
  EXPECT_EQ(told.at(1), StageStatus::Ok);
  EXPECT_EQ(told.at(2), StageStatus::Differs);
}

TEST_F(Bisect, TellsTheTimeLeft) {
  const auto trace = must(openTrace(tilingLog, {}));
  BisectRequest request{.replay = requestFor(0), .searchSeconds = 0};
  std::vector<double> told;
  request.onTimeLeft = [&](double seconds) { told.push_back(seconds); };
  must(bisect(*trace, request));
  EXPECT_THAT(told, testing::Contains(testing::Gt(0)));
  EXPECT_EQ(told.back(), 0);
}

TEST_F(Bisect, CtrlCEndsItAndItsChildren) {
  // The child interrupts irscope alone, and would then wait for long.
  const std::string runner = "sh " + folder
                                         .write("runner", R"sh(
    echo $$ >"$0.pid"; kill -INT $PPID; exec sleep 600)sh")
                                         .string();
  for (std::vector<std::string> command :
       {std::vector<std::string>{"bisect", tilingLog}, {"replay", tilingLog, "1"}}) {
    command.insert(command.end(), {"--runner", runner});
    const Finished finished = runIrscope(command);
    EXPECT_EQ(finished.status, 130);
    EXPECT_EQ(finished.out + finished.err, "irscope: stopped\n");
    EXPECT_FALSE(std::filesystem::exists(
        fmt::format("/proc/{}", std::stoi(must(readFile(folder / "runner.pid"))))));
  }
}

} // namespace
} // namespace irscope::test
