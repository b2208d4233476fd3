#include "replay/compile/iree/hip/AmdSyntax.h"

#include "replay/compile/iree/syntax/OpDefinitions.h"

namespace irscope::iree {
namespace {

using namespace syntax;

Definitions lanes() {
  return {
      {"amdgpu.dpp",
       "old:source source:any",
       {"%old %source #kind.word ?((#permArgument)) ?(row_mask(#row_mask)) "
        "?(bank_mask(#bank_mask)) ?(bound_ctrl(#bound_ctrl)) : !source"},
       "source"},
      {"rocdl.update.dpp",
       "old:source source:any",
       {"%old, %source with #dppCtrl, #rowMask, #bankMask, #boundCtrl : !source"},
       "source"},
      {"amdgpu.swizzle_bitmode",
       "source:any",
       {"%source #and_mask #or_mask #xor_mask : !source"},
       "source"},
      {"amdgpu.permlane_swap",
       "source:any",
       {"%source #row_length : !source",
        "%source #row_length ?(fetch_inactive(#_)) ?(bound_ctrl(#_)) : !source"},
       "source"},
      {"rocdl.permlane16.swap rocdl.permlane32.swap", "first:i32 second:i32"},
      {"rocdl.permlanex16",
       "old:source source:any low:i32 high:i32",
       {"%old, %source, %low, %high, #_, #_ : !source, i32"},
       "source"},
      {"rocdl.readlane", "source:any lane:i32", {"%source, %lane : (!source, i32) -> !result"}},
      {"rocdl.readfirstlane", "source:any", {"%source : !source"}, "source"},
      {"rocdl.ballot", "predicate:i1", {"%predicate : !result"}},
      {"rocdl.ds_bpermute rocdl.ds_swizzle rocdl.mbcnt.*",
       "first:i32 second:i32",
       {"%first, %second : (i32, i32) -> !result"}},
  };
}

Definitions matrices() {
  static const std::string types = " : (!a, !b, !c) -> !result";
  return {
      {"amdgpu.mfma amdgpu.wmma",
       "a:any b:any c:any",
       {"?(blocks(#blocks)) ?(#shape.shape) %a * %b + %c ?(cbsz(#cbsz)) ?(abid(#abid)) "
        "?(blgp = #blgp.word) ?(subwordOffset(#subwordOffset)) ?(#unsignedA.flag) "
        "?(#unsignedB.flag) ?(#clamp.flag) : !a, !b, !c"},
       "c"},
      {"rocdl.mfma.* rocdl.wmma.*",
       "a:any b:any c:any",
       {"%a, %b, %c, #cbsz, #abid, #blgp.word" + types, "%a, %b, %c, #cbsz, #abid, #blgp" + types,
        "%a, %b, %c" + types}},
      {"rocdl.mfma.*",
       "a:any b:any c:any cbsz:i32 abid:i32 blgp:i32",
       {"%a, %b, %c, %cbsz, %abid, %blgp : (!a, !b, !c, i32, i32, i32) -> !result"}},
  };
}

Definitions others() {
  return {
      {"amdgpu.fat_raw_buffer_cast",
       "source:memref bytes:i64? _?",
       {"%source ?(validBytes(%bytes)) ?(cacheSwizzleStride(#_)) ?(boundsCheck(#boundsCheck)) "
        "?(#resetOffset.flag) : !source to !result"}},
      {"rocdl.make.buffer.rsrc", "base:any stride:number bytes:number flags:i32"},
      {"rocdl.workitem.id.* rocdl.workgroup.* rocdl.grid.dim.* rocdl.wave.id rocdl.wavefrontsize",
       "",
       {"?(range #_) : !result"}},
      {"amdgpu.lds_barrier rocdl.barrier rocdl.s.barrier", "", {""}},
      {"rocdl.s.barrier.signal rocdl.s.barrier.wait", "", {"?(id =) #id"}},
      {"amdgpu.sched_barrier amdgpu.memory_counter_wait rocdl.sched.* rocdl.iglp.opt "
       "rocdl.s.setprio rocdl.s.wait* rocdl.s.nop",
       "",
       {"#any"}},
      {"rocdl.exp2 rocdl.log rocdl.sqrt rocdl.rsq rocdl.rcp rocdl.tanh",
       "source:any",
       {"%source !source -> !result"}},
      {"rocdl.fmed3", "a:c b:c c:any", {"%a, %b, %c : !c"}, "c"},
  };
}

} // namespace

const Definitions &amdDefinitions() {
  static const Definitions definitions = concatenate({lanes(), matrices(), others()});
  return definitions;
}

const Rules &amdRules() {
  // Our MLIR has no `gpu.ballot`.
  static const std::string ballot =
      fmt::format("%results \"{}\"(%predicate) : (i1) -> i64", hiddenIfAmds("rocdl.ballot"));
  static const Rules rules{
      {"rocdl.make.buffer.rsrc", "%operands : <%from>, %size to <%to>",
       "%results %generic(%operands) : (!llvm.ptr<%from>, i16, %size, i32) -> !llvm.ptr<%to>"},
      {"rocdl.make.buffer.rsrc", "%operands : <%from> to <%to>",
       "%results %generic(%operands) : (!llvm.ptr<%from>, i16, i64, i32) -> !llvm.ptr<%to>"},
      {"rocdl.permlane16.swap rocdl.permlane32.swap", "%first, %second, %flags : %types",
       "%results %generic(%first, %second) : (i32, i32) -> !llvm.struct<(i32, i32)>"},
      {"gpu.ballot", "%predicate : i64", ballot},
      {"gpu.ballot", "(%predicate) : (i1) -> i64", ballot},
  };
  return rules;
}

std::string hiddenIfAmds(std::string_view operation) {
  return fmt::format("{}{}", isAmdDialect(dialectOf(operation)) ? amdPrefix : "", operation);
}

std::optional<Replacement> respellAmdName(Tokens tokens) {
  const Token &first = tokens[0];
  if (first.kind == TokenKind::String && tokens.size() > 1 && tokens[1].is("(") &&
      isAmdDialect(dialectOf(first.text)))
    return Replacement{1, fmt::format("\"{}{}", amdPrefix, first.text.substr(1))};
  if (first.kind != TokenKind::Attribute || first.is("#amdgpu.address_space") ||
      !isAmongNames(first.text, "#amdgpu #amdgpu.* #rocdl #rocdl.*") ||
      parametersOf(tokens).empty() || parametersOf(tokens).back().kind != TokenKind::Word)
    return std::nullopt;
  return Replacement{lengthWithParameters(tokens),
                     fmt::format("\"{}\"", parametersOf(tokens).back().text)};
}

bool isBufferAddressSpace(Tokens tokens) {
  return tokens[0].is("#amdgpu.address_space") && spell(parametersOf(tokens)) == "fat_raw_buffer";
}

} // namespace irscope::iree
