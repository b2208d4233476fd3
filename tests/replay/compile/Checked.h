#pragma once

#include "replay/compile/FrontEnds.h"
#include "tests/replay/driver/Direct.h"

namespace irscope::test {

/// A stage that is compiled once with instrumentation, and emulated on several inputs.
class Checked {
public:
  explicit Checked(const std::string &stage,
                   Instrumentation instrumentation = Instrumentation::Source) {
    const FrontEnd &frontEnd = frontEndFor(stage);
    bundle_ = must(frontEnd.compile(
        stage,
        {must(frontEnd.findEntries(stage)).at(0), "", {.required = false}, instrumentation}));
  }

  /// `values` are those of `--arg`, in order.
  Outcome run(const std::vector<std::string> &values) const {
    std::map<int, std::string> given;
    for (const std::string &value : values)
      given.emplace(given.size(), value);
    const Job job{bundle_, must(makeInputs(bundle_.signature, given, 0)).values};
    return must(Workers(buildPath("bin"), {}).run(job, "cpu", {}));
  }

  /// The message of the run's error; empty where it has none.
  std::string faultOn(const std::vector<std::string> &values) const {
    const Outcome outcome = run(values);
    return outcome.error ? outcome.error->message : "";
  }

  const Bundle &bundle() const { return bundle_; }

private:
  Bundle bundle_;
};

inline auto isUndefined(const std::string &operation, const std::string &complaint) {
  return testing::AllOf(testing::StartsWith("undefined behaviour: `" + operation),
                        testing::HasSubstr(complaint));
}

} // namespace irscope::test
