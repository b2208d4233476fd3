// Correct programs that the back end, or MLIR's own parser and lowerings, would get wrong.

#include "tests/replay/driver/Direct.h"

#include <fmt/core.h>

namespace irscope::test {
namespace {

std::string printedBy(const std::string &stage) {
  return must(run({stage})).outcome.printed;
}

/// Passes a vector down and up, alone and within aggregates, and stores each lane as a byte.
std::string passing(int lanes, int bits, std::string_view convention) {
  std::string elements;
  for (int lane = 0; lane < lanes; ++lane)
    elements += fmt::format("{}i{} {}", lane == 0 ? "" : ", ", bits,
                            (lane * lane / 3) % (bits == 1 ? 2 : 4));
  return fmt::format(R"(
    define internal {{i8, [2 x {vector}]}} @wrap(i8 %before, {vector} %v) {{
      %a = insertvalue {{i8, [2 x {vector}]}} zeroinitializer, i8 %before, 0
      %b = insertvalue {{i8, [2 x {vector}]}} %a, {vector} %v, 1, 1
      ret {{i8, [2 x {vector}]}} %b
    }}
    define internal {vector} @unwrap({{i8, [2 x {vector}]}} %all) {{
      %v = extractvalue {{i8, [2 x {vector}]}} %all, 1, 1
      ret {vector} %v
    }}
    define {convention} void @f(ptr %out) {{
      %all = call {{i8, [2 x {vector}]}} @wrap(i8 9, {vector} <{elements}>)
      %v = call {vector} @unwrap({{i8, [2 x {vector}]}} %all)
      %bytes = {cast} {vector} %v to <{lanes} x i8>
      store <{lanes} x i8> %bytes, ptr %out, align 1
      ret void
    }})",
                     fmt::arg("vector", fmt::format("<{} x i{}>", lanes, bits)),
                     fmt::arg("elements", elements), fmt::arg("lanes", lanes),
                     fmt::arg("cast", bits < 8   ? "zext"
                                      : bits > 8 ? "trunc"
                                                 : "bitcast"),
                     fmt::arg("convention", convention));
}

TEST(LegalPrograms, PassVectorsOfEveryWidth) {
  for (const auto &[lanes, bits] : {std::pair(1, 1),
                                    {3, 1},
                                    {8, 1},
                                    {16, 1},
                                    {70, 1},
                                    {5, 2},
                                    {8, 4},
                                    {3, 8},
                                    {7, 8},
                                    {3, 16},
                                    {3, 24},
                                    {2, 96},
                                    {2, 128}})
    for (const char *convention : {"", "ptx_kernel"}) {
      Values expected;
      for (int lane = 0; lane < lanes; ++lane)
        expected.push_back((lane * lane / 3) % (bits == 1 ? 2 : 4));
      const Result<Ran> ran =
          run({passing(lanes, bits, convention), {{0, fmt::format("{}xi8", lanes)}}});
      ASSERT_TRUE(ran) << lanes << " x i" << bits << ": " << ran.error().message;
      EXPECT_EQ(ran->argument(0), expected) << lanes << " x i" << bits << ' ' << convention;
    }
}

TEST(LegalPrograms, PassAMaskToAKernel) {
  EXPECT_THAT(must(run({R"(
    func.func @f(%count: index, %out: memref<8xi32>) {
      %one = arith.constant 1 : index
      %zero = arith.constant 0 : index
      %mask = vector.create_mask %count : vector<8xi1>
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                 threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
        %ones = arith.extui %mask : vector<8xi1> to vector<8xi32>
        vector.store %ones, %out[%zero] : memref<8xi32>, vector<8xi32>
        gpu.terminator
      }
      return
    })",
                        {{0, "3"}}}))
                  .argument(1),
              ElementsAre(1, 1, 1, 0, 0, 0, 0, 0));
}

TEST(LegalPrograms, HaveABareVectorPrint) {
  EXPECT_EQ(printedBy(R"(
    func.func private @pair(%x: i32) -> (i32, i32) { return %x, %x : i32, i32 }
    func.func @main() {
      %one = arith.constant 1 : i32
      vector.print %one : i32 punctuation <no_punctuation>
      vector.print
      %two = arith.addi %one, %one : i32
      vector.print
      %both:2 = call @pair(%two) : (i32) -> (i32, i32)
      vector.print
        %both#1 : i32
      return
    })"),
            "1\n\n2\n");
}

TEST(LegalPrograms, NameFunctionsAsLibmDoes) {
  EXPECT_THAT(must(run({R"(
    func.func private @sqrt(%x: f64) -> f64 {
      %root = math.sqrt %x : f64
      return %root : f64
    }
    func.func @floor(%x: f64) -> f64 {
      %root = call @sqrt(%x) : (f64) -> f64
      %whole = math.floor %root : f64
      return %whole : f64
    })",
                        {{0, "10"}}}))
                  .result(0),
              ElementsAre(3));
}

