#include "tests/replay/compile/iree/Dispatches.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace irscope::test {
namespace {

/// A dispatch on two bindings of 64 elements, %a and %b, in the spelling of `dialect`.
DispatchText onTensors(const std::string &code, std::string_view dialect = "flow") {
  return {.aliases = fmt::format("!binding = !{}.dispatch.tensor<readwrite:tensor<64xf32>>\n"
                                 "!whole = tensor<64xf32>\n!half = tensor<32xf32>",
                                 dialect),
          .body = subspan("a", 0, "!binding") + subspan("b", 1, "!binding") + code,
          .workgroupSize = "32, 1, 1"};
}

std::string load(std::string_view name, std::string_view binding,
                 std::string_view dialect = "flow") {
  return fmt::format("%{} = {}.dispatch.tensor.load %{}, offsets = [0], sizes = [64], "
                     "strides = [1] : !binding -> !whole\n",
                     name, dialect, binding);
}

std::string store(std::string_view value, std::string_view binding,
                  std::string_view dialect = "flow") {
  return fmt::format("{}.dispatch.tensor.store %{}, %{}, offsets = [0], sizes = [64], "
                     "strides = [1] : !whole -> !binding\n",
                     dialect, value, binding);
}

TEST(IreeTensors, ALoadKeepsItsValueWhenTheBindingIsStoredTo) {
  for (const char *dialect : {"flow", "iree_tensor_ext"}) {
    const DispatchRun run =
        runDispatch(onTensors(load("x", "a", dialect) + load("y", "b", dialect) +
                                  store("x", "b", dialect) + store("y", "a", dialect),
                              dialect)
                        .text());
    EXPECT_EQ(run.after(0), run.before(1));
    EXPECT_EQ(run.after(1), run.before(0));
  }
}

TEST(IreeTensors, EachWorkgroupStoresOnlyItsOwnSlice) {
  DispatchText text = onTensors(R"(
%id = hal.interface.workgroup.id[0] : index
%x = flow.dispatch.tensor.load %a, offsets = [%id], sizes = [32], strides = [2] : !binding -> !half
%y = flow.dispatch.tensor.load %b, offsets = [%id], sizes = [32], strides = [2] : !binding -> !half
%sum = linalg.add ins(%x, %y : !half, !half) outs(%y : !half) -> !half
flow.dispatch.tensor.store %sum, %b, offsets = [%id], sizes = [32], strides = [2] : !half -> !binding)");
  text.counts = "%one = arith.constant 1 : index\n%two = arith.constant 2 : index\n"
                "hal.return %two, %one, %one : index, index, index";
  const DispatchRun run = runDispatch(text.text());
  std::vector<double> expected = run.before(1);
  std::ranges::transform(expected, run.before(0), expected.begin(), std::plus());
  EXPECT_EQ(run.after(1), expected);
}

/// Two workgroups each make `%reversed` from their half of %a, which is `%tile`.
std::string reverseHalves(const std::string &code) {
  return onTensors(load("x", "a") + R"(
%empty = tensor.empty() : !whole
%hoisted = tensor.empty() : !half
%out = scf.forall (%i) = (0) to (64) step (32) shared_outs(%all = %empty) -> (!whole) {
  %tile = tensor.extract_slice %x[%i] [32] [1] : !whole to !half
  %own = tensor.extract_slice %all[%i] [32] [1] : !whole to !half
)" + code + R"(
  scf.forall.in_parallel {
    tensor.parallel_insert_slice %reversed into %all[%i] [32] [1] : !half into !whole
  }
} {mapping = [#iree_codegen.workgroup_mapping<x>]}
)" + store("out", "b"))
      .text();
}

/// Each of `threads` threads runs `code`, and then takes its mirror image from `%shared`.
std::string readMirrored(const std::string &code, int threads = 32) {
  return fmt::format(R"(
  %reversed = scf.forall (%t) in ({}) shared_outs(%to = %own) -> (!half) {{
    {}
    %mirror = affine.apply affine_map<(t) -> (31 - t)>(%t)
    %element = tensor.extract_slice %shared[%mirror] [1] [1] : !half to tensor<1xf32>
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %element into %to[%t] [1] [1] : tensor<1xf32> into !half
    }}
  }} {{mapping = [#gpu.thread<linear_dim_0>]}})",
                     threads, code);
}

void expectReversedHalves(const std::string &stage) {
  const DispatchRun run = runDispatch(stage);
  std::vector<double> expected = run.before(0);
  std::reverse(expected.begin(), expected.begin() + 32);
  std::reverse(expected.begin() + 32, expected.end());
  EXPECT_EQ(run.after(1), expected);
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{2, 1, 1}));
  EXPECT_EQ(run.outcome.launches.at(0).block, (Dim3{32, 1, 1}));
  EXPECT_TRUE(run.bundle.warnings.empty());
}

TEST(IreeTensors, AWorkgroupSharesItsTemporaries) {
  expectReversedHalves(
      reverseHalves("%shared = linalg.copy ins(%tile : !half) outs(%hoisted : !half) -> !half" +
                    readMirrored("")));
}

constexpr const char *exchange = R"(
    %shared = iree_gpu.barrier_region ins(%hoisted : !half) {
    ^bb0(%memory: !half):
      %mine = tensor.extract_slice %tile[%t] [1] [1] : !half to tensor<1xf32>
      %filled = tensor.insert_slice %mine into %memory[%t] [1] [1] : tensor<1xf32> into !half
      iree_gpu.yield %filled : !half
    } : !half)";

TEST(IreeTensors, ThreadsFillOneTensorInABarrierRegion) {
  expectReversedHalves(reverseHalves(readMirrored(exchange)));
}

TEST(IreeTensors, ABarrierRegionNeedsOneThreadForEachIteration) {
  EXPECT_NE(refusalOf(reverseHalves(readMirrored(exchange, 16))).find("one iteration for each"),
            std::string::npos);
}

TEST(IreeTensors, ABarrierOnAThreadsOwnCopyIsRefused) {
  const std::string stage = reverseHalves(readMirrored(R"(
    %copy = linalg.copy ins(%tile : !half) outs(%hoisted : !half) -> !half
    %shared = iree_gpu.value_barrier %copy : !half)"));
  EXPECT_NE(refusalOf(stage).find("does not bufferize in place"), std::string::npos);
}

} // namespace
} // namespace irscope::test
