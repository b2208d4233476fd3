#include "actions/history/ComparisonText.h"

#include "actions/text/Words.h"
#include "core/ir/BriefName.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {

std::string_view describeEvent(const Divergence &place) {
  switch (place.kind) {
  case Divergence::Kind::Convergence:
    return "converge";
  case Divergence::Kind::Failure:
    return "only one fails";
  case Divergence::Kind::FirstSight:
    return "differ at first sight";
  case Divergence::Kind::OnlyInA:
    return "diverge: only A runs it";
  case Divergence::Kind::OnlyInB:
    return "diverge: only B runs it";
  case Divergence::Kind::Result:
    break;
  }
  return place.inherited ? "new parts inherit it" : "diverge";
}

const Stage &stageOf(const Trace &a, const Trace &b, const Divergence &place) {
  return place.onlyBRuns ? b.stages()[place.b - 1] : a.stages()[place.a - 1];
}

std::string describeParts(const Stage &stage, const Divergence &place) {
  constexpr size_t listBytes = 40;
  constexpr size_t nameBytes = 70;
  if (place.symbols.empty())
    return describeUnit(stage);
  std::vector<std::string> names;
  size_t bytes = 0;
  size_t named = 0;
  for (const SymbolDifference &tracked : place.symbols) {
    // What holds it says as much.
    if (tracked.symbol.empty() && !names.empty() && tracked.exists != Both<bool>{true, true}) {
      ++named;
      continue;
    }
    const std::string name =
        fmt::format("{}{}",
                    tracked.symbol.empty() ? tracked.operation
                                           : '@' + shortened(briefName(tracked.symbol), nameBytes),
                    !tracked.exists[0]   ? " (only in B)"
                    : !tracked.exists[1] ? " (only in A)"
                                         : "");
    const bool isListed = std::ranges::count(names, name) > 0;
    if (!isListed && bytes < listBytes)
      bytes += names.emplace_back(name).size();
    named += std::ranges::count(names, name);
  }
  return fmt::format(
      "{}{}", fmt::join(names, ", "),
      named == place.symbolCount ? "" : fmt::format(" and {} more", place.symbolCount - named));
}

std::string describeCause(const Trace &a, const Trace &b, const Divergence &divergence) {
  const Stage &inA = a.stages()[divergence.a - 1];
  const Stage &inB = b.stages()[divergence.b - 1];
  const auto cause = [&] {
    switch (divergence.kind) {
    case Divergence::Kind::Result:
      return "The same pass left different IR.";
    case Divergence::Kind::FirstSight:
      return "The IR differs where the logs first show it, so the inputs may have differed "
             "already.";
    case Divergence::Kind::OnlyInA:
      return "Only A runs its pass at this point, and that changed the IR.";
    case Divergence::Kind::OnlyInB:
      return "Only B runs its pass at this point, and that changed the IR.";
    case Divergence::Kind::Convergence:
      return "What differed is the same again.";
    case Divergence::Kind::Failure:
      break;
    }
    return inA.failed ? "The pass failed only in A." : "The pass failed only in B.";
  };
  std::string text = fmt::format("{}\n", cause());
  if (inA.pass == inB.pass && inA.options != inB.options)
    text += fmt::format("Its options differ: {{{}}} and {{{}}}.\n", inA.options, inB.options);
  if (divergence.endsAlike)
    text += "Both end with the same IR all the same.\n";
  return text;
}

std::string describeDivergence(const Trace &a, const Trace &b, const Divergence &divergence) {
  return fmt::format("The compiles diverge at\n  A: {}\n  B: {}\n{}",
                     describeStage(a.stages()[divergence.a - 1]),
                     describeStage(b.stages()[divergence.b - 1]), describeCause(a, b, divergence));
}

std::string describeAgreement(const CompareReport &report) {
  const auto [inA, inB] = report.compilations;
  return fmt::format(
      "No difference shows in their IR{}",
      inA == inB ? ""
                 : fmt::format(", in the compilations that both logs have (A has {}, and B has {})",
                               inA, inB));
}

} // namespace irscope
