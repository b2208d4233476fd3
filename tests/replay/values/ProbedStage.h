#pragma once

#include "actions/replay/ValuesAction.h"
#include "core/support/Text.h"
#include "replay/debug/BlockCounts.h"
#include "tests/replay/driver/Support.h"

namespace irscope::test {

using Numbers = std::vector<double>;

/// A file of IR as stage 1, whose lines go by a part of their text.
class ProbedStage : public testing::Test {
protected:
  /// Each argument is a number and a value for `--arg`.
  void open(const std::string &name, const std::string &text, GivenArguments arguments = {});
  /// Skips the test where there is no Triton.
  static void useTriton();

  /// The first that has `part`.
  int lineOf(std::string_view part) const;
  Result<Answer<ValuesReport>> ask(std::string_view part, const ProbeFilter &filter = {}) const;
  /// The run must end well, with the outputs of a plain one.
  std::vector<ValueHistory> valuesOn(std::string_view part, const ProbeFilter &filter = {}) const;
  /// All elements of the line's first value, in their order.
  Numbers numbersOn(std::string_view part, const ProbeFilter &filter = {}) const;
  /// An argument, as a plain replay gets it.
  Numbers input(size_t number) const;

  ScratchFolder folder;
  std::string stage;
  std::shared_ptr<const Trace> trace;
  ReplayRequest request{.compile = {.stage = 1, .programFolder = buildPath("bin")}};
};

} // namespace irscope::test
