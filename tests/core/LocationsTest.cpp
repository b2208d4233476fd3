#include "core/ir/IrLanguage.h"
#include "core/ir/SourceLocation.h"
#include "core/support/Text.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

using testing::ElementsAre;

/// One for each line.
std::vector<std::string> labelsOf(Language language, std::string_view text) {
  const TextLocations found = must(irLanguage(language).findLocations(text));
  std::vector<std::string> labels;
  for (int line = 1; line <= std::ssize(splitLines(text)); ++line)
    labels.push_back(found.anyOfLine(line) ? found.anyOfLine(line)->fullLabel() : "");
  return labels;
}

std::string folded(Language language, std::string_view text) {
  return withoutSpellings(text, must(irLanguage(language).findLocations(text)));
}

TEST(Locations, OfEachKindInMlir) {
  EXPECT_THAT(labelsOf(Language::Mlir, R"(a.a loc("d/k.py":3:4)
a.a loc("k.py":5)
a.a loc("k.py":6:1 to 7:2)
a.a loc("x"("k.py":8:1 to :9))
a.a loc(callsite("f"("lib.py":1:2) at callsite("k.py":9:1 at "k.py":10:1)))
a.a loc(fused<#d.meta<"]", 3 -> 4>>["layer", unknown, "k.py":11:1, "k.py":12:1])
a.a loc("layer")
a.a loc(unknown)
a.a loc("-":0:0)
a.a {at = loc("k.py":13:1)}
a.a loc(#missing)
)"),
              ElementsAre("k.py:3:4", "k.py:5", "k.py:6:1", "\"x\" k.py:8:1",
                          "\"f\" lib.py:1:2 at k.py:9:1 at k.py:10:1", "k.py:11:1", "\"layer\"", "",
                          "", "", ""));
}

constexpr std::string_view withRegions = R"(#loc1 = loc("k.py":1:1)
func.func @f(%c: i1 loc("c"(#loc1)), %n: i32 loc(#loc1)) {
  scf.if %c {
    a.a loc(#loc3)
  } else {
    a.b
  } loc(#loc2)
} loc(#loc1)
#loc2 = loc("k.py":2:1)
#loc3 = loc(callsite(#loc4 at #loc2))
#loc4 = loc("/v/site-packages/lib.py":9:1)
)";

TEST(Locations, StandOnTheClosingLineOfAnOperationWithRegions) {
  EXPECT_THAT(labelsOf(Language::Mlir, withRegions),
              ElementsAre("", "k.py:1:1", "k.py:2:1", "lib.py:9:1 at k.py:2:1", "k.py:2:1", "",
                          "k.py:2:1", "k.py:1:1", "", "", ""));
  const TextLocations found = must(irLanguage(Language::Mlir).findLocations(withRegions));
  EXPECT_THAT(found.tableLines, ElementsAre(1, 9, 10, 11));
  EXPECT_EQ(found.ofLine(4)->place().fileAndLine(), "k.py:2");
  EXPECT_THAT(folded(Language::Mlir, withRegions),
              testing::HasSubstr("@f(%c: i1, %n: i32) {\n  scf.if %c {\n    a.a\n  } else {\n"
                                 "    a.b\n  }\n}\n#loc2"));
}

TEST(Locations, AreBoundedWhereAliasesLoopOrDouble) {
  std::string text = "a.a loc(#self)\na.a loc(#l200)\n#self = loc(callsite(#self at #self))\n"
                     "#l0 = loc(\"k.py\":1:1)\n";
  for (int level = 1; level <= 200; ++level)
    text += fmt::format("#l{} = loc(callsite(#l{} at #l{}))\n", level, level - 1, level - 1);
  const TextLocations found = must(irLanguage(Language::Mlir).findLocations(text));
  EXPECT_EQ(found.ofLine(1), nullptr);
  EXPECT_EQ(found.ofLine(2)->frames.size(), SourceLocation::maxFrames);
}

constexpr std::string_view module = R"(define void @f(i32 %x) !dbg !1 {
  switch i32 %x, label %a [
    i32 0, label %a
  ], !dbg !4
a:
  call void @g(), !dbg !5, !srcloc !8
  ret void, !dbg !7
}
!0 = !DIFile(filename: "a.c", directory: "/src")
!1 = distinct !DISubprogram(name: "line: 9", scope: !0, file: !0, line: 1)
!2 = !DIFile(filename: "/usr/include/b.h", directory: "/src")
!3 = distinct !DILexicalBlock(scope: !1, file: !2, line: 7)
!4 = !DILocation(line: 2, column: 3, scope: !1)
!5 = !DILocation(line: 8, scope: !3, inlinedAt: !4)
!6 = !{!4, null}
!7 = !DILocation(line: 0, scope: !1)
!8 = !{}
)";

TEST(Locations, OfLlvmGoThroughScopesAndInlinedCalls) {
  std::vector<std::string> labels = labelsOf(Language::Llvm, module);
  labels.resize(8);
  EXPECT_THAT(labels, ElementsAre("a.c:1", "a.c:2:3", "a.c:2:3", "a.c:2:3", "", "b.h:8 at a.c:2:3",
                                  "", ""));
  const TextLocations found = must(irLanguage(Language::Llvm).findLocations(module));
  EXPECT_EQ(found.ofLine(6)->frames[0].file, "/usr/include/b.h");
  EXPECT_EQ(found.ofLine(6)->place().fileAndLine(), "/src/a.c:2");
  EXPECT_THAT(found.tableLines, ElementsAre(9, 10, 11, 12, 13, 14, 15, 16));
  EXPECT_THAT(folded(Language::Llvm, module),
              testing::HasSubstr("  ]\na:\n  call void @g(), !srcloc !8\n  ret void\n"));
}

constexpr std::string_view machine =
    "  $eax = MOV32rm $rdi, debug-location !7 :: (load (s32)); a.h:3:5 @[ a.c:24:7 ]\n"
    "  RET debug-location !8; a.c:25\n";

TEST(Locations, OfMachineIrAreInItsComments) {
  EXPECT_THAT(labelsOf(Language::Machine, machine), ElementsAre("a.h:3:5 at a.c:24:7", "a.c:25"));
  EXPECT_EQ(folded(Language::Machine, machine), "  $eax = MOV32rm $rdi :: (load (s32))\n  RET\n");
}

constexpr std::string_view ptx = R"(.entry k() {
	.loc	1 4 2
	mov.u32 %r1, 0;
	.loc	2 9 1, function_name $L__info_string0, inlined_at 1 4 2
$L__BB0_1:
	@%p1 bra $L__BB0_1;
}
.entry other() {
	ret;
}
	.file	1 "/src/k.py"
	.file	2 "/src" "lib.py"
)";

TEST(Locations, OfPtxHoldToTheEndOfTheFunction) {
  EXPECT_THAT(
      labelsOf(Language::Ptx, ptx),
      ElementsAre("", "", "k.py:4:2", "", "", "lib.py:9:1 at k.py:4:2", "", "", "", "", "", ""));
}

TEST(Locations, OfTextThatIsCutAnywhereKeepEveryLine) {
  for (const auto &[language, text] : {std::pair{Language::Mlir, withRegions},
                                       {Language::Llvm, module},
                                       {Language::Machine, machine},
                                       {Language::Ptx, ptx}})
    for (size_t cut = 0; cut < text.size(); ++cut)
      for (const std::string &part :
           {std::string(text.substr(0, cut)), std::string(text.substr(cut))})
        EXPECT_EQ(std::ranges::count(folded(language, part), '\n'), std::ranges::count(part, '\n'));
}

} // namespace
} // namespace irscope::test
