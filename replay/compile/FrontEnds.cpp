#include "replay/compile/FrontEnds.h"

#include "replay/compile/Refusals.h"
#include "replay/compile/iree/opt/IreeOptFrontEnd.h"
#include "replay/compile/llvm/LlvmFrontEnd.h"
#include "replay/compile/ptx/PtxFrontEnd.h"
#include "replay/compile/triton/TritonFrontEnd.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"

#include <algorithm>
#include <array>

namespace irscope {
namespace {

/// In the order of asking. The last recognizes everything.
constexpr std::array frontEnds{
    &refusingFrontEnd, &ptxFrontEnd,    &llvmFrontEnd,
    &ireeOptFrontEnd,  &tritonFrontEnd, &upstreamFrontEnd,
};

} // namespace

std::span<const FrontEnd *const> allFrontEnds() {
  return frontEnds;
}

const FrontEnd &frontEndFor(std::string_view stage) {
  return **std::ranges::find_if(
      frontEnds, [&](const FrontEnd *frontEnd) { return frontEnd->recognizes(stage); });
}

} // namespace irscope
