// Constants whose data a log leaves out, and parameters.

#include "core/support/Files.h"
#include "replay/driver/Arguments.h"
#include "replay/driver/constants/ParameterFiles.h"
#include "tests/replay/bisect/SmallLogs.h"

#include <bit>

namespace irscope::test {
namespace {

using testing::Ne;

using Values = std::vector<double>;

class Restoring : public Bisect {
protected:
  struct Ran {
    nlohmann::json report;
    Values result;
  };

  /// The first of the texts is the input, unless it is empty. `%x` is all ones.
  Ran replay(const std::vector<std::string> &texts, int stage,
             std::vector<std::string> options = {}) const {
    std::string log;
    for (size_t i = 1; i < texts.size(); ++i)
      log += dump("After", fmt::format("pass{}", i), texts[i]);
    if (!texts.front().empty())
      options.push_back("--input=" + folder.write("input.mlir", texts.front()).string());
    options.insert(options.begin(),
                   {"replay", folder.write("test.log", log), std::to_string(stage), "--json",
                    "--device=cpu", "--arg=0=2x2xf32=1", "--output", folder / "out"});
    const Finished finished = runIrscope(options);
    const nlohmann::json report = nlohmann::json::parse(finished.out);
    return {report, finished.status == 0 ? valuesOf(must(loadArray(folder / "out/result0.npy")))
                                         : Values()};
  }
};

std::string function(const std::string &body, const std::string &globals = "") {
  return inModule(globals + "func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {\n" + body +
                  "return %y : tensor<2x2xf32>\n}");
}

std::string constant(const std::string &name,
                     const std::string &data = "dense_resource<__elided__>") {
  return fmt::format("%{} = arith.constant {} : tensor<2x2xf32>\n", name, data);
}

const std::string scaleAndShift = "%p = arith.mulf %x, %a : tensor<2x2xf32>\n"
                                  "%y = arith.subf %p, %b : tensor<2x2xf32>\n";

/// 10, 20, 30 and 40.
const std::string resourceB = R"(
{-#
  dialect_resources: {
    builtin: {
      layer.0.bias: "0x04000000000020410000A0410000F04100002042"
    }
  }
#-})";

const std::string source = function(constant("a", "dense<[[1.0, 2.0], [3.0, 4.0]]>") +
                                    constant("b", "dense_resource<layer.0.bias>") + scaleAndShift) +
                           resourceB;

const std::vector<std::string> rearranging{
    source, function(constant("a") + constant("b") + scaleAndShift),
    function(constant("b") + constant("a") + scaleAndShift),
    function(
        R"(%ma = memref.get_global @second : memref<4xf32>
%flat = bufferization.to_tensor %ma restrict : memref<4xf32> to tensor<4xf32>
%a = tensor.expand_shape %flat [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
%mb = memref.get_global @first : memref<2x2xf32>
%b = bufferization.to_tensor %mb restrict : memref<2x2xf32> to tensor<2x2xf32>
)" + scaleAndShift,
        R"(memref.global "private" constant @first : memref<2x2xf32> = dense_resource<__elided__>
memref.global "private" constant @second : memref<4xf32> = dense_resource<__elided__>
)")};

TEST_F(Restoring, TheInputsDataFollowsItsConstants) {
  for (const int stage : {1, 2, 3}) {
    const Ran ran = replay(rearranging, stage);
    EXPECT_THAT(ran.result, ElementsAre(-9, -18, -27, -36)) << stage << ran.report;
    EXPECT_EQ(ran.report.at("fidelity"), "exact");
  }
}

TEST_F(Restoring, MadeUpConstantsDifferAndKeepTheirIdentity) {
  std::vector<std::string> texts = rearranging;
  texts.front().clear();
  const Ran first = replay(texts, 1);
  EXPECT_THAT(first.result, AllOf(testing::SizeIs(4), Each(Ne(0))));
  EXPECT_EQ(first.report.at("caveats").at(0).at("kind"), "made-up-constants");
  EXPECT_EQ(replay(texts, 2).result, first.result);
  EXPECT_EQ(replay(texts, 3).result, first.result);
}

TEST_F(Restoring, AFoldedConstantIsNotTakenForItsOperand) {
  const std::string b = constant("b", "dense<1.0>");
  const std::string negation = "%a = arith.negf %w : tensor<2x2xf32>\n";
  const std::vector texts{
      function(constant("w", "dense<[[1.0, 2.0], [3.0, 4.0]]>") + b + negation + scaleAndShift),
      function(constant("w") + b + negation + scaleAndShift),
      function(constant("a") + b + scaleAndShift)};
  EXPECT_THAT(replay(texts, 1).result, ElementsAre(-2, -3, -4, -5));
  EXPECT_EQ(replay(texts, 2).report.at("caveats").at(0).at("kind"), "made-up-constants");
  EXPECT_THAT(fromInput(texts).unchecked(), ElementsAre("2 made-up-constants"));
}

TEST_F(Restoring, AnyDumpSuppliesANamedResource) {
  const std::string named = function(constant("a", "dense<2.0>") +
                                     constant("b", "dense_resource<layer.0.bias>") + scaleAndShift);
  for (const int stage : {1, 3})
    EXPECT_THAT(replay({"", named, named + resourceB, named}, stage).result,
                ElementsAre(-8, -18, -28, -38));
}

TEST_F(Restoring, OnlyAPassThatReordersConstantsStaysUnchecked) {
  EXPECT_THAT(fromInput(rearranging).unchecked(), ElementsAre("2 made-up-constants"));
}

TEST_F(Restoring, ADeepModelStaysFinite) {
  std::string body = "%zero = arith.constant dense<0.0> : tensor<1x256xf32>\n";
  constexpr int depth = 48;
  for (int layer = 0; layer < depth; ++layer)
    body += fmt::format(R"(%w{0} = arith.constant dense_resource<__elided__> : tensor<256x256xf32>
%x{1} = linalg.matmul ins(%x{0}, %w{0} : tensor<1x256xf32>, tensor<256x256xf32>) outs(%zero : tensor<1x256xf32>) -> tensor<1x256xf32>
)",
                        layer, layer + 1);
  const std::string model =
      fmt::format("func.func @f(%x0: tensor<1x256xf32>) -> tensor<1x256xf32> {{\n{}return %x{} : "
                  "tensor<1x256xf32>\n}}",
                  body, depth);
  const nlohmann::json output =
      nlohmann::json::parse(
          runIrscope({"replay", folder.write("deep.mlir", model), "1", "--json", "--device=cpu"})
              .out)
          .at("outputs")
          .at(0);
  EXPECT_THAT(output.at("max").get<double>(), AllOf(testing::Gt(0.05), testing::Lt(50)));
}

std::string safetensors(const std::string &header, const std::string &data) {
  const uint64_t size = header.size();
  return std::string(reinterpret_cast<const char *>(&size), sizeof size) + header + data;
}

const std::string header = R"({"__metadata__": {"format": "pt"},
  "other": {"dtype": "I8", "shape": [4], "data_offsets": [0, 4]},
  "w": {"dtype": "F32", "shape": [2, 2], "data_offsets": [4, 20]}})";

std::string floats(const std::vector<float> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float)};
}

