#include "tests/replay/compile/iree/Dispatches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

auto names(CaveatKind kind, const std::string &subject) {
  return testing::AllOf(testing::Field(&Caveat::kind, kind),
                        testing::Field(&Caveat::subjects, testing::Contains(subject)));
}

/// A dispatch whose `code` has the 64 floats of %x and %y, and `host` beside it.
Caveats caveatsOf(const std::string &code, const std::string &host = "") {
  std::string stage = DispatchText{.body = subspan("x", 0, "memref<64xf32>") +
                                           subspan("y", 1, "memref<64xf32>") + code}
                          .text();
  stage.insert(stage.rfind('}'), "util.func public @main() {\n" + host + "\nutil.return\n}\n");
  return runDispatch(stage).bundle.caveats;
}

constexpr const char *copy = "memref.copy %x, %y : memref<64xf32> to memref<64xf32>\n";

TEST(IreeCaveats, ADispatchThatStatesNothingOfTheKindIsExact) {
  EXPECT_THAT(caveatsOf(copy), IsEmpty());
}

TEST(IreeCaveats, LayoutsEncodingsAndSwizzlesAreDropped) {
  const std::string load =
      "%t = iree_codegen.load_from_buffer %x : memref<64xf32> -> tensor<64xf32>\n";
  const std::string store =
      "\niree_codegen.store_to_buffer %u, %y : tensor<64xf32> into memref<64xf32>";
  EXPECT_THAT(caveatsOf(load +
                        "%u = iree_vector_ext.to_layout %t to "
                        "layout(#iree_vector_ext.nested_layout<>) : tensor<64xf32>" +
                        store),
              ElementsAre(names(CaveatKind::Dropped, "iree_vector_ext.to_layout")));
  EXPECT_THAT(
      caveatsOf(load + "%u = tensor.empty() : tensor<64xf32, #iree_encoding.identity>" + store),
      ElementsAre(names(CaveatKind::Dropped, "iree_encoding.")));
  EXPECT_THAT(caveatsOf("%s = iree_codegen.swizzle_hint %x[#iree_codegen.rotate_rows<8, 4>] : "
                        "memref<64xf32>\nmemref.copy %s, %y : memref<64xf32> to memref<64xf32>"),
              ElementsAre(names(CaveatKind::Dropped, "iree_codegen.swizzle_hint")));
}

TEST(IreeCaveats, BarriersThatTheReplayAddsAreRedone) {
  const auto exchange = [](std::string_view between) {
    return fmt::format(R"(scf.forall (%i) in (64) {{
  %v = memref.load %x[%i] : memref<64xf32>
  memref.store %v, %y[%i] : memref<64xf32>
}} {{mapping = [#gpu.thread<linear_dim_0>]}}
{}
scf.forall (%i) in (64) {{
  %j = affine.apply affine_map<(i) -> (63 - i)>(%i)
  %v = memref.load %y[%j] : memref<64xf32>
  memref.store %v, %x[%i] : memref<64xf32>
}} {{mapping = [#gpu.thread<linear_dim_0>]}})",
                       between);
  };
  const auto inOneWorkgroup = [&](std::string_view between) {
    return caveatsOf("%id = gpu.thread_id x\n" + exchange(between));
  };
  EXPECT_THAT(inOneWorkgroup(""), ElementsAre(names(CaveatKind::Redone, "gpu.barrier")));
  EXPECT_THAT(inOneWorkgroup("gpu.barrier"), IsEmpty());
}

TEST(IreeCaveats, BindingsThatMayAliasAreDropped) {
  const auto calling = [](std::string_view callee, std::string_view second) {
    return caveatsOf(copy, fmt::format(R"(stream.cmd.dispatch @executable::@variant::@{} {{
  ro %a[%c0 for %c256] : !stream.resource<transient>{{%c256}},
  {}[%c0 for %c256] : !stream.resource<transient>{{%c256}}
}})",
                                       callee, second));
  };
  EXPECT_THAT(calling("work", "wo %a"), ElementsAre(names(CaveatKind::Dropped, "llvm.noalias")));
  EXPECT_THAT(calling("work", "wo %b"), IsEmpty());
  EXPECT_THAT(calling("work", "ro %a"), IsEmpty());
  EXPECT_THAT(calling("other", "wo %a"), IsEmpty());
}

TEST(IreeCaveats, TheHalCodeOfTheHostIsDropped) {
  const auto calling = [](std::string_view second) {
    return caveatsOf(
        copy,
        fmt::format(
            R"(hal.command_buffer.dispatch<%cmd : !hal.command_buffer> target(%exe : !hal.executable)[%c0] workgroups([%c1, %c1, %c1]) bindings([
  (%c0 : index)[%c0, %c256],
  ({} : index)[%c0, %c256]
]) flags("None"))",
            second));
  };
  const auto host = names(CaveatKind::Dropped, "hal.command_buffer");
  EXPECT_THAT(calling("%c1"), ElementsAre(host));
  EXPECT_THAT(calling("%c0"), ElementsAre(names(CaveatKind::Dropped, "llvm.noalias"), host));
}

} // namespace
} // namespace irscope::test
