#include "replay/compile/iree/HostProgram.h"

#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/ProgramDispatches.h"
#include "replay/compile/iree/PromiseChecks.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/host/HostEvaluator.h"
#include "replay/compile/syntax/Rewrite.h"

#include <algorithm>

namespace irscope::iree {
namespace {

bool isFunction(const Operation &op) {
  return (op.name == "util.func" || op.name == "func.func") && !op.regions.empty();
}

std::optional<std::string> stringAfter(Tokens tokens,
                                       std::initializer_list<std::string_view> words) {
  const auto next = std::ranges::search(tokens, words, {}, &Token::text).end();
  return next != tokens.end() && next->kind == TokenKind::String
             ? std::optional(unquote(next->text))
             : std::nullopt;
}

/// The operations of the program's module.
std::span<const Operation> topLevelOf(const StageTokens &stage) {
  std::span<const Operation> operations = stage.outline().operations;
  while (!operations.empty() && !operations[0].regions.empty() &&
         (operations[0].name == "module" || operations[0].name == "builtin.module"))
    operations = operations[0].regions[0].operations;
  return operations;
}

/// The functions of the program and of its `flow` and `stream` executables.
void collectFunctions(std::span<const Operation> operations,
                      std::vector<const Operation *> &found) {
  for (const Operation &op : operations) {
    if (isFunction(op) || op.name == "memref.global")
      found.push_back(&op);
    else if (!op.regions.empty() && op.name != "hal.executable" && op.name != "util.initializer")
      collectFunctions(op.regions[0].operations, found);
  }
}

Result<Module> parseProgram(MlirSession &session, const StageTokens &stage,
                            const std::string &entry, Caveats &caveats) {
  Rewriter rewriter(stage, ireeSyntax());
  rewriter.refer(entry);
  std::vector<const Operation *> functions;
  collectFunctions(topLevelOf(stage), functions);
  std::string text = TRY(rewriter.referenced(functions));
  for (const std::string_view name : {"util.global", "util.initializer"}) {
    for (const Operation &op : topLevelOf(stage)) {
      if (op.name == name)
        text += TRY(rewriter.operation(op));
    }
  }
  text += TRY(rewriter.referenced(functions));
  addCaveats(caveats, rewriter.caveats());
  return parseRewritten(session, rewriter.module(text), caveats);
}

void resolvePromises(mlir::ModuleOp module, bool checks) {
  resolveRequirements(module, checks);
  for (mlir::Operation *op : findStandIns(module, assumeOp)) {
    if (checks)
      checkAssumption(op, op->getOperands(), op);
    replace(op, op->getOperands());
  }
  for (mlir::Operation *op : findStandIns(module, shapeOp)) {
    if (checks)
      checkTiedSizes(op);
    op->erase();
  }
}

/// Inlined functions still hold stand-ins, and would count as callers of their own callees.
void eraseUncalled(mlir::ModuleOp module, func::FuncOp entry) {
  for (bool erased = true; std::exchange(erased, false);) {
    llvm::DenseSet<mlir::Attribute> called;
    for (func::CallOp call : findAll<func::CallOp>(module))
      called.insert(call.getCalleeAttr().getAttr());
    for (mlir::Operation *call : findStandIns(module, dispatchOp))
      called.insert(call->getAttrOfType<mlir::FlatSymbolRefAttr>("callee").getAttr());
    for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
      if (function != entry && !called.contains(function.getSymNameAttr())) {
        function.erase();
        erased = true;
      }
    }
  }
}

} // namespace

std::vector<std::string> findPrograms(const StageTokens &stage) {
  std::vector<std::string> names;
  std::set<std::string> called;
  for (const Operation &op : topLevelOf(stage)) {
    if (!isFunction(op))
      continue;
    if (!isPrivateSymbol(stage, op))
      names.push_back(op.symbol);
    for (const Token &token : stage.outline().tokensOf(op.regions[0].tokens)) {
      if (token.kind == TokenKind::Symbol && unquote(token.text) != op.symbol)
        called.insert(unquote(token.text));
    }
  }
  std::erase_if(names, [&](const std::string &name) { return called.contains(name); });
  return names;
}

Result<std::vector<std::string>> argumentNamesOf(const StageTokens &stage,
                                                 const std::string &entry) {
  const std::span<const Operation> top = topLevelOf(stage);
  const auto function = std::ranges::find(top, entry, &Operation::symbol);
  if (function == top.end() || !isFunction(*function))
    return {};
  const std::vector<Token> header = TRY(stage.headerOf(*function));
  const Tokens body = stage.outline().tokensOf(function->regions[0].tokens);
  if (function->generic)
    return {};
  std::vector<std::string> names = stage.locationNamesOf(*function);
  for (const auto &[name, parameter] : llvm::zip(names, parametersIn(header))) {
    if (parameter.empty())
      continue;
    const std::string_view value = parameter[0].text;
    std::optional<std::string> stated = stringAfter(parameter, {"iree.abi.name", "="});
    if (!stated)
      stated = stringAfter(body, {"hal.tensor.import", value});
    name = stated.value_or(name.empty() ? std::string(value.substr(1)) : name);
  }
  return names;
}

Result<std::string> translateProgram(const StageTokens &stage, const std::string &entry,
                                     CodeOptions code, Remarks &remarks) {
  MlirSession session;
  Module module = TRY(parseProgram(session, stage, entry, remarks.caveats));
  func::FuncOp function = module->lookupSymbol<func::FuncOp>(entry);
  if (!function)
    return fail(ErrorKind::Unsupported, "the stage has no function or dispatch @{}", entry);
  function = TRY(evaluateHostCode(session, stage, function, remarks.caveats));
  eraseUncalled(*module, function);
  resolvePromises(*module, code.instrumentation == Instrumentation::Source);
  TRY(callDispatches(session, stage, function, code, remarks));
  TRY(session.verify(*module));
  return MlirSession::print(*module);
}

} // namespace irscope::iree
