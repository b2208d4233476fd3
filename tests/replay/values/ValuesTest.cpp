// Stages of upstream MLIR and of LLVM IR, and the command.

#include "actions/replay/ValueWords.h"
#include "replay/bundle/Npy.h"
#include "tests/replay/values/ProbedStage.h"
#include "tests/support/Process.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>

namespace irscope::test {
namespace {

using nlohmann::json;
using Values = ProbedStage;

constexpr const char *onTensors = R"(
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @f(%x: tensor<?x3xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %n = tensor.dim %x, %c0 : tensor<?x3xi32>
  %empty = tensor.empty(%n) : tensor<?xi32>
  %start = linalg.fill ins(%seven : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %sums = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]} ins(%x : tensor<?x3xi32>) outs(%start : tensor<?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %square = arith.muli %in, %in : i32
    %sum = arith.addi %out, %square : i32
    linalg.yield %sum : i32
  } -> tensor<?xi32>
  return %sums : tensor<?xi32>
}
)";

TEST_F(Values, OfTensorsAndWithinALinalgBody) {
  open("a.mlir", onTensors, {{0, "300x3xi32=-9..9"}});
  const Numbers x = input(0);
  Numbers partial;
  Numbers sums;
  for (size_t i = 0; i < 300; ++i) {
    double sum = 7;
    for (size_t j = 0; j < 3; ++j)
      partial.push_back(sum += x[(i * 3) + j] * x[(i * 3) + j]);
    sums.push_back(sum);
  }
  // The replay spreads the rows over two blocks.
  EXPECT_EQ(numbersOn("%sum ="), partial);
  const Array result = valuesOn("%sums =").front().stacked();
  EXPECT_THAT(result.shape, ElementsAre(1, 300));
  EXPECT_EQ(valuesOf(result), sums);
  // Its buffer is overwritten in place.
  EXPECT_EQ(numbersOn("%start ="), Numbers(300, 7));
  const std::vector<ValueHistory> arguments = valuesOn("^bb0");
  ASSERT_EQ(arguments.size(), 2);
  EXPECT_EQ(arguments[1].name(), "%out");
  EXPECT_EQ(valuesOf(arguments[0].stacked()), x);

  const ValueHistory one = valuesOn("%sum =", {.block = Dim3{1, 0, 0}, .thread = Dim3{2, 0, 0}})[0];
  EXPECT_EQ(valuesOf(one.stacked()), Numbers(&partial[258 * 3], &partial[259 * 3]));
  EXPECT_THAT(describePlace(one, one.placeAt(2)), ElementsAre("2", "1,0,0", "2,0,0", "2"));
  EXPECT_EQ(valuesOf(valuesOn("%sum =", {.launch = 2})[0].stacked()), partial);
  EXPECT_THAT(parseProbeFilter("0", "", "").error(), failsAs(ErrorKind::BadInput, "from 1"));
}

constexpr const char *onBuffers = R"(
func.func @f(%m: memref<2x4xf16>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %half = arith.constant 0.5 : f16
  %r:2 = scf.for %i = %c1 to %c3 step %c1 iter_args(%a = %c0, %b = %half) -> (index, f16) {
    %part = memref.subview %m[0, %i] [2, %i] [1, 1] : memref<2x4xf16> to memref<2x?xf16, strided<[4, 1], offset: ?>>
    linalg.fill ins(%b : f16) outs(%part : memref<2x?xf16, strided<[4, 1], offset: ?>>)
    %less = arith.subi %a, %i : index
    %twice = arith.addf %b, %b : f16
    scf.yield %less, %twice : index, f16
  }
  %v = vector.transfer_read %m[%c0, %c1], %half : memref<2x4xf16>, vector<2x3xf16>
  %mask = vector.create_mask %c1, %c3 : vector<2x4xi1>
  %beyond = memref.reinterpret_cast %m to offset: [6], sizes: [4], strides: [1] : memref<2x4xf16> to memref<4xf16, strided<[1], offset: 6>>
  %never = arith.cmpi eq, %n, %c3 : index
  scf.if %never {
    %unused = arith.addi %n, %n : index
  }
  memref.store %r#1, %m[%c0, %n] : memref<2x4xf16>
  return
}
)";

