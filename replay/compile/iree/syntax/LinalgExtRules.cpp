// The operations of `iree_linalg_ext` that move or order elements, as loops.

#include "replay/compile/iree/syntax/Attention.h"
#include "replay/compile/iree/syntax/BufferCode.h"
#include "replay/compile/iree/syntax/Im2col.h"

namespace irscope::iree {
namespace {

tl::unexpected<Error> misfit() {
  return fail(ErrorKind::Unsupported, "its dimensions do not fit its operands");
}

Values slice(const Values &values, size_t begin, size_t end) {
  return {values.begin() + begin, values.begin() + end};
}

/// The `%input` of type `%from`, and the `%output` of type `%to`.
Result<std::pair<Operand, Operand>> mappedOperands(const Match &match) {
  const Values names = valuesIn(match["input"]);
  if (names.empty())
    return misfit();
  const Tokens to = match["to"].first(findOutsideBrackets(match["to"], "->"));
  return std::pair(Operand{names.back(), spellUpstream(match["from"])},
                   Operand{spell(match["output"]), spellUpstream(to)});
}

/// The region gives each element's place in the output, and whether it is stored at all.
Result<std::string> mapStore(Match &match) {
  BufferCode code(match);
  const auto [from, to] = TRY(mappedOperands(match));
  const Operand input = code.input(from);
  const Operand output = code.sharedOutput(to);
  const Values at = code.enterParallel(code.sizesOf(input));
  std::vector<std::string> types(output.rank(), "index");
  types.emplace_back("i1");
  const Values place = TRY(code.runRegion(at, types));
  code.enterIf(place.back());
  code.store(code.load(input, at), output, slice(place, 0, output.rank()));
  return code.finish();
}

/// The region gives each element's place in the input, and what to take if that lies outside.
Result<std::string> mapLoad(Match &match) {
  BufferCode code(match);
  const auto [from, to] = TRY(mappedOperands(match));
  const Operand input = code.input(from);
  const Operand output = code.output(to);
  const Values at = code.enterParallel(code.sizesOf(output));
  std::vector<std::string> types(input.rank(), "index");
  types.push_back(output.shape().element);
  const Values place = TRY(code.runRegion(at, types));
  code.store(place.back(), output, at);
  for (size_t axis = 0; const std::string &size : code.sizesOf(input))
    code.enterIf(code.arith("cmpi ult,", place[axis++], size));
  code.store(code.load(input, slice(place, 0, input.rank())), output, at);
  return code.finish();
}

/// Loops over `slices`, and gives each element's indexes there and in `table`. The operands after
/// the first of `inputs` are the places of the slices and a mask.
Result<std::pair<Values, Values>> enterSlices(BufferCode &code, const Match &match,
                                              const Operand &slices, const Operand &table,
                                              const std::vector<Operand> &inputs, bool inOrder) {
  const std::vector<Tokens> axes = splitAtCommas(match["map"]);
  if (axes.size() > table.rank() || table.rank() - axes.size() > slices.rank())
    return misfit();
  const size_t batchRank = slices.rank() - (table.rank() - axes.size());
  const Operand places = code.input(inputs[1]);
  const Operand mask = inputs.size() > 2 ? code.input(inputs[2]) : Operand();
  const Values sizes = code.sizesOf(slices);

  const Values within = code.enterParallel(slice(sizes, inOrder ? batchRank : 0, sizes.size()));
  Values at;
  while (inOrder && at.size() < batchRank)
    at.push_back(code.enterLoop(code.index(0), sizes[at.size()]));
  at.insert(at.end(), within.begin(), within.end());
  const Values batch = slice(at, 0, batchRank);
  if (const std::string type = mask.shape().element; !mask.name.empty())
    code.enterIf(code.value(fmt::format("arith.cmpi ne, {}, {} : {}", code.load(mask, batch),
                                        code.value("arith.constant 0 : " + type), type)));

  Values inTable(axes.size());
  inTable.insert(inTable.end(), at.begin() + batchRank, at.end());
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = axes[i].empty() ? SIZE_MAX : numberOf(axes[i][0]).value_or(-1);
    if (axis >= axes.size())
      return misfit();
    Values where = batch;
    if (places.rank() > batchRank)
      where.push_back(code.index(static_cast<int64_t>(i)));
    inTable[axis] = code.load(places, where);
    if (places.shape().element != "index")
      inTable[axis] = code.value(
          fmt::format("arith.index_cast {} : {} to index", inTable[axis], places.shape().element));
  }
  return std::pair(at, inTable);
}

Result<std::string> gather(Match &match) {
  BufferCode code(match);
  const std::vector<Operand> inputs = TRY(operandsIn(match["ins"], 2, 3));
  const Operand table = code.input(inputs[0]);
  const Operand output = code.output(TRY(operandsIn(match["outs"], 1, 1))[0]);
  const auto [at, inTable] = TRY(enterSlices(code, match, output, table, inputs, false));
  code.store(code.load(table, inTable), output, at);
  return code.finish();
}

Result<std::string> scatter(Match &match) {
  BufferCode code(match);
  const std::vector<Operand> inputs = TRY(operandsIn(match["ins"], 2, 3));
  const Operand updates = code.input(inputs[0]);
  const Operand table = code.sharedOutput(TRY(operandsIn(match["outs"], 1, 1))[0]);
  const auto [at, inTable] =
      TRY(enterSlices(code, match, updates, table, inputs, spell(match["unique"]) != "true"));
  const Values combined = TRY(
      code.runRegion({code.load(updates, at), code.load(table, inTable)}, {table.shape().element}));
  code.store(combined[0], table, inTable);
  return code.finish();
}

/// An operation that works on each line along `%axis` alone. Its code is within the loop over them.
struct Lines {
  BufferCode code;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  size_t axis = 0;
  /// The line's indexes, without one for the axis.
  Values line;
  std::string length;

