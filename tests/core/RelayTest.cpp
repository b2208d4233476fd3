#include "core/support/Relay.h"

#include "tests/support/Expect.h"

#include <gtest/gtest.h>

#include <numeric>

namespace irscope::test {
namespace {

TEST(Relay, RunsTasksInOrderUpToTheFirstFailure) {
  std::vector<int> done;
  Relay relay;
  for (int number = 0; relay.pass([&done, number]() -> Result<void> {
         if (number == 500)
           return fail(ErrorKind::Environment, "the disk is full");
         done.push_back(number);
         return {};
       });)
    ++number;
  EXPECT_EQ(mustFail(relay.finish()).message, "the disk is full");
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(done, expected);
}

TEST(Relay, HandsOnWhatATaskThrows) {
  Relay relay;
  while (relay.pass([]() -> Result<void> { throw std::bad_alloc(); })) {
  }
  EXPECT_THROW(must(relay.finish()), std::bad_alloc);
}

} // namespace
} // namespace irscope::test
