#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"
#include "replay/compile/iree/syntax/StandIns.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace irscope::iree {
namespace {

Tokens after(Tokens tokens, std::string_view spelling) {
  return tokens.subspan(std::min(findOutsideBrackets(tokens, spelling) + 1, tokens.size()));
}

/// The result types, in parentheses, of an operation in custom or generic form.
std::string resultTypesIn(Tokens header) {
  Tokens types = after(header, ":");
  if (!header.empty() && header[0].is("("))
    types = after(types, "->");
  types = types.first(
      std::min(findOutsideBrackets(types, "{"), findOutsideBrackets(types, "attributes")));
  return "(" + spellUpstream(withoutParentheses(types)) + ")";
}

/// An operation whose operands are all of type `index`.
Result<std::string> onIndexes(Match &match, std::string_view name, std::string_view attributes,
                              std::string_view resultTypes) {
  const std::vector<std::string> operands = valuesIn(match["all"]);
  return TRY(match.expand("%results")) +
         fmt::format("\"{}\"({}) {{{}}} : ({}) -> {}", name, commaSeparated(operands), attributes,
                     repeated("index", operands.size()), resultTypes);
}

/// The N of a leading `[N]`, or else of one of the keys.
std::optional<int64_t> indexIn(Tokens header, std::initializer_list<std::string_view> keys) {
  if (header.size() > 1 && header[0].is("["))
    return numberOf(header[1]);
  for (const std::string_view key : keys) {
    if (const auto number = numberAfter(header, key))
      return number;
  }
  return std::nullopt;
}

/// The least value, the greatest, and a divisor.
using Assumption = std::array<int64_t, 3>;

struct Assumptions {
  /// The first on each operand of `util.assume.int`. Together they describe one call.
  std::vector<Assumption> firstRow;
  /// What all those on an operand have in common.
  std::vector<Assumption> bounds;
  /// All those on each operand.
  std::vector<std::vector<Assumption>> rows;
};

Assumptions assumptionsIn(Tokens header) {
  Assumptions all;
  for (size_t i = 1; i + 1 < header.size(); ++i) {
    if (!header[i].is("<") || header[i + 1].is("{"))
      continue;
    const size_t start = header[i - 1].is("#util.int.assumption") ? i - 1 : i;
    if (start == 0)
      continue;
    const Tokens rest = header.subspan(i + 1);
    const Tokens fields = rest.first(findOutsideBrackets(rest, ">"));
    const Assumption row{numberAfter(fields, "umin").value_or(0),
                         numberAfter(fields, "umax").value_or(INT64_MAX),
                         numberAfter(fields, "udiv").value_or(1)};
    if (!header[start - 1].is(",") || all.bounds.empty()) {
      all.firstRow.push_back(row);
      all.bounds.push_back(row);
      all.rows.emplace_back();
    }
    all.rows.back().push_back(row);
    Assumption &bound = all.bounds.back();
    bound = {std::min(bound[0], row[0]), std::max(bound[1], row[1]), std::gcd(bound[2], row[2])};
  }
  return all;
}

std::string arrayOf(const std::vector<Assumption> &assumptions) {
  std::vector<std::string> numbers;
  numbers.reserve(assumptions.size());
  for (const auto &[least, greatest, divisor] : assumptions)
    numbers.push_back(fmt::format("{}, {}, {}", least, greatest, divisor));
  return "array<i64: " + commaSeparated(numbers) + ">";
}

Result<std::string> assume(Match &match, std::string_view attributes) {
  return TRY(match.expand("%results")) + fmt::format("\"{0}\"({1}) {{{2}}} : {3} -> {3}", assumeOp,
                                                     commaSeparated(valuesIn(match["all"])),
                                                     attributes, resultTypesIn(match["all"]));
}

Result<std::string> assumeInt(Match &match) {
  const auto [row, bounds, rows] = assumptionsIn(match["all"]);
  if (row.empty() || row.size() != valuesIn(match["all"]).size())
    return assume(match, "");
  std::vector<std::string> arrays(rows.size());
  std::ranges::transform(rows, arrays.begin(), arrayOf);
  return assume(match, fmt::format("row = {}, bounds = {}, rows = [{}]", arrayOf(row),
                                   arrayOf(bounds), commaSeparated(arrays)));
}

Result<std::string> workloadOrdinal(Match &match) {
  const Tokens rest = after(match["all"], ",");
  const auto ordinal = rest.empty() ? numberAfter(match["all"], "ordinal") : numberOf(rest[0]);
  return assume(match, ordinal ? fmt::format("workload = {}", *ordinal) : "");
}

Result<std::string> numbered(Match &match, std::string_view name, std::optional<int64_t> number) {
  if (!number || *number >= maxInterfaceSize || numberAfter(match["all"], "set").value_or(0) != 0)
    return fail(ErrorKind::Unsupported, "it needs a number below {}, in descriptor set 0",
                maxInterfaceSize);
  return onIndexes(match, name, fmt::format("number = {}", *number), resultTypesIn(match["all"]));
}

/// Its sizes are values or numbers.
Result<std::string> countHint(Match &match) {
  std::string text;
  std::vector<std::string> sizes;
  for (const Tokens size : splitAtCommas(match["sizes"])) {
    sizes.push_back(spell(size));
    if (!sizes.back().starts_with('%')) {
      sizes.back() = match.freshName();
      text += fmt::format("{} = arith.constant {} : index\n", sizes.back(), spell(size));
    }
  }
  return text + fmt::format("\"{}\"({}) : ({}) -> ()", countsOp, commaSeparated(sizes),
                            repeated("index", sizes.size()));
}

Rule workgroupQuery(std::string_view name, std::string_view query) {
  return {name, "%all", {}, [query](Match &match) -> Result<std::string> {
            const auto axis = indexIn(match["all"], {"dimension"});
            if (!axis || *axis > 2)
              return fail(ErrorKind::Unsupported, "a grid has three dimensions");
            return match.expand(fmt::format("%results {} {}", query, "xyz"[*axis]));
          }};
}

} // namespace

const Rules &interfaceRules() {
  static const Rules rules{
      {"util.assume.int", "%all", {}, assumeInt},
      {"*.dispatch.workload.ordinal", "%all", {}, workloadOrdinal},
      {"hal.interface.binding.subspan",
       "%all",
       {},
       [](Match &match) {
         return numbered(match, subspanOp, numberAfter(match["all"], "binding"));
       }},
      {"hal.interface.constant.load",
       "%all",
       {},
       [](Match &match) {
         return numbered(match, constantOp, indexIn(match["all"], {"ordinal", "index"}));
       }},
      {"hal.return iree_codegen.yield",
       "%all",
       {},
       [](Match &match) { return onIndexes(match, countsOp, "", "()"); }},
      {"iree_codegen.workgroup_count_hint", "(%sizes)", {}, countHint},
      workgroupQuery("hal.interface.workgroup.id", "gpu.block_id"),
      workgroupQuery("hal.interface.workgroup.count", "gpu.grid_dim"),
      workgroupQuery("hal.interface.workgroup.size", "gpu.block_dim"),
      {"stream.binding.subspan", "%binding[%offset] : %bytes -> %type",
       "%results memref.view %binding[%offset][%type.sizes] : %bytes to %type"},
  };
  return rules;
}

} // namespace irscope::iree
