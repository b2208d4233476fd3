#include "replay/compile/iree/syntax/OpDefinitions.h"

namespace irscope::iree {

const Definitions &flowDefinitions() {
  static const std::string count = " ?(count(#_) -> (#_))";
  static const std::string call = "?([%workload]) (%arguments) : (!arguments) -> !result";
  static const Definitions definitions{
      {"util.func util.initializer", "", {""}},
      {"util.call", "arguments:any*", {"#callee(%arguments) : (!arguments) -> !result"}},
      {"util.return util.initializer.return flow.return", "values:any*", {"?(%values : !values)"}},
      {"util.unreachable util.scf.unreachable", "", {"?(#message)"}},
      {"util.global",
       "",
       {"?(private) ?(public) ?(nested) ?(mutable) #sym_name ?(: #type) ?(= #initial_value)"}},
      {"util.global.load", "", {"?(immutable) #global : !result"}},
      {"util.global.store", "value:any", {"%value, #global : !value"}},
      {"util.null", "", {": !result"}},
      {"util.cmp.eq util.cmp.ne", "left:any right:left", {"%left, %right : !left"}, "i1"},
      {"util.align", "value:any alignment:value", {"%value, %alignment : !value"}, "value"},
      {"util.sizeof", "", {"#sizedType"}, "index"},
      {"util.optimization_barrier", "values:any*", {"?(%values : !values)"}, "values"},
      {"util.unfoldable_constant flow.tensor.constant", "", {"#value"}, "value"},
      {"util.buffer.constant", "", {": !result = #value", "#name : !result = #value"}},
      {"util.status.check_ok", "status:i32", {"%status ?(, #message)"}},

      {"hal.tensor.import",
       "source:any result.size* _? offset?",
       {"?(wait(#_) =>) ?(consume) %source : !source -> !result",
        "?(wait(#_) =>) ?(consume) %source #name : !source -> !result"}},
      {"hal.tensor.export",
       "source:tensor _*",
       {"%source : !source -> !result", "%source #name : !source -> !result"}},
      {"hal.tensor.alias",
       "source:tensor _* storage:any _?",
       {"?(wait(#_) =>) %source : !source to %storage : !storage"},
       "source"},
      {"hal.tensor.barrier", "values:any* _", {"join(%values : !values) => #_ : !_"}, "values"},

      {"flow.dispatch.region", "_* _*", {"?([#_]) -> !result" + count}},
      {"flow.dispatch.workgroups",
       "workload* arguments:any* _* result.size*",
       {call + " = (*(^argument : !_))" + count}},
      {"flow.dispatch", "workload* arguments:any* _* result.size*", {"#entry_points " + call}},
      {"flow.tensor.reshape flow.tensor.bitcast iree_tensor_ext.bitcast",
       "source:tensor source.size* result.size*",
       {"%source : !source -> !result"}},
      {"flow.tensor.encode", "source:tensor _* _*", {"%source : !source -> !result"}},
      {"flow.tensor.clone flow.tensor.transfer flow.tensor.barrier flow.tensor.tie_shape "
       "flow.dispatch.tie_shape",
       "source:shaped source.size*",
       {"%source : !source ?(to #target) ?(on #target)"},
       "source"},
      {"flow.tensor.empty flow.tensor.alloca", "result.size*", {": !result"}},
      {"flow.tensor.splat", "value:element result.size*", {"%value : !result"}},
      {"flow.tensor.load",
       "source:tensor _* indexes*",
       {"%source ?([%indexes]) : !source"},
       "element"},
      {"flow.tensor.store",
       "value:element target:tensor _* indexes*",
       {"%value, %target ?([%indexes]) : !target"},
       "target"},
      {"flow.tensor.slice",
       "source:tensor _* starts* _* result.size*",
       {"%source[%starts for #any] : !source -> !result"}},
      {"flow.tensor.update",
       "target:tensor _* starts* update:tensor update.size*",
       {"%update, %target[%starts] : !update -> !target"},
       "target"},
  };
  return definitions;
}

} // namespace irscope::iree
