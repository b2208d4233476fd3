#include "parser/infer/Advice.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {

Advice::Advice(std::span<const LoggedDump> dumps) {
  const auto isTritonPass = [](const LoggedDump &dump) {
    return dump.header.argument.str().starts_with("triton");
  };
  // These come from `triton-opt`, which has MLIR's switches.
  const auto followsSuccess = [](const LoggedDump &dump) {
    return dump.header.phase == Phase::After && !dump.header.failed;
  };
  isTritonDump_ =
      std::ranges::any_of(dumps, isTritonPass) && std::ranges::none_of(dumps, followsSuccess);
}

VerdictDraft Advice::unknown(std::string_view why, std::string_view remedy) const {
  return VerdictDraft::unknown(
      fmt::format("{}; {}", why,
                  isTritonDump_ ? "Triton's MLIR_ENABLE_DUMP prints no more than this" : remedy));
}

} // namespace irscope
