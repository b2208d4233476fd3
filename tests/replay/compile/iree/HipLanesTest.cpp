// What is expected of each instruction follows AMD's ISA manuals for CDNA 3 and RDNA 3.

#include "tests/replay/compile/iree/HipDispatches.h"

#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <span>

namespace irscope::test {
namespace {

using testing::HasSubstr;
using Lanes = std::span<const double>;

/// `code` makes `%y` of a thread's `%x`, both i32. `%old` is 99, `%lane` is the thread's id in its
/// subgroup, and `%nN` is the number N.
std::string perLane(const std::string &code, int threads = 128, int lanes = 64) {
  const std::string type = fmt::format("memref<{}xi32>", threads);
  std::string constants;
  for (const int number : {-1, 0, 4, 5, 40, 64})
    constants += fmt::format("%n{0} = arith.constant {0} : i32\n", number);
  return hipDispatch(subspan("in", 0, type) + subspan("out", 1, type) + constants +
                         fmt::format(R"(%x = memref.load %in[%tid] : {0}
%old = arith.constant 99 : i32
%id = gpu.lane_id
%lane = arith.index_cast %id : index to i32
{1}
memref.store %y, %out[%tid] : {0})",
                                     type, code),
                     threads, lanes);
}

void check(const std::string &code, const std::function<double(Lanes, int)> &reference,
           int threads = 128, int lanes = 64) {
  const DispatchRun run = runDispatch(perLane(code, threads, lanes));
  const std::vector<double> given = run.before(0);
  std::vector<double> expected(given.size());
  for (int thread = 0; thread < threads; ++thread)
    expected[thread] =
        reference(Lanes(given).subspan(thread - (thread % lanes), lanes), thread % lanes);
  EXPECT_EQ(run.after(1), expected) << code;
}

double sumOf(Lanes x, int /*lane*/ = 0) {
  return std::reduce(x.begin(), x.end());
}

TEST(IreeHipLanes, DppMovesValuesWithinRowsAndAcrossThem) {
  check("%y = amdgpu.dpp %old %x quad_perm([3 : i32, 3 : i32, 0 : i32, 1 : i32]) : i32",
        [](Lanes x, int l) { return x[(l / 4 * 4) + std::array{3, 3, 0, 1}[l % 4]]; });
  check("%y = amdgpu.dpp %old %x row_shl(3 : i32) : i32",
        [](Lanes x, int l) { return l % 16 < 13 ? x[l + 3] : 99; });
  check("%y = amdgpu.dpp %old %x row_shr(2 : i32) bank_mask(7) bound_ctrl(true) : i32",
        [](Lanes x, int l) { return l % 16 >= 12 ? 99
                                    : l % 16 < 2 ? 0
                                                 : x[l - 2]; });
  check("%y = amdgpu.dpp %old %x row_bcast_15(unit) {row_mask = 10 : i32} : i32",
        [](Lanes x, int l) { return l / 16 == 1   ? x[15]
                                    : l / 16 == 3 ? x[47]
                                                  : 99; });
  check(R"(%y = "amdgpu.dpp"(%old, %x) <{kind = #amdgpu.dpp_perm<wave_ror>}> : (i32, i32) -> i32)",
        [](Lanes x, int l) { return x[l == 0 ? 63 : l - 1]; });
  check("%y = rocdl.update.dpp %old, %x with 320, 15, 15, true : i32",
        [](Lanes x, int l) { return x[(l / 16 * 16) + 15 - (l % 16)]; });
  check("%y = rocdl.update.dpp %old, %x with 323, 12, 15, false : i32",
        [](Lanes x, int l) { return l < 32 ? 99 : x[31]; });
}

TEST(IreeHipLanes, SwizzlesAndPermutations) {
  check("%y = amdgpu.swizzle_bitmode %x 24 1 4 : i32",
        [](Lanes x, int l) { return x[(l / 8 * 8) + 5]; });
  check("%y = amdgpu.permlane_swap %x 32 : i32", [](Lanes x, int l) { return x[(l + 32) % 64]; });
  check(R"(%pair = rocdl.permlane16.swap %x, %lane, false, false : (i32, i32) -> <(i32, i32)>
%y = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i32)>)",
        [](Lanes x, int l) { return l / 16 % 2 == 0 ? x[l + 16] : l; });
  check(R"(%from = arith.muli %lane, %n40 : i32
%y = rocdl.ds_bpermute %from, %x : (i32, i32) -> i32)",
        [](Lanes x, int l) { return x[l * 10 % 64]; });
  check(
      "%y = rocdl.permlanex16 %old, %x, %n5, %n-1, true, false : i32, i32",
      [](Lanes x, int l) {
        return x[(l < 16 ? 16 : 0) + (l % 16 == 0 ? 5 : l % 16 < 8 ? 0 : 15)];
      },
      64, 32);
}

