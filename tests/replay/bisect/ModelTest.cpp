// A small model, as IREE compiles it with its constants elided, is bisected by dispatch.

#include "core/support/Text.h"
#include "replay/driver/Arguments.h"
#include "tests/replay/bisect/SmallLogs.h"

#include <fmt/ranges.h>

namespace irscope::test {
namespace {

constexpr int width = 16;
constexpr int layerCount = 2;

/// Table 0 has two rows of embeddings. The others are the layers' matrices.
float weightOf(int table, int row, int column) {
  return static_cast<float>((((table * 7) + (row * 5) + (column * column)) % 13) - 6) / 16;
}

std::string tableOf(int table, int rowCount) {
  std::vector<std::string> rows;
  for (int row = 0; row < rowCount; ++row) {
    std::vector<float> values(width);
    for (int column = 0; column < width; ++column)
      values[column] = weightOf(table, row, column);
    rows.push_back(fmt::format("[{:.4f}]", fmt::join(values, ", ")));
  }
  return fmt::format("%w{} = arith.constant dense<[{}]> : tensor<{}x16xf32>\n", table,
                     fmt::join(rows, ", "), rowCount);
}

std::string model() {
  std::string text = "func.func @main(%tokens: tensor<?xi64>) -> tensor<?x16xf32> {\n" +
                     tableOf(0, 2) + R"(%c0 = arith.constant 0 : index
%zero = arith.constant 0.0 : f32
%n = tensor.dim %tokens, %c0 : tensor<?xi64>
%empty = tensor.empty(%n) : tensor<?x16xf32>
%zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x16xf32>) -> tensor<?x16xf32>
%x0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%tokens : tensor<?xi64>) outs(%empty : tensor<?x16xf32>) {
^bb0(%token: i64, %out: f32):
  %row = arith.index_cast %token : i64 to index
  %column = linalg.index 1 : index
  %value = tensor.extract %w0[%row, %column] : tensor<2x16xf32>
  linalg.yield %value : f32
} -> tensor<?x16xf32>
)";
  for (int layer = 1; layer <= layerCount; ++layer)
    text +=
        tableOf(layer, width) +
        fmt::format(
            R"(%p{0} = linalg.matmul ins(%x{1}, %w{0} : tensor<?x16xf32>, tensor<16x16xf32>) outs(%zeros : tensor<?x16xf32>) -> tensor<?x16xf32>
%x{0} = arith.subf %x{1}, %p{0} : tensor<?x16xf32>
)",
            layer, layer - 1);
  return text + fmt::format("return %x{} : tensor<?x16xf32>\n}}\n", layerCount);
}

std::vector<double> resultFor(int token) {
  std::vector<double> x(width);
  for (int column = 0; column < width; ++column)
    x[column] = weightOf(0, token, column);
  for (int layer = 1; layer <= layerCount; ++layer) {
    const std::vector<double> input = x;
    for (int row = 0; row < width; ++row)
      for (int column = 0; column < width; ++column)
        x[column] -= input[row] * weightOf(layer, row, column);
  }
  return x;
}

class Model : public Bisect {
protected:
  void SetUp() override {
    if (!std::filesystem::exists(iree))
      GTEST_SKIP() << "IREE is not installed; scripts/setup-producers installs it";
  }

  void compile(const std::string &text,
               std::vector<std::string> options = {"--iree-hal-target-device=cuda",
                                                   "--iree-cuda-target=sm_80"}) {
    const std::string source = folder.write("model.mlir", text);
    options.insert(options.begin(),
                   {iree, source, "-o", folder / "model.vmfb", "--mlir-print-ir-after-all",
                    "--mlir-disable-threading", "--mlir-elide-elementsattrs-if-larger=8",
                    "--mlir-elide-resource-strings-if-larger=8"});
    const Finished compiled = runProgram(options);
    ASSERT_EQ(compiled.status, 0) << compiled.err.substr(
        std::min(compiled.err.find("error:"), compiled.err.size()), 400);
    log = compiled.err;
    input = "--input=" + source;
  }

  /// The first stage of the pass whose dump has the word.
  int stageOf(std::string_view pass, std::string_view word = "") const {
    int stage = 0;
    bool isOfPass = false;
    for (const std::string_view line : splitLines(log)) {
      if (line.starts_with(header)) {
        ++stage;
        isOfPass = line.find(pass) != line.npos;
      } else if (isOfPass && line.find(word) != line.npos) {
        return stage;
      }
    }
    return 0;
  }

