#include "tests/replay/compile/iree/Dispatches.h"
#include "tests/replay/driver/Direct.h"

namespace irscope::test {
namespace {

/// The message with which the values are refused; empty where they are taken.
std::string refusal(const std::string &stage, const std::map<int, std::string> &given) {
  const Result<Inputs> inputs = makeInputs(signatureOf(stage), given, 0);
  return inputs ? "" : inputs.error().message;
}

TEST(ArgumentPromises, LlvmsAttributesBindInBothItsForms) {
  for (const std::string stage : {R"(
define void @f(ptr dereferenceable(16) %p, i32 range(i32 2, 9) %n) {
  store i32 %n, ptr %p
  ret void
})",
                                  R"(
define ptx_kernel void @f(ptr nonnull dereferenceable_or_null(16) %p, i32 range(i32 2, 9) %n) {
  store i32 %n, ptr %p
  ret void
})",
                                  R"(
llvm.func @f(%p: !llvm.ptr {llvm.dereferenceable = 16 : i64},
             %n: i32 {llvm.range = #llvm.constant_range<i32, 2, 9>}) {
  llvm.store %n, %p : i32, !llvm.ptr
  llvm.return
})"}) {
    SCOPED_TRACE(stage);
    EXPECT_EQ(refusal(stage, {{0, "4xi32"}, {1, "8"}}), "");
    EXPECT_THAT(refusal(stage, {{0, "4xi32"}, {1, "9"}}), HasSubstr("from 2 to 8"));
    EXPECT_THAT(refusal(stage, {{0, "3xi32"}, {1, "2"}}), HasSubstr("16 bytes"));
    EXPECT_THAT(refusal(stage, {{0, "null"}, {1, "2"}}), HasSubstr("not null"));
    EXPECT_THAT(refusal(stage, {}), HasSubstr("--arg 1=2"));
  }
}

TEST(ArgumentPromises, IreesAssumptionsBindItsPushConstants) {
  const std::string stage =
      DispatchText{.body = pushConstant("a", 0) + pushConstant("low", 1) + pushConstant("high", 2) +
                           R"(%shift = arith.constant 32 : i64
%l = arith.extui %low : i32 to i64
%h = arith.extui %high : i32 to i64
%s = arith.shli %h, %shift : i64
%b = arith.ori %l, %s : i64
%0:2 = util.assume.int
    %a[<umin = 64, umax = 64, udiv = 64>, <umin = 96, umax = 96, udiv = 96>],
    %b[<umin = 0, umax = 8589934591, udiv = 8>, <umin = 0, umax = 8, udiv = 8>] : i32, i64)",
                   .bindings = 0,
                   .constants = 3}
          .text();
  EXPECT_EQ(refusal(stage, {}), "");
  EXPECT_EQ(refusal(stage, {{0, "96"}, {1, "24"}, {2, "1"}}), "");
  EXPECT_THAT(refusal(stage, {{0, "128"}}), HasSubstr("from 64 to 96"));
  EXPECT_THAT(refusal(stage, {{1, "20"}}), HasSubstr("a multiple of 8"));
  EXPECT_THAT(refusal(stage, {{2, "2"}}), HasSubstr("from 0 to 1"));
}

} // namespace
} // namespace irscope::test
