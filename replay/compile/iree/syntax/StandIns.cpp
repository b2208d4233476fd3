#include "replay/compile/iree/syntax/StandIns.h"

namespace irscope::iree {

std::string forward(std::string_view operands, std::string_view types) {
  return fmt::format("%results \"{0}\"({1}) : ({2}) -> ({2})\n", sameOp, operands, types);
}

std::string inScope(std::string_view types, std::string_view prologue, std::string_view results) {
  return fmt::format("{} scf.execute_region -> ({}) {{\n{}\n%body\n}} {{{}}}\n", results, types,
                     prologue, scopeAttribute);
}

std::string bindArguments(Tokens arguments, const std::vector<std::string> &values) {
  std::string code;
  size_t next = 0;
  for (const Tokens argument : splitAtCommas(arguments)) {
    if (argument.size() > 2 && next < values.size())
      code += fmt::format("{0} = \"{1}\"({2}) : ({3}) -> {3}\n", argument[0].text, sameOp,
                          values[next++], spellUpstream(argument.subspan(2)));
  }
  return code;
}

} // namespace irscope::iree
