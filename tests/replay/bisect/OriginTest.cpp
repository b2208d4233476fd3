#include "tests/replay/bisect/Answer.h"
#include "tests/support/Paths.h"

namespace irscope::test {
namespace {

using Json = nlohmann::json;

class Origin : public testing::Test {
protected:
  Finished ask(const char *name, std::string_view text, std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"origin", folder.write(name, std::string(text)).string(), "1", "--json"});
    return runIrscope(options);
  }
  Json of(const char *name, std::string_view text, std::vector<std::string> options) const {
    const Finished finished = ask(name, text, std::move(options));
    EXPECT_EQ(finished.status, 0) << finished.err;
    return Json::parse(finished.out);
  }

  /// `LINE VALUE` for each link that the value flows through.
  static std::vector<std::string> valuesOf(const Json &report) {
    std::vector<std::string> links;
    int skippedBelow = INT_MAX;
    for (const Json &link : report.at("chain")) {
      if (link.at("depth") > skippedBelow)
        continue;
      skippedBelow = link.at("role") == "value" ? INT_MAX : link.at("depth").get<int>();
      if (skippedBelow == INT_MAX)
        links.push_back(link.at("line").dump() + ' ' + link.value("value", Json()).dump());
    }
    return links;
  }

  const ScratchFolder folder;
};

/// Each block of 32 reverses its part through shared memory, and then swaps neighbours.
constexpr std::string_view reversal = R"(target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [32 x i32] undef
define ptx_kernel void @k(ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %first = shl i32 %b, 5
  %i = add i32 %first, %t
  %square = mul i32 %i, %i
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  store i32 %square, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier0()
  %u = sub i32 31, %t
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %u
  %read = load i32, ptr addrspace(3) %other
  %swapped = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %read, i32 1, i32 31)
  %at = getelementptr i32, ptr %out, i32 %i
  store i32 %swapped, ptr %at
  ret void
}
)";

TEST_F(Origin, FollowsAValueThroughOtherThreads) {
  // The last block of so many is beyond the first run's log.
  for (const int blocks : {2, 8192}) {
    const int first = 32 * (blocks - 1);
    const Json report = of("k.ll", reversal,
                           {fmt::format("--grid={}", blocks), "--block=32",
                            fmt::format("--arg=0={}xi32", 32 * blocks),
                            fmt::format("--element=arg0[{}]", first + 4)});
    // Thread 4 takes from thread 5, which read what thread 26 wrote.
    const std::string square =
        std::to_string(static_cast<int32_t>(uint32_t(first + 26) * uint32_t(first + 26)));
    EXPECT_EQ(report.at("value"), square);
    std::map<int, Json> links;
    for (const Json &link : report.at("chain"))
      links[link.at("line")] = link;
    EXPECT_EQ(report["chain"][0].at("line"), 17);
    EXPECT_EQ(links[17].at("block"), Json({blocks - 1, 0, 0}));
    EXPECT_EQ(links[17].at("thread"), Json({4, 0, 0}));
    EXPECT_EQ(links[14].at("thread"), Json({5, 0, 0}));
    EXPECT_EQ(links[8].at("thread"), Json({26, 0, 0}));
    EXPECT_EQ(links[8].at("value"), square);
    EXPECT_EQ(report.at("caveats"), Json::array());
  }
}

constexpr std::string_view recursion = R"(define i32 @factorial(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %one, label %more
one:
  ret i32 1
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %all = mul i32 %n, %rest
  ret i32 %all
}
)";

TEST_F(Origin, FollowsRecursiveCalls) {
  const Json report = of("f.ll", recursion, {"--arg=0=5", "--element=result0"});
  const Json &product = report.at("chain").at(0);
  EXPECT_EQ(product.at("line"), 9);
  EXPECT_EQ(product.at("value"), "120");
  EXPECT_EQ(product.at("count"), 5);
  EXPECT_TRUE(product.at("thread").is_null());
}

constexpr std::string_view copied = R"(func.func @f(%x: f32, %out: memref<4x4xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %part = memref.alloc() : memref<2x2xf32>
  linalg.fill ins(%x : f32) outs(%part : memref<2x2xf32>)
  %twice = arith.addf %x, %x : f32
  memref.store %twice, %part[%c1, %c0] : memref<2x2xf32>
  %view = memref.subview %out[1, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32, strided<[4, 1], offset: 5>>
  memref.copy %part, %view : memref<2x2xf32> to memref<2x2xf32, strided<[4, 1], offset: 5>>
  return
}
)";

TEST_F(Origin, FollowsAStridedCopy) {
  EXPECT_THAT(valuesOf(of("f.mlir", copied, {"--arg=0=1.5", "--element=arg1[2,1]"})),
              testing::IsSupersetOf({"7 \"3\"", "6 \"3\""}));
  // It lies between two rows of the view.
  EXPECT_FALSE(of("f.mlir", copied, {"--arg=0=1.5", "--element=arg1[1,3]"}).at("stored"));
}

TEST_F(Origin, NamesTheGuardOfAnElementThatIsNotStored) {
  const Finished finished =
      runIrscope({"origin", sourcePath("sample_dumps/tiling-bug.log"), "2", "--element=arg0[6]"});
  EXPECT_THAT(finished.out,
              testing::AllOf(testing::HasSubstr("nothing stored it"),
                             testing::HasSubstr("gives false with %3 = 12, %c10 = 10"),
                             testing::HasSubstr("gives 12 with %arg2 = 6, %c2 = 2")));
}

TEST_F(Origin, RefusesAnElementThatIsNotThere) {
  for (const auto &[element, message] : {std::pair{"arg1[4,0]", "arg1 is a 4x4xf32"},
                                         {"arg1[16]", "no such element"},
                                         {"arg1[x]", "as in arg0[2,3]"},
                                         {"arg7[0]", "it has: arg1"}}) {
    const Finished finished = ask("f.mlir", copied, {"--element", element});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, testing::HasSubstr(message));
  }
}

TEST_F(Origin, SaysThatItRanOnTheEmulatorInPlaceOfAGpu) {
  EXPECT_THAT(of("f.mlir", copied, {"--element=arg1[5]", "--device=cuda"}).at("caveats").dump(),
              testing::HasSubstr("not on the GPU"));
}

} // namespace
} // namespace irscope::test
