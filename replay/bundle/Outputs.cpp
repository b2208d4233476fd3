#include "replay/bundle/Outputs.h"

namespace irscope {

std::string argumentName(size_t number) {
  return fmt::format("arg{}", number);
}

std::vector<Output> takeOutputs(Outcome &outcome) {
  std::vector<Output> outputs;
  for (size_t i = 0; i < outcome.arguments.size(); ++i)
    if (outcome.arguments[i])
      outputs.push_back({argumentName(i), std::move(*outcome.arguments[i])});
  for (size_t i = 0; i < outcome.results.size(); ++i)
    outputs.push_back({fmt::format("result{}", i), std::move(outcome.results[i])});
  return outputs;
}

} // namespace irscope
