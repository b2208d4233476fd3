#include "replay/compile/iree/syntax/OpDefinitions.h"

#include "replay/compile/syntax/Rule.h"

namespace irscope::iree {
namespace {

constexpr const char *awaited = "?(await(#_) ?(=>)) ";

Definitions onTensors() {
  return {
      {"stream.tensor.sizeof", "dims*", {"#encoding ?({%dims}) : !result"}},
      {"stream.tensor.import",
       "source:any result.dims* result.size",
       {"?(consume) %source : !source -> !result"}},
      {"stream.tensor.export", "source:bytes source.dims* _", {"%source : !source -> !result"}},
      {"stream.tensor.empty", "_* result.size", {": !result"}},
      {"stream.tensor.constant", "_*", {": !result = #value"}},
      {"stream.tensor.splat", "value:any _* result.size", {"%value : !value -> !result"}},
      {"stream.tensor.clone stream.tensor.encode",
       "source:bytes source.dims* _ result.dims* result.size",
       {"%source : !source -> !result"}},
      {"stream.tensor.load",
       "source:bytes source.dims* _ indexes*",
       {"%source ?([%indexes]) : !source -> !result"}},
      {"stream.tensor.store",
       "target:bytes target.dims* _ indexes* value:any",
       {"%value, %target ?([%indexes]) : !value -> !target"},
       "target"},
      {"stream.tensor.slice",
       "source:bytes source.dims* _ starts* _* result.dims* result.size",
       {"%source[%starts for #any] : !source -> !result"}},
      {"stream.tensor.fill",
       "target:bytes target.dims* _ starts* lengths* value:any",
       {"%value, %target ?([%starts for %lengths]) : !value -> !target"},
       "target"},
      {"stream.tensor.update",
       "target:bytes target.dims* _ starts* update:bytes update.dims* _",
       {"%update, %target[%starts] : !update -> !target"},
       "target"},
      {"stream.tensor.dispatch",
       "workload* arguments:any* _* _* result.size* _*",
       {"#entry_points ?([%workload]) (%arguments) : (!arguments) -> !result"}},
  };
}

Definitions onBytes() {
  const std::string await = awaited;
  return {
      {"stream.async.alloca stream.resource.alloc", "result.size", {"?(uninitialized) : !result"}},
      {"stream.resource.alloca",
       "result.size _?",
       {"uninitialized ?(indeterminate) " + await + "?(:) !result => !result"}},
      {"stream.resource.dealloca", "_ _ _?", {"?(origin) " + await + "#_ : !_ => !result"}},
      {"stream.async.constant", "_? result.size", {await + ": !result = #value"}},
      {"stream.resource.constants", "result.size*", {": *(!result = #values) => !result"}},
      {"stream.async.splat", "_? value:any result.size", {await + "%value : !value -> !result"}},
      {"stream.async.clone stream.async.transfer stream.async.cast",
       "source:bytes _ _",
       {"%source : !source ?(from(#_)) -> ?(to(#_)) !result"}},
      {"stream.async.barrier", "source:bytes _", {"%source : !source"}, "source"},
      {"stream.async.slice",
       "source:bytes _ start end _",
       {"%source[%start to %end] : !source -> !result"}},
      {"stream.async.fill",
       "target:bytes _ start _ length value:any",
       {"%value, %target[%start to #_ for %length] : !value -> !target"},
       "target"},
      {"stream.async.update",
       "target:bytes _ start end source:bytes _",
       {"%source, %target[%start to %end] : !source -> !target"},
       "target"},
      {"stream.async.copy",
       "target:bytes _ start _ source:bytes _ from _ length",
       {"%source[%from to #_], %target[%start to #_], %length : !source -> !target"},
       "target"},
      {"stream.async.load stream.resource.load",
       "source:bytes _ offset",
       {"%source[%offset] : !source -> !result"}},
      {"stream.async.store",
       "target:bytes _ offset value:any",
       {"%value, %target[%offset] : !value -> !target"},
       "target"},
      {"stream.resource.store",
       "target:bytes _ offset value:any",
       {"%value, %target[%offset] : !value -> !target"}},
      {"stream.async.dispatch",
       "workload* arguments:any* _* offsets* _* lengths* result.size*",
       {"#entry_points ?([%workload]) (*(%arguments ?([%offsets to #_ for %lengths]))) : "
        "(!arguments) -> !result"}},
      {"stream.resource.size", "source:bytes", {"%source : !source"}, "index"},
      {"stream.resource.subview",
       "source:bytes _ offset result.size",
       {"%source[%offset] : !source -> !result"}},
      {"stream.resource.pack",
       "offset? sizes*",
       {"?(offset(%offset)) slices({*([#_] = %sizes)}) : index"},
       "index sizes"},
      {"stream.resource.try_map",
       "source:bytes offset result.size",
       {"%source[%offset] : !source -> !result"}},
      {"stream.file.constant",
       "source:bytes _ offset result.size",
       {"%source[%offset for %result.size] : !source -> !result"}},
      {"stream.file.read",
       "source:bytes from:i64 target:bytes _ start length _?",
       {await + "?(:) %source[%from], %target[%start], %length : !source -> !target => !result"}},
  };
}

Definitions onParameters() {
  const std::string await = awaited;
  return {
      {"stream.cmd.parameter.load stream.parameter.load",
       "scope:bytes? keys:bytes* from:i64* result.size* _?",
       parameterForms(await, ": !result", "=> !result")},
      {"stream.cmd.parameter.gather stream.parameter.gather",
       "scope:bytes? keys:bytes* from:i64* target:bytes? _ starts* lengths* _?",
       parameterForms(await, "-> %target[%starts for %lengths] : !_", "=> !result")},
  };
}

Definitions onCommands() {
  const std::string await = awaited;
  const std::string captures = "with(*(%arguments as ^argument : !arguments)) ?(-> !result) ";
  return {
      {"stream.async.execute", "arguments:any* _* _* _?", {await + captures + "=> !result"}},
      {"stream.async.concurrent", "arguments:any* _* _*", {captures}},
      {"stream.cmd.execute",
       "arguments:any* _* _?",
       {"?(once) " + await + captures + "=> !result"}},
      {"stream.cmd.concurrent stream.cmd.serial", "", {""}},
      {"stream.yield", "values:any* _*", {"?(%values : !values)"}},
      {"stream.cmd.dispatch",
       "workload* uniforms:any* resources:bytes* _* offsets* lengths*",
       {"#entry_points ?([%workload]) ?((%uniforms : !uniforms)) "
        "{*(#_ %resources[%offsets for %lengths] : !resources)}"}},
      {"stream.cmd.fill",
       "target:bytes _ start length value:any",
       {"%value, %target[%start for %length] : !value -> !target"}},
      {"stream.cmd.copy",
       "source:bytes _ from target:bytes _ start length",
       {"%source[%from], %target[%start], %length : !source -> !target"}},
      {"stream.cmd.flush stream.cmd.invalidate stream.cmd.discard stream.resource.retain "
       "stream.timepoint.chain_external",
       "_*",
       {"#any"}},
      {"stream.timepoint.await", "values:any* _* _", {"?(sync) #_ => %values : !values"}, "values"},
      {"stream.timepoint.barrier",
       "source:bytes _",
       {"%source : !source => !result"},
       "source result"},
      {"stream.timepoint.immediate stream.timepoint.join stream.timepoint.import",
       "_*",
       {"#any => !result"}},
  };
}

} // namespace

const Definitions &streamDefinitions() {
  static const Definitions definitions =
      syntax::concatenate({onTensors(), onBytes(), onParameters(), onCommands()});
  return definitions;
}

} // namespace irscope::iree
