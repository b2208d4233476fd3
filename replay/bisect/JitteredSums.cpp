#include "replay/bisect/JitteredSums.h"

#include <re2/re2.h>

namespace irscope::bisection {
namespace {

void jitterSums(std::string &ptx) {
  struct Format {
    std::string_view type;
    int bits;
    std::string_view infinity;
  };
  for (const auto &[type, bits, infinity] : {Format{"f16", 16, "0x7c00"},
                                             {"bf16", 16, "0x7f80"},
                                             {"f32", 32, "0x7f800000"},
                                             {"f64", 64, "0x7ff0000000000000"}}) {
    // The groups: guard and result.
    const RE2 sum(
        fmt::format(R"((@!?%\w+\s+)?\b(?:add|sub|fma)(?:\.\w+)*\.{}\s+(%\w+),[^;]*;)", type));
    RE2::GlobalReplace(&ptx, sum,
                       fmt::format(R"(\0 \1jitter.b{} \2, \2, 0, 0, {}, 0;)", bits, infinity));
  }
}

} // namespace

Bundle withJitteredSums(Bundle bundle) {
  jitterSums(bundle.hostPtx);
  for (KernelModule &module : bundle.modules)
    jitterSums(module.ptx);
  return bundle;
}

} // namespace irscope::bisection