TEST(LegalPrograms, UseMatrixIntrinsics) {
  EXPECT_EQ(printedBy(R"(
    func.func @main() {
      %matrix = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
      %turned = llvm.intr.matrix.transpose %matrix {rows = 2 : i32, columns = 2 : i32}
          : vector<4xf32> into vector<4xf32>
      vector.print %turned : vector<4xf32>
      return
    })"),
            "( 1, 3, 2, 4 )\n");
}

TEST(LegalPrograms, RunARegionOnLaneZeroOfEachWarp) {
  // Lane 0 adds up the numbers of its warp's threads, and hands the sum to every lane.
  const Values sums = must(run({R"(
    func.func @f(%out: memref<64xi32>) {
      %one = arith.constant 1 : index
      %all = arith.constant 64 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                 threads(%tx, %ty, %tz) in (%sx = %all, %sy = %one, %sz = %one) {
        %lane = gpu.lane_id
        %number = arith.index_cast %tx : index to i32
        %own = vector.broadcast %number : i32 to vector<1xi32>
        %sum = gpu.warp_execute_on_lane_0(%lane)[32] args(%own : vector<1xi32>) -> (i32) {
        ^bb0(%numbers: vector<32xi32>):
          %total = vector.reduction <add>, %numbers : vector<32xi32> into i32
          gpu.yield %total : i32
        }
        memref.store %sum, %out[%tx] : memref<64xi32>
        gpu.terminator
      }
      return
    })"}))
                          .argument(0);
  Values expected(64, (32 + 63) * 16);
  std::fill_n(expected.begin(), 32, 31 * 16);
  EXPECT_EQ(sums, expected);
}

TEST(LegalPrograms, PrintANarrowIntegerFromAKernel) {
  EXPECT_EQ(printedBy(R"(
    func.func @main() {
      %one = arith.constant 1 : index
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                 threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
        %five = arith.constant 5 : i8
        %half = arith.constant 0.5 : f32
        gpu.printf "%d %f\n", %five, %half : i8, f32
        gpu.terminator
      }
      return
    })"),
            "5 0.500000\n");
}

TEST(LegalPrograms, LookUpARelativeTable) {
  EXPECT_EQ(printedBy(R"(
    @one = private constant [4 x i8] c"one\00"
    @two = private constant [4 x i8] c"two\00"
    @table = private constant [2 x i32] [
      i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @table to i64)) to i32),
      i32 trunc (i64 sub (i64 ptrtoint (ptr @two to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
    declare i32 @puts(ptr)
    define void @f() {
      %text = call ptr @llvm.load.relative.i32(ptr @table, i32 4)
      call i32 @puts(ptr %text)
      call i32 @puts(ptr @one)
      ret void
    })"),
            "two\none\n");
}

TEST(LegalPrograms, CallPrintfAsACpuWould) {
  // The first two calls are as clang makes them of `void printf();`.
  EXPECT_EQ(printedBy(R"(
    @both = private constant [8 x i8] c"%d %d, \00"
    @plain = private constant [7 x i8] c"none, \00"
    @mixed = private constant [11 x i8] c"%d %.1f %s\00"
    @stdout = external global ptr
    declare void @printf(...)
    declare i32 @fprintf(ptr, ptr, ...)
    declare i32 @snprintf(ptr, i64, ptr, ...)
    define void @f() {
      call void (ptr, i64, i64, ...) @printf(ptr @both, i64 7, i64 8)
      call void (ptr, ...) @printf(ptr @plain)
      %text = alloca [16 x i8]
      call i32 (ptr, i64, ptr, ...) @snprintf(ptr %text, i64 16, ptr @both, i32 -1, i32 2)
      %stream = load ptr, ptr @stdout
      call i32 (ptr, ptr, ...) @fprintf(ptr %stream, ptr @mixed, i32 3, double 0.5, ptr %text)
      ret void
    })"),
            "7 8, none, 3 0.5 -1 2, ");
}

TEST(LegalPrograms, LoadAPointerThatTheyNeverUse) {
  const std::string stage = R"(.version 7.0
    .target sm_75
    .address_size 64
    .visible .entry store(.param .u64 spare, .param .u64 out) {
      .reg .u64 %spare, %out;
      ld.param.u64 %spare, [spare];
      ld.param.u64 %out, [out];
      st.global.u32 [%out], 7;
      ret;
    })";
  EXPECT_THAT(must(run({stage, {{1, "1xi32"}}})).argument(1), ElementsAre(7));
  EXPECT_THAT(must(run({stage, {{0, "4xf32"}, {1, "1xi32"}}})).argument(1), ElementsAre(7));
}

} // namespace
} // namespace irscope::test
