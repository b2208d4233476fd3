#include "tests/replay/compile/iree/Dispatches.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

/// `out += in`, which goes wrong if it is done twice.
std::string accumulate(std::string_view from, std::string_view to, std::string_view type) {
  return fmt::format("linalg.add ins(%{0}, %{1} : {2}, {2}) outs(%{1} : {2})\n", from, to, type);
}

std::vector<double> sumOf(std::vector<double> sum, const std::vector<double> &addend) {
  for (size_t i = 0; i < sum.size(); ++i)
    sum[i] += addend[i];
  return sum;
}

struct Tiling {
  std::string element;
  int rows, columns, tileRows, tileColumns;
  std::string rowAxis, columnAxis, workgroupSize;
  Dim3 grid, block;
};

TEST(IreeLaunches, TheWorkgroupForallBecomesTheGrid) {
  const std::vector<Tiling> tilings{
      {"f32", 6, 256, 1, 64, "y", "x", "64, 1, 1", {4, 6, 1}, {64, 1, 1}},
      {"i8", 37, 50, 8, 16, "x", "y", "8, 4", {5, 4, 1}, {8, 4, 1}},
      {"f64", 5, 7, 2, 100, "z", "x", "5, 3, 2", {1, 1, 3}, {5, 3, 2}},
      {"i64", 9, 10, 3, 5, "z : 1", "z", "", {1, 1, 6}, {64, 1, 1}},
      {"i16", 66000, 1, 1, 1, "y", "x", "1, 1, 1", {1, 65535, 1}, {1, 1, 1}},
  };
  for (const Tiling &t : tilings) {
    SCOPED_TRACE(t.element);
    const DispatchRun run = runDispatch(DispatchText{
        .aliases = fmt::format("!whole = memref<{0}x{1}x{2}, #sb>\n"
                               "!tile = memref<?x?x{2}, strided<[{1}, 1], offset: ?>, #sb>",
                               t.rows, t.columns, t.element),
        .body = subspan("in", 0, "!whole") + subspan("out", 1, "!whole") +
                fmt::format(R"(
scf.forall (%i, %j) = (0, 0) to ({0}, {1}) step ({2}, {3}) {{
  %h = affine.min affine_map<(i) -> ({0} - i, {2})>(%i)
  %w = affine.min affine_map<(j) -> ({1} - j, {3})>(%j)
  %a = memref.subview %in[%i, %j] [%h, %w] [1, 1] : !whole to !tile
  %b = memref.subview %out[%i, %j] [%h, %w] [1, 1] : !whole to !tile
  {4}
}} {{mapping = [#iree_codegen.workgroup_mapping<{5}>, #iree_codegen.workgroup_mapping<{6}>]}})",
                            t.rows, t.columns, t.tileRows, t.tileColumns,
                            accumulate("a", "b", "!tile"), t.rowAxis, t.columnAxis),
        .workgroupSize = t.workgroupSize}
                                            .text());
    EXPECT_EQ(run.after(1), sumOf(run.before(1), run.before(0)));
    ASSERT_EQ(run.outcome.launches.size(), 1U);
    EXPECT_EQ(run.outcome.launches[0].grid, t.grid);
    EXPECT_EQ(run.outcome.launches[0].block, t.block);
    EXPECT_TRUE(run.bundle.warnings.empty());
  }
}

/// A dispatch on three vectors of 96: %a, %b and %c.
DispatchText onVectors(const std::string &code) {
  return {.aliases = "!whole = memref<96xf32, #sb>\n"
                     "!tile = memref<32xf32, strided<[1], offset: ?>, #sb>\n"
                     "!shared = memref<32xf32, #gpu.address_space<workgroup>>",
          .body = subspan("a", 0, "!whole") + subspan("b", 1, "!whole") +
                  subspan("c", 2, "!whole") +
                  "%c0 = arith.constant 0 : index\n%c32 = arith.constant 32 : index\n"
                  "%c96 = arith.constant 96 : index\n" +
                  code,
          .bindings = 3,
          .workgroupSize = "32, 1, 1"};
}

/// Runs `code` in three workgroups, on the tiles %ta, %tb and %tc.
std::string inWorkgroups(const std::string &code) {
  return R"(scf.forall (%i) = (0) to (96) step (32) {
  %ta = memref.subview %a[%i] [32] [1] : !whole to !tile
  %tb = memref.subview %b[%i] [32] [1] : !whole to !tile
  %tc = memref.subview %c[%i] [32] [1] : !whole to !tile
)" + code +
         "\n} {mapping = [#iree_codegen.workgroup_mapping<x>]}\n";
}

TEST(IreeLaunches, CodeOutsideTheForallRunsOnceAndInOrder) {
  const DispatchRun run = runDispatch(onVectors(accumulate("a", "b", "!whole") +
                                                inWorkgroups(accumulate("tb", "tc", "!tile")) +
                                                "memref.copy %c, %a : !whole to !whole")
                                          .text());
  const std::vector<double> b = sumOf(run.before(1), run.before(0));
  EXPECT_EQ(run.after(1), b);
  EXPECT_EQ(run.after(2), sumOf(run.before(2), b));
  EXPECT_EQ(run.after(0), run.after(2));
  EXPECT_EQ(run.outcome.launches.size(), 3U);
  ASSERT_EQ(run.bundle.warnings.size(), 2U);
  EXPECT_TRUE(run.bundle.warnings[0].starts_with("`linalg.add` writes binding 1 outside"));
  EXPECT_TRUE(run.bundle.warnings[1].starts_with("`memref.copy` writes binding 0 outside"));
}

TEST(IreeLaunches, CodeOutsideThatUsesThreadIdsIsOneWorkgroup) {
  const DispatchRun run = runDispatch(onVectors(R"(
%thread = gpu.thread_id x
scf.for %k = %thread to %c96 step %c32 {
  %x = memref.load %a[%k] : !whole
  %y = memref.load %b[%k] : !whole
  %sum = arith.addf %x, %y : f32
  memref.store %sum, %b[%k] : !whole
}
)" + inWorkgroups(R"(
  %v = memref.load %tb[%thread] : !tile
  memref.store %v, %tc[%thread] : !tile)"))
                                          .text());
  EXPECT_EQ(run.after(2), sumOf(run.before(1), run.before(0)));
  ASSERT_EQ(run.outcome.launches.size(), 2U);
  EXPECT_EQ(run.outcome.launches[0].grid, (Dim3{1, 1, 1}));
  EXPECT_EQ(run.outcome.launches[0].block, (Dim3{32, 1, 1}));
  EXPECT_EQ(run.outcome.launches[1].grid, (Dim3{3, 1, 1}));
  EXPECT_EQ(run.bundle.warnings.size(), 1U);
}

TEST(IreeLaunches, AReadBeforeTheForallSeesTheOldValue) {
  const DispatchRun run = runDispatch(onVectors("%first = memref.load %b[%c0] : !whole\n"
                                                "linalg.copy ins(%a : !whole) outs(%b : !whole)\n" +
                                                inWorkgroups("linalg.fill ins(%first : f32) "
                                                             "outs(%tc : !tile)"))
                                          .text());
  ASSERT_NE(run.before(1)[0], run.before(0)[0]);
  EXPECT_EQ(run.after(2), std::vector(96, run.before(1)[0]));
}

TEST(IreeLaunches, EachWorkgroupFillsItsOwnMemoryOutsideTheForall) {
  const DispatchRun run = runDispatch(onVectors(R"(
%shared = memref.alloc() : !shared
%head = memref.subview %a[%c0] [32] [1] : !whole to !tile
memref.copy %head, %shared : !tile to !shared
gpu.barrier
)" + inWorkgroups("linalg.add ins(%shared, %tb : !shared, !tile) outs(%tc : !tile)") +
                                                "memref.dealloc %shared : !shared")
                                          .text());
  std::vector<double> expected = run.before(1);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] += run.before(0)[i % 32];
  EXPECT_EQ(run.after(2), expected);
  EXPECT_EQ(run.outcome.launches.size(), 1U);
  EXPECT_TRUE(run.bundle.warnings.empty());
}

