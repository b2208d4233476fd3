#include "core/analysis/llvm/LlvmModule.h"

#include "core/Text.h"
#include "core/analysis/llvm/LlvmComparer.h"
#include "core/analysis/llvm/LlvmUnits.h"
#include "core/analysis/llvm/LoopSplice.h"
#include "core/analysis/llvm/Unnumbered.h"
#include "core/ir/LlvmLexer.h"

#include <algorithm>
#include <map>
#include <utility>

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

/// The dumps of the loops of the function at `place` since its own, from the first that differs.
Result<std::vector<std::string>> changedLoops(const PieceStore &pieces, const LlvmProgram &program,
                                              size_t place, LlvmComparer &comparer) {
  std::vector<std::string> loops;
  UnitPtr last;
  for (const auto &[loop, owner] : program.loops)
    if (owner == place && std::exchange(last, loop) != loop &&
        (!loops.empty() || !TRY(comparer.holdsBlocks(*program.functions[place].unit, *loop))))
      loops.push_back(withoutNumbers(TRY(pieces.read(*loop)), {}));
  return loops;
}

Result<bool> showsLoops(const PieceStore &pieces, const LlvmProgram &program, bool spliced,
                        LlvmComparer &comparer) {
  for (size_t place = 0; place < program.functions.size(); ++place) {
    const std::vector<std::string> loops = TRY(changedLoops(pieces, program, place, comparer));
    const Unit &function = *program.functions[place].unit;
    if (!loops.empty() &&
        !(spliced && spliceLoops(withoutNumbers(TRY(pieces.read(function)), {}), loops)))
      return false;
  }
  for (const auto &[loop, place] : program.loops) {
    bool shown = place.has_value();
    for (size_t i = 0; !shown && i < program.functions.size(); ++i)
      shown = TRY(comparer.holdsBlocks(*program.functions[i].unit, *loop));
    if (!shown)
      return false;
  }
  return true;
}

} // namespace

Result<ReplayModule> assembleModule(const Trace &trace, const LlvmProgram &program, int dump) {
  const PieceStore &pieces = trace.pieces();
  LlvmComparer comparer(pieces);
  std::string head = program.module ? TRY(pieces.read(program.module->head)) : "";
  const std::string tail = program.module ? TRY(pieces.read(program.module->tail)) : "";
  std::string functions;
  std::string spliced;
  Caveats caveats{{CaveatKind::LostAttributes,
                   "functions that were dumped alone lose their metadata and "
                   "the attributes of their calls (-print-module-scope would "
                   "keep them)"}};
  for (size_t place = 0; const auto &[unit, inModule, age] : program.functions) {
    const std::string original = inModule ? TRY(pieces.read(*inModule)) : "";
    const std::vector<std::string> loops = TRY(changedLoops(pieces, program, place++, comparer));
    if (inModule && loops.empty() &&
        TRY(comparer.compareCode(*inModule, *unit, false)).verdict == Verdict::NoOp) {
      functions += original;
      continue;
    }
    std::string text = withoutNumbers(TRY(pieces.read(*unit)), stringAttributesOf(original, tail));
    if (const auto current = loops.empty() ? std::nullopt : spliceLoops(text, loops)) {
      caveats.push_back({CaveatKind::SplicedLoop,
                         fmt::format("a loop pass's dump shows only the loop, so the rest of {} is "
                                     "worked out from its last "
                                     "dump (-print-loop-func-scope would show it)",
                                     unit->symbol),
                         {unit->symbol}});
      text = "; Its loops are from later dumps, and the blocks around them are worked out.\n" +
             *current;
    }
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
  return ReplayModule{.text = head + functions + tail, .caveats = caveats};
}

Result<void> checkUpToDate(const PieceStore &pieces, const LlvmProgram &program, bool assembled) {
  if (program.hasGaps)
    return fail(ErrorKind::Unsupported, "the log shows only changed lines; use -print-changed "
                                        "without =diff, and add -print-module-scope");
  LlvmComparer comparer(pieces);
  if (!TRY(showsLoops(pieces, program, assembled, comparer)))
    return fail(ErrorKind::Unsupported,
                "a loop pass has changed a function, and its dump shows only the loop; add "
                "-print-loop-func-scope or -print-module-scope");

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
