#include "tests/replay/values/ProbedStage.h"

namespace irscope::test {
namespace {

using Edges = std::map<std::pair<int, int>, uint64_t>;
using Counts = std::map<int, uint64_t>;
using Blocks = ProbedStage;

TEST_F(Blocks, EdgesStayWithinOneCall) {
  open("a.ll", R"(
define i32 @fib(i32 %n) {
  %small = icmp slt i32 %n, 2
  br i1 %small, label %end, label %more

more:
  %a = sub i32 %n, 1
  %x = call i32 @fib(i32 %a)
  %b = sub i32 %n, 2
  %y = call i32 @fib(i32 %b)
  %sum = add i32 %x, %y
  br label %end

end:
  %r = phi i32 [ %n, %0 ], [ %sum, %more ]
  ret i32 %r
}
)",
       {{0, "6"}});
  const int entry = lineOf("%small =");
  const int more = lineOf("%a =");
  const int end = lineOf("%r =");
  const int last = lineOf("ret i32");
  // fib(6) makes 2 * fib(7) - 1 calls, of which fib(7) = 13 end at once.
  const BlockCounts counts = must(countBlocks(*trace, request, {entry, more, end, last}));
  EXPECT_EQ(counts.lines, (Counts{{entry, 25}, {more, 12}, {end, 25}, {last, 25}}));
  EXPECT_EQ(counts.edges,
            (Edges{{{entry, more}, 12}, {{entry, end}, 13}, {{more, end}, 12}, {{end, last}, 25}}));
}

TEST_F(Blocks, RegionsAreCountedOverAllThreads) {
  open("a.mlir", R"(
func.func @f(%m: memref<40xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c40 = arith.constant 40 : index
  affine.for %k = 0 to 5 {
    affine.store %k, %m[%k] : memref<40xindex>
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %first = arith.addi %x, %c0 : index
    scf.for %i = %c0 to %first step %c1 {
      %odd = arith.index_cast %i : index to i1
      scf.if %odd {
        memref.store %i, %m[%x] : memref<40xindex>
      }
    }
    gpu.terminator
  }
  return
}
)");
  const int host = lineOf("affine.store");
  const int first = lineOf("%first =");
  const int body = lineOf("%odd =");
  const int then = lineOf("memref.store");
  const int end = lineOf("gpu.terminator");
  BlockCounts expected{{{host, 5}}, {{{host, host}, 4}}};
  for (int thread = 0; thread < 80; ++thread) {
    int last = first;
    const auto visit = [&](int line) {
      ++expected.lines[line];
      ++expected.edges[{std::exchange(last, line), line}];
    };
    ++expected.lines[first];
    for (int i = 0; i < thread % 40; ++i) {
      visit(body);
      if (i % 2 == 1)
        visit(then);
    }
    visit(end);
  }
  const BlockCounts counts = must(countBlocks(*trace, request, {host, first, body, then, end}));
  EXPECT_EQ(counts.lines, expected.lines);
  EXPECT_EQ(counts.edges, expected.edges);
}

} // namespace
} // namespace irscope::test