TEST(IreeLaunches, WorkgroupMemoryCannotCrossLaunches) {
  const DispatchText text = onVectors("%shared = memref.alloc() : !shared\n" +
                                      inWorkgroups("memref.copy %ta, %shared : !tile to !shared") +
                                      inWorkgroups("memref.copy %shared, %tb : !shared to !tile"));
  EXPECT_NE(refusalOf(text.text()).find("used outside its launch"), std::string::npos);
}

TEST(IreeLaunches, AnUntiledDispatchMayKeepATemporary) {
  const DispatchRun run = runDispatch(onVectors(R"(
%temporary = memref.alloca() : memref<96xf32>
linalg.add ins(%a, %b : !whole, !whole) outs(%temporary : memref<96xf32>)
%c1 = arith.constant 1 : index
scf.for %k = %c0 to %c96 step %c1 {
  %x = memref.load %temporary[%k] : memref<96xf32>
  memref.store %x, %c[%k] : !whole
})")
                                          .text());
  EXPECT_EQ(run.after(2), sumOf(run.before(0), run.before(1)));
  EXPECT_TRUE(run.bundle.warnings.empty());
}

DispatchText withWorkgroupIds(std::string counts) {
  DispatchText text = onVectors(R"(
%id = hal.interface.workgroup.id[1] : index
%count = hal.interface.workgroup.count[1] : index
%first = arith.muli %id, %c32 : index
%step = arith.muli %count, %c32 : index
scf.for %i = %first to %c96 step %step {
  %ta = memref.subview %a[%i] [32] [1] : !whole to !tile
  %tb = memref.subview %b[%i] [32] [1] : !whole to !tile
)" + accumulate("ta", "tb", "!tile") +
                                "}");
  if (!counts.empty())
    text.counts = std::move(counts);
  return text;
}

