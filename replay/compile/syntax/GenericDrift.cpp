// Even the generic form of upstream operations changes from one MLIR to the next.

#include "replay/compile/syntax/GenericDrift.h"

#include "core/support/Text.h"

namespace irscope::syntax {

const Rules &genericDriftRules() {
  static const Rules rules{
      {"llvm.intr.assume", "(%condition) : (i1) -> ()", "%op %condition : i1"},
      {"gpu.barrier", "() <{%spaces scope = #gpu.barrier_scope<workgroup>}> : %type",
       "gpu.barrier"},
      {"gpu.barrier", "() <{address_spaces = [%spaces]}> : %type", "gpu.barrier"},
      {"gpu.ballot", "(%predicate) : (i1) -> i32",
       "%all = arith.constant -1 : i32\n%results nvvm.vote.sync ballot %all, %predicate -> i32"},
      {"nvvm.barrier", "() <{aligned = true, %segments}> : () -> ()", "nvvm.barrier0"},
      {"llvm.intr.masked.*", "(%operands) <{alignment = %n : i64}> : %type",
       "%results %generic(%operands) <{alignment = %n : i32}> : %type"},
  };
  return rules;
}

std::optional<Replacement> respellEnumAttribute(Tokens tokens) {
  if (tokens[0].kind != TokenKind::Attribute ||
      !isAnyOf(tokens[0].text,
               {"#gpu.dim", "#gpu.shuffle_mode", "#gpu.all_reduce_op", "#gpu.broadcast",
                "#gpu.mma_element_wise", "#nvvm.shfl_kind", "#nvvm.redux_kind",
                "#nvvm.vote_sync_kind", "#nvvm.load_cache_modifier"}))
    return std::nullopt;
  const std::string_view dialect = dialectOf(tokens[0].text);
  return Replacement{lengthWithParameters(tokens),
                     fmt::format("#{}<{} {}>", dialect, tokens[0].text.substr(dialect.size() + 2),
                                 spell(parametersOf(tokens)))};
}

} // namespace irscope::syntax
