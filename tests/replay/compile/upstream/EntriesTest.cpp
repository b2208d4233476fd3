#include "replay/compile/upstream/UpstreamFrontEnd.h"
#include "tests/replay/compile/upstream/UpstreamStages.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test::upstream {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum ParameterKind;

std::vector<std::string> entryNames(std::string_view stage) {
  std::vector<std::string> names;
  for (const Signature &signature : must(upstreamFrontEnd.findEntries(stage)))
    names.push_back(signature.entry);
  return names;
}

std::string refusal(std::string_view stage) {
  const Error error = mustFail(upstreamFrontEnd.findEntries(stage));
  EXPECT_EQ(error.kind, ErrorKind::Unsupported);
  return error.message;
}

TEST(UpstreamEntries, AreThePublicFunctionsThatNothingElseCalls) {
  EXPECT_THAT(entryNames(R"(
    func.func private @declared()
    func.func private @unused() { return }
    func.func @called() { return }
    func.func @recursive() { call @recursive() : () -> () return }
    func.func @caller() { call @called() : () -> () return })"),
              ElementsAre("recursive", "caller"));
  EXPECT_THAT(entryNames("module { module { func.func private @f() { return } } }"),
              ElementsAre("f"));
}

TEST(UpstreamEntries, TakeTheirTypesFromTheIr) {
  const Signature signature = must(upstreamFrontEnd.findEntries(R"(
    func.func @f(%0: tensor<?x3xbf16>, %1: memref<ui8>, %2: index) -> (index, memref<ui8>) {
      return %2, %1 : index, memref<ui8>
    })"))[0];
  const Parameter buffer{Buffer, ElementType::U8};
  const Parameter index{Scalar, ElementType::I64};
  EXPECT_THAT(signature.arguments,
              ElementsAre(Parameter{Tensor, ElementType::BF16, {dynamicSize, 3}}, buffer, index));
  EXPECT_THAT(signature.results, ElementsAre(index, buffer));
}

TEST(UpstreamEntries, ShowPointersOnceLoweredAndIgnoreTheCInterface) {
  const std::string stage = after(R"(
    func.func @f(%a: memref<f32>) -> memref<f32> attributes {llvm.emit_c_interface} {
      return %a : memref<f32>
    })",
                                  lowerForCpu);
  const Parameter pointer{.kind = Pointer, .accessedType = ElementType::I32};
  EXPECT_THAT(must(upstreamFrontEnd.findEntries(stage)),
              ElementsAre(Signature{"f", {pointer, pointer, {Scalar, ElementType::I64}}}));
  EXPECT_THAT(must(compile(stage)).warnings, ElementsAre(HasSubstr("results of @f are not read")));
}

TEST(UpstreamEntries, NeedALayoutThatDenseDataHas) {
  const auto taking = [](std::string_view type) {
    return fmt::format("func.func @f(%a: memref<{}>) {{ return }}", type);
  };
  for (const char *dense : {"4x4xf32, strided<[4, 1]>", "?x?xf32, strided<[?, 1], offset: ?>",
                            "1x4xf32, strided<[9, 1]>"})
    EXPECT_THAT(entryNames(taking(dense)), ElementsAre("f")) << dense;
  for (const char *other : {"4x4xf32, strided<[8, 1]>", "4xf32, strided<[1], offset: 2>",
                            "4x?xf32, strided<[4, 1]>", "4x4xf32, affine_map<(i, j) -> (j, i)>"})
    EXPECT_THAT(refusal(taking(other)), HasSubstr("dense row-major")) << other;
}

TEST(UpstreamEntries, SayWhyThereIsNone) {
  EXPECT_THAT(refusal("func.func @f(%a: tensor<2xcomplex<f32>>) { return }"),
              HasSubstr("argument 0 of @f has the type `tensor<2xcomplex<f32>>`"));
  EXPECT_THAT(refusal("gpu.module @m { gpu.func @k() { gpu.return } }"),
              HasSubstr("nothing to start from"));
  EXPECT_THAT(refusal("func.func @f() {\n  my.op 1\n  return\n}"), HasSubstr("at `my.op 1`"));
}

} // namespace
} // namespace irscope::test::upstream