TEST(IreeHipLanes, LanesCountAndVote) {
  check(R"(%low = rocdl.mbcnt.lo %n-1, %n0 : (i32, i32) -> i32
%y = rocdl.mbcnt.hi %n-1, %low : (i32, i32) -> i32)",
        [](Lanes, int l) { return l; });
  check(
      R"(%positive = arith.cmpi sgt, %x, %n0 : i32
%votes = gpu.ballot %positive : i64
%count = math.ctpop %votes : i64
%y = arith.trunci %count : i64 to i32)",
      [](Lanes x, int) { return std::ranges::count_if(x, [](double each) { return each > 0; }); });
}

TEST(IreeHipLanes, GpuOperationsSpanBothWarps) {
  check("%y = rocdl.readlane %x, %n40 : (i32, i32) -> i32", [](Lanes x, int) { return x[40]; });
  check("%y, %valid = gpu.shuffle xor %x, %n40, %n64 : i32",
        [](Lanes x, int l) { return x[l ^ 40]; });
  check("%y = gpu.subgroup_reduce add %x cluster(size = 4, stride = 16) : (i32) -> i32",
        [](Lanes x, int l) {
          return x[l % 16] + x[(l % 16) + 16] + x[(l % 16) + 32] + x[(l % 16) + 48];
        });
  check("%y = gpu.subgroup_reduce add %x : (i32) -> i32", sumOf, 64, 32);
}

TEST(IreeHipLanes, SixteenSubgroupsEachGoTheirOwnWay) {
  const DispatchRun run = runDispatch(perLane(R"(%c1 = arith.constant 1 : index
%c64 = arith.constant 64 : index
%subgroup = arith.divui %tid, %c64 : index
%y = scf.for %i = %c0 to %subgroup step %c1 iter_args(%before = %n0) -> i32 {
  %sum = gpu.subgroup_reduce add %x : (i32) -> i32
  %after = arith.addi %before, %sum : i32
  scf.yield %after : i32
}
gpu.barrier)",
                                              1024));
  const std::vector<double> given = run.before(0);
  std::vector<double> expected;
  for (size_t subgroup = 0; subgroup < 16; ++subgroup)
    expected.insert(expected.end(), 64,
                    static_cast<double>(subgroup) * sumOf(Lanes(given).subspan(subgroup * 64, 64)));
  EXPECT_EQ(run.after(1), expected);
}

/// Each thread reads what the thread `tid ^ partner` has written, with no barrier between.
std::string throughSharedMemory(int partner) {
  return fmt::format(R"(%shared = memref.alloc() : memref<128xi32, #gpu.address_space<workgroup>>
memref.store %x, %shared[%tid] : memref<128xi32, #gpu.address_space<workgroup>>
%flip = arith.constant {} : index
%other = arith.xori %tid, %flip : index
%y = memref.load %shared[%other] : memref<128xi32, #gpu.address_space<workgroup>>)",
                     partner);
}

TEST(IreeHipLanes, LockstepOrdersAWavefrontAndNoMore) {
  check(throughSharedMemory(33), [](Lanes x, int l) { return x[l ^ 33]; });
  const DispatchRun run = runDispatch(perLane(throughSharedMemory(64)));
  ASSERT_TRUE(run.outcome.error);
  EXPECT_THAT(run.outcome.error->message, HasSubstr("race"));
}

TEST(IreeHipLanes, AnExchangeAmongSomeLanesIsRefused) {
  EXPECT_THAT(refusalOf(perLane(R"(%few = arith.cmpi ult, %lane, %n5 : i32
cf.cond_br %few, ^some, ^all(%x : i32)
^some:
%first = rocdl.readfirstlane %x : i32
cf.br ^all(%first : i32)
^all(%y: i32):)")),
              HasSubstr("all the lanes"));
  EXPECT_THAT(refusalOf(perLane("%y = rocdl.readfirstlane %x : i32", 96)),
              HasSubstr("all the lanes"));
  EXPECT_THAT(refusalOf(perLane("%y = rocdl.cvt.pk.fp8.f32 %x : i32")),
              HasSubstr("`rocdl.cvt.pk.fp8.f32`"));
}

} // namespace
} // namespace irscope::test