  std::string planted(int from, std::string_view right, std::string_view wrong) const {
    std::string text;
    for (int stage = 0; const std::string_view line : splitLines(log)) {
      stage += line.starts_with(header) ? 1 : 0;
      const size_t start = text.size();
      text.append(line) += '\n';
      if (stage >= from && line.find(right) != line.npos)
        text.replace(start + line.find(right), right.size(), wrong);
    }
    return text;
  }

  static constexpr std::string_view header = "// -----// IR Dump";
  const std::string iree = buildPath("producers/bin/iree-compile");
  std::string log;
  std::string input;
};

TEST_F(Model, RunsOnItsRealWeightsAndHasNoCulprit) {
  compile(model());
  const std::string path = folder.write("test.log", log);
  for (const char *pass : {"iree-flow-outline-constants", "iree-hal-conversion"}) {
    const Finished finished =
        runIrscope({"replay", path, std::to_string(stageOf(pass)), input, "--entry=main",
                    "--device=cpu", "--arg=0=1xi64=1", "--output", folder / "out"});
    ASSERT_EQ(finished.status, 0) << finished.out << finished.err;
    EXPECT_THAT(valuesOf(must(loadArray(folder / "out/result0.npy"))),
                testing::Pointwise(testing::DoubleNear(1e-5), resultFor(1)))
        << pass;
  }
  const Answer answer(path, {input, "--search-time=0"});
  EXPECT_EQ(answer.verdict(), "partial") << answer.summary();
  EXPECT_EQ(answer.report.at("stages").at(stageOf("iree-convert-to-nvvm")).at("clearance"),
            "cleared");
  EXPECT_THAT(answer.statuses(), testing::Not(Contains("differs")));
  const nlohmann::json &entries = answer.report.at("entries");
  ASSERT_GT(entries.size(), 2U);
  for (size_t i = 1; i < entries.size(); ++i)
    EXPECT_THAT(entries[i].at("notes").get<std::vector<std::string>>(),
                Contains(HasSubstr("first call in @main")));
}

TEST_F(Model, AFaultInOneDispatchIsNamedThoughItsTranslationIsRight) {
  // For a CPU, an adaptor shows the translated code first.
  compile(model(), {"--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=generic"});
  const int stage = stageOf("comprehensive-bufferize", "arith.subf");
  const Answer answer =
      ofLog(planted(stage, "arith.subf", "arith.addf"), {input, "--search-time=0"});
  EXPECT_EQ(answer.verdict(), fmt::format("culprit {}", stage)) << answer.summary();
  EXPECT_EQ(answer.report.at("entry"), "main");
  EXPECT_THAT(answer.notes(), Contains(HasSubstr("only translates")));
}

TEST_F(Model, MadeUpConstantsLastThroughTheCompileThatFoldsThem) {
  compile("func.func @main(%x: tensor<16x16xf32>) -> tensor<16x16xf32> {\n" + tableOf(1, width) +
              R"(%empty = tensor.empty() : tensor<16x16xf32>
%t = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%w1 : tensor<16x16xf32>) outs(%empty : tensor<16x16xf32>) {
^bb0(%weight: f32, %out: f32):
  %value = math.tanh %weight : f32
  linalg.yield %value : f32
} -> tensor<16x16xf32>
%zeros = arith.constant dense<0.0> : tensor<16x16xf32>
%y = linalg.matmul ins(%x, %t : tensor<16x16xf32>, tensor<16x16xf32>) outs(%zeros : tensor<16x16xf32>) -> tensor<16x16xf32>
return %y : tensor<16x16xf32>
})",
          {"--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80", "--iree-opt-level=O3"});
  ASSERT_NE(log.find("@jit_eval"), std::string::npos);
  const Answer answer = ofLog(log, {"--search-time=0"});
  EXPECT_EQ(answer.verdict(), "partial") << answer.summary();
}

TEST_F(Model, AWrongBufferInHalCodeIsNamed) {
  compile(R"(func.func @main(%x: tensor<16xf32>, %y: tensor<16xf32>) -> tensor<16xf32> {
%z = arith.subf %x, %y : tensor<16xf32>
return %z : tensor<16xf32>
})");
  const int stage = stageOf("iree-hal-conversion");
  const Answer answer =
      ofLog(planted(stage, "buffer_view.buffer<%arg1", "buffer_view.buffer<%arg0"),
            {input, "--search-time=0"});
  EXPECT_EQ(answer.verdict(), fmt::format("culprit {}", stage)) << answer.summary();
}

} // namespace
} // namespace irscope::test
