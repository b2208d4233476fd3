#include "core/ir/mlir/MlirCanonical.h"

#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

Result<Equivalence> tryCompare(std::string_view before, std::string_view after) {
  const Outline a = must(outlineMlir(before));
  const Outline b = must(outlineMlir(after));
  return compareOperations(before, Definitions(a), after, Definitions(b));
}

Equivalence compare(std::string_view before, std::string_view after) {
  return must(tryCompare(before, after));
}

TEST(Canonical, ForgetsNamesIndentationAndComments) {
  EXPECT_EQ(compare("f.f @f(%a: i1) {\n  %0 = x.y %a\n  cf.br ^bb1\n^bb1: // pred\n  x.z %0\n}\n",
                    " f.f @f(%b: i1) {\n     %7 = x.y %b\n  cf.br ^bb9\n^bb9:\n  x.z %7\n }\n"),
            Equivalence::Same);
}

TEST(Canonical, SeesAnOperandThatChanged) {
  EXPECT_EQ(
      compare("f.f @f(%a: i1, %b: i1) {\n  x.z %a\n}\n", "f.f @f(%b: i1, %a: i1) {\n  x.z %a\n}\n"),
      Equivalence::Different);
  EXPECT_EQ(compare("x.use %0\n", "x.use %1\n"), Equivalence::Different);
}

TEST(Canonical, ScopesNamesToTheirRegions) {
  EXPECT_EQ(
      compare("f.f @f() {\n  s.for %i {\n    x.z %i\n  }\n  s.for %i {\n    x.z %i\n  }\n}\n",
              "f.f @f() {\n  s.for %i {\n    x.z %i\n  }\n  s.for %j {\n    x.z %j\n  }\n}\n"),
      Equivalence::Same);
}

TEST(Canonical, ComparesAliasesByValue) {
  const std::string_view aliased = "#a = affine_map<(d0) -> (d0)>\n#b = [#a, 1]\nx.y {m = #b}\n";
  EXPECT_EQ(compare(aliased, "x.y {m = [affine_map<(d0) -> (d0)>, 1]}\n"), Equivalence::Same);
  EXPECT_EQ(compare(aliased, "#a = affine_map<(d0) -> (1)>\n#b = [#a, 1]\nx.y {m = #b}\n"),
            Equivalence::Different);
}

TEST(Canonical, LetsOnlyAnAliasLoseItsPrefix) {
  EXPECT_EQ(compare("#l = #d.layout<3>\nx.y layout(#l)\n", "x.y layout(<3>)\n"), Equivalence::Same);
  EXPECT_EQ(compare("#l = #d.layout<3>\nx.y layout(#l)\n", "x.y layout(#d.other<3>)\n"),
            Equivalence::Different);
  EXPECT_EQ(compare("x.y {m = #gpu.block<x>}\n", "x.y {m = #gpu.thread<x>}\n"),
            Equivalence::Different);
  EXPECT_EQ(compare("x.y #d.layout<3>\n", "x.y <3>\n"), Equivalence::Different);
}

TEST(Canonical, TellsLocationsFromCode) {
  const std::string_view aliased =
      "x.y loc(#loc2)\n#loc = loc(\"f\":1:2)\n#loc2 = loc(callsite(#loc at #loc))\n";
  EXPECT_EQ(compare(aliased, "x.y loc(callsite(\"f\":1:2 at \"f\":1:2))\n"), Equivalence::Same);
  EXPECT_EQ(compare(aliased, "x.y loc(unknown)\n"), Equivalence::LocationsDiffer);
  EXPECT_EQ(compare(aliased, "x.z loc(unknown)\n"), Equivalence::Different);
}

TEST(Canonical, RenumbersDistinctAttributes) {
  EXPECT_EQ(compare("x.y distinct[0]<>, distinct[1]<>\n", "x.y distinct[5]<>, distinct[2]<>\n"),
            Equivalence::Same);
  EXPECT_EQ(compare("x.y distinct[0]<>, distinct[1]<>\n", "x.y distinct[0]<>, distinct[0]<>\n"),
            Equivalence::Different);
}

TEST(Canonical, RefusesAliasesThatExplodeOrLoop) {
  std::string doubling = "#a0 = 1\n";
  for (int i = 1; i < 60; ++i)
    doubling += fmt::format("#a{} = [#a{}, #a{}]\n", i, i - 1, i - 1);
  EXPECT_THAT(mustFail(tryCompare(doubling + "x.y #a59\n", "x.y 1\n")).message,
              testing::HasSubstr("expand"));
  EXPECT_EQ(compare(doubling + "x.y loc(#a59)\n", "x.y loc(unknown)\n"),
            Equivalence::LocationsDiffer);
  EXPECT_THAT(mustFail(tryCompare("#a = [#a]\nx.y #a\n", "x.y 1\n")).message,
              testing::HasSubstr("circular"));
}

} // namespace
} // namespace irscope::test
