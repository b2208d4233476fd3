#pragma once

#include "replay/compile/FrontEnds.h"
#include "replay/driver/Arguments.h"
#include "replay/run/devices/Devices.h"
#include "replay/run/host/RunJob.h"
#include "tests/replay/driver/Support.h"

namespace irscope::test {

/// The first entry of a stage, with arguments as for `--arg`.
inline Job instrumentedJob(const std::string &stage, Instrumentation instrumentation,
                           const std::map<int, std::string> &arguments,
                           const LaunchOptions &launch = {}) {
  const FrontEnd &frontEnd = frontEndFor(stage);
  const Signature signature = must(frontEnd.findEntries(stage)).at(0);
  return {must(frontEnd.compile(stage, {signature, "", launch, instrumentation})),
          must(makeInputs(signature, arguments, 0)).values};
}

inline Outcome outcomeOf(const Job &job) {
  return runJob(job, *must(openDeviceFor(job.bundle, "auto")));
}

/// The message of a fault; else `poison`, or `undef` and the bytes of the undefined bits, for the
/// first output that has any; else the first result; else `defined`.
inline std::string summaryOf(const Outcome &outcome) {
  if (outcome.error)
    return outcome.error->message;
  if (outcome.undefined.empty())
    return outcome.results.empty() ? "defined" : fmt::format("{}", outcome.results[0].at(0));
  std::string summary = outcome.undefined[0].isPoison ? "poison " : "undef ";
  for (const std::byte bits : outcome.undefined[0].bits)
    summary += fmt::format("{:02x}", std::to_integer<unsigned>(bits));
  return summary;
}

/// A summary; or after `!`, a part of the message of undefined behaviour.
inline testing::Matcher<std::string> isSummary(std::string_view expected) {
  if (expected.starts_with('!'))
    return AllOf(testing::StartsWith("undefined behaviour: "), HasSubstr(expected.substr(1)));
  return testing::Eq(std::string(expected));
}

} // namespace irscope::test