TEST_F(Values, OfLoopsViewsVectorsAndStores) {
  open("a.mlir", onBuffers, {{0, "2x4xf16=9"}, {1, "0"}});
  std::map<std::string, Numbers> loop;
  for (const ValueHistory &history : valuesOn("scf.for"))
    loop[history.name()] = valuesOf(history.stacked());
  EXPECT_EQ(loop,
            (std::map<std::string, Numbers>{
                {"%r#0", {-3}}, {"%r#1", {2}}, {"%i", {1, 2}}, {"%a", {0, -1}}, {"%b", {0.5, 1}}}));

  const ValueHistory filled = valuesOn("linalg.fill").front();
  EXPECT_FALSE(filled.isRegular());
  EXPECT_EQ(describeSample(filled, filled.at(0), {}, 8), "[[0.5],\n [0.5]]");
  EXPECT_EQ(describeSample(filled, filled.at(1), {}, 8), "[[1, 1],\n [1, 1]]");
  EXPECT_THAT(numbersOn("%v ="), ElementsAre(0.5, 1, 1, 0.5, 1, 1));
  EXPECT_THAT(numbersOn("%mask ="), ElementsAre(1, 1, 1, 0, 0, 0, 0, 0));
  EXPECT_THAT(numbersOn("memref.store"), ElementsAre(2));
  EXPECT_EQ(valuesOn("%unused").front().count(), 0);
  const ValueHistory beyond = valuesOn("%beyond").front();
  EXPECT_EQ(describeSample(beyond, beyond.at(0), {}, 8), "[1, 1, ?, ?]");
}

TEST_F(Values, OfMemoryThatOnlyKernelsMayTouch) {
  open("a.mlir", R"(
func.func @f(%x: memref<5xf32>) {
  %copy = gpu.alloc () : memref<5xf32>
  gpu.memcpy %copy, %x : memref<5xf32>, memref<5xf32>
  return
}
)");
  EXPECT_EQ(numbersOn("gpu.memcpy"), input(0));
}

TEST_F(Values, ALineWithoutOneSaysSo) {
  open("a.mlir", onBuffers, {{1, "0"}});
  EXPECT_THAT(mustFail(ask("  }")), failsAs(ErrorKind::BadInput, "no operation begins"));
  EXPECT_THAT(mustFail(ask("return")), failsAs(ErrorKind::BadInput, "`func.return` has no value"));
  EXPECT_THAT(mustFail(findValues(*trace, {{request, 999}})),
              failsAs(ErrorKind::BadInput, "there is no line 999"));
  EXPECT_THAT(mustFail(findValues(*trace, {{request, lineOf("scf.for")}, "%q"})),
              failsAs(ErrorKind::BadInput, "it has: %r#0, %r#1, %i, %a, %b"));
}

TEST_F(Values, AFaultKeepsThoseBeforeIt) {
  open("a.mlir", onBuffers, {{1, "99"}});
  const Answer<ValuesReport> answer = must(ask("%twice"));
  EXPECT_EQ(answer.status, Status::Finding);
  EXPECT_THAT(valuesOf(answer.value.observed.values[0].stacked()), ElementsAre(1, 2));
}

TEST_F(Values, PastTheLimitOnMemoryAreCountedAndNotKept) {
  open("a.mlir", onTensors, {{0, "300x3xi32=2"}});
  ValuesRequest limited{{request, lineOf("%square"), {}, 4096}};
  const Answer<ValuesReport> answer = must(findValues(*trace, limited));
  const ValueHistory &history = answer.value.observed.values[0];
  EXPECT_EQ(history.count(), 900);
  EXPECT_THAT(history.kept(), AllOf(testing::Gt(0), testing::Lt(900)));
  EXPECT_THAT(valuesOf(history.stacked()), Each(4));
  EXPECT_THAT(messagesOf(answer.caveats), ElementsAre(HasSubstr("limit on memory")));
  limited.output.path = folder / "all.npy";
  EXPECT_THAT(mustFail(findValues(*trace, limited)), failsAs(ErrorKind::Unsupported, "--in-block"));
}

TEST_F(Values, AProbeLeavesAnAffineLoopInItsKernel) {
  // The host's `exp` is libm's, and a kernel's is libdevice's.
  open("a.mlir", R"(
func.func @f(%m: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %m[%i] : memref<64xf32>
    %y = math.exp %x : f32
    affine.store %y, %m[%i] : memref<64xf32>
  }
  return
}
)");
  const ValueHistory history = valuesOn("math.exp").front();
  EXPECT_EQ(history.placeAt(63).place, (ProbePlace{.launch = 1, .thread = {63, 0, 0}}));
  EXPECT_EQ(history.stacked().bytes, replayStage(*trace, request).outputs.at(0).value.bytes);
}

constexpr const char *inLlvm = R"(
define i32 @f(ptr %p, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ -5, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %sum, i32 %x)
  %more = extractvalue { i32, i1 } %pair, 0
  %odd = trunc i32 %more to i5
  %two = insertelement <2 x i32> <i32 8, i32 9>, i32 %i, i32 1
  store i32 %more, ptr %at
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end

end:
  ret i32 %more
}
)";

