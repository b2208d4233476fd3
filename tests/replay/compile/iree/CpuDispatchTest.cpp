// Dispatches for llvm-cpu.

#include "tests/replay/compile/iree/Dispatches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string onCpu(const std::string &body, int constants = 0) {
  return DispatchText{
      .body = body, .constants = constants, .workgroupSize = "", .backend = "llvm-cpu"}
      .text();
}

/// An `llvm.func` for 3 by 2 workgroups. `code` has the structures %state and %group, and gives
/// %status.
std::string compiled(std::string_view code, std::string_view declarations = "") {
  return fmt::format(
      R"(!state = !llvm.struct<"iree_hal_executable_dispatch_state_v0_t", (i32, i32, i16, i16, i32, i32, i16, i8, i8, ptr, ptr, ptr)>
!group = !llvm.struct<"iree_hal_executable_workgroup_state_v0_t", (i32, i32, i16, i16, i32, ptr, i32)>
hal.executable private @executable {{
hal.executable.variant public @variant target(<"llvm-cpu", "embedded-elf-x86_64">) {{
hal.executable.export public @work ordinal(0) layout(#hal.pipeline.layout<constants = 2, bindings = [#hal.pipeline.binding<storage_buffer>, #hal.pipeline.binding<storage_buffer>]>) attributes {{workgroup_local_memory = 64 : index}} {{
^bb0(%device: !hal.device):
%x = arith.constant 3 : index
%y = arith.constant 2 : index
hal.return %x, %y : index, index
}}
builtin.module {{
{}
llvm.func @work(%environment: !llvm.ptr, %shared: !llvm.ptr, %own: !llvm.ptr) -> i32 {{
%state = llvm.load %shared : !llvm.ptr -> !state
%group = llvm.load %own : !llvm.ptr -> !group
{}
llvm.return %status : i32
}}
}}
}}
}}
)",
      declarations, code);
}

DispatchRun runCompiled(const std::string &stage) {
  const Signature earliest =
      signatureOf(onCpu(subspan("in", 0, "memref<6xi32>") + subspan("out", 1, "memref<6xi32>"), 2));
  return runDispatch(stage, {.signature = earliest, .given = {{2, {5}}, {3, {7}}}});
}

