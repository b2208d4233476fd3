#include "tests/parser/Logs.h"

#include <gmock/gmock.h>

namespace irscope::test {
namespace {

TEST(LateBodies, LeaveUnknownTheDumpsThatMayBeUnderAnothersHeader) {
  const auto function = [](const char *name, const char *operation) {
    return fmt::format("func.func @{}() {{\n  x.{}\n}}\n", name, operation);
  };
  const std::string f = function("f", "one");
  const std::string g = function("g", "two");
  // B changes g, and prints its header after that of C on f, but before f itself.
  const std::string log = after("A", "module {\n" + f + function("g", "one") + "}\n") +
                          after("B", f) + "// -----// IR Dump After C //----- //\n" +
                          after("B", f) + g + "\n" + after("D", f);
  const auto trace = traceOf(log);
  EXPECT_EQ(verdictsOf(*trace), "unuun");
  EXPECT_THAT(trace->warnings(), testing::ElementsAre(testing::Field(
                                     &Warning::message, testing::HasSubstr("one thread"))));
  EXPECT_EQ(exported(*trace), log);
}

} // namespace
} // namespace irscope::test
