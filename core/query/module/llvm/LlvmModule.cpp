#include "core/query/module/llvm/LlvmModule.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/query/equivalence/llvm/LlvmComparer.h"
#include "core/query/module/llvm/LoopSplice.h"
#include "core/query/module/llvm/Unnumbered.h"
#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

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

/// The dumps of a function's loops since its own, from the first that differs.
Result<std::vector<std::string>> changedLoops(const PieceStore &pieces,
                                              const LlvmProgram::Function &function,
                                              LlvmComparer &comparer) {
  std::vector<std::string> loops;
  UnitPtr last;
  for (const UnitPtr &loop : function.loops)
    if (std::exchange(last, loop) != loop &&
        (!loops.empty() || !TRY(comparer.holdsBlocks(*function.unit, *loop))))
      loops.push_back(withoutNumbers(TRY(pieces.read(*loop)), {}));
  return loops;
}

Result<bool> showsLoops(const PieceStore &pieces, const LlvmProgram &program, bool spliced,
                        LlvmComparer &comparer) {
  for (const LlvmProgram::Function &function : program.functions) {
    const std::vector<std::string> loops = TRY(changedLoops(pieces, function, comparer));
    if (!loops.empty() &&
        !(spliced && spliceLoops(withoutNumbers(TRY(pieces.read(*function.unit)), {}), loops)))
      return false;
  }
  // Loops come in the order of their functions, so each search starts where the last one ended.
  const size_t count = program.functions.size();
  for (size_t place = 0; const UnitPtr &loop : program.unplacedLoops)
    for (size_t misses = 0; !TRY(comparer.holdsBlocks(*program.functions[place].unit, *loop));
         place = (place + 1) % count)
      if (++misses == count)
        return false;
  return true;
}

/// Fails where a function's parameters have changed since the last dump of one of its callers.
Result<void> checkCallers(const PieceStore &pieces, const LlvmProgram &program) {
  using Function = LlvmProgram::Function;
  std::map<std::string, const Function *> changed;
  for (const Function &callee : program.functions)
    if (callee.inModule && callee.inModule != callee.unit &&
        parameterTypesOf(TRY(pieces.read(*callee.inModule))) !=
            parameterTypesOf(TRY(pieces.read(*callee.unit))))
      changed.emplace(callee.unit->symbol, &callee);
  if (changed.empty())
    return {};

  std::map<const Function *, const Function *> staleCallers;
  for (const Function &caller : program.functions) {
    const std::string text = TRY(pieces.read(caller.unit->head));
    for (const Token &token : lexLlvm(text)) {
      const auto callee =
          token.kind == TokenKind::Symbol ? changed.find(unquote(token.text)) : changed.end();
      // Callers are dumped after their callees.
      if (callee != changed.end() && caller.age < callee->second->age)
        staleCallers.emplace(callee->second, &caller);
    }
  }
  if (staleCallers.empty())
    return {};
  const auto [callee, caller] = *staleCallers.begin();
  return fail(ErrorKind::Unsupported,
              "the parameters of {} have changed, and no dump shows its caller {} since; add "
              "-print-module-scope",
              callee->unit->symbol, caller->unit->symbol);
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
  for (const LlvmProgram::Function &function : program.functions) {
    const UnitPtr &unit = function.unit;
    const UnitPtr &inModule = function.inModule;
    const std::string original = inModule ? TRY(pieces.read(*inModule)) : "";
    const std::vector<std::string> loops = TRY(changedLoops(pieces, function, comparer));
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
  return checkCallers(pieces, program);
}

} // namespace irscope