TEST(IreeLaunches, WorkgroupIdsTakeTheGridFromTheExport) {
  const DispatchRun run = runDispatch(withWorkgroupIds(R"(
%c1 = arith.constant 1 : index
%c96 = arith.constant 96 : index
%y = affine.apply affine_map<()[n] -> (n ceildiv 64)>()[%c96]
hal.return %c1, %y, %c1 : index, index, index)")
                                          .text());
  EXPECT_EQ(run.after(1), sumOf(run.before(1), run.before(0)));
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{1, 2, 1}));
}

TEST(IreeLaunches, AnUnknownGridIsNotGuessed) {
  EXPECT_NE(refusalOf(withWorkgroupIds("").text()).find("workgroup_count_from_slice"),
            std::string::npos);
  const std::string counts = "hal.return %workload, %workload, %workload : index, index, index";
  EXPECT_NE(refusalOf(withWorkgroupIds(counts).text()).find("workload"), std::string::npos);
}

TEST(IreeLaunches, TheUserMayGiveAnUnknownGrid) {
  const DispatchRun run = runDispatch(withWorkgroupIds("").text(), {.grid = Dim3{1, 3, 1}});
  EXPECT_EQ(run.after(1), sumOf(run.before(1), run.before(0)));
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{1, 3, 1}));
}

TEST(IreeLaunches, AHintGivesTheGridBeforeTheExportDoes) {
  DispatchText text = withWorkgroupIds("");
  text.body += "\n%two = arith.constant 2 : index\niree_codegen.workgroup_count_hint(1, %two)";
  const DispatchRun run = runDispatch(text.text());
  EXPECT_EQ(run.after(1), sumOf(run.before(1), run.before(0)));
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{1, 2, 1}));
}

TEST(IreeLaunches, TheGridFollowsTheWorkloadInThePushConstants) {
  const auto stage = [](std::string_view size) {
    return DispatchText{.body = pushConstant("0", 0) +
                                "%1 = arith.index_castui %0 : i32 to index\n" + std::string(size) +
                                subspan("out", 0, "memref<?xi32>{%size}") + R"(
%id = hal.interface.workgroup.id[0] : index
memref.store %0, %out[%id] : memref<?xi32>)",
                        .bindings = 1,
                        .constants = 1,
                        .counts = "%one = arith.constant 1 : index\n"
                                  "hal.return %workload, %one, %one : index, index, index"}
        .text();
  };
  // Only the earlier stage tells which constant the workload is.
  const Signature signature =
      signatureOf(stage("%size = flow.dispatch.workload.ordinal %1, 0 : index\n"));
  const DispatchRun run = runDispatch(stage("%size = util.assume.int %1<umin = 0> : index\n"),
                                      {.signature = signature, .given = {{0, {5}}, {1, {5}}}});
  EXPECT_EQ(run.after(0), std::vector<double>(5, 5));
  EXPECT_EQ(run.outcome.launches.at(0).grid, (Dim3{5, 1, 1}));
}

TEST(IreeLaunches, AForallInALoopIsRefused) {
  const DispatchText text = onVectors("scf.for %k = %c0 to %c96 step %c32 {\n" +
                                      inWorkgroups(accumulate("ta", "tb", "!tile")) + "}");
  EXPECT_NE(refusalOf(text.text()).find("inside `scf.for`"), std::string::npos);
}

TEST(IreeLaunches, AnAllocationMayTakeItsSizeFromAnother) {
  const DispatchRun run =
      runDispatch(DispatchText{.body = subspan("out", 0, "memref<3xindex>") + R"(
%c0 = arith.constant 0 : index
scf.forall (%i) in (3) {
  %size = affine.min affine_map<(i) -> (4, 10 - i * 4)>(%i)
  %first = memref.alloc(%size) : memref<?xindex>
  %same = memref.dim %first, %c0 : memref<?xindex>
  %second = memref.alloc(%same) : memref<?xindex>
  memref.store %same, %second[%c0] : memref<?xindex>
  %read = memref.load %second[%c0] : memref<?xindex>
  memref.store %read, %out[%i] : memref<3xindex>
} {mapping = [#iree_codegen.workgroup_mapping<x>]})"}
                      .text());
  EXPECT_EQ(run.after(0), (std::vector<double>{4, 4, 2}));
}

} // namespace
} // namespace irscope::test
