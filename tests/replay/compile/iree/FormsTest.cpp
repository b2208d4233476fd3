#include "replay/compile/FrontEnds.h"
#include "replay/compile/iree/IreeFrontEnd.h"
#include "tests/replay/compile/iree/Dispatches.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

void expectCopy(const std::string &stage, Dim3 grid, Dim3 block) {
  const DispatchRun run = runDispatch(stage);
  EXPECT_EQ(run.after(1), run.before(0));
  ASSERT_EQ(run.outcome.launches.size(), 1U);
  EXPECT_EQ(run.outcome.launches[0].grid, grid);
  EXPECT_EQ(run.outcome.launches[0].block, block);
}

TEST(IreeForms, ABareFunctionWithInlineLayoutsAndLocations) {
  expectCopy(R"(#loc = loc("a.mlir":1:1)
module {
  func.func @"odd name$0"() attributes {translation_info = #iree_codegen.translation_info<None workgroup_size = [5, 1, 1]>} {
    %0 = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>) binding(0) flags(ReadOnly) : memref<10xf32, #gpu.address_space<global>> loc(#loc)
    %1 = hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>) binding(1) : memref<10xf32, #gpu.address_space<global>> loc(#unseen)
    %aligned = memref.assume_alignment %1, 64 : memref<10xf32, #gpu.address_space<global>> loc(callsite(#loc at #loc2))
    scf.forall (%i) in (2) {
      %t = gpu.thread_id  x loc(unknown)
      %k = affine.apply affine_map<(i)[t] -> (i * 5 + t)>(%i)[%t]
      %x = memref.load %0[%k] : memref<10xf32, #gpu.address_space<global>>
      memref.store %x, %aligned[%k] : memref<10xf32, #gpu.address_space<global>>
    } {mapping = [#iree_codegen.workgroup_mapping<x>]} loc(#loc2)
    return loc(#loc)
  } loc(#loc)
} loc(#loc)
#loc2 = loc("a.mlir":2:1)
)",
             {2, 1, 1}, {5, 1, 1});
}

TEST(IreeForms, TheGenericForm) {
  const std::string stage = R"(
#layout = #hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>, #hal.pipeline.binding<storage_buffer>]>
!view = memref<7xi32, strided<[1], offset: ?>, #hal.descriptor_type<storage_buffer>>
"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "work"}> ({
    %0 = "hal.interface.constant.load"() {layout = #layout, ordinal = 0 : index} : () -> i32
    %1 = "arith.index_castui"(%0) : (i32) -> index
    %2:2 = "util.assume.int"(%1, %1) <{assumptions = [[#util.int.assumption<umin = 0>, #util.int.assumption<umin = 4, umax = 4>], [#util.int.assumption<umin = 512, umax = 512>, #util.int.assumption<umin = 4, umax = 4>]]}> : (index, index) -> (index, index)
    %3 = "hal.interface.binding.subspan"(%2#0) {binding = 0 : index, layout = #layout, operandSegmentSizes = array<i32: 1, 0>} : (index) -> !view
    %4 = "hal.interface.binding.subspan"(%2#1) {binding = 1 : index, layout = #layout, operandSegmentSizes = array<i32: 1, 0>} : (index) -> !view
    "memref.assume_alignment"(%3) <{alignment = 4 : i32}> : (!view) -> ()
    "scf.forall"() <{mapping = [#iree_codegen.workgroup_mapping<y>], operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 7>}> ({
    ^bb0(%i: index):
      %5 = "memref.load"(%3, %i) : (!view, index) -> i32
      "memref.store"(%5, %4, %i) : (i32, !view, index) -> ()
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) : () -> ()
    }) : () -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
)";
  EXPECT_EQ(signatureOf(stage).arguments.at(2).suggestedValue, "512");
  expectCopy(stage, {1, 7, 1}, {1, 1, 1});
}

TEST(IreeForms, DescriptorSetsAndSizesOnTheExport) {
  const std::string stage = R"(
hal.executable.variant public @old, target = <"cuda", "cuda-nvptx-fb"> {
  hal.executable.export public @work ordinal(0) layout(#hal.pipeline.layout<push_constants = 1, sets = [<0, bindings = [<0, storage_buffer, ReadOnly>, <1, storage_buffer>, <2, storage_buffer>]>]>) attributes {workgroup_size = [4 : index, 1 : index, 1 : index]} {
  ^bb0(%device: !hal.device):
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    hal.return %three, %one, %one : index, index, index
  }
  builtin.module {
    func.func @work() {
      %offset = hal.interface.constant.load[0] : index
      %in = hal.interface.binding.subspan set(0) binding(0) type(storage_buffer) offset(%offset) : memref<3x4xf32>
      %dead = hal.interface.binding.subspan set(0) binding(0) type(storage_buffer) : !flow.dispatch.tensor<readonly:tensor<3x4xf32>>
      %out = hal.interface.binding.subspan set(0) binding(1) type(storage_buffer) : memref<3x4xf32>
      memref.assume_alignment %out, 16 : memref<3x4xf32>
      %i = hal.interface.workgroup.id[0] : index
      scf.foreach_thread (%j) in (4) {
        %x = memref.load %in[%i, %j] : memref<3x4xf32>
        memref.store %x, %out[%i, %j] : memref<3x4xf32>
      } {mapping = [#gpu.thread<x>]}
      return
    }
  }
}
)";
  EXPECT_EQ(signatureOf(stage).arguments.size(), 4U);
  expectCopy(stage, {3, 1, 1}, {4, 1, 1});
}

TEST(IreeForms, ACountClauseBranchesAndACallee) {
  expectCopy(R"(
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>, #hal.pipeline.binding<storage_buffer>]>
hal.executable.variant public @new target(<"cuda", "cuda-nvptx-fb">) {
  hal.executable.export public @work ordinal(0) layout(#layout) count(%device: !hal.device) -> (index, index, index) {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    hal.return %two, %one, %one : index, index, index
  } attributes {subgroup_size = 32 : index, workgroup_size = [32 : index, 1 : index, 1 : index]}
  builtin.module {
    memref.global "private" constant @length : memref<index> = dense<50>
    func.func private @position(%group: index) -> index {
      %size = hal.interface.workgroup.size[0] : index
      %thread = gpu.thread_id x
      %first = arith.muli %group, %size : index
      %k = arith.addi %first, %thread : index
      return %k : index
    }
    func.func @work() {
      %in = hal.interface.binding.subspan layout(#layout) binding(0) : memref<50xf32>
      %out = hal.interface.binding.subspan layout(#layout) binding(1) : memref<50xf32>
      %group = hal.interface.workgroup.id[0] upper_bound 2 : index
      %k = call @position(%group) : (index) -> index
      %global = memref.get_global @length : memref<index>
      %length = memref.load %global[] : memref<index>
      %inside = arith.cmpi ult, %k, %length : index
      cf.cond_br %inside, ^copy, ^done
    ^copy:
      %x = memref.load %in[%k] : memref<50xf32>
      memref.store %x, %out[%k] : memref<50xf32>
      cf.br ^done
    ^done:
      return
    }
  }
}
)",
             {2, 1, 1}, {32, 1, 1});
}

std::string filling(int value, const std::string &name, const std::string &backend) {
  std::string text = DispatchText{.body = subspan("out", 0, "memref<3xi32>") +
                                          fmt::format("%v = arith.constant {} : i32\n", value) +
                                          "linalg.fill ins(%v : i32) outs(%out : memref<3xi32>)",
                                  .backend = backend}
                         .text();
  for (size_t at = text.find("@work"); at != std::string::npos; at = text.find("@work"))
    text.replace(at + 1, 4, name);
  return text;
}

TEST(IreeForms, EachDispatchForCudaIsAnEntry) {
  const std::string stage =
      filling(1, "first", "llvm-cpu") + filling(2, "first", "cuda") + filling(3, "second", "cuda");
  const std::vector<Signature> entries = must(frontEndFor(stage).findEntries(stage));
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(runDispatch(stage, {entries[0]}).after(0), std::vector<double>(3, 2));
  EXPECT_EQ(runDispatch(stage, {entries[1]}).after(0), std::vector<double>(3, 3));
}

TEST(IreeForms, OnlyIreesDialectsAreRecognized) {
  EXPECT_TRUE(ireeFrontEnd.recognizes(R"("util.return"() : () -> ())"));
  EXPECT_FALSE(ireeFrontEnd.recognizes(R"(// hal.executable
func.func @hal.main() attributes {iree.abi.stub} { return loc("flow.mlir":1:1) })"));
}

TEST(IreeForms, ARefusalNamesWhatIsInTheWay) {
  const std::string out = subspan("out", 0, "memref<4xf32>");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"util.func @main(%a: !hal.buffer_view) {\n"
       "%b = hal.buffer_view.buffer<%a : !hal.buffer_view> : !hal.buffer\nutil.return\n}",
       "`hal.buffer_view.buffer`"},
      {"vm.module @m {\nvm.func @f() {\nvm.return\n}\n}", "`vm.module`"},
      {DispatchText{.body = subspan("t", 0, "!flow.dispatch.tensor<readonly:tensor<4xf32>>") +
                            "%v = flow.dispatch.tensor.load %t, offsets = [0] : tensor<4xf32>"}
           .text(),
       "`flow.dispatch.tensor.load`: irscope does not know this spelling"},
      {DispatchText{.body = out + "iree_linalg_ext.sort dimension(0) outs(%out)"}.text(),
       "`iree_linalg_ext.sort`"},
      {DispatchText{.body = out + "amdgpu.lds_barrier"}.text(), "`amdgpu.lds_barrier`"},
      {DispatchText{.body = out, .backend = "vulkan-spirv"}.text(), "\"vulkan-spirv\""},
      {"hal.executable.variant @v target(<\"cuda\", \"f\">) {\nhal.executable.export @work\n"
       "builtin.module {\nllvm.func @work() {\nllvm.return\n}\n}\n}",
       "`llvm.func`: the grid is unknown"},
      {DispatchText{.body = subspan("packed", 0, "memref<8xi4>")}.text(), "whole bytes"},
      {DispatchText{.body = subspan("huge", 0, "memref<4000000000x4000000000x9xf32>")}.text(),
       "beyond any device"},
      {DispatchText{.body = subspan("open", 0, "memref<?xf32>")}.text(), "dynamic sizes"},
      {DispatchText{.body = out + "%t = gpu.thread_id x", .workgroupSize = ""}.text(),
       "workgroup_size"},
      {DispatchText{.body = out, .workgroupSize = "64, 32"}.text(), "1024 threads"},
      {DispatchText{.aliases = "!a = tuple<!a>", .body = subspan("x", 0, "!a")}.text(), "circular"},
  };
  for (const auto &[stage, cause] : cases) {
    const std::string message = refusalOf(stage);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

TEST(IreeForms, AStageCutShortAnywhereIsRefusedOrRead) {
  const std::string stage =
      DispatchText{.body = pushConstant("0", 0) + "%1 = arith.index_castui %0 : i32 to index\n" +
                           "%2 = util.assume.int %1[<umin = 8, umax = 8>] : index\n" +
                           subspan("out", 0, "memref<?xf32, #sb>{%2}"),
                   .constants = 1}
          .text();
  for (size_t length = stage.find("func.func"); length < stage.size(); length += 7) {
    const auto entries = ireeFrontEnd.findEntries(stage.substr(0, length));
    if (entries)
      EXPECT_EQ(entries->at(0).arguments.at(0).suggestedValue, "8xf32");
    else
      EXPECT_EQ(entries.error().kind, ErrorKind::Unsupported);
  }
}

} // namespace
} // namespace irscope::test
