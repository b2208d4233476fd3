#include "replay/compile/iree/opt/OptText.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"
#include "replay/compile/TextLines.h"

#include <fmt/ranges.h>

#include <map>

namespace irscope::iree {
namespace {

/// A lowering reads the constants that are shapes, axes or scales, and only hands weights on.
constexpr size_t largestReadResourceBytes = 4096;
constexpr std::string_view toTensor = "bufferization.to_tensor";

using Resources = std::map<std::string_view, std::string_view>;

/// Copies a text, but for the parts that are replaced, which must come in order.
class Splicer {
public:
  explicit Splicer(std::string_view text) : rest_(text) {}

  void replace(std::string_view part, std::string_view by) {
    const size_t start = offsetIn(rest_, part);
    out_.append(rest_.substr(0, start)).append(by);
    rest_.remove_prefix(start + part.size());
  }

  std::string finish() { return std::move(out_.append(rest_)); }

private:
  std::string_view rest_;
  std::string out_;
};

/// After a module there may be exports from other dumps, which are valid only within an executable.
std::span<const Operation> programOf(const Outline &stage) {
  const std::span<const Operation> all = stage.operations;
  return !all.empty() && isAnyOf(all[0].name, {"module", "builtin.module"}) ? all.first(1) : all;
}

/// `text` stands in the place of `original`, line for line.
std::string withMarkers(std::string_view text, std::string_view original, const TextLines &lines) {
  std::string marked;
  uint32_t number = lines.of(original);
  for (const std::string_view line : splitLines(text))
    marked.append(lineMarker(number++)).append(line);
  return marked + lineMarker(0);
}

std::string textOf(const Outline &stage, const TextLines &lines,
                   std::span<const Operation> operations) {
  std::string text;
  for (const Operation &op : operations)
    text += withMarkers(stage.textOf(op.tokens), stage.textOf(op.tokens), lines);
  return text;
}

std::string aliasesOf(const Outline &stage) {
  std::string text;
  for (const AliasDefinition &alias : stage.aliases)
    text += fmt::format("{} = {}\n", alias.name, stage.textOf(alias.value));
  return text;
}

Resources smallResourcesOf(const Outline &stage) {
  Resources resources;
  const std::span<const Token> trailer = stage.tokensOf(stage.resources);
  for (size_t i = 0; i + 2 < trailer.size(); ++i) {
    const std::string_view data = trailer[i + 2].text;
    if (trailer[i + 1].is(":") && data.starts_with("\"0x") &&
        data.size() / 2 <= largestReadResourceBytes)
      resources.emplace(trailer[i].text, data);
  }
  return resources;
}

/// The conversion of ONNX gives one name to all constants whose data it lacks, so those are
/// converted here.
void convertUnreadConstants(const Outline &stage, std::span<const Operation> operations,
                            const Resources &read, Splicer &text) {
  for (const Operation &op : operations) {
    for (const Region &region : op.regions)
      convertUnreadConstants(stage, region.operations, read, text);
    if (op.name != "torch.operator" || !op.regions.empty())
      continue;
    const auto find = [&](std::string_view spelling, size_t from) {
      while (from < op.tokens.end && !stage.tokens[from].is(spelling))
        ++from;
      return from;
    };
    const size_t value = find("dense_resource", find("\"onnx.Constant\"", op.nameToken));
    const size_t valueEnd = find(">", find("tensor", value)) + 1;
    const size_t type = find("->", valueEnd) + 1;
    if (type < op.tokens.end && !read.contains(stage.tokens[value + 2].text))
      text.replace(stage.textOf({op.nameToken, type}),
                   fmt::format("torch.vtensor.literal({}) :", stage.textOf({value, valueEnd})));
  }
}

/// What a partial bufferization turns back into a tensor is a buffer of its own, which it does not
/// say, and which the rest of the bufferization must be told.
std::string withRestrictedTensors(std::string_view printed) {
  Splicer text(printed);
  MlirLexer lexer(printed);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::End; token = lexer.nextCode()) {
    if (!token.is(toTensor))
      continue;
    lexer.nextCode();
    if (const Token next = lexer.nextCode(); next.is(":"))
      text.replace(next.text, "restrict :");
  }
  return text.finish();
}

} // namespace

std::string inputForOpt(const Outline &stage, const TextLines &lines) {
  const std::span<const Operation> program = programOf(stage);
  const Resources resources = smallResourcesOf(stage);
  std::string input = aliasesOf(stage);
  for (const Operation &op : program) {
    Splicer text(stage.textOf(op.tokens));
    convertUnreadConstants(stage, {&op, 1}, resources, text);
    input += withMarkers(text.finish(), stage.textOf(op.tokens), lines);
  }
  std::vector<std::string> entries;
  for (const auto &[name, data] : resources)
    entries.push_back(fmt::format("{}: {}", name, data));
  return input + fmt::format("{{-# dialect_resources: {{ builtin: {{ {} }} }} #-}}\n",
                             fmt::join(entries, ", "));
}

std::string withOutputOfOpt(const Outline &stage, const TextLines &lines,
                            std::string_view printed) {
  const bool hasOwn = std::ranges::count(stage.tokens, toTensor, &Token::text) > 0;
  return fmt::format(
      "{}{}\n{}{}\n", aliasesOf(stage),
      hasOwn ? std::string(printed) : withRestrictedTensors(printed),
      textOf(stage, lines, std::span(stage.operations).subspan(programOf(stage).size())),
      stage.textOf(stage.resources));
}

} // namespace irscope::iree
