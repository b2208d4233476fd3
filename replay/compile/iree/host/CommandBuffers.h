#pragma once

#include "replay/compile/iree/PushConstants.h"
#include "replay/compile/iree/patterns/IreeOp.h"
#include "replay/compile/syntax/StageTokens.h"

namespace irscope::iree {

/// Keeps the commands that the host records, and puts their work where it executes them. Command
/// buffers, executables and their functions are numbers that must be `known`.
class CommandBuffers {
public:
  /// Both must outlive it.
  CommandBuffers(const syntax::StageTokens &stage, PushConstants &known)
      : stage_(stage), known_(known) {}

  /// Lowers an operation of `hal.executable`, `hal.command_buffer` or `hal.device.queue.execute`.
  Lowered lower(IreeOp &op);

private:
  /// The buffers that indirect commands name by their slots.
  using BindingTable = Values;
  using Command = std::function<Result<void>(Emitter &, const BindingTable &)>;

  Lowered numberSymbol(IreeOp &op, llvm::StringRef attribute);
  Result<mlir::SymbolRefAttr> symbolOf(Value number);
  Result<std::vector<Command> *> commandsOf(Value number);
  Result<Command> record(IreeOp &op);
  Result<Command> recordDispatch(IreeOp &op);
  Result<Value> resolve(Value buffer, const BindingTable &table);
  Lowered execute(IreeOp &op);

  const syntax::StageTokens &stage_;
  PushConstants &known_;
  std::vector<mlir::SymbolRefAttr> symbols_;
  std::vector<std::vector<Command>> buffers_;
};

} // namespace irscope::iree
