// Devices and fences. Buffers are in StreamPatterns.cpp, and commands in CommandBuffers.h.

#include "replay/compile/iree/patterns/HalElementTypes.h"
#include "replay/compile/iree/patterns/Patterns.h"

namespace irscope::iree {
namespace {

/// More than any program asks for. They are all alike.
constexpr int64_t deviceCount = 16;

Lowered elementType(IreeOp &op) {
  const auto type = op.attribute<mlir::TypeAttr>("type");
  const std::optional<int64_t> number = type ? halNumberOf(type.getValue()) : std::nullopt;
  if (!number)
    return fail(ErrorKind::Unsupported, "irscope has no arrays of this type");
  return Values{op.i32(*number)};
}

/// A device is what the program looks for, and knows nothing else of itself.
Lowered query(IreeOp &op) {
  const auto category = op.attribute<mlir::StringAttr>("category");
  const auto otherwise = op.attribute<mlir::IntegerAttr>("default_value");
  op.attribute("key");
  const Value yes = op.integer(1, op.getI1Type());
  if (category && (category == "hal.device.id" || category == "hal.executable.format"))
    return Values{yes, yes};
  if (!otherwise)
    return giveZeros(op);
  return Values{op.integer(0, op.getI1Type()), arith::ConstantOp::create(op, otherwise)};
}

/// The first device and its allocator, on any queue.
Lowered firstDevice(IreeOp &op) {
  Values results;
  for (const mlir::Type type : op.operation()->getResultTypes())
    if (type.isInteger(64))
      results.push_back(op.integer(1, type));
  return results;
}

} // namespace

const Patterns &halPatterns() {
  static const Patterns patterns{
      {"hal.element_type", elementType},
      {"hal.device.query", query},
      {"hal.devices.count", [](IreeOp &op) -> Lowered { return Values{op.index(deviceCount)}; }},
      {"hal.device.resolve hal.device.allocator hal.command_buffer.device hal.allocator.select",
       firstDevice},
      {"hal.allocator.resolve_memory_properties hal.buffer_usage hal.memory_type hal.encoding_type "
       "hal.fence.create hal.fence.await hal.fence.query hal.fence.join hal.fence.signal "
       "hal.buffer.assert hal.buffer.allocation.preserve hal.device.queue.dealloca "
       "hal.device.queue.barrier hal.device.queue.flush hal.command_buffer.finalize "
       "hal.command_buffer.execution_barrier hal.command_buffer.begin_debug_group "
       "hal.command_buffer.end_debug_group",
       giveZeros},
      {"hal.devices.get hal.buffer_view.dim hal.buffer_view.buffer hal.buffer_view.assert "
       "hal.buffer_view.create hal.executable.create hal.executable.lookup "
       "hal.executable.lookup.function hal.executable.export.ordinal hal.command_buffer.create "
       "hal.command_buffer.fill_buffer hal.command_buffer.copy_buffer "
       "hal.command_buffer.update_buffer hal.command_buffer.dispatch hal.device.queue.execute "
       "hal.device.queue.execute.indirect"},
  };
  return patterns;
}

} // namespace irscope::iree
