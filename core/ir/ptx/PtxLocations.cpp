#include "core/ir/ptx/PtxLocations.h"

#include "core/ir/LeadingNumber.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Text.h"

#include <filesystem>
#include <map>
#include <span>

namespace irscope {
namespace {

/// The tokens after the directive; none where the line has another.
std::vector<Token> operandsOf(std::string_view directive, std::string_view line) {
  line = trim(line);
  const bool matches = takePrefix(line, directive) && startsWithAny(line, {" ", "\t"});
  return matches ? lexMlir(line) : std::vector<Token>();
}

/// A file's number, a line and a column.
using Position = std::array<int, 3>;

Position positionAt(std::span<const Token> tokens) {
  Position position{};
  for (size_t i = 0; i < std::min(position.size(), tokens.size()); ++i)
    position[i] = leadingNumber(tokens[i].text);
  return position;
}

} // namespace

TextLocations findPtxLocations(std::string_view text) {
  const std::vector<std::string_view> lines = splitLines(text);
  std::map<int, std::filesystem::path> files;
  for (const std::string_view line : lines)
    for (const std::vector<Token> operands = operandsOf(".file", line);
         const Token &part : operands)
      if (part.kind == TokenKind::String)
        files[leadingNumber(operands[0].text)] /= unquote(part.text);

  TextLocations found;
  // `inlined_at` names the position of an earlier `.loc`, which may be inlined in turn.
  std::map<Position, std::vector<SourceFrame>> framesAt;
  const auto frameAt = [&](Position at) {
    const bool isKnown = at[1] > 0 && files.contains(at[0]);
    return std::vector<SourceFrame>(isKnown ? 1 : 0,
                                    {isKnown ? files[at[0]].string() : "", at[1], at[2]});
  };
  int current = -1;
  bool inAssembly = false;
  for (int number = 0; const std::string_view line : lines) {
    ++number;
    const std::string_view code = trim(line);
    // LLVM numbers the lines of inline assembly on from that of its call, as if the source had
    // them.
    if (isAnyOf(code, {"// begin inline asm", "// end inline asm"}))
      inAssembly = code.starts_with("// begin");
    const std::vector<Token> operands = operandsOf(".loc", line);
    if (!operands.empty() && inAssembly) {
      found.tableLines.push_back(number);
    } else if (!operands.empty()) {
      std::vector<SourceFrame> frames = frameAt(positionAt(operands));
      const auto inlined = std::ranges::find(operands, "inlined_at", &Token::text);
      if (inlined != operands.end()) {
        const Position call = positionAt({inlined + 1, operands.end()});
        std::ranges::copy(framesAt.try_emplace(call, frameAt(call)).first->second,
                          std::back_inserter(frames));
        frames.resize(std::min(frames.size(), SourceLocation::maxFrames));
      }
      current = found.add({framesAt[positionAt(operands)] = frames});
      found.tableLines.push_back(number);
    } else if (line.starts_with('.')) {
      current = -1;
    } else if (!code.empty() && !startsWithAny(code, {".", "//", "$", "{", "}"})) {
      found.assign(number, current);
    }
  }
  return found;
}

} // namespace irscope
