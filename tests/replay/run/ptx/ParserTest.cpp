#include "replay/run/ptx/PtxInterface.h"
#include "replay/run/ptx/Syntax.h"
#include "tests/support/Expect.h"

#include <gmock/gmock.h>

#include <random>

namespace irscope::test {
namespace {

using ptx::Operand;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string header = ".version 8.0\n.target sm_80\n.address_size 64\n";

const std::string hopper = R"(
.version 8.4
.target sm_90a, debug
.address_size 64
.extern .shared .align 1024 .b8 global_smem[];
.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);
.file 1 "a \"quoted\" name.py"
.visible .entry gemm(.param .align 64 .b8 map[128], .param .u64 .ptr .global .align 1 out,
                     .param .u32 size)
.reqntid 128, 1, 1
.explicitcluster
.reqnctapercluster 2, 1, 1
{
  .reg .b32 %r<9>;
  .reg .b64 %rd<3>;
  .reg .pred %p<2>;
  .loc 1 23 4, function_name $L__info_string0, inlined_at 1 2 3
  @%p1 cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes
      [%r1], [%rd1, {%r2, %r3}], [%r4];
  { /* a scope */ waitLoop: mbarrier.try_wait.parity.shared::cta.b64 %p1, [%r4], 0;
    @!%p1 bra.uni waitLoop; }
  wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r5,%r6,%r7,%r8}, %rd1, %rd2, %p1, 1, -1, 0, 1;
  fence.proxy.async.shared::cta;
  ret;
}
.section .debug_abbrev { .b8 1 // a comment
}
)";

/// The text outlives the test's use of the statement.
ptx::Statement statementOf(const std::string &statement) {
  static std::string text;
  text = header + ".entry k() {" + statement + "}";
  return std::get<ptx::Statement>(must(ptx::parseModule(text)).functions.at(0).body->items.at(0));
}

std::string refusalOf(const std::string &text) {
  const Error error = mustFail(ptx::parseModule(text));
  EXPECT_EQ(error.kind, ErrorKind::Unsupported);
  return error.message;
}

TEST(PtxParser, SplitsAStatement) {
  const ptx::Statement load =
      statementOf("@!%p1 ld.global.L1::evict_last.v2.b32 { %r1, _ }, [ %rd1 + -8 ];");
  EXPECT_EQ(load.line, 4);
  EXPECT_EQ(load.guard->name, "%p1");
  EXPECT_TRUE(load.guard->negated);
  EXPECT_EQ(load.opcode, "ld");
  EXPECT_THAT(load.modifiers, ElementsAre("global", "L1::evict_last", "v2", "b32"));
  EXPECT_EQ(load.operands.at(0).elements.at(1).name, "_");
  EXPECT_EQ(load.operands.at(1).kind, Operand::Kind::Address);
  EXPECT_EQ(load.operands.at(1).elements.at(0).value, uint64_t{0} - 8);

  const ptx::Statement shuffle = statementOf("shfl.sync.up.b32 %r1|%p1, %tid.x, 1, 0, -1;");
  EXPECT_EQ(shuffle.operands.at(0).kind, Operand::Kind::Pair);
  EXPECT_EQ(shuffle.operands.at(1).component, "x");
}

TEST(PtxParser, ReadsEverySpellingOfANumber) {
  const std::pair<const char *, uint64_t> numbers[] = {{"42", 42},
                                                       {"0x1eU", 30},
                                                       {"017", 15},
                                                       {"0b101", 5},
                                                       {"-1", ~uint64_t{0}},
                                                       {"0f3F800000", 0x3f800000},
                                                       {"-0F3F800000", 0xbf800000},
                                                       {"0d4000000000000000", 0x4000000000000000},
                                                       {"2.5e-1", 0x3fd0000000000000}};
  for (const auto &[text, bits] : numbers)
    EXPECT_EQ(statementOf(fmt::format("mov.b64 x, {};", text)).operands.at(1).value, bits) << text;
}

TEST(PtxParser, LaysOutInitialValues) {
  const std::string text = header + ".global .u16 table[2][2] = {{1}, {3, 260}};\n"
                                    ".const .align 16 .u64 pointers[] = {generic(table)+4, 0};";
  const ptx::Module module = must(ptx::parseModule(text));
  using B = std::byte;
  EXPECT_THAT(module.variables.at(0).initialBytes,
              ElementsAre(B{1}, B{0}, B{0}, B{0}, B{3}, B{0}, B{4}, B{1}));
  const ptx::Variable &pointers = module.variables.at(1);
  EXPECT_EQ(pointers.sizeInBytes, 16);
  EXPECT_EQ(pointers.alignment, 16);
  EXPECT_EQ(pointers.relocations.at(0).symbol, "table");
  EXPECT_EQ(pointers.relocations.at(0).addend, 4);
  EXPECT_TRUE(pointers.relocations.at(0).generic);
}

TEST(PtxParser, TakesInstructionsThatTheEmulatorLacks) {
  const ptx::Module module = must(ptx::parseModule(hopper));
  EXPECT_THAT(module.functions.at(1).requiredBlock.value(), ElementsAre(128, 1, 1));

  const PtxInterface interface = must(readPtxInterface(hopper));
  EXPECT_EQ(interface.target, "sm_90a");
  EXPECT_EQ(interface.architecture, 90);
  EXPECT_EQ(interface.kernels.at(0).name, "gemm");
  EXPECT_THAT(interface.kernels.at(0).parameterBytes, ElementsAre(128, 8, 4));
  EXPECT_THAT(interface.externalFunctions, ElementsAre("vprintf"));
}

TEST(PtxParser, NamesTheLineAndTheCauseOfAnError) {
  EXPECT_THAT(refusalOf("module {}"), HasSubstr("line 1: expected `.version`"));
  EXPECT_THAT(refusalOf(header + ".entry k() {\nret\n}"), HasSubstr("line 6: expected an operand"));
  EXPECT_THAT(refusalOf(header + "/* open"), HasSubstr("never closed"));
  EXPECT_THAT(refusalOf(header + ".entry k() {} .entry k() {}"), HasSubstr("defined twice"));
  EXPECT_THAT(refusalOf(header + ".global .b8 x[1] = {1, 2};"), HasSubstr("more initial values"));
  EXPECT_THAT(refusalOf(header + ".global .b64 x[99999999999][99999999999];"), HasSubstr("larger"));
  EXPECT_THAT(refusalOf(header + ".global .b8 x[2][34359738368] = {{1}, {2}};"),
              HasSubstr("short inner list"));
  EXPECT_THAT(refusalOf(header + ".entry k() " + std::string(100000, '{')), HasSubstr("deeply"));
}

TEST(PtxParser, DamagedTextIsReadOrRefusedWithItsLine) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (size_t length = 0; length < hopper.size(); ++length) {
    std::string changed = hopper;
    changed[length] = static_cast<char>(random());
    for (const std::string &text : {hopper.substr(0, length), changed})
      if (const Result<ptx::Module> module = ptx::parseModule(text); !module)
        EXPECT_THAT(module.error().message, testing::StartsWith("PTX line "));
  }
}

} // namespace
} // namespace irscope::test