TEST_F(Values, OfLlvmInstructions) {
  open("a.ll", inLlvm, {{0, "3xi32=11"}, {1, "3"}});
  EXPECT_THAT(numbersOn("%sum = phi"), ElementsAre(-5, 6, 17));
  EXPECT_THAT(numbersOn("store"), ElementsAre(6, 17, 28));
  EXPECT_THAT(numbersOn("%odd"), ElementsAre(6, -15, -4));
  EXPECT_THAT(numbersOn("%two"), ElementsAre(8, 0, 8, 1, 8, 2));
  EXPECT_THAT(numbersOn("br i1"), ElementsAre(1, 1, 0));
  const std::vector<ValueHistory> pair = valuesOn("%pair =");
  ASSERT_EQ(pair.size(), 2);
  EXPECT_EQ(describeHistory(pair[1]), "%pair.1: i1, computed 3 times");
  EXPECT_EQ(describeHistory(valuesOn("define").at(1)), "%n: i32, computed once");
  EXPECT_THAT(mustFail(ask("loop:")), failsAs(ErrorKind::BadInput, "takes no arguments"));
}

TEST_F(Values, OfAFunctionThatWasDumpedWithMetadata) {
  open("a.log", R"(; *** IR Dump After InstCombinePass on f ***
define i32 @f(i32 %n) #0 !dbg !4 {
    #dbg_value(i32 %n, !7, !DIExpression(), !8)
  %a = add i32 %n, 1, !dbg !9
    #dbg_value(i32 %a, !7, !DIExpression(), !8)
  %b = add i32 %a, 1, !dbg !10, !annotation !3
  ret i32 %b, !dbg !11
}
)",
       {{0, "40"}});
  EXPECT_THAT(numbersOn("%b ="), ElementsAre(42));
  EXPECT_THAT(numbersOn("define"), ElementsAre(40));
}

TEST_F(Values, AProbedProductIsStillFused) {
  // The square of 1 + 2^-12 loses its last term, 2^-24, if it is rounded before the sum.
  const std::string kernel = R"(
define ptx_kernel void @k(ptr %out, float %x) {
  %product = call float asm "mul.f32 $0, $1, $1;", "=f,f"(float %x)
  %sum = call float asm "add.f32 $0, $1, 0fBF800000;", "=f,f"(float %product)
  store float %sum, ptr %out
  ret void
}
)";
  open("a.ll", kernel, {{0, "1xf32"}, {1, "1.000244140625"}});
  request.compile.launch = {Dim3{1, 1, 1}, Dim3{1, 1, 1}};
  EXPECT_THAT(numbersOn("%sum ="), ElementsAre(std::ldexp(1, -11) + std::ldexp(1, -24)));
  EXPECT_THAT(numbersOn("%product ="), ElementsAre(1 + std::ldexp(1, -11)));
}

TEST_F(Values, TheCommandPrintsAndSavesThem) {
  open("a.ll", inLlvm);
  const auto values = [&](const char *part, std::vector<std::string> more) {
    more.insert(more.begin(), {"values", folder / "a.ll", "1", "--arg=p=3xi32=11", "--arg=n=3",
                               "--line", std::to_string(lineOf(part))});
    return runIrscope(more);
  };
  const json pointers = json::parse(values("%at =", {"--json", "--limit=2"}).out);
  EXPECT_EQ(pointers["count"], 3);
  EXPECT_EQ(pointers["values"], json::array({"p+0", "p+4"}));
  EXPECT_EQ(pointers["places"][1]["iteration"], 1);

  const Finished saved = values("%two", {"--limit=1", "--output", folder / "two.npy"});
  EXPECT_THAT(saved.out, AllOf(HasSubstr("%two: 2xi32, computed 3 times"), HasSubstr("[8, 0]"),
                               HasSubstr("and 2 more")));
  std::ifstream file(folder / "two.npy");
  const Array array = must(readNpy(file, 1000));
  EXPECT_THAT(array.shape, ElementsAre(3, 2));
  EXPECT_THAT(valuesOf(array), ElementsAre(8, 0, 8, 1, 8, 2));

  EXPECT_THAT(values("%two", {"--device=cuda"}).err, HasSubstr("not on the GPU"));
  EXPECT_EQ(values("%two", {"--in-block=x"}).status, 2);
}

TEST_F(Values, AValueIsFollowedAcrossAPass) {
  const auto function = [](const std::string &body) {
    return "func.func @f(%x: i32) -> i32 {\n" + body + "}\n\n";
  };
  open("a.log", "// -----// IR Dump Before A (a) //----- //\n" +
                    function("  %0 = arith.constant 1 : i32\n  %1 = arith.muli %x, %x : i32\n"
                             "  return %1 : i32\n") +
                    "// -----// IR Dump After A (a) //----- //\n" +
                    function("  %0 = arith.muli %x, %x : i32\n"
                             "  %1 = math.ctpop %0 : i32\n  return %1 : i32\n"));
  const std::optional<NamedValue> before = must(counterpartOf(*trace, 1, Side::After, {2, "%0"}));
  ASSERT_TRUE(before);
  EXPECT_EQ(before->line, 3);
  EXPECT_EQ(before->name, "%1");
  EXPECT_FALSE(must(counterpartOf(*trace, 1, Side::After, {3, "%1"})));
}

} // namespace
} // namespace irscope::test
