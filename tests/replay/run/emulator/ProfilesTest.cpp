// How far a run reaches into its pointers, and which blocks it covers.

#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

/// Of a job with two pointers to 1,000 bytes each.
Outcome profileOf(const HostCode &host, const std::string &kernelPtx = {}) {
  const Array array = ints(std::vector<int32_t>(250, 0x01010101));
  Job job = host.job({array, array}, kernelPtx);
  job.bundle.signature.arguments.assign(2, {ParameterKind::Pointer});
  job.control.profiles = true;
  return runJob(std::move(job), *makeCpuDevice());
}

Outcome profileOf(std::string_view body, const LaunchShape &shape = {},
                  std::string_view declarations = {}) {
  HostCode host;
  host.launch(shape, {host.argumentSlot(0), host.argumentSlot(1)});
  return profileOf(host, kernelAround(body, declarations));
}

std::vector<bool> reachedIn(const Outcome &outcome) {
  std::vector<bool> reached;
  reached.reserve(outcome.blocks.size());
  for (const BlockCoverage &block : outcome.blocks)
    reached.push_back(block.reached);
  return reached;
}

TEST(TouchedBytes, FollowEveryLaneOfAKernel) {
  const char *body = "ld.u32 %r2, [%in+20]; st.u32 [%result], %r2;";
  EXPECT_THAT(profileOf(body, {3, 32}).touchedBytes, ElementsAre(32, 384));
  EXPECT_THAT(profileOf(body, {1, 5}).touchedBytes, ElementsAre(32, 32));
  EXPECT_THAT(profileOf("red.add.u32 [%mine], 1;", {1, 250}).touchedBytes, ElementsAre(1000, 0));
}

TEST(TouchedBytes, ShowAnOverrunButNoUnderrun) {
  const Outcome far = profileOf("add.u64 %d0, %out, 8000000000; st.u32 [%d0], 1;");
  EXPECT_EQ(far.error.value().kind, ErrorKind::Fault);
  EXPECT_THAT(far.touchedBytes, ElementsAre(0, 8000000016));
  EXPECT_THAT(profileOf("ld.u32 %r2, [%out+-4];").touchedBytes, ElementsAre(0, 0));
}

TEST(TouchedBytes, FollowHostCode) {
  HostCode host;
  host.load(host.argumentSlot(0), 64);
  host.store(host.argumentSlot(1), 1 << 20, 0);
  EXPECT_THAT(profileOf(host).touchedBytes, ElementsAre(80, (1 << 20) + 16));
}

TEST(TouchedBytes, FollowTheCLibrary) {
  HostCode copying;
  copying.call("memcpy",
               {copying.add(copying.argumentSlot(1), 64000), copying.argumentSlot(0), 48});
  EXPECT_THAT(profileOf(copying).touchedBytes, ElementsAre(48, 64048));

  HostCode measuring;
  measuring.store(measuring.argumentSlot(0), 0, 0);
  measuring.call("strlen", {measuring.argumentSlot(0)});
  measuring.call("strlen", {measuring.argumentSlot(1)});
  EXPECT_THAT(profileOf(measuring).touchedBytes, ElementsAre(16, 1008));
}

TEST(Coverage, MarksTheBlocksThatRan) {
  const char *body = R"(setp.lt.u32 %p0, %t, 2; @%p0 bra low;
                        st.u32 [%result], 1; unused: st.u32 [%mine], 1; bra done;
                        low: st.u32 [%result], 2; done:)";
  EXPECT_THAT(reachedIn(profileOf(body, {1, 2})), ElementsAre(true, false, true, true));
  EXPECT_THAT(reachedIn(profileOf(body, {1, 3})), ElementsAre(true, true, true, true));
  EXPECT_THAT(reachedIn(profileOf("trap;")), ElementsAre(true, false));
}

TEST(Coverage, HashesIgnoreRegistersAndLabels) {
  const auto hashOf = [](std::string_view body) { return profileOf(body).blocks.at(0).hash; };
  const uint64_t hash = hashOf("add.u32 %r2, %t, 1; @%p0 bra a; a:");
  EXPECT_EQ(hashOf("add.u32 %r9, %t, 1; @%p3 bra b; b:"), hash);
  EXPECT_NE(hashOf("add.u32 %r2, %t, 2; @%p0 bra a; a:"), hash);
  EXPECT_NE(hashOf("sub.u32 %r2, %t, 1; @%p0 bra a; a:"), hash);
  EXPECT_NE(hashOf("mov.u32 %r2, %tid.x;"), hashOf("mov.u32 %r2, %ntid.x;"));
}

TEST(Coverage, ListsAModuleThatIsNeverLoadedButNoLibrary) {
  const std::string kernel = kernelAround("", ".func __nv_sinf() { ret; }");
  EXPECT_THAT(reachedIn(profileOf(HostCode(), kernel)), ElementsAre(false));
}

TEST(Coverage, IncludesHostFunctions) {
  Job job;
  job.bundle.hostPtx = R"(.version 7.0
                          .target sm_80
                          .address_size 64
                          .func unused() { ret; }
                          .func used() { ret; }
                          .func irscope_main(.param .b64 a, .param .b64 r) { call used; ret; })";
  job.control.profiles = true;
  EXPECT_THAT(reachedIn(runWell(job)), ElementsAre(false, true));
}

} // namespace
} // namespace irscope::test
