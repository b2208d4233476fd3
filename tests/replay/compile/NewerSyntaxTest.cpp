#include "replay/compile/nvptx/NewerSyntax.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

TEST(NewerLlvm, FloatLiteralsAreRespelledForTheirTypes) {
  EXPECT_EQ(
      respellNewerLlvm("phi float [ f0x3F000000, %a.1 ], [ -inf, %b ], [ 1.000000e-01, %c ]"),
      "phi float [ 5.000000e-01, %a.1 ], [ 0xFFF0000000000000, %b ], [ 0x3FB99999A0000000, %c ]");
  EXPECT_EQ(respellNewerLlvm("call void @f(half +qnan, bfloat -1.5, half +nan(0x1), i32 -1) ; 0.1"),
            "call void @f(half 0xH7E00, bfloat 0xRBFC0, half 0xH7E01, i32 -1) ; 0.1");
}

} // namespace
} // namespace irscope::test
