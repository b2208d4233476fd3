#include "replay/bundle/ExportedGlobals.h"
#include "tests/replay/driver/Direct.h"

#include <fmt/core.h>

namespace irscope::test {
namespace {

using Named = std::map<std::string, Values>;

Named outputsOf(const std::string &stage) {
  Ran ran = must(run({stage}));
  Named named;
  for (const auto &[name, value] : takeArrays(ran.outcome, must(globalsOf(ran.bundle))).outputs)
    named[name] = valuesOf(value);
  return named;
}

TEST(HostGlobals, AreOutputsWhereExportedAndMutable) {
  const auto stage = [](std::string_view entry) {
    return fmt::format(R"(
      @used = global [2 x i16] [i16 1, i16 2]
      @idle = common global float 0.0
      @"../result0" = global <{{i8, [3 x i8]}}> <{{i8 9, [3 x i8] zeroinitializer}}>
      @own = internal global i32 0
      @fixed = constant i32 1
      @foreign = external global i32
      @table = global {{i32, ptr}} {{i32 1, ptr @foreign}}
      define i32 @{}() {{
        store i16 7, ptr @used
        store i32 7, ptr @own
        ret i32 3
      }})",
                       entry);
  };
  EXPECT_EQ(outputsOf(stage("f")), (Named{{"result0", {3}},
                                          {"global.used", {7, 2}},
                                          {"global.idle", {0}},
                                          {"global.%2E%2E%2Fresult0", {9, 0, 0, 0}}}));
  EXPECT_EQ(outputsOf(stage("main")), (Named{{"result0", {3}}}));
}

TEST(HostGlobals, LeaveOutPaddingAndAddresses) {
  EXPECT_EQ(outputsOf(R"(
    @rows = global [2 x {i16, ptr, float}] zeroinitializer
    @padded = global {i16, [2 x i8], i32} zeroinitializer
    @words = global [3 x i64] [i64 0, i64 0, i64 5]
    define void @f() {
      call void @llvm.memset.p0.i64(ptr @padded, i8 1, i64 4, i1 false)
      store i16 4, ptr @rows
      store ptr @rows, ptr getelementptr (i8, ptr @rows, i64 8)
      store float 1.5, ptr getelementptr (i8, ptr @rows, i64 40)
      %local = alloca i32
      store ptr %local, ptr @words
      store ptr @rows, ptr getelementptr (i8, ptr @words, i64 8)
      ret void
    })"),
            (Named{{"global.rows.0", {4, 0}},
                   {"global.rows.16", {0, 1.5}},
                   {"global.padded.0", {257}},
                   {"global.padded.4", {0}},
                   {"global.words", {0, 0, 5}}}));
}

TEST(HostGlobals, HaveZerosInTheUnusedBitsOfACopy) {
  EXPECT_EQ(outputsOf(R"(
    @fields = global {i16, float} zeroinitializer
    define void @f() {
      %local = alloca i16
      %old = load i16, ptr %local
      %new = or i16 %old, 5
      store i16 %new, ptr @fields
      ret void
    })"),
            (Named{{"global.fields.0", {5}}, {"global.fields.4", {0}}}));
}

TEST(HostGlobals, AreAlikeBeforeAndAfterLowering) {
  const std::string stage = R"(
    memref.global @g : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
    memref.global @idle : memref<f32> = uninitialized
    memref.global "private" @own : memref<i32> = dense<0>
    func.func @f() {
      %one = arith.constant 1 : index
      %value = arith.constant 9 : i32
      %g = memref.get_global @g : memref<2x2xi32>
      memref.store %value, %g[%one, %one] : memref<2x2xi32>
      return
    })";
  const Named expected{{"global.g", {1, 2, 3, 9}}, {"global.idle", {0}}};
  EXPECT_EQ(outputsOf(stage), expected);
  EXPECT_EQ(outputsOf(outputOf({"mlir-opt-22", "--convert-to-llvm"}, stage)), expected);
}

TEST(HostGlobals, MayBeThreadLocal) {
  EXPECT_EQ(outputsOf(R"(
    @t = thread_local global i32 5
    define i32 @f() {
      %t = call ptr @llvm.threadlocal.address.p0(ptr @t)
      %old = atomicrmw add ptr %t, i32 3 monotonic
      ret i32 %old
    })"),
            (Named{{"result0", {5}}, {"global.t", {8}}}));
}

TEST(HostMath, SetsErrnoOnAnErrorAlone) {
  const auto errorAfter = [](std::string_view function, std::string_view argument) {
    return must(run({fmt::format(R"(
      declare ptr @__errno_location()
      declare double @{0}(double)
      define i32 @f() {{
        %errno = call ptr @__errno_location()
        store i32 77, ptr %errno
        call double @{0}(double {1})
        %error = load i32, ptr %errno
        ret i32 %error
      }})",
                                 function, argument)}))
        .result(0);
  };
  EXPECT_EQ(errorAfter("sqrt", "-1.0"), Values{EDOM});
  EXPECT_EQ(errorAfter("exp", "1000.0"), Values{ERANGE});
  EXPECT_EQ(errorAfter("sqrt", "4.0"), Values{77});
}

TEST(HostMath, SplitsANumberAsCDoes) {
  for (const auto &[intrinsic, second, number, printed] : std::vector<std::array<std::string, 4>>{
           {"modf.f64", "double", "-2.5", "-0.5 -2"},
           {"modf.f64", "double", "0xFFF0000000000000", "-0 -inf"},
           {"sincos.f64", "double", "0.0", "0 1"},
           {"frexp.f64.i32", "i32", "2.5", "0.625 2"}})
    EXPECT_EQ(must(run({fmt::format(R"(
      @format = constant [6 x i8] c"%g %{3}\00"
      declare i32 @printf(ptr, ...)
      define void @f() {{
        %slot = alloca double
        store volatile double {2}, ptr %slot
        %x = load volatile double, ptr %slot
        %pair = call {{double, {1}}} @llvm.{0}(double %x)
        %a = extractvalue {{double, {1}}} %pair, 0
        %b = extractvalue {{double, {1}}} %pair, 1
        call i32 (ptr, ...) @printf(ptr @format, double %a, {1} %b)
        ret void
      }})",
                                    intrinsic, second, number, second == "i32" ? 'd' : 'g')}))
                  .outcome.printed,
              printed);
}

} // namespace
} // namespace irscope::test
