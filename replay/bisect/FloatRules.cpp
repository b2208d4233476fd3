#include "replay/bisect/FloatRules.h"

#include "core/support/Text.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

bool containsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// MLIR spells the flags as LLVM does, between angle brackets.
bool hasRoundingFlags(std::string_view text) {
  return containsAnyOf(text, {" fast ", "<fast>", "reassoc", " contract ", "<contract", ",contract",
                              "arcp", "afn", "nsz", R"("no-signed-zeros-fp-math"="true")"});
}

/// A comparison gives no float, so its flags leave no result open.
bool loosensResult(std::string_view line) {
  return hasRoundingFlags(line) && !containsAnyOf(line, {" = fcmp ", "arith.cmpf", "llvm.fcmp"});
}

ElementType narrowestSumIn(const Bundle &bundle) {
  // Before sm_90 there is no other way to add in bf16 than `fma`.
  return kernelsMention(bundle, {"add.bf16", "add.rn.bf16", "fma.rn.bf16"}) ? ElementType::BF16
         : kernelsMention(bundle, {"add.f16", "add.rn.f16"})                ? ElementType::F16
                                                                            : ElementType::F64;
}

} // namespace

bool kernelsMention(const Bundle &bundle, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      bundle.modules, [&](const KernelModule &module) { return containsAnyOf(module.ptx, words); });
}

FloatRules floatRulesOf(std::string_view text, const Bundle &bundle) {
  const auto hasAnyOf = [&](std::initializer_list<std::string_view> words) {
    return containsAnyOf(text, words);
  };
  const bool hasFlags =
      hasRoundingFlags(text) && std::ranges::any_of(splitLines(text), loosensResult);
  const bool reduces = hasAnyOf({"reduc", "scan ", ".scan", "sort", "topk", "vector.contract"});
  const bool hasKernels = !bundle.modules.empty();
  return {.hasFastMath = hasFlags || hasAnyOf({"fmuladd"}),
          .allowsContraction =
              hasAnyOf({" fast ", "<fast>", " contract ", "<contract", ",contract", "fmuladd"}),
          .isStrict =
              !hasKernels && !hasFlags && !reduces &&
              !hasAnyOf({"minnum", "maxnum", "imumnum", "fmin", "fmax", "tensor<", "memref<"}),
          .reducesByComparing = hasKernels && reduces && hasAnyOf({"cmpf"}),
          .sumType = reduces ? narrowestSumIn(bundle) : ElementType::F64};
}

} // namespace irscope::bisection