TEST(IreeCpu, ACompiledDispatchGetsTheStructuresOfTheRuntime) {
  const DispatchRun run = runCompiled(compiled(R"(
%bindings = llvm.extractvalue %state[10] : !state
%in = llvm.load %bindings : !llvm.ptr -> !llvm.ptr
%second = llvm.getelementptr %bindings[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
%out = llvm.load %second : !llvm.ptr -> !llvm.ptr
%constants = llvm.extractvalue %state[9] : !state
%last = llvm.getelementptr %constants[1] : (!llvm.ptr) -> !llvm.ptr, i32
%factor = llvm.load %last : !llvm.ptr -> i32
%width = llvm.extractvalue %state[4] : !state
%column = llvm.extractvalue %group[0] : !group
%row = llvm.extractvalue %group[1] : !group
%start = llvm.mul %row, %width : i32
%place = llvm.add %start, %column : i32
%from = llvm.getelementptr %in[%place] : (!llvm.ptr, i32) -> !llvm.ptr, i32
%value = llvm.load %from : !llvm.ptr -> i32
%local = llvm.extractvalue %group[5] : !group
%slot = llvm.getelementptr %local[15] : (!llvm.ptr) -> !llvm.ptr, i32
llvm.store %value, %slot : i32, !llvm.ptr
%kept = llvm.load %slot : !llvm.ptr -> i32
%product = llvm.mul %kept, %factor : i32
%sum = llvm.add %product, %place : i32
%to = llvm.getelementptr %out[%place] : (!llvm.ptr, i32) -> !llvm.ptr, i32
llvm.store %sum, %to : i32, !llvm.ptr
%status = llvm.mlir.constant(0 : i32) : i32)"));
  std::vector<double> expected = run.before(0);
  for (int place = 0; place < 6; ++place)
    expected[place] = (expected[place] * 7) + place;
  EXPECT_EQ(run.after(1), expected);
  EXPECT_EQ(run.outcome.launches.at(0).block, (Dim3{1, 1, 1}));
}

TEST(IreeCpu, ABadStatusIsAFault) {
  const DispatchRun run = runCompiled(compiled("%status = llvm.extractvalue %group[1] : !group"));
  ASSERT_TRUE(run.outcome.error);
  EXPECT_THAT(run.outcome.error->message, HasSubstr("trap"));
}

TEST(IreeCpu, WhatOnlyACpuOrItsRuntimeHasIsRefusedByName) {
  EXPECT_THAT(refusalOf(compiled("%status = llvm.call @iree_uk_mmt4d() : () -> i32",
                                 "llvm.func @iree_uk_mmt4d() -> i32")),
              HasSubstr("@iree_uk_mmt4d"));
  EXPECT_THAT(refusalOf(compiled("%at = llvm.mlir.addressof @__import_ordinal_plugin : !llvm.ptr\n"
                                 "%status = llvm.load %at : !llvm.ptr -> i32",
                                 "llvm.mlir.global internal @__import_ordinal_plugin() : i32")),
              HasSubstr("@plugin"));
  EXPECT_THAT(refusalOf(compiled("%lengths = llvm.extractvalue %state[11] : !state\n"
                                 "%status = llvm.load %lengths : !llvm.ptr -> i32")),
              HasSubstr("lengths of its bindings"));
  EXPECT_THAT(refusalOf(compiled(R"(%status = llvm.inline_asm "rdpid $0", "=r" : () -> i32)")),
              HasSubstr("`rdpid`"));
  EXPECT_THAT(
      refusalOf(onCpu(subspan("out", 0, "memref<4xf32>") +
                      R"(iree_codegen.ukernel.generic "iree_uk_pack" outs(%out : memref<4xf32>))")),
      HasSubstr("iree_codegen.ukernel.generic"));
}

TEST(IreeCpu, ABlendTakesTheLanesOfItsSetBitsFromTheSecondSource) {
  const DispatchRun run = runDispatch(
      onCpu(subspan("in", 0, "memref<2x8xf32>") + subspan("out", 1, "memref<8xf32>") + R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%a = vector.load %in[%c0, %c0] : memref<2x8xf32>, vector<8xf32>
%b = vector.load %in[%c1, %c0] : memref<2x8xf32>, vector<8xf32>
%mixed = llvm.inline_asm asm_dialect = intel "vblendps $0, $1, $2, 0x83", "=x,x,x" %a, %b : (vector<8xf32>, vector<8xf32>) -> vector<8xf32>
vector.store %mixed, %out[%c0] : memref<8xf32>, vector<8xf32>)"));
  const std::vector<double> in = run.before(0);
  EXPECT_THAT(run.after(1), ElementsAre(in[8], in[9], in[2], in[3], in[4], in[5], in[6], in[15]));
}

TEST(IreeCpu, AWorkgroupHasATemporaryOfAnySize) {
  // Workgroup g reverses the first n + g mod 4 elements of its row, through a copy.
  const std::string stage =
      onCpu(subspan("in", 0, "memref<6x40xi32>") + subspan("out", 1, "memref<6x40xi32>") +
                pushConstant("given", 0) + R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%n = arith.index_castui %given : i32 to index
scf.forall (%g) in (6) {
  %size = affine.apply affine_map<(g)[n] -> (n + g mod 4)>(%g)[%n]
  %copy = memref.alloca(%size) : memref<?xi32>
  %large = memref.alloca() : memref<1048576xi32>
  scf.for %i = %c0 to %size step %c1 {
    %value = memref.load %in[%g, %i] : memref<6x40xi32>
    memref.store %value, %copy[%i] : memref<?xi32>
  }
  scf.for %i = %c0 to %size step %c1 {
    %j = affine.apply affine_map<(i)[size] -> (size - 1 - i)>(%i)[%size]
    %value = memref.load %copy[%j] : memref<?xi32>
    memref.store %value, %large[%i] : memref<1048576xi32>
    %same = memref.load %large[%i] : memref<1048576xi32>
    memref.store %same, %out[%g, %i] : memref<6x40xi32>
  }
} {mapping = [#iree_codegen.workgroup_mapping<x>]})",
            1);
  const DispatchRun run = runDispatch(stage, {.given = {{2, {32}}}});
  const std::vector<double> in = run.before(0);
  std::vector<double> expected = run.before(1);
  for (int row = 0; row < 6; ++row)
    for (int size = 32 + (row % 4), i = 0; i < size; ++i)
      expected[(row * 40) + i] = in[(row * 40) + size - 1 - i];
  EXPECT_EQ(run.after(1), expected);
  EXPECT_EQ(run.outcome.launches.at(0).block, (Dim3{1, 1, 1}));
}

TEST(IreeCpu, AMapStoreInALoopOverSlicesWritesTheSharedOutput) {
  const DispatchRun run = runDispatch(
      onCpu(subspan("in", 0, "memref<2x3xi32>") + subspan("out", 1, "memref<3x2xi32>") + R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%yes = arith.constant true
%source = iree_codegen.load_from_buffer %in : memref<2x3xi32> -> tensor<2x3xi32>
%empty = tensor.empty() : tensor<3x2xi32>
%turned = scf.forall (%row) in (2) shared_outs(%whole = %empty) -> (tensor<3x2xi32>) {
  %done = scf.for %column = %c0 to %c3 step %c1 iter_args(%sofar = %whole) -> (tensor<3x2xi32>) {
    %one = tensor.extract_slice %source[%row, %column] [1, 1] [1, 1] : tensor<2x3xi32> to tensor<1xi32>
    %all = tensor.extract_slice %sofar[0, 0] [3, 2] [1, 1] : tensor<3x2xi32> to tensor<3x2xi32>
    %stored = iree_linalg_ext.map_store %one into %all {
    ^bb0(%unused: index):
      iree_linalg_ext.yield %column, %row, %yes : index, index, i1
    } : tensor<1xi32> into tensor<3x2xi32> -> tensor<3x2xi32>
    %next = tensor.insert_slice %stored into %sofar[0, 0] [3, 2] [1, 1] : tensor<3x2xi32> into tensor<3x2xi32>
    scf.yield %next : tensor<3x2xi32>
  }
  scf.forall.in_parallel {
    tensor.parallel_insert_slice %done into %whole[0, 0] [3, 2] [1, 1] : tensor<3x2xi32> into tensor<3x2xi32>
  }
} {mapping = [#iree_codegen.workgroup_mapping<x>]}
iree_codegen.store_to_buffer %turned, %out : tensor<3x2xi32> into memref<3x2xi32>)"));
  const std::vector<double> in = run.before(0);
  EXPECT_THAT(run.after(1), ElementsAre(in[0], in[3], in[1], in[4], in[2], in[5]));
}

} // namespace
} // namespace irscope::test
