#include "tests/replay/compile/instrument/InstrumentedJob.h"

namespace irscope::test {
namespace {

/// Two threads run the body, with `;` between its lines. `%own` is the thread's byte of the output,
/// `%word` its word of shared memory and `%other` the other thread's. `%x` is poison in thread 1.
struct KernelRule {
  const char *name;
  const char *body;
  const char *source;
  /// Null where it is the same.
  const char *target = nullptr;

  friend std::ostream &operator<<(std::ostream &out, const KernelRule &rule) {
    return out << rule.name;
  }
};

const KernelRule rules[] = {
    {"Store", "store i8 %x, ptr %own", "poison 00ff"},
    {"Overwritten", "store i8 %x, ptr %own; store i8 0, ptr %own", "defined"},
    {"Shared",
     "store i8 %x, ptr addrspace(3) %word; call void @llvm.nvvm.barrier0();"
     "%y = load i8, ptr addrspace(3) %other; store i8 %y, ptr %own",
     "poison ff00"},
    {"UnwrittenAndDropped",
     "%y = load i8, ptr addrspace(3) %word, !noundef !{};"
     "%c = icmp ult i32 %tid, 2; %z = select i1 %c, i8 0, i8 %y; store i8 %z, ptr %own",
     "defined"},
    {"Shuffle",
     "%w = zext i8 %x to i32; %s = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 3, i32 %w, i32 1, "
     "i32 31);"
     "%y = trunc i32 %s to i8; store i8 %y, ptr %own",
     "poison ff00"},
    {"Memmove",
     "%m = alloca [2 x i8]; store i8 %x, ptr %m; %n = getelementptr i8, ptr %m, i64 1;"
     "call void @llvm.memmove(ptr %n, ptr %m, i64 1, i1 0);"
     "call void @llvm.memcpy(ptr %own, ptr %n, i64 1, i1 0)",
     "poison 00ff"},
    {"Stack", "%m = alloca i8; %y = load i8, ptr %m; store i8 %y, ptr %own", "undef ffff"},
    {"Division", "%y = udiv i32 1, %tid",
     "!divides by zero, in block (0, 0, 0), thread (0, 0, 0) of kernel `k`"},
    {"Address", "%q = getelementptr i8, ptr %out, i8 %x; store i8 0, ptr %q",
     "!depends on poison from `%x = add nsw"},
    {"AssemblyDefines",
     "store i8 %x, ptr %own; call void asm sideeffect \"st.u8 [$0], 1\\3B\", \"l\"(ptr %own)",
     "defined"},
    {"AssemblyStores",
     "%y = zext i8 %x to i16; call void asm sideeffect \"st.u8 [$0], $1\\3B\", \"l,h\"(ptr %own, "
     "i16 %y)",
     "poison 00ff", "defined"},
    {"AssemblyIsOff",
     "%y = zext i8 %x to i16; %c = icmp eq i32 %tid, 0;"
     "call void asm sideeffect \"@$2 st.u8 [$0], $1\\3B\", \"l,h,b\"(ptr %own, i16 %y, i1 %c)",
     "defined"},
    {"AssemblyLoads",
     "store i8 %x, ptr %own; %y = call i16 asm sideeffect \"ld.u8 $0, [$1]\\3B\", \"=h,l\"(ptr "
     "%own);"
     "%z = trunc i16 %y to i8; store i8 %z, ptr %own",
     "poison 00ff", "defined"},
};

class KernelRules : public testing::TestWithParam<KernelRule> {};

TEST_P(KernelRules, FollowTheLangRef) {
  const KernelRule &rule = GetParam();
  std::string stage = fmt::format(R"(@words = internal addrspace(3) global [2 x i32] undef
  define ptx_kernel void @k(ptr %out) {{
    %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %own = getelementptr i8, ptr %out, i32 %tid
    %word = getelementptr i32, ptr addrspace(3) @words, i32 %tid
    %neighbour = xor i32 %tid, 1
    %other = getelementptr i32, ptr addrspace(3) @words, i32 %neighbour
    %narrow = trunc i32 %tid to i8
    %most = mul i8 %narrow, 127
    %x = add nsw i8 %most, 1
    {}
    ret void
  }})",
                                  rule.body);
  std::ranges::replace(stage, ';', '\n');
  const auto summary = [&](Instrumentation instrumentation) {
    return summaryOf(outcomeOf(instrumentedJob(stage, instrumentation, {{0, "2xi8=0"}},
                                               must(parseLaunchOptions("1", "2", "")))));
  };
  EXPECT_THAT(summary(Instrumentation::Source), isSummary(rule.source));
  EXPECT_THAT(summary(Instrumentation::Target), isSummary(rule.target ? rule.target : rule.source));
}

INSTANTIATE_TEST_SUITE_P(, KernelRules, testing::ValuesIn(rules),
                         testing::PrintToStringParamName());

TEST(HostAndKernel, ShareParametersAndMemory) {
  const std::string stage = R"(
    func.func @f(%n: i8) -> memref<3xi8> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %twice = arith.addi %n, %n overflow<nsw> : i8
      %host = memref.alloc() : memref<3xi8>
      gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
        memref.store %twice, %host[%c0] : memref<3xi8>
        memref.store %n, %host[%c1] : memref<3xi8>
        gpu.terminator
      }
      %copy = memref.alloc() : memref<3xi8>
      memref.copy %host, %copy : memref<3xi8> to memref<3xi8>
      return %copy : memref<3xi8>
    })";
  Job job = instrumentedJob(stage, Instrumentation::Target, {{0, "1"}});
  EXPECT_EQ(summaryOf(outcomeOf(job)), "undef 0000ff");
  job.arguments[0].setBits(0, 127);
  EXPECT_EQ(summaryOf(outcomeOf(job)), "poison ff00ff");
}

} // namespace
} // namespace irscope::test