  static Result<Lines> enter(Match &match, size_t leastInputs, size_t leastOutputs) {
    Lines lines{BufferCode(match)};
    if (leastInputs > 0 || !match["ins"].empty())
      for (const Operand &operand : TRY(operandsIn(match["ins"], leastInputs, SIZE_MAX)))
        lines.inputs.push_back(lines.code.input(operand));
    for (const Operand &operand : TRY(operandsIn(match["outs"], leastOutputs, SIZE_MAX)))
      lines.outputs.push_back(lines.code.output(operand));
    Values sizes = lines.code.sizesOf(lines.inputs.empty() ? lines.outputs[0] : lines.inputs[0]);
    lines.axis = match["axis"].empty() ? SIZE_MAX : numberOf(match["axis"][0]).value_or(-1);
    if (lines.axis >= sizes.size())
      return misfit();
    lines.length = sizes[lines.axis];
    sizes.erase(sizes.begin() + lines.axis);
    lines.line = lines.code.enterParallel(sizes);
    return lines;
  }

  Values at(const std::string &position) const {
    Values indexes = line;
    indexes.insert(indexes.begin() + axis, position);
    return indexes;
  }

  /// What a second input says of a position, or else `number`.
  std::string labelOf(const std::string &position, const std::string &number) {
    if (inputs.size() > 1)
      return code.load(inputs[1], at(position));
    const std::string type = outputs[1].shape().element;
    return type == "index"
               ? number
               : code.value(fmt::format("arith.index_cast {} : index to {}", number, type));
  }
};

/// The second output starts an exclusive scan, and gets each result but the first.
Result<std::string> scan(Match &match) {
  Lines lines = TRY(Lines::enter(match, 1, 2));
  BufferCode &code = lines.code;
  const Operand &output = lines.outputs[0];
  const bool inclusive = spell(match["inclusive"]) == "true";
  const Values first = lines.at(code.index(0));
  code.enterIf(code.arith("cmpi ne,", lines.length, code.index(0)));
  code.store(inclusive ? code.load(lines.inputs[0], first)
                       : code.load(lines.outputs[1], lines.line),
             output, first);
  const std::string position = code.enterLoop(code.index(1), lines.length);
  const Values before = lines.at(code.arith("subi", position, code.index(1)));
  const Values next =
      TRY(code.runRegion({code.load(output, before),
                          code.load(lines.inputs[0], inclusive ? lines.at(position) : before)},
                         {output.shape().element}));
  code.store(next[0], output, lines.at(position));
  code.store(next[0], lines.outputs[1], lines.line);
  return code.finish();
}

/// A bubble sort, as IREE's is, so that ties end in the same order.
Result<std::string> sort(Match &match) {
  Lines lines = TRY(Lines::enter(match, 0, 1));
  BufferCode &code = lines.code;
  if (!lines.inputs.empty()) {
    if (lines.inputs.size() != lines.outputs.size())
      return misfit();
    const Values at = lines.at(code.enterLoop(code.index(0), lines.length));
    for (size_t i = 0; i < lines.inputs.size(); ++i)
      code.store(code.load(lines.inputs[i], at), lines.outputs[i], at);
    code.leave();
  }
  code.enterLoop(code.index(0), lines.length);
  const std::string position = code.enterLoop(code.index(1), lines.length);
  const Values left = lines.at(code.arith("subi", position, code.index(1)));
  const Values right = lines.at(position);
  Values pairs;
  for (const Operand &output : lines.outputs)
    pairs.insert(pairs.end(), {code.load(output, left), code.load(output, right)});
  const std::string inOrder = TRY(code.runRegion(pairs, {"i1"}))[0];
  for (auto pair = pairs.begin(); const Operand &output : lines.outputs) {
    code.store(code.select(inOrder, pair[0], pair[1], output.shape().element), output, left);
    code.store(code.select(inOrder, pair[1], pair[0], output.shape().element), output, right);
    pair += 2;
  }
  return code.finish();
}

/// Each element is carried through the outputs, and changes places with those that it beats. Of
/// two that tie, the lower index goes first.
Result<std::string> topK(Match &match) {
  Lines lines = TRY(Lines::enter(match, 1, 2));
  BufferCode &code = lines.code;
  const Operand &values = lines.outputs[0];
  const Operand &labels = lines.outputs[1];
  if (values.rank() != lines.inputs[0].rank())
    return misfit();
  const std::string valueType = values.shape().element;
  const std::string labelType = labels.shape().element;
  const std::string position = code.enterLoop(code.index(0), lines.length);
  const std::string rank = match.freshName();
  const std::string value = match.freshName();
  const std::string label = match.freshName();
  code.add(
      fmt::format("{}:2 = scf.for {} = {} to {} step {} iter_args({} = {}, {} = {}) -> ({}, {}) {{",
                  match.freshName(), rank, code.index(0), code.sizesOf(values)[lines.axis],
                  code.index(1), value, code.load(lines.inputs[0], lines.at(position)), label,
                  lines.labelOf(position, position), valueType, labelType));
  const std::string held = code.load(values, lines.at(rank));
  const std::string heldLabel = code.load(labels, lines.at(rank));
  const std::string wins = TRY(code.runRegion({value, held}, {"i1"}))[0];
  const std::string loses = TRY(code.runRegion({held, value}, {"i1"}))[0];
  const std::string labelWins =
      code.select(code.value(fmt::format("arith.cmpi eq, {}, {} : i1", wins, loses)),
                  code.value(fmt::format("arith.ori {}, {} : i1", wins,
                                         code.value(fmt::format("arith.cmpi slt, {}, {} : {}",
                                                                label, heldLabel, labelType)))),
                  wins, "i1");
  code.store(code.select(wins, value, held, valueType), values, lines.at(rank));
  code.store(code.select(labelWins, label, heldLabel, labelType), labels, lines.at(rank));
  code.add(fmt::format("scf.yield {}, {} : {}, {}\n}}", code.select(wins, held, value, valueType),
                       code.select(labelWins, heldLabel, label, labelType), valueType, labelType));
  return code.finish();
}

Result<std::string> argCompare(Match &match) {
  Lines lines = TRY(Lines::enter(match, 1, 2));
  BufferCode &code = lines.code;
  const std::string position = code.enterLoop(code.index(0), lines.length);
  const std::string value = code.load(lines.inputs[0], lines.at(position));
  code.enterIf(TRY(code.runRegion({value, code.load(lines.outputs[0], lines.line)}, {"i1"}))[0]);
  const std::string number =
      match["base"].empty() ? position : code.arith("addi", position, spell(match["base"]));
  code.store(value, lines.outputs[0], lines.line);
  code.store(lines.labelOf(position, number), lines.outputs[1], lines.line);
  return code.finish();
}

} // namespace