const std::string usingParameter = R"(module {
  util.func public @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %w = flow.tensor.constant #flow.parameter.named<"model"::"w"> : tensor<2x2xf32>
    %y = arith.addf %x, %w : tensor<2x2xf32>
    util.return %y : tensor<2x2xf32>
  }
})";

TEST_F(Restoring, ParametersComeFromTheFileOfTheirScope) {
  const std::string file =
      folder.write("w.safetensors", safetensors(header, floats({9, 1, 2, 3, 4})));
  EXPECT_THAT(replay({"", usingParameter}, 1, {"--parameters=model=" + file}).result,
              ElementsAre(2, 3, 4, 5));
  const nlohmann::json caveat =
      replay({"", usingParameter}, 1, {"--parameters=" + file}).report.at("caveats").at(0);
  EXPECT_EQ(caveat.at("kind"), "made-up-constants");
  EXPECT_THAT(caveat.at("message").get<std::string>(), HasSubstr("--parameters"));

  const std::string small = folder.write(
      "small.safetensors", safetensors(R"({"w": {"data_offsets": [0, 8]}})", floats({1, 2})));
  EXPECT_THAT(replay({"", usingParameter}, 1, {"--parameters=model=" + small})
                  .report.at("reason")
                  .get<std::string>(),
              HasSubstr("model::w has 8 bytes, and the stage reads 16"));
}

TEST_F(Restoring, ADamagedFileOfParametersIsRefused) {
  const auto expectRefusals = [&](const std::string &whole) {
    for (size_t size = 0; size < whole.size(); ++size)
      EXPECT_THAT(mustFail(readParameterFiles({folder.write("cut", whole.substr(0, size))})),
                  failsAs(ErrorKind::BadInput, "--parameters"))
          << size;
  };
  const std::string whole = safetensors(header, floats({9, 1, 2, 3, 4}));
  expectRefusals(whole);
  const std::string file = folder.write("whole", whole);
  EXPECT_THAT(mustFail(readParameterFiles({file, file})), failsAs(ErrorKind::BadInput, "already"));

  const std::string creator = buildPath("producers/bin/iree-create-parameters");
  if (!std::filesystem::exists(creator))
    GTEST_SKIP() << "IREE is not installed; scripts/setup-producers installs it";
  const std::string archive = folder / "w.irpa";
  const std::pair<std::string, float> entries[] = {
      {"--splat=w=2x2xf32=1.5", 1.5F}, {"--data=w=16xi8=64", std::bit_cast<float>(0x40404040)}};
  for (const auto &[entry, value] : entries) {
    ASSERT_EQ(runProgram({creator, "--data=other=3xi8=1", entry, "--quiet", "--output=" + archive})
                  .status,
              0);
    EXPECT_THAT(replay({"", usingParameter}, 1, {"--parameters=model=" + archive}).result,
                AllOf(testing::SizeIs(4), Each(1 + value)));
  }
  const SuppliedConstant last = must(readParameterFiles({archive})).back();
  expectRefusals(must(readFile(archive)).substr(0, last.fileOffset + last.byteCount));
}

} // namespace
} // namespace irscope::test
