#include "replay/driver/Ptxas.h"
#include "tests/replay/driver/Support.h"

namespace irscope::test {
namespace {

TEST(Ptxas, KeepsEachKernelApartFromItsCallees) {
  const std::vector<KernelResources> kernels = parsePtxasReport(
      R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'k2' for 'sm_80'
ptxas info    : Function properties for k2
    16 bytes stack frame, 12 bytes spill stores, 20 bytes spill loads
ptxas info    : Used 255 registers, used 0 barriers, 352 bytes cmem[0]
ptxas info    : Compiling entry function 'k' for 'sm_80'
ptxas info    : Function properties for k
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 8 registers, used 1 barriers, 256 bytes smem, 360 bytes cmem[0]
ptxas info    : Function properties for f
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
)",
      "m");
  EXPECT_THAT(kernels, ElementsAre(testing::FieldsAre("m", "k2", 255, 0, 12),
                                   testing::FieldsAre("m", "k", 8, 256, 0)));
}

} // namespace
} // namespace irscope::test
