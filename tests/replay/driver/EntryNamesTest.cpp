#include "replay/driver/EntryNames.h"

#include <gtest/gtest.h>

namespace irscope::test {
namespace {

TEST(EntryNames, ThePlainestNamePicksOneEntry) {
  // my::zero(int *), smooth<2>(float *), scale<2>(float *), scale<3>(float *), fill(int *)
  const std::vector<std::string> entries{"_ZN2my4zeroEPi",    "_Z6smoothILi2EEvPf",
                                         "_Z5scaleILi2EEvPf", "_Z5scaleILi3EEvPf",
                                         "_Z4fillPi",         "fill"};
  const std::vector<std::string> plainest{"zero",     "smooth",   entries[2],
                                          entries[3], entries[4], "fill"};
  for (size_t i = 0; i < entries.size(); ++i)
    EXPECT_EQ(plainestNameOf(entries[i], entries), plainest[i]);
  EXPECT_EQ(sourceNameOf(entries[1]), "smooth<2>");
  EXPECT_TRUE(hasSourceName(entries[3], "scale<3>"));
  EXPECT_FALSE(hasSourceName(entries[2], "scale<3>"));
}

} // namespace
} // namespace irscope::test
