#include "actions/history/CompareAction.h"

#include <algorithm>

namespace irscope {
namespace {

std::vector<int> unpairedOf(const std::vector<int> &partners) {
  std::vector<int> stages;
  for (int stage = 1; stage < std::ssize(partners); ++stage)
    if (partners[stage] == 0)
      stages.push_back(stage);
  return stages;
}

int compilationsIn(const Trace &trace) {
  return std::ranges::max_element(trace.stages(), {}, &Stage::compilation)->compilation;
}

Status statusOf(const CompareReport &report) {
  if (report.comparison.divergence)
    return Status::Finding;
  if (report.comparison.formsDiffer)
    return Status::Incomplete;
  return report.compilations[0] == report.compilations[1] ? Status::Done : Status::Qualified;
}

} // namespace

Result<Answer<CompareReport>> compareLogs(const LoadedLog &a, const LoadedLog &b,
                                          Divergences wanted, const std::stop_token &stop) {
  Answer<CompareReport> answer{{wanted}};
  CompareReport &report = answer.value;
  const History &historyOfA = *TRY(a.history(stop));
  const History &historyOfB = *TRY(b.history(stop));
  report.comparison =
      TRY(compareCompiles({a.trace(), historyOfA}, {b.trace(), historyOfB}, wanted, stop));
  report.unpaired = {unpairedOf(report.comparison.alignment.partnersOfA),
                     unpairedOf(report.comparison.alignment.partnersOfB)};
  report.compilations = {compilationsIn(a.trace()), compilationsIn(b.trace())};
  answer.status = statusOf(report);
  if (report.comparison.formsDiffer)
    answer.caveats.push_back({CaveatKind::Note,
                              "IR that only one log has in generic form was not compared; give "
                              "both compiles --mlir-print-op-generic, or neither"});
  return answer;
}

} // namespace irscope
