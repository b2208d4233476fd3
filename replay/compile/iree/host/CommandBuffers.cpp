#include "replay/compile/iree/host/CommandBuffers.h"

#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Bytes.h"

namespace irscope::iree {
namespace {

/// Above any ordinal of an export, by which older releases call a function.
constexpr int64_t firstSymbol = int64_t{1} << 30;

tl::unexpected<Error> variesAtRunTime(std::string_view what) {
  return fail(ErrorKind::Unsupported, "its {} is null, or is chosen only when the program runs",
              what);
}

} // namespace

Lowered CommandBuffers::lower(IreeOp &op) {
  const std::string_view name = nameOf(op.operation());
  if (name == "hal.executable.create")
    return numberSymbol(op, "executable_target");
  if (name == "hal.executable.lookup")
    return numberSymbol(op, "executable");
  if (name.starts_with("hal.executable."))
    return numberSymbol(op, "entry_point");
  if (name.starts_with("hal.device.queue."))
    return execute(op);
  if (name == "hal.command_buffer.create") {
    buffers_.emplace_back();
    return Values{op.index(std::ssize(buffers_))};
  }
  TRY(commandsOf(op["commands"]))->push_back(TRY(record(op)));
  return {};
}

Lowered CommandBuffers::numberSymbol(IreeOp &op, llvm::StringRef attribute) {
  if (!symbols_.emplace_back(op.attribute<mlir::SymbolRefAttr>(attribute)))
    return IreeOp::unknownForm();
  return Values{op.index(firstSymbol + std::ssize(symbols_) - 1)};
}

Result<mlir::SymbolRefAttr> CommandBuffers::symbolOf(Value number) {
  const size_t place = known_.evaluate(number).value_or(0) - firstSymbol;
  if (place >= symbols_.size())
    return variesAtRunTime("function");
  return symbols_[place];
}

Result<std::vector<CommandBuffers::Command> *> CommandBuffers::commandsOf(Value number) {
  const size_t place = known_.evaluate(number).value_or(0) - 1;
  if (place >= buffers_.size())
    return variesAtRunTime("command buffer");
  return &buffers_[place];
}

Result<Value> CommandBuffers::resolve(Value buffer, const BindingTable &table) {
  if (buffer.getType() == bytesIn(buffer.getContext()))
    return buffer;
  const size_t slot = known_.evaluate(buffer).value_or(-1);
  if (slot >= table.size())
    return fail(ErrorKind::Unsupported, "a command names a slot that its binding table lacks");
  return table[slot];
}

Result<CommandBuffers::Command> CommandBuffers::record(IreeOp &op) {
  if (op["function"])
    return recordDispatch(op);
  return [this, source = op["source"], from = op["from"], target = op["target"],
          start = op["start"], length = op["length"],
          value = op["value"]](Emitter &emit, const BindingTable &table) -> Result<void> {
    const Value written = TRY(resolve(target, table));
    if (value)
      return fillBytes(emit, written, start, length, value);
    copyBytes(emit, TRY(resolve(source, table)), from, written, start, length);
    return {};
  };
}

Result<CommandBuffers::Command> CommandBuffers::recordDispatch(IreeOp &op) {
  const int64_t ordinal = known_.evaluate(op["function"]).value_or(firstSymbol);
  const mlir::StringAttr name =
      ordinal >= firstSymbol
          ? TRY(symbolOf(op["function"])).getLeafReference()
          : op.getStringAttr(TRY(findExport(
                stage_, TRY(symbolOf(op["executable"])).getRootReference().getValue(), ordinal)));
  Values scalars = op.all("constants");
  scalars.append({op["x"], op["y"], op["z"]});
  return [this, name, scalars, buffers = op.all("buffers"), offsets = op.all("offsets"),
          lengths = op.all("lengths")](Emitter &emit, const BindingTable &table) -> Result<void> {
    Values arguments;
    for (const auto [buffer, offset, length] : llvm::zip(buffers, offsets, lengths))
      arguments.push_back(viewBytes(emit, TRY(resolve(buffer, table)), offset, length));
    arguments.append(scalars);
    makeStandIn(emit, dispatchOp, arguments, {},
                {{"callee", mlir::FlatSymbolRefAttr::get(name)},
                 {"workload", emit.getI64IntegerAttr(3)},
                 {"grid", emit.getUnitAttr()}});
    return {};
  };
}

Lowered CommandBuffers::execute(IreeOp &op) {
  const Values buffers = op.all("buffers");
  const Values offsets = op.all("offsets");
  const Values lengths = op.all("lengths");
  BindingTable table;
  for (const auto [buffer, offset, length] : llvm::zip(buffers, offsets, lengths))
    table.push_back(viewBytes(op, buffer, offset, length));
  for (const Value number : op.all("commands"))
    for (const Command &command : *TRY(commandsOf(number)))
      TRY(command(op, table));
  return {};
}

} // namespace irscope::iree
