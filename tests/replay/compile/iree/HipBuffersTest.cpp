#include "tests/replay/compile/iree/HipDispatches.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::HasSubstr;

/// Runs `code` on 64 threads. `%a` and `%b` are buffers of the elements 8 to 17 of the first two
/// bindings, which have 32, and `%out` has 4 for each thread.
DispatchRun runOnBuffers(const std::string &code) {
  std::string body = subspan("out", 2, "memref<64x4xf32>");
  for (int binding = 0; binding < 2; ++binding)
    body += subspan(fmt::format("all{}", binding), binding, "memref<32xf32>") +
            fmt::format(R"(
%part{0} = memref.subview %all{0}[8] [10] [1] : memref<32xf32> to memref<10xf32, strided<[1], offset: 8>>
%{1} = amdgpu.fat_raw_buffer_cast %part{0} resetOffset : memref<10xf32, strided<[1], offset: 8>> to !buffer
)",
                        binding, "ab"[binding]);
  return runDispatch("!buffer = memref<10xf32, #amdgpu.address_space<fat_raw_buffer>>\n" +
                     hipDispatch(body + R"(
%c3 = arith.constant 3 : index
%c4 = arith.constant 4 : index
%at = arith.muli %tid, %c4 : index
%three = vector.create_mask %c3 : vector<4xi1>
%sevens = arith.constant dense<7.0> : vector<4xf32>
)" + code));
}

/// `code` reads `%read` from `%a[%at]` on. The last element is `padding`, if there is one.
void checkRead(const std::string &code, std::optional<double> padding = {}) {
  const DispatchRun run = runOnBuffers(
      code + "\nvector.store %read, %out[%tid, %c0] : memref<64x4xf32>, vector<4xf32>");
  const std::vector<double> given = run.before(0);
  std::vector<double> expected(256);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = padding && i % 4 == 3 ? *padding : i < 10 ? given[8 + i] : 0;
  EXPECT_EQ(run.after(2), expected) << code;
}

TEST(IreeHipBuffers, AReadOutOfRangeGivesZero) {
  checkRead("%read = vector.load %a[%at] : !buffer, vector<4xf32>");
  checkRead("%read = vector.maskedload %a[%at], %three, %sevens : !buffer, vector<4xi1>, "
            "vector<4xf32> into vector<4xf32>",
            7);
  checkRead(R"(%steps = vector.step : vector<4xindex>
%read = vector.gather %a[%at] [%steps], %three, %sevens : !buffer, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>)",
            7);
  checkRead(
      R"(%view = memref.subview %a[%at] [%c3] [1] : !buffer to memref<?xf32, strided<[1], offset: ?>>
%five = arith.constant 5.0 : f32
%read = vector.transfer_read %view[%c0], %five : memref<?xf32, strided<[1], offset: ?>>, vector<4xf32>)",
      5);
}

TEST(IreeHipBuffers, AWriteOutOfRangeIsDropped) {
  const std::vector<std::pair<std::string, std::vector<size_t>>> cases{
      {"vector.maskedstore %b[%at], %three, %sevens : !buffer, vector<4xi1>, vector<4xf32>",
       {0, 1, 2, 4, 5, 6, 8, 9}},
      {"%seven = arith.constant 7.0 : f32\nmemref.store %seven, %b[%at] : !buffer", {0, 4, 8}},
  };
  for (const auto &[code, written] : cases) {
    const DispatchRun run = runOnBuffers(code);
    std::vector<double> expected = run.before(1);
    for (const size_t place : written)
      expected[8 + place] = 7;
    EXPECT_EQ(run.after(1), expected) << code;
  }
}

/// An `llvm.func` of two bindings, with 64 KiB of shared memory.
std::string functionWith(const std::string &code) {
  return R"(hal.executable.variant @v target(<"rocm", "rocm-hsaco-fb">) {
  hal.executable.export @work attributes {subgroup_size = 64 : index, workgroup_size = [64 : index, 1 : index, 1 : index]}
  builtin.module {
    llvm.mlir.global private @__shared_memory__() {addr_space = 3 : i32} : !llvm.array<4096 x vector<4xf32>>
    llvm.func @__ocml_fabs_f32(f32) -> f32
    llvm.func @__ocml_j0_f32(f32) -> f32
    llvm.func @work(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) {
      %tid = rocdl.workitem.id.x range <i32, 0, 64> : i32
)" + code +
         "\n      llvm.return\n    }\n  }\n}";
}

TEST(IreeHipBuffers, PointersOfAResourceKeepItsRange) {
  const Signature signature = signatureOf(
      DispatchText{.body = subspan("in", 0, "memref<32xf32>") + subspan("out", 1, "memref<32xf32>")}
          .text());
  const DispatchRun run = runDispatch(functionWith(R"(%raw = llvm.mlir.constant(0 : i16) : i16
%flags = llvm.mlir.constant(159744 : i32) : i32
%n40 = llvm.mlir.constant(40 : i32) : i32
%n60 = llvm.mlir.constant(60 : i32) : i32
%a = rocdl.make.buffer.rsrc %in, %raw, %n40, %flags : <1>, i32 to <7>
%b = rocdl.make.buffer.rsrc %out, %raw, %n60, %flags : <1>, i32 to <7>
%from = llvm.getelementptr %a[%tid] : (!llvm.ptr<7>, i32) -> !llvm.ptr<7>, vector<4xf32>
%read = llvm.load %from <alignment = 4> : !llvm.ptr<7> -> vector<4xf32>
%shared = llvm.mlir.addressof @__shared_memory__ : !llvm.ptr<3>
%own = llvm.getelementptr %shared[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xf32>
llvm.store %read, %own : vector<4xf32>, !llvm.ptr<3>
%word = llvm.getelementptr %shared[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
%x = llvm.load %word : !llvm.ptr<3> -> f32
%y = llvm.call @__ocml_fabs_f32(%x) : (f32) -> f32
%to = llvm.getelementptr %b[%tid] : (!llvm.ptr<7>, i32) -> !llvm.ptr<7>, f32
llvm.store %y, %to : f32, !llvm.ptr<7>)"),
                                      {.signature = signature, .grid = Dim3{1, 1, 1}});
  std::vector<double> expected = run.before(1);
  for (size_t i = 0; i < 15; ++i)
    expected[i] = i < 10 ? std::abs(run.before(0)[i]) : 0;
  EXPECT_EQ(run.after(1), expected);

  EXPECT_THAT(
      [&] {
        runDispatch(functionWith(R"(%x = llvm.load %in : !llvm.ptr<1> -> f32
%y = llvm.call @__ocml_j0_f32(%x) : (f32) -> f32)"),
                    {.signature = signature, .grid = Dim3{1, 1, 1}});
      },
      testing::ThrowsMessage<std::exception>(HasSubstr("@__ocml_j0_f32")));
}

} // namespace
} // namespace irscope::test
