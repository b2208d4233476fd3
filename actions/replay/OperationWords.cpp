#include "actions/replay/OperationWords.h"

#include <fmt/ranges.h>

namespace irscope {

std::string describeLine(const Execution &execution) {
  const std::string line =
      execution.line != 0 ? fmt::format("line {}", execution.line) : "outside this dump";
  return execution.source.empty() ? line : fmt::format("{} ({})", line, execution.source);
}

std::string describeWhen(const Execution &execution) {
  if (!execution.thread)
    return {};
  const auto &[launch, block, thread] = *execution.thread;
  std::string when = launch == 0 ? "on the host"
                                 : fmt::format("in launch {}, block ({}), thread ({})", launch,
                                               fmt::join(block, ", "), fmt::join(thread, ", "));
  if (execution.iteration)
    when += fmt::format(", iteration {}", *execution.iteration);
  return when;
}

std::string describeOperands(const Execution &execution) {
  std::vector<std::string> operands;
  operands.reserve(execution.operands.size());
  for (const auto &[name, value] : execution.operands)
    operands.push_back(name.empty() ? value : fmt::format("{} = {}", name, value));
  return fmt::to_string(fmt::join(operands, ", "));
}

std::string describeResult(const Execution &execution, const std::string &expected) {
  std::vector<std::string> parts;
  if (!execution.value.empty())
    parts.push_back((execution.address.empty() ? "gives " : "moves ") + execution.value);
  if (!execution.address.empty())
    parts.push_back("at " + execution.address);
  if (!execution.operands.empty())
    parts.push_back((parts.empty() ? "takes " : "with ") + describeOperands(execution));
  return fmt::format(
      "{}{}", fmt::join(parts, " "),
      expected.empty() ? "" : (parts.empty() ? "it should be " : "; it should be ") + expected);
}

std::string describeRepair(const std::string &repair) {
  return repair.empty() ? "" : repair + ", the results are right on this input";
}

std::span<const SuspectOperation> shownSuspectsOf(const WrongOperation &operation) {
  return std::span(operation.suspects).first(operation.isSure ? 1 : operation.suspects.size());
}

std::string headingOf(const WrongOperation &operation) {
  if (operation.isConflict)
    return fmt::format("Conflicting operations, in stage {}", operation.stage);
  return operation.isSure
             ? fmt::format("First wrong operation, in stage {}", operation.stage)
             : fmt::format(
                   "First wrong operation, in stage {}: not certain; the likeliest come first",
                   operation.stage);
}

std::string describeGuard(const std::string &element) {
  return fmt::format("The store to {} was skipped because of this condition", element);
}

} // namespace irscope
