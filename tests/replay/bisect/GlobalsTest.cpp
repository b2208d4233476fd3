// What an entry writes to exported globals counts, and nothing else about them does.

#include "tests/replay/bisect/SmallLogs.h"

namespace irscope::test {
namespace {

std::string program(std::string_view global, int value, int filler = 0) {
  return inModule(fmt::format(R"(memref.global {} = dense<0>
func.func @f(%x: i32) -> i32 {{
  %unused = arith.constant {} : i64
  %value = arith.constant {} : i32
  %g = memref.get_global @g : memref<i32>
  memref.store %value, %g[] : memref<i32>
  return %x : i32
}})",
                              global, filler, value));
}

constexpr std::string_view exported = "@g : memref<i32>";

std::string withoutStore(std::string_view global) {
  return inModule(fmt::format(
      "memref.global {} = dense<0>\nfunc.func @f(%x: i32) -> i32 {{\n  return %x : i32\n}}",
      global));
}

TEST_F(Bisect, AWrongOrLostStoreToAnExportedGlobalIsAFault) {
  const std::string good = program(exported, 5);
  EXPECT_EQ(fromInput({good, program(exported, 5, 1), program(exported, 6)}).verdict(),
            "culprit 2");
  EXPECT_EQ(fromInput({good, withoutStore(exported)}).verdict(), "culprit 1");
  EXPECT_EQ(fromInput({withoutStore(exported), good}).verdict(), "culprit 1");
}

TEST_F(Bisect, AGlobalThatIsGoneOrLaidOutAnewIsNoFault) {
  for (const char *global :
       {"\"private\" @g : memref<i32>", "@h : memref<i32>", "@g : memref<2xi16>"})
    EXPECT_EQ(fromInput({program(exported, 5), withoutStore(global)}).verdict(), "agree") << global;
}

TEST_F(Bisect, AnUnchangedGlobalProvesNothing) {
  const auto idle = [](int filler) {
    return inModule(fmt::format("memref.global @g : memref<i32> = dense<3>\nfunc.func @f() {{\n"
                                "  %unused = arith.constant {} : i64\n  return\n}}",
                                filler));
  };
  EXPECT_EQ(fromInput({idle(0), idle(1)}).status, 3);
}

} // namespace
} // namespace irscope::test
