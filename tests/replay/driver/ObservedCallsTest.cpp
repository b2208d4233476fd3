#include "tests/replay/driver/Direct.h"

#include <fmt/core.h>

namespace irscope::test {
namespace {

TEST(ObservedCalls, RecordAMemrefAlikeInEveryForm) {
  const std::string expected = "call @observe(-3, 2x2xi32 [2, 3, 5, 6], 0.5)\n";
  const std::string data = "dense<[[1, 2, 3], [4, 5, 6]]>";
  const std::string strided = "memref<2x2xi32, strided<[3, 1], offset: 1>>";
  const auto program = [&](std::string_view type, std::string_view attributes,
                           std::string_view code) {
    return fmt::format(R"(
      memref.global constant @data : memref<2x3xi32> = {0}
      func.func private @observe(index, {1}, f32) attributes {{{2}}}
      func.func @f() {{
        %n = arith.constant -3 : index
        %x = arith.constant 0.5 : f32
        %all = memref.get_global @data : memref<2x3xi32>
        %view = memref.subview %all[0, 1] [2, 2] [1, 1] : memref<2x3xi32> to {3}
        {4}
        call @observe(%n, %part, %x) : (index, {1}, f32) -> ()
        return
      }})",
                       data, type, attributes, strided, code);
  };
  std::vector<std::string> stages{program(
      "tensor<2x2xi32>", "",
      fmt::format("%whole = arith.constant {} : tensor<2x3xi32>\n%part = tensor.extract_slice "
                  "%whole[0, 1] [2, 2] [1, 1] : tensor<2x3xi32> to tensor<2x2xi32>",
                  data))};
  for (const char *type : {"memref<?x?xi32, strided<[?, ?], offset: ?>>", "memref<*xi32>"})
    for (const char *attributes : {"", "llvm.emit_c_interface"})
      stages.push_back(program(type, attributes,
                               fmt::format("%part = memref.cast %view : {} to {}", strided, type)));
  for (const std::string &stage : stages) {
    const Outcome outcome = must(run({stage})).outcome;
    EXPECT_EQ(outcome.printed, expected) << stage;
    EXPECT_TRUE(hasCaveat(outcome.caveats, CaveatKind::ObservedCall));
  }
}

TEST(ObservedCalls, RecordTheBytesBehindAPointerWithoutAddressesOrPadding) {
  EXPECT_EQ(must(run({R"(
    declare void @observe(ptr, i8, ptr)
    define void @f() {
      %node = alloca {i8, i32, ptr}
      store i8 1, ptr %node
      %count = getelementptr i8, ptr %node, i64 4
      store i32 -2, ptr %count
      %next = getelementptr i8, ptr %node, i64 8
      store ptr %node, ptr %next
      call void @observe(ptr %node, i8 7, ptr null)
      ret void
    })"}))
                .outcome.printed,
            "call @observe(<01000000feffffff 0x?>, 7, null)\n");
}

TEST(ObservedCalls, NeverStandInForWhatTheProgramNeeds) {
  for (const char *stage :
       {"declare i32 @next()\ndefine i32 @f() {\n%x = call i32 @next()\nret i32 %x\n}",
        "declare void @perror(ptr)\ndefine void @f() {\ncall void @perror(ptr null)\nret void\n}",
        "declare void @die() noreturn\ndefine void @f() {\ncall void @die()\nunreachable\n}",
        "declare void @each(ptr)\ndefine internal void @step() {\nret void\n}\n"
        "define void @f() {\ncall void @each(ptr @step)\nret void\n}",
        // It may be a lowered memref, whose record could not match the earlier ones.
        "llvm.func @observe(!llvm.ptr)\nllvm.func @f() {\n%null = llvm.mlir.zero : !llvm.ptr\n"
        "llvm.call @observe(%null) : (!llvm.ptr) -> ()\nllvm.return\n}"})
    EXPECT_THAT(mustFail(run({stage})), failsAs(ErrorKind::Unsupported, "the host code calls"))
        << stage;
}

} // namespace
} // namespace irscope::test
