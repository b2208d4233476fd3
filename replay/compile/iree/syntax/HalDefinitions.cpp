#include "replay/compile/iree/syntax/OpDefinitions.h"

namespace irscope::iree {

const Definitions &halDefinitions() {
  static const std::string flags = " ?(flags(#_))";
  static const std::string queue = "<#_> affinity(#_) wait(#_) signal(#_) ";
  static const std::string commands = "<%commands : !commands> ";
  static const std::string bindings = "bindings([*((%buffers : !buffers)[%offsets, %lengths])])";
  static const std::string copy =
      "source(%source : !source)[%from] target(%target : !target)[%start] length(%length)" + flags;
  static const Definitions definitions{
      {"hal.devices.get", "number", {"%number : !result"}},
      {"hal.device.query", "_", {"<#_> key(#category :: #key) : !result ?(= #default_value)"}},
      {"hal.device.memoize", "_ _", {"<#_> affinity(#_) -> !result"}},
      {"hal.element_type", "", {"<#type> : !result"}},
      {"hal.devices.count hal.device.resolve hal.device.allocator hal.command_buffer.device "
       "hal.allocator.resolve_memory_properties hal.allocator.select hal.buffer_usage "
       "hal.memory_type hal.encoding_type hal.fence.create hal.fence.await hal.fence.query",
       "_*",
       {"#any : !result"}},
      {"hal.fence.join", "_*", {"#any -> !result"}},
      {"hal.fence.signal hal.buffer.assert hal.buffer.allocation.preserve "
       "hal.device.queue.dealloca "
       "hal.device.queue.barrier hal.device.queue.flush hal.command_buffer.finalize "
       "hal.command_buffer.execution_barrier hal.command_buffer.begin_debug_group "
       "hal.command_buffer.end_debug_group",
       "_*",
       {"#any"}},

      {"hal.allocator.allocate",
       "_ _* result.size",
       {"<#_> ?(affinity(#_)) type(#_) usage(#_) : !result"}},
      {"hal.device.queue.alloca",
       "_ _* result.size",
       {queue + "pool(#_) type(#_) usage(#_)" + flags + " : !result"}},
      {"hal.allocator.import",
       "_ _* source:bytes offset result.size",
       {"<#_> source(%source : !source)[%offset, %result.size] affinity(#_) type(#_) usage(#_) : "
        "!result"}},
      {"hal.ex.file.from_memory",
       "_ _ source:bytes offset result.size _",
       {"device(#_) affinity(#_) access(#_) buffer(%source : !source)[%offset for %result.size]" +
        flags + " : !result"}},
      {"hal.buffer.subspan",
       "source:bytes offset result.size",
       {"<%source : !source>[%offset, %result.size] : !result"}},
      {"hal.buffer.length", "source:bytes", {"<%source : !source> : !result"}},
      {"hal.buffer.load", "source:bytes offset", {"<%source : !source>[%offset] : !result"}},
      {"hal.buffer.store",
       "value:any target:bytes offset",
       {"<%target : !target>[%offset] value(%value : !value)"}},
      {"hal.device.queue.fill",
       "_ _ _ _ target:bytes start length value:any",
       {queue + "target(%target : !target)[%start] length(%length) pattern(%value : !value)" +
        flags}},
      {"hal.device.queue.copy hal.device.queue.update",
       "_ _ _ _ source:bytes from target:bytes start length",
       {queue + copy}},
      {"hal.device.queue.read",
       "_ _ _ _ source:bytes from:i64 target:bytes start length",
       {queue + copy}},
      {"io_parameters.load", "_ _ _ _ scope:bytes? keys:bytes* from:i64* _ _ result.size*",
       parameterForms(queue + "type(#_) usage(#_)", ": !result", "")},
      {"io_parameters.gather",
       "_ _ _ _ scope:bytes? keys:bytes* from:i64* target:bytes? starts* lengths*",
       parameterForms(queue, "-> %target[%starts for %lengths] : !_", "")},

      {"hal.buffer_view.dim", "view:any", {"<%view : !view>[#index] : !result"}},
      {"hal.buffer_view.buffer", "view:any", {"<%view : !view> : !result"}},
      {"hal.buffer_view.assert",
       "view:any element:i32 _ shape*",
       {"<%view : !view> message(#_) shape([%shape]) type(%element) encoding(#_)"}},
      {"hal.buffer_view.create",
       "source:bytes offset _ element:i32 _ shape*",
       {"buffer(%source : !source)[%offset, #_] shape([%shape]) type(%element) encoding(#_) : "
        "!result"}},

      {"hal.executable.create",
       "_*",
       {"device(#_) ?(affinity(#_)) target(#executable_target) ?(layouts(#_)) : !result"}},
      {"hal.executable.lookup", "_", {"device(#_) executable(#executable) : !result"}},
      // A dispatch does not show the type of its function's number, which was once an index.
      {"hal.executable.lookup.function", "_", {"target(#_) function(#entry_point) : !_"}, "index"},
      {"hal.executable.export.ordinal", "", {"target(#entry_point) : !result"}},
      {"hal.command_buffer.create",
       "_*",
       {"device(#_) mode(#_) categories(#_) ?(affinity(#_)) ?(bindings(#_)) : !result"}},
      {"hal.command_buffer.fill_buffer",
       "commands:i64 target:any start length value:any",
       {commands + "target(%target : !target)[%start, %length] pattern(%value : !value)" + flags}},
      {"hal.command_buffer.copy_buffer",
       "commands:i64 source:any from target:any start length",
       {commands + copy}},
      {"hal.command_buffer.update_buffer",
       "commands:i64 source:any _ from target:any start length",
       {commands + copy}},
      {"hal.command_buffer.dispatch",
       "commands:i64 executable:i64 function:number x y z constants:i32* buffers:any* offsets* "
       "lengths*",
       {commands +
        "target(%executable : !executable)[%function] workgroups([%x, %y, %z]) "
        "?(constants([%constants])) " +
        bindings + flags}},
      {"hal.device.queue.execute",
       "_ _ _ _ commands:i64*",
       {queue + "commands(%commands)" + flags, queue + "?(commands([%commands]))" + flags}},
      {"hal.device.queue.execute.indirect",
       "_ _ _ _ commands:i64 buffers:bytes* offsets* lengths*",
       {queue + "commands(%commands) " + bindings + flags}},
  };
  return definitions;
}

} // namespace irscope::iree
