#include "replay/compile/nvptx/PtxFeatures.h"

#include "replay/compile/FrontEnds.h"
#include "replay/run/ptx/PtxInterface.h"
#include "replay/run/ptx/Toolkit.h"
#include "tests/replay/driver/Support.h"
#include "tests/support/Process.h"

namespace irscope::test {
namespace {

std::string moduleOf(std::string_view statement, std::string_view target, int version) {
  return fmt::format(".version {}.{}\n.target {}\n.address_size 64\n.visible .entry k() {{\n"
                     ".reg .b8 %b;\n.reg .b16 %h;\n.reg .b32 %r, %s<8>;\n.reg .b64 %d, %e<4>;\n"
                     ".reg .f32 %f, %g<4>;\n.reg .pred %p;\n{};\nret;\n}}\n",
                     version / 10, version % 10, target, statement);
}

class PtxFeatures : public testing::Test {
protected:
  /// Empty where it accepts the module.
  std::string complaintsOfPtxas(const std::string &ptx) const {
    const Finished run =
        runProgram({*findPtxas(), "-O0", "-arch=" + must(readPtxInterface(ptx)).target,
                    folder.write("k.ptx", ptx), "-o", folder / "k.cubin"});
    return run.status == 0 ? "" : run.err;
  }

  ScratchFolder folder;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr const char *statements[] = {
    "add.f32 %f, %f, %f",
    "redux.sync.add.s32 %r, %r, -1",
    "cvt.rn.satfinite.f16.f32 %h, %f",
    "cvt.rna.satfinite.tf32.f32 %r, %f",
    "cvt.rn.satfinite.tf32.f32 %r, %f",
    "cvt.rn.tf32.f32 %r, %f",
    "cvt.rn.satfinite.e4m3x2.f32 %h, %f, %f",
    "cvt.rn.f16x2.e5m2x2 %r, %h",
    "cvt.rn.satfinite.e2m1x2.f32 %b, %f, %f",
    "cvt.rz.satfinite.ue8m0x2.f32 %h, %f, %f",
    "cvt.rs.f16x2.f32 %r, %f, %f, %r",
    "ld.mmio.relaxed.sys.global.b32 %r, [%d]",
    "lop3.or.b32 %r|%p, %r, %r, %r, 3, %p",
    ".reg .b128 %q; ld.global.b128 %q, [%d]",
    ".reg .b128 %q; ld.relaxed.sys.global.b128 %q, [%d]",
    ".reg .b128 %q; atom.global.exch.b128 %q, [%d], %q",
    "atom.global.add.v2.f32 {%g0, %g1}, [%d], {%f, %f}",
    "red.global.add.noftz.bf16 [%d], %h",
    "add.bf16 %h, %h, %h",
    "add.f32.f16 %f, %h, %f",
    "fma.rn.f32.bf16 %f, %h, %h, %f",
    "fma.rn.oob.f16 %h, %h, %h, %h",
    "multimem.ld_reduce.add.u32 %r, [%d]",
    "multimem.ld_reduce.add.acc::f32.f16x2 %r, [%d]",
    "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%r], %r, [%r]",
    "st.async.release.gpu.global.b32 [%d], %r",
    "mov.u32 %r, %cluster_ctarank",
    "mov.u32 %r, %aggr_smem_size",
    "mbarrier.try_wait.shared.b64 %p, [%r], %d",
    "fence.acquire.sync_restrict::shared::cluster.cluster",
    "fence.proxy.async",
    "fence.proxy.tensormap::generic.acquire.gpu [%d], 128",
    "tensormap.replace.tile.rank.global.b1024.b32 [%d], 1",
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%r], [%d], 16, [%r]",
    "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%r], [%d], 16, [%r]",
    "cp.async.bulk.global.shared::cta.bulk_group [%d], [%r], 16",
    "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {%g0, %g1, %g2, %g3}, {%r, %r, %r, %r}, "
    "{%r, %r}, {%f, %f, %f, %f}",
    "mma.sync.aligned.m16n8k32.row.col.f16.e4m3.e4m3.f16 {%s0, %s1}, {%r, %r, %r, %r}, {%r, %r}, "
    "{%r, %r}",
    "mma.sync.aligned.m16n8k16.row.col.f32.e5m2.e5m2.f32 {%g0, %g1, %g2, %g3}, {%r, %r}, {%r}, "
    "{%f, %f, %f, %f}",
    "mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%s0, %s1}, {%r, %r}, "
    "{%r, %r}, {%r, %r}, %r, 0",
    "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e4m3.f32 {%g0, %g1, %g2, %g3}, {%r, "
    "%r, %r, %r}, {%r, %r}, {%f, %f, %f, %f}",
    "wgmma.fence.sync.aligned",
    "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.u8 {%s0, %s1, %s2, %s3}, %d, %d, %p",
    "wgmma.mma_async.sp.sync.aligned.m64n8k32.f16.f16.f16 {%s0, %s1}, %d, %d, %r, 0, %p, 1, 1, 0, "
    "0",
    "add.f32x2 %d, %d, %d",
    "max.f32 %f, %f, %f, %f",
    "st.bulk.shared::cta [%r], 16, 0",
    "ld.global.v8.b32 {%s0, %s1, %s2, %s3, %s4, %s5, %s6, %s7}, [%d]",
    "st.global.v4.b64 [%d], {%e0, %e1, %e2, %e3}",
    "redux.sync.max.f32 %f, %f, -1",
    "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%s0, %s1}, [%r]",
    "tcgen05.wait::ld.sync.aligned",
    "tcgen05.mma.cta_group::1.kind::mxf4.block_scale.block32 [%r], %d, %d, %r, [%r], [%r], %p",
    "tcgen05.ld.red.sync.aligned.32x32b.x2.f32.max {%g0, %g1}, %f, [%r]",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST_F(PtxFeatures, PtxasTakesEachInstructionAtItsVersionAndNoEarlier) {
  if (!findPtxas())
    GTEST_SKIP() << "there is no ptxas";
  for (const char *statement : statements) {
    const std::string target = must(chooseArchitecture(statement, ""));
    const std::string lowest = withLowestVersion(moduleOf(statement, target, newestPtxVersion));
    const int version = must(readPtxInterface(lowest)).version;
    EXPECT_EQ(complaintsOfPtxas(lowest), "") << statement;
    if (version > basePtxVersion)
      EXPECT_NE(complaintsOfPtxas(moduleOf(statement, target, version - 1)), "") << statement;
  }
}

TEST_F(PtxFeatures, ARequestedTargetGainsItsSuffixOrIsRefused) {
  EXPECT_EQ(must(chooseArchitecture("wgmma.fence.sync.aligned;", "sm_90")), "sm_90a");
  EXPECT_EQ(must(chooseArchitecture("llvm.nvvm.setmaxnreg.inc.sync.aligned.u32", "sm_120")),
            "sm_120a");
  EXPECT_EQ(must(chooseArchitecture("add.f32 cluster_size, x, y; // wgmma.fence", "")), "sm_75");
  for (const char *other : {"sm_89", "sm_100"})
    EXPECT_THAT(mustFail(chooseArchitecture("wgmma.fence.sync.aligned;", other)),
                failsAs(ErrorKind::Unsupported, "try --arch sm_90a"));
}

TEST_F(PtxFeatures, IntrinsicsAndInlineAssemblyCount) {
  const auto headerFor = [](std::string_view call) {
    const std::string stage =
        fmt::format("define ptx_kernel void @k(ptr %p) {{\n{}\nret void\n}}", call);
    const FrontEnd &frontEnd = frontEndFor(stage);
    const PtxInterface header = must(
        readPtxInterface(must(frontEnd.compile(stage, {must(frontEnd.findEntries(stage)).at(0)}))
                             .modules.at(0)
                             .ptx));
    return fmt::format("{} {}", header.target, header.version);
  };
  EXPECT_EQ(headerFor(""), "sm_75 80");
  EXPECT_EQ(
      headerFor(
          "%r = call i16 @llvm.nvvm.ff.to.e4m3x2.rn(float 1.0, float 2.0)\nstore i16 %r, ptr %p"),
      "sm_89 81");
  EXPECT_EQ(
      headerFor("call void @llvm.nvvm.fence.proxy.tensormap_generic.acquire.gpu(ptr %p, i32 128)"),
      "sm_90 83");
  EXPECT_EQ(headerFor("call void asm sideeffect \"tcgen05.fence::before_thread_sync;\", \"\"()"),
            "sm_100a 86");
}

} // namespace
} // namespace irscope::test
