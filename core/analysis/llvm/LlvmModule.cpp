#include "core/analysis/llvm/LlvmModule.h"

#include "core/Text.h"
#include "core/analysis/llvm/LlvmComparer.h"
#include "core/analysis/llvm/LlvmUnits.h"
#include "core/analysis/llvm/Unnumbered.h"
#include "core/ir/LlvmLexer.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

/// The lines that define a module's types, comdats and globals, or declare its functions, by name.
using Entities = std::map<std::string, std::string, std::less<>>;

bool isGlobalName(const Token &token) {
  return token.kind == TokenKind::Symbol || token.kind == TokenKind::Value ||
         token.text.starts_with('$');
}

Entities entitiesIn(std::string_view text) {
  Entities entities;
  for (const std::string_view line : splitLines(text)) {
    if (line.starts_with(' '))
      continue;
    const std::vector<Token> tokens = lexLlvm(line);
    if (tokens.size() > 1 && isGlobalName(tokens[0]) && tokens[1].is("=")) {
      entities.emplace(tokens[0].text, line);
    } else if (line.starts_with("declare ") || line.starts_with("define ")) {
      const auto name = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
      if (name != tokens.end())
        entities.emplace(name->text, line.starts_with("declare ") ? line : "");
    }
  }
  return entities;
}

/// The lines to put before `module` so that all that `text` names is defined.
std::string borrowEntities(std::string_view text, Entities &defined, const Entities &later) {
  std::string lines;
  const std::vector<Token> tokens = lexLlvm(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token &token = tokens[i];
    const auto found = later.find(token.text);
    const bool isSymbol = token.kind == TokenKind::Symbol;
    if ((!isSymbol && found == later.end()) || !defined.emplace(token.text, "").second)
      continue;
    const bool isCalled = i + 1 < tokens.size() && tokens[i + 1].is("(");
    if (found != later.end() && !found->second.empty())
      lines += borrowEntities(found->second, defined, later) + withoutNumbers(found->second, {});
    else if (!token.text.starts_with("@llvm.")) // LLVM's parser declares intrinsics itself.
      lines += isCalled ? fmt::format("declare void {}()\n", token.text)
                        : fmt::format("{} = external global i8\n", token.text);
  }
  return lines;
}

/// The lines of a module's head that name its target.
std::string targetOf(std::string_view head) {
  std::string lines;
  for (const std::string_view line : splitLines(head))
    if (line.starts_with("target "))
      lines.append(line) += '\n';
  return lines;
}

} // namespace

Result<ReplayModule> assembleModule(const Trace &trace, const LlvmProgram &program, int dump) {
  const PieceStore &pieces = trace.pieces();
  LlvmComparer comparer(pieces);
  std::string head = program.module ? TRY(pieces.read(program.module->head)) : "";
  const std::string tail = program.module ? TRY(pieces.read(program.module->tail)) : "";
  std::string functions;
  std::string spliced;
  for (const auto &[unit, inModule, age] : program.functions) {
    const std::string original = inModule ? TRY(pieces.read(*inModule)) : "";
    if (inModule && TRY(comparer.compareCode(*inModule, *unit, false)).verdict == Verdict::NoOp) {
      functions += original;
      continue;
    }
    const std::string text =
        withoutNumbers(TRY(pieces.read(*unit)), stringAttributesOf(original, tail));
    functions += text + '\n';
    spliced += text;
  }
  if (spliced.empty())
    return ReplayModule{head + functions + tail};

  const std::vector<DumpRecord> following = TRY(trace.dumpsAfter(dump));
  const UnitPtr next = following.empty() ? nullptr : following.back().unit;
  const std::string later = next && next->isModule() ? TRY(pieces.read(*next)) : "";
  if (!program.module)
    head = targetOf(later);
  Entities defined = entitiesIn(head + functions);
  head += borrowEntities(spliced, defined, entitiesIn(later)) + '\n';
  return ReplayModule{.text = head + functions + tail,
                      .approximations = {"functions that were dumped alone lose their metadata and "
                                         "the attributes of their calls (-print-module-scope would "
                                         "keep them)"}};
}

Result<void> checkUpToDate(const PieceStore &pieces, const LlvmProgram &program) {
  if (program.hasGaps)
    return fail(ErrorKind::Unsupported, "the log shows only changed lines; use -print-changed "
                                        "without =diff, and add -print-module-scope");
  LlvmComparer comparer(pieces);
  for (const auto &[loop, place] : program.loops) {
    bool unchanged = false;
    for (size_t i = place.value_or(0);
         !unchanged && i < (place ? *place + 1 : program.functions.size()); ++i)
      unchanged = TRY(comparer.holdsBlocks(*program.functions[i].unit, *loop));
    if (!unchanged)
      return fail(ErrorKind::Unsupported,
                  "a loop pass has changed a function, and its dump shows only the loop; add "
                  "-print-loop-func-scope or -print-module-scope");
  }

  for (const auto &[callee, inModule, age] : program.functions) {
    if (!inModule || inModule == callee ||
        parameterTypesOf(TRY(pieces.read(*inModule))) ==
            parameterTypesOf(TRY(pieces.read(*callee))))
      continue;
    // Callers are dumped after their callees.
    for (const LlvmProgram::Function &caller : program.functions)
      if (caller.age < age && TRY(comparer.mentions(*caller.unit, callee->symbol)))
        return fail(ErrorKind::Unsupported,
                    "the parameters of {} have changed, and no dump shows its caller {} since; add "
                    "-print-module-scope",
                    callee->symbol, caller.unit->symbol);
  }
  return {};
}

} // namespace irscope
