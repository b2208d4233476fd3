#include "core/support/SerialQueue.h"

#include "tests/support/Expect.h"

#include <gtest/gtest.h>

#include <numeric>

namespace irscope::test {
namespace {

TEST(SerialQueue, RunsTasksInOrderUpToTheFirstFailure) {
  std::vector<int> done;
  SerialQueue queue;
  for (int number = 0; queue.pass([&done, number]() -> Result<void> {
         if (number == 500)
           return fail(ErrorKind::Environment, "the disk is full");
         done.push_back(number);
         return {};
       });)
    ++number;
  EXPECT_EQ(mustFail(queue.finish()).message, "the disk is full");
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(done, expected);
}

TEST(SerialQueue, HandsOnWhatATaskThrows) {
  SerialQueue queue;
  while (queue.pass([]() -> Result<void> { throw std::bad_alloc(); })) {
  }
  EXPECT_THROW(must(queue.finish()), std::bad_alloc);
}

} // namespace
} // namespace irscope::test
