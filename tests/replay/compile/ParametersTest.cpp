#include "replay/compile/FrontEnds.h"
#include "tests/replay/compile/iree/Dispatches.h"

namespace irscope::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> namesIn(const std::string &stage) {
  std::vector<std::string> names;
  for (const Parameter &argument : signatureOf(stage).arguments)
    names.push_back(argument.name);
  return names;
}

std::string accessedTypesIn(const std::string &stage) {
  std::string types;
  for (const Parameter &argument : signatureOf(stage).arguments)
    if (argument.accessedType)
      types += fmt::format("{}{}", types.empty() ? "" : " ", nameOf(*argument.accessedType));
  return types;
}

std::string ptxOf(std::string_view code) {
  return ".version 8.0\n.target sm_75\n.address_size 64\n" + std::string(code);
}

TEST(OpenLaunch, HoldsTheSizesThatMatterAndAreUnknown) {
  const auto openIn = [](std::string_view attributes, const LaunchOptions &launch) {
    const std::string stage = fmt::format(R"(gpu.module @m {{
gpu.func @k(%out: memref<4xindex>) kernel attributes {{{}}} {{
  %block = gpu.block_id y
  %thread = gpu.thread_id x
  memref.store %block, %out[%thread] : memref<4xindex>
  gpu.return
}} }})",
                                          attributes);
    return must(frontEndFor(stage).compile(stage, {signatureOf(stage), "", launch})).openLaunch;
  };
  EXPECT_EQ(openIn("", {.required = false}), (OpenLaunch{2, 1}));
  EXPECT_EQ(openIn("", {.grid = Dim3{1, 1, 1}, .required = false}), (OpenLaunch{0, 1}));
  EXPECT_EQ(openIn("known_block_size = array<i32: 4, 1, 1>", {.required = false}),
            (OpenLaunch{2, 0}));
}

TEST(ArgumentNames, ComeFromTheTextOrItsLocations) {
  EXPECT_THAT(namesIn(R"(func.func @f(%rows: index, %arg1: f32, %0: i1, %arg3: f32 loc("scale"),
      %a: f32 loc("twice"), %b: f32 loc("twice"), %c: f32 loc("a=b")) { return })"),
              ElementsAre("rows", "", "", "scale", "", "", ""));
  EXPECT_THAT(namesIn("define ptx_kernel void @f(ptr %x, i32 %0, {i32, ptr} %s) {\nret void\n}"),
              ElementsAre("x", "", "s.0", "s.8"));
  EXPECT_THAT(namesIn(ptxOf(".entry k(.param .u32 k_param_0, .param .u32 count) { ret; }")),
              ElementsAre("", "count"));
  EXPECT_THAT(namesIn(R"(util.func public @f(%arg0: !hal.buffer_view,
      %arg1: f32 {iree.abi.name = "bias"}, %gain: f32) -> f32 {
  %0 = hal.tensor.import %arg0 "image" : !hal.buffer_view -> tensor<4xf32>
  util.return %gain : f32
})"),
              ElementsAre("image", "bias", "gain"));
}

TEST(ArgumentNames, ComeFromDebugInformation) {
  EXPECT_THAT(namesIn(R"(define void @f(i32 %0) !dbg !2 {
  %slot = alloca i32
  store i32 %0, ptr %slot
    #dbg_declare(ptr %slot, !3, !DIExpression(), !DILocation(scope: !2))
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "count", arg: 1, scope: !2)
!4 = !{i32 2, !"Debug Info Version", i32 3})"),
              ElementsAre("count"));
}

TEST(AccessedTypes, AreFollowedThroughLlvmIr) {
  EXPECT_EQ(accessedTypesIn(R"(
define internal void @clear(ptr %p) {
  store <2 x double> zeroinitializer, ptr %p
  ret void
}
define void @f(ptr %spilled, ptr %passed, ptr %mixed, ptr %indexes, ptr %copied, ptr %unused) {
  %slot = alloca ptr
  store ptr %spilled, ptr %slot
  %again = load ptr, ptr %slot
  %bits = load i16, ptr %again
  %half = bitcast i16 %bits to half
  call void @clear(ptr %passed)
  store {i32, i32, float} zeroinitializer, ptr %mixed
  store float 0.0, ptr %indexes
  %index = load i16, ptr %indexes
  %at = getelementptr i8, ptr %mixed, i16 %index
  call void @llvm.memcpy.p0.p0.i64(ptr %at, ptr %copied, i64 3, i1 false)
  ret void
})"),
            "f16 f64 f32 i16 i8 i32");
  EXPECT_EQ(accessedTypesIn(R"(define ptx_kernel void @f(ptr byval({ptr, ptr}) %s) {
  %first = load ptr, ptr %s
  %member = getelementptr i8, ptr %s, i64 8
  %second = load ptr, ptr %member
  store i64 0, ptr %first
  store float 0.0, ptr %second
  ret void
})"),
            "i64 f32");
}

TEST(AccessedTypes, AreFollowedThroughTheLlvmDialect) {
  EXPECT_EQ(accessedTypesIn(R"(llvm.func @f(%data: !llvm.ptr, %indexes: !llvm.ptr) {
  %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr)>
  %1 = llvm.insertvalue %data, %0[0] : !llvm.struct<(ptr, ptr)>
  %2 = llvm.insertvalue %indexes, %1[1] : !llvm.struct<(ptr, ptr)>
  %3 = llvm.extractvalue %2[0] : !llvm.struct<(ptr, ptr)>
  %4 = llvm.extractvalue %2[1] : !llvm.struct<(ptr, ptr)>
  llvm.br ^next(%3 : !llvm.ptr)
^next(%p: !llvm.ptr):
  %index = llvm.load %4 : !llvm.ptr -> i64
  %at = llvm.getelementptr %p[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %value = llvm.load %at : !llvm.ptr -> vector<2xbf16>
  llvm.return
})"),
            "bf16 i64");
}

TEST(AccessedTypes, ComeFromWhatUsesTheBitsInPtx) {
  EXPECT_EQ(accessedTypesIn(ptxOf(R"(
.func clear(.param .b64 to) {
  .reg .b64 %rd<2>;
  ld.param.b64 %rd1, [to];
  st.u8 [%rd1], 0;
  ret;
}
.entry k(.param .u64 .ptr in, .param .u64 .ptr indexes, .param .u64 .ptr out, .param .u64 .ptr flag) {
  .reg .b16 %rs<3>;
  .reg .b32 %r<4>;
  .reg .b64 %rd<8>;
  ld.param.b64 %rd1, [in];
  ld.param.b64 %rd2, [indexes];
  ld.param.b64 %rd3, [out];
  ld.param.b64 %rd7, [flag];
  cvta.to.global.u64 %rd4, %rd1;
  ld.b32 %r1, [%rd2];
  mul.wide.s32 %rd5, %r1, 4;
  add.s64 %rd6, %rd4, %rd5;
  ld.global.b32 %r2, [%rd6];
  mov.b32 {%rs1, %rs2}, %r2;
  cvt.f32.f16 %r3, %rs1;
  st.b32 [%rd3+4], %r3;
  { .param .b64 param0; st.param.b64 [param0], %rd7; call.uni clear, (param0); }
  ret;
})")),
            "f16 i32 f32 i8");
}

} // namespace
} // namespace irscope::test
