#include "replay/compile/iree/syntax/OpDefinitions.h"

#include "replay/compile/syntax/Rule.h"

namespace irscope::iree {
namespace {

Definitions interface() {
  return {
      {"util.assume.int",
       "values:any*",
       {"*(%values #assumptions @util.int.assumption) : !values"},
       "values"},
      {"*.dispatch.workload.ordinal", "value", {"%value, #ordinal : !result"}},
      {"hal.interface.binding.subspan",
       "offset? result.size*",
       {"?(layout(#_)) ?(set(#set)) binding(#binding) ?(type(#_)) ?(alignment(#_)) "
        "?(offset(%offset)) ?(alignment(#_)) ?(flags(#_)) : !result"}},
      {"hal.interface.constant.load",
       "",
       {"?(layout(#_)) ?(ordinal(#ordinal)) ?([#index]) ?(alignment(#_)) ?(values(#_)) : !result"}},
      {"hal.interface.workgroup.*",
       "",
       {"[#dimension] ?(upper_bound #upper_bound) ?(: index)"},
       "index"},
      {"hal.return iree_codegen.yield iree_gpu.yield iree_linalg_ext.yield",
       "values:any*",
       {"?(%values : !values)"}},
      {"iree_codegen.workgroup_count_hint", "sizes*", {"#sizes.mixed"}},
      {"stream.binding.subspan",
       "source:bytes offset result.size*",
       {"%source[%offset] : !source -> !result"}},
  };
}

Definitions work() {
  static const std::string slice =
      ", offsets = #offsets.mixed, sizes = #sizes.mixed, strides = #strides.mixed : ";
  return {
      {"*.dispatch.tensor.load",
       "buffer:memref _* offsets* sizes* strides*",
       {"%buffer" + slice + "!buffer -> !result"}},
      {"*.dispatch.tensor.store",
       "value:tensor buffer:memref _* offsets* sizes* strides*",
       {"%value, %buffer" + slice + "!value -> !buffer"}},
      {"iree_codegen.load_from_*", "buffer:memref", {"%buffer : !buffer -> !result"}},
      {"iree_codegen.store_to_*",
       "value:tensor buffer:memref",
       {"%value, %buffer : !value into !buffer"}},
      {"iree_codegen.fusion_barrier iree_codegen.index_hint iree_codegen.swizzle_hint",
       "source:any",
       {"%source ?((#hint)) ?([#swizzle]) : !source"},
       "source"},
      {"iree_vector_ext.to_layout",
       "source:any",
       {"%source to layout(#layout) : !source"},
       "source"},
      {"iree_encoding.set_encoding iree_encoding.unset_encoding iree_tensor_ext.compute_barrier*",
       "source:tensor _* _*",
       {"%source ?(encoding_dims #_) : !source -> !result"}},
      {"iree_encoding.set_encoding iree_tensor_ext.compute_barrier*", "source:tensor _*"},
      {"iree_gpu.buffer_resource_cast",
       "source:tensor _?",
       {"%source ?(cacheSwizzleStride(#_)) : !source"},
       "source"},
      {"iree_gpu.value_barrier", "values:any*", {"%values : !values"}, "values"},
      {"iree_gpu.barrier_region", "values:any*", {"?(ins(%values : !values)) : !result"}},
      {"iree_codegen.inner_tiled",
       "ins:shaped* outs:shaped*",
       {"ins(%ins) outs(%outs) : !ins into !outs"},
       "outs"},
  };
}

Definitions linalgExt() {
  static const std::string operands = " ins(%ins : !ins) outs(%outs : !outs) ";
  static const std::string results = " ?(-> !result)";
  static const std::string window = "strides = #strides dilations = #dilations "
                                    "kernel_size = #kernel_size.mixed ";
  static const std::string places =
      "batch_pos = #batch_pos m_pos = #m_pos k_pos = #k_pos "
      "?(input_k_perm = #input_k_perm) ?(output_perm = #output_perm) ";
  static const std::string image = "ins(%input : !input) outs(%output : !output)" + results;
  return {
      {"iree_linalg_ext.map_store iree_linalg_ext.map_scatter iree_linalg_ext.map_load "
       "iree_linalg_ext.map_gather",
       "input:shaped output:shaped",
       {"%input into %output : !input into !output" + results}},
      {"iree_linalg_ext.gather iree_linalg_ext.scatter",
       "ins:shaped* outs:shaped",
       {"dimension_map = #dimension_map ?(unique_indices(#unique_indices))" + operands + results}},
      {"iree_linalg_ext.sort",
       "ins:shaped* outs:shaped*",
       {"dimension(#dimension) ?(is_stable(#is_stable)) ?(ins(%ins : !ins)) outs(%outs : !outs)" +
        results}},
      {"iree_linalg_ext.scan iree_linalg_ext.topk",
       "ins:shaped* first:shaped second:shaped",
       {"dimension(#dimension) ?(inclusive(#inclusive)) ins(%ins : !ins) "
        "outs(%first, %second : !first, !second)" +
        results}},
      {"iree_linalg_ext.arg_compare",
       "values:shaped labels:shaped? first:shaped second:shaped base?",
       {"dimension(#dimension) ins(%values ?(, %labels) : !values ?(, !labels)) "
        "outs(%first, %second : !first, !second) ?(index_base(%base : index))" +
        results}},
      {"iree_linalg_ext.attention", "ins:any* outs:shaped", {operands + results}},
      {"iree_linalg_ext.online_attention",
       "ins:any* outs:shaped highest:shaped total:shaped",
       {"ins(%ins : !ins) outs(%outs, %highest, %total : !outs, !highest, !total)" + results}},
      {"iree_linalg_ext.im2col",
       "input:shaped output:shaped kernel_size* offsets* output_sizes* input_pad_low* "
       "input_pad_high* output_pad_low* output_pad_high* padding:any?",
       {window + "offsets = #offsets.mixed output_sizes = #output_sizes.mixed " + places +
        "?(input_pad_low = #input_pad_low.mixed input_pad_high = #input_pad_high.mixed) "
        "?(output_pad_low = #output_pad_low.mixed output_pad_high = #output_pad_high.mixed) "
        "?(pad_value(%padding : !padding)) " +
        image}},
      {"iree_linalg_ext.im2col",
       "input:shaped output:shaped kernel_size* m_offset* m_strides* k_offset* k_strides*",
       {window +
        "m_offset = #m_offset.mixed * #m_strides.mixed k_offset = #k_offset.mixed * "
        "#k_strides.mixed " +
        places + image}},
  };
}

} // namespace

const Definitions &dispatchDefinitions() {
  static const Definitions definitions = syntax::concatenate({interface(), work(), linalgExt()});
  return definitions;
}

} // namespace irscope::iree
