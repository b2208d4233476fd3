#include "core/producers/Producer.h"

#include <gmock/gmock.h>

namespace irscope {
namespace {

using testing::HasSubstr;

TEST(Producers, EachSaysHowToMakeALog) {
  for (const Producer &producer : producers())
    EXPECT_FALSE(producer.recipes.empty()) << producer.name;
}

TEST(Producers, APassOfItsOwnNamesTheTool) {
  ProducerDetector detector;
  detector.noteHeader("canonicalize", "func.func", true);
  EXPECT_EQ(detector.passManager(Language::Mlir).optTool, "mlir-opt");
  detector.noteHeader("iree-flow-canonicalize", "util.func", true);
  EXPECT_EQ(detector.passManager(Language::Mlir).optTool, "iree-opt");
  EXPECT_EQ(detector.passManager(Language::Llvm).optTool, "opt");
}

TEST(Producers, TritonOptHasMlirsSwitches) {
  ProducerDetector detector;
  detector.noteHeader("triton-combine", "builtin.module", false);
  EXPECT_THAT(detector.passManager(Language::Mlir).oneWriter, HasSubstr("MLIR_ENABLE_DUMP"));
  // Triton's own dumping prints nothing after a pass that succeeds.
  detector.noteHeader("cse", "builtin.module", true);
  EXPECT_THAT(detector.passManager(Language::Mlir).oneWriter,
              HasSubstr("--mlir-disable-threading"));
  EXPECT_EQ(detector.passManager(Language::Mlir).optTool, "triton-opt");
}

} // namespace
} // namespace irscope
