#include "tests/replay/bisect/Answer.h"

namespace irscope::test {
namespace {

struct Miscompile {
  std::string name;
  std::string log;
  std::string guiltyPass;
  /// Of the log alone.
  std::string outcome;
  /// A file with which the pass is blamed; empty for none.
  std::string input;
};

const Miscompile miscompiles[] = {
    {"Licm", "licm-empty-loop.log", "affine-loop-invariant-code-motion", "partial",
     "licm-empty-loop.mlir"},
    {"While", "while-forwarded-twice.log", "canonicalize", "inconclusive",
     "while-forwarded-twice.mlir"},
    {"MaskedReduce", "masked-reduce-no-dims.log", "lower-vector-multi-reduction", "inconclusive"},
    {"MaskBound", "mask-bound-over-32-bits.log", "convert-vector-to-llvm", "culprit"},
    {"Fusion", "fusion-across-external-call.log", "affine-loop-fusion", "inconclusive",
     "fusion-across-external-call.mlir"},
    {"Vectorizer", "unprototyped-printf.log.xz", "LoopVectorizePass", "culprit"},
    {"HoistedDivision", "hoisted-division.log.xz", "IndVarSimplifyPass", "culprit"},
    {"BackEnd", "x86-shift-truncate.log.xz", "x86-isel", "partial"},
    {"Interchange", "interchange-triangle.log", "LoopInterchangePass", "inconclusive"},
    {"Parity", "specialize-parity-matmul.log", "linalg-specialize-generic-ops", "inconclusive",
     "specialize-parity-matmul.mlir"},
    {"Square", "square-fits-32-bits.log.xz", "InstCombinePass", "culprit"},
    {"IndVars", "indvars-after-loop-deletion.log", "IndVarSimplifyPass", "culprit"},
    {"IreeCpu", "iree-cpu-split-index.log.xz", "iree-llvmcpu-split-reduction", "culprit"},
    {"IreeNested", "../../../../sample_dumps/iree-rotate.log.xz",
     "iree-codegen-tile-and-distribute-to-workgroups-using-forall-op", "culprit"},
};

std::string pathOf(const std::string &file) {
  return sourcePath("tests/replay/bisect/miscompiles/" + file);
}

/// The names of the passes that the answer leaves under suspicion.
std::vector<std::string> suspectsIn(const Answer &answer, const std::string &log) {
  const nlohmann::json stages =
      nlohmann::json::parse(runIrscope({"passes", log, "--json"}).out).at("stages");
  const std::string wanted = answer.report.at("outcome") == "culprit" ? "blamed" : "unchecked";
  std::vector<std::string> names;
  for (const auto &check : answer.report.at("stages"))
    if (check.at("clearance") == wanted) {
      const nlohmann::json &stage = stages.at(check.at("index").get<int>() - 1);
      names.push_back(stage.at(stage.at("argument").is_null() ? "pass" : "argument"));
    }
  return names;
}

class RealMiscompile : public testing::TestWithParam<Miscompile> {};

TEST_P(RealMiscompile, LeavesTheGuiltyPassASuspect) {
  const Miscompile &bug = GetParam();
  const std::string log = pathOf(bug.log);
  const Answer answer(log, {});
  EXPECT_EQ(answer.report.at("outcome"), bug.outcome) << answer.summary();
  EXPECT_EQ(answer.status, bug.outcome == "culprit" ? 1 : 3);
  EXPECT_THAT(suspectsIn(answer, log), Contains(bug.guiltyPass));
  if (bug.input.empty())
    return;
  const Answer withInput(log, {"--input", pathOf(bug.input)});
  EXPECT_EQ(withInput.status, 1) << withInput.summary();
  EXPECT_THAT(suspectsIn(withInput, log), ElementsAre(bug.guiltyPass));
}

TEST(RealTritonMiscompile, IsFoundFromTheLogAlone) {
  const std::filesystem::path python = buildPath("producers/bin/python");
  if (!exists(python))
    GTEST_SKIP() << "scripts/setup-producers has not installed Triton";
  setenv("TRITON_PYTHON", python.c_str(), /*overwrite=*/0);
  const std::string log = pathOf("triton-flatten.log.xz");
  const Answer answer(log, {});
  EXPECT_THAT(suspectsIn(answer, log), ElementsAre("tritongpu-fuse-nested-loops"));
  // The inner loop is empty.
  EXPECT_THAT(answer.report.at("culprit").at("arguments"), Contains("2=0"));
}

INSTANTIATE_TEST_SUITE_P(Bisect, RealMiscompile, testing::ValuesIn(miscompiles),
                         [](const auto &each) { return each.param.name; });

} // namespace
} // namespace irscope::test
