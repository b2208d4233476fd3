#include "tests/replay/compile/iree/Dispatches.h"
#include "tests/replay/driver/Direct.h"

namespace irscope::test {
namespace {

std::string returning(std::string_view first, std::string_view second) {
  return fmt::format(R"(func.func @f() -> (tensor<16xf32>, tensor<16xf32>) {{
  %a = arith.constant dense_resource<{}> : tensor<16xf32>
  %b = arith.constant dense_resource<{}> : tensor<16xf32>
  return %a, %b : tensor<16xf32>, tensor<16xf32>
}})",
                     first, second);
}

TEST(ElidedConstants, TheirValuesGoByTheirNames) {
  const Ran straight = must(run({returning("query", "key")}));
  const Ran swapped = must(run({returning("key", "query")}));
  EXPECT_TRUE(hasCaveat(straight.bundle.caveats, CaveatKind::MadeUpConstants));
  EXPECT_NE(straight.result(0), straight.result(1));
  EXPECT_EQ(straight.result(0), swapped.result(1));
  EXPECT_EQ(straight.result(1), swapped.result(0));
}

TEST(ElidedConstants, ADispatchAndItsProgramShareThem) {
  for (const std::string name : {"weights", "__elided__"}) {
    const std::string constant = "arith.constant dense_resource<" + name + "> : tensor<16xf32>\n";
    std::string stage =
        DispatchText{.body =
                         subspan("x", 0, "memref<16xf32>") + "%w = " + constant +
                         "iree_codegen.store_to_buffer %w, %x : tensor<16xf32> into memref<16xf32>",
                     .bindings = 1}
            .text();
    stage.insert(stage.rfind('}'),
                 fmt::format(R"(util.func public @main() -> (!hal.buffer_view, tensor<16xf32>) {{
%c0 = arith.constant 0 : index
%n = arith.constant 64 : index
%own = {0}
%out = stream.resource.alloc uninitialized : !stream.resource<external>{{%n}}
stream.cmd.dispatch @executable::@variant::@work {{
  wo %out[%c0 for %n] : !stream.resource<external>{{%n}}
}}
%result = stream.tensor.export %out : tensor<16xf32> in !stream.resource<external>{{%n}} -> !hal.buffer_view
util.return %result, %own : !hal.buffer_view, tensor<16xf32>
}}
)",
                             constant));
    const Parameter tensor{ParameterKind::Tensor, ElementType::F32, {16}};
    const DispatchRun ran = runDispatch(stage, {Signature{"main", {}, {tensor, tensor}}});
    EXPECT_TRUE(hasCaveat(ran.bundle.caveats, CaveatKind::MadeUpConstants));
    EXPECT_EQ(ran.result(0), ran.result(1)) << name;
  }
}

} // namespace
} // namespace irscope::test
