#include "tests/replay/run/support/Outcomes.h"

namespace irscope::test {
namespace {

/// Returns a view of rank two into the numbers 0 to 11.
Job viewJob(int firstElement, const std::vector<Value> &sizesAndStrides) {
  HostCode host;
  std::vector<Value> slots{host.add(host.argumentSlot(0), 4 * firstElement)};
  slots.insert(slots.end(), sizesAndStrides.begin(), sizesAndStrides.end());
  host.setResultSlots(slots);
  Job job = host.job({ints({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})});
  job.bundle.signature.results = {
      {ParameterKind::Tensor, ElementType::I32, {dynamicSize, dynamicSize}}};
  return job;
}

std::vector<double> viewed(int firstElement, const std::vector<Value> &sizesAndStrides) {
  return valuesOf(runWell(viewJob(firstElement, sizesAndStrides)).results.at(0));
}

TEST(EntrySlots, EachKindOfArgumentTakesItsSlots) {
  HostCode host;
  const Value pointer = host.argumentSlot(4);
  host.store(pointer, 0, host.load(host.argumentSlot(1), 20, "u32"), "u32");
  host.setResultSlots({host.argumentSlot(0), host.argumentSlot(2), host.argumentSlot(3)});

  Job job = host.job();
  const Parameter i16{ParameterKind::Scalar, ElementType::I16};
  const Parameter i64{ParameterKind::Scalar, ElementType::I64};
  job.bundle.signature.arguments = {
      i16, {ParameterKind::Tensor, ElementType::I32, {2, dynamicSize}}, {ParameterKind::Pointer}};
  job.bundle.signature.results = {i16, i64, i64};
  job.arguments = {arrayOf<int16_t>(ElementType::I16, {-3}), ints({1, 2, 3, 4, 5, 6}),
                   ints({0, 9})};
  job.arguments[0].shape = {};
  job.arguments[1].shape = {2, 3};

  const Outcome outcome = runWell(job);
  EXPECT_THAT(outcome.arguments, ElementsAre(std::nullopt, std::nullopt, ints({6, 9})));
  ASSERT_EQ(outcome.results.size(), 3);
  EXPECT_EQ(outcome.results[0], job.arguments[0]);
  EXPECT_EQ(outcome.results[1].at(0), 2);
  EXPECT_EQ(outcome.results[2].at(0), 3);
}

TEST(EntrySlots, ArgumentsMustFitTheSignature) {
  Job job = HostCode().job({ints({1, 2})});
  job.arguments[0] = ints({1, 2, 3});
  EXPECT_THAT(failureOf(job, ErrorKind::BadInput), HasSubstr("cannot be a 3xi32"));
  job.arguments.clear();
  EXPECT_THAT(failureOf(job, ErrorKind::BadInput), HasSubstr("takes 1 arguments"));
}

TEST(EntrySlots, AnEmptyBufferComesBackEmpty) {
  EXPECT_THAT(runWell(HostCode().job({ints({})})).arguments, ElementsAre(ints({})));
}

TEST(EntrySlots, StridedResultsAreGathered) {
  EXPECT_THAT(viewed(6, {2, 3, 3, 1}), ElementsAre(6, 7, 8, 9, 10, 11));
  EXPECT_THAT(viewed(1, {2, 2, 4, 1}), ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(viewed(0, {3, 2, 1, 3}), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(viewed(11, {2, 2, -9, -2}), ElementsAre(11, 9, 2, 0));
  EXPECT_THAT(viewed(4, {2, 2, 0, 1}), ElementsAre(4, 5, 4, 5));
  EXPECT_THAT(viewed(4, {2, 1, 1, INT64_MAX}), ElementsAre(4, 5));
  EXPECT_THAT(viewed(1000000, {0, 5, 5, 1}), ElementsAre());
}

TEST(EntrySlots, AResultOutsideItsAllocationIsAFault) {
  EXPECT_THAT(failureOf(viewJob(7, {2, 3, 3, 1})), HasSubstr("result 0 cannot be read"));
  EXPECT_THAT(failureOf(viewJob(0, {2, 1, -1, 1})), HasSubstr("out of bounds"));
  EXPECT_THAT(failureOf(viewJob(0, {-1, 1, 1, 1})), HasSubstr("size -1"));
  EXPECT_THAT(failureOf(viewJob(0, {2, 1, 1LL << 62, 1})), HasSubstr("no memory could hold"));
  EXPECT_THAT(failureOf(viewJob(0, {1LL << 32, 1LL << 32, 0, 0})), HasSubstr("no memory"));
}

} // namespace
} // namespace irscope::test
