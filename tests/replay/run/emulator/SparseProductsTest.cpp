// What sparse `wgmma` and `tcgen05.mma` refuse. SparseCases.cpp has what they compute.

#include "tests/replay/run/emulator/RunBody.h"
#include "tests/replay/run/support/cases/SparseCases.h"

namespace irscope::test {
namespace {

TEST(SparseProducts, AWarpgroupTakesMetadataFromTheSelectedLanes) {
  for (const unsigned selector : {0, 1})
    EXPECT_THAT(failureOf(sparseWarpgroupJob(selector, 1 - selector)),
                HasSubstr("the sparsity metadata 0b0000 is invalid"));
}

TEST(SparseProducts, ZerosNeedNoMetadata) {
  const std::string clearA = R"(mov.u32 %r2, a; mad.lo.u32 %r2, %t, 4, %r2; st.shared.u32 [%r2], 0;
                                fence.proxy.async; bar.sync 0;)";
  EXPECT_THAT(outputOf(sparseWarpgroupJob(0, 1, clearA)), testing::Each(0));
}

TEST(SparseProducts, TensorMemoryHoldsMetadataInTheSelectedColumn) {
  EXPECT_THAT(failureOf(sparseTensorJob(sparseDescriptor & ~1U)),
              HasSubstr("unwritten tensor memory"));
  EXPECT_THAT(failureOf(sparseTensorJob(sparseDescriptor & ~4U)),
              HasSubstr("does not fit this kind of product"));
  EXPECT_THAT(failureOf(sparseTensorJob(sparseDescriptor ^ 0x0c000000), ErrorKind::Unsupported),
              HasSubstr("64 rows"));
}

} // namespace
} // namespace irscope::test
