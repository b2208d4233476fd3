#include "tests/replay/compile/Checked.h"
#include "tests/replay/compile/iree/Dispatches.h"

namespace irscope::test {
namespace {

TEST(IreePromises, AProgramsAssumptionsAndTiedSizesAreChecked) {
  const Checked source(R"(
util.func public @f(%a: !hal.buffer_view, %b: !hal.buffer_view, %c: tensor<?xf32>) {
  %0 = hal.buffer_view.dim<%a : !hal.buffer_view>[0] : index
  %n = util.assume.int %0<umin = 1, umax = 8, udiv = 2> : index
  %1 = hal.tensor.import %a : !hal.buffer_view -> tensor<?xf32>{%n}
  %type = hal.element_type<f32> : i32
  hal.buffer_view.assert<%b : !hal.buffer_view> message("b") shape([%n]) type(%type) encoding(%type)
  %2 = hal.tensor.import %b : !hal.buffer_view -> tensor<?xf32>{%n}
  %3 = flow.tensor.tie_shape %c : tensor<?xf32>{%n}
  util.return
})");
  EXPECT_EQ(source.faultOn({"4xf32", "4xf32", "4xf32"}), "");
  EXPECT_THAT(source.faultOn({"3xf32", "3xf32", "3xf32"}), isUndefined("util.assume.int", ""));
  EXPECT_THAT(source.faultOn({"4xf32", "6xf32", "4xf32"}),
              isUndefined("hal.buffer_view.assert", ""));
  EXPECT_THAT(source.faultOn({"4xf32", "4xf32", "6xf32"}),
              isUndefined("flow.tensor.tie_shape", ""));
}

TEST(IreePromises, ASortMustHaveOneResult) {
  const auto sortByKeys = [](const char *isStable) {
    return Checked(fmt::format(R"(
util.func public @f(%keys: tensor<3xf32>, %items: tensor<3xi32>) -> tensor<3xi32> {{
  %0:2 = iree_linalg_ext.sort dimension(0) is_stable({}) outs(%keys, %items : tensor<3xf32>, tensor<3xi32>) {{
  ^bb0(%a: f32, %b: f32, %c: i32, %d: i32):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  }} -> tensor<3xf32>, tensor<3xi32>
  util.return %0#1 : tensor<3xi32>
}})",
                               isStable));
  };
  const Checked stable = sortByKeys("true");
  const Checked unstable = sortByKeys("false");
  const std::string items = "3xi32=1,2,3";
  const auto isOpen = isUndefined("iree_linalg_ext.sort", "");
  EXPECT_EQ(unstable.faultOn({"3xf32=3,1,2", items}), "");
  EXPECT_THAT(unstable.faultOn({"3xf32=3,1,3", items}), isOpen);
  EXPECT_EQ(stable.faultOn({"3xf32=3,1,3", items}), "");
  EXPECT_THAT(stable.faultOn({"3xf32=3,nan,1", items}), isOpen);
}

TEST(IreePromises, PushConstantsMustFitOneRowAndKeepTheirOffsets) {
  const Checked source(DispatchText{
      .body = pushConstant("a", 0) + pushConstant("b", 1) + pushConstant("c", 2) +
              "%0:2 = util.assume.int %a[<umin = 1, umax = 1>, <umin = 2, umax = 2>], "
              "%b[<umin = 3, umax = 3>, <umin = 4, umax = 4>] : i32, i32\n"
              "%zero = arith.constant 0 : index\n%offset = arith.index_castui %c : i32 to index\n" +
              subspan("out", 0, "memref<1xi32, strided<[1], offset: ?>, #sb>", "%offset") +
              "memref.store %0#0, %out[%zero] : memref<1xi32, strided<[1], offset: ?>, #sb>",
      .bindings = 1,
      .constants = 3}
                           .text());
  EXPECT_EQ(source.faultOn({"1xi32", "2", "4", "4096"}), "");
  EXPECT_THAT(source.faultOn({"1xi32", "1", "4", "4096"}), isUndefined("util.assume.int", ""));
  EXPECT_THAT(source.faultOn({"1xi32", "1", "3", "0"}), HasSubstr("at its default, 4096"));
}

} // namespace
} // namespace irscope::test