const Rules &linalgExtRules() {
  constexpr std::string_view mapped = "%input into %output (%arguments) : %from into %to";
  constexpr std::string_view alongAxis =
      "%attributes dimension(%axis) ins(%ins) outs(%outs) (%arguments) %types";
  static const Rules rules{
      {"iree_linalg_ext.yield", "%values", "scf.yield %values"},
      {"iree_linalg_ext.map_store iree_linalg_ext.map_scatter", mapped, {}, mapStore},
      {"iree_linalg_ext.map_load iree_linalg_ext.map_gather", mapped, {}, mapLoad},
      {"iree_linalg_ext.gather",
       "%attributes dimension_map = [%map] ins(%ins) outs(%outs) %types",
       {},
       gather},
      {"iree_linalg_ext.scatter",
       "%attributes dimension_map = [%map] unique_indices(%unique) ins(%ins) outs(%outs) "
       "(%arguments) %types",
       {},
       scatter},
      {"iree_linalg_ext.scan",
       "%attributes dimension(%axis) inclusive(%inclusive) ins(%ins) outs(%outs) (%arguments) "
       "%types",
       {},
       scan},
      {"iree_linalg_ext.sort",
       "%attributes dimension(%axis) outs(%outs) (%arguments) %types",
       {},
       sort},
      {"iree_linalg_ext.sort", alongAxis, {}, sort},
      {"iree_linalg_ext.topk", alongAxis, {}, topK},
      {"iree_linalg_ext.arg_compare", alongAxis, {}, argCompare},
      {"iree_linalg_ext.arg_compare",
       "%attributes dimension(%axis) ins(%ins) outs(%outs) index_base(%base : index) (%arguments) "
       "%types",
       {},
       argCompare},
      {"iree_linalg_ext.im2col", im2colPattern, {}, rewriteIm2col},
      {"iree_linalg_ext.attention iree_linalg_ext.online_attention",
       attentionPattern,
       {},
       rewriteAttention},
  };
  return rules;
}

} // namespace irscope::iree
