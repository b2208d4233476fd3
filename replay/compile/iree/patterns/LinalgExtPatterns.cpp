// The operations of `iree_linalg_ext` that move or order elements, as loops.

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/patterns/Attention.h"
#include "replay/compile/iree/patterns/BufferLoops.h"
#include "replay/compile/iree/patterns/Im2col.h"
#include "replay/compile/iree/patterns/Patterns.h"

namespace irscope::iree {
namespace {

using llvm::ArrayRef;
using enum arith::CmpIPredicate;

tl::unexpected<Error> misfit() {
  return fail(ErrorKind::Unsupported, "its dimensions do not fit its operands");
}

/// The region gives each element's place in the output, and whether it is stored at all.
Lowered mapStore(IreeOp &op) {
  BufferLoops code(op);
  const Value input = code.input(op["input"]);
  const Value output = code.sharedOutput(op["output"]);
  const Values at = code.enterParallel(code.sizesOf(input));
  const Values place = TRY(code.runRegion(at, rankOf(output) + 1));
  op.enterIf(place.back());
  code.store(code.load(input, at), output, ArrayRef(place).drop_back());
  return code.results();
}

/// The region gives each element's place in the input, and what to take if that lies outside.
Lowered mapLoad(IreeOp &op) {
  BufferLoops code(op);
  const Value input = code.input(op["input"]);
  const Value output = code.output(op["output"]);
  const Values at = code.enterParallel(code.sizesOf(output));
  const Values place = TRY(code.runRegion(at, rankOf(input) + 1));
  code.store(place.back(), output, at);
  for (const auto [index, size] : llvm::zip(place, code.sizesOf(input)))
    op.enterIf(code.compare(ult, index, size));
  code.store(code.load(input, ArrayRef(place).drop_back()), output, at);
  return code.results();
}

/// Loops over `slices`, and gives each element's indexes there and in `table`. The inputs after the
/// first are the places of the slices and a mask.
Result<std::pair<Values, Values>> enterSlices(IreeOp &op, BufferLoops &code, Value slices,
                                              Value table, bool inOrder) {
  const Values inputs = op.all("ins");
  const Numbers axes = op.numbers("dimension_map");
  if (inputs.size() < 2 || inputs.size() > 3)
    return IreeOp::unknownForm();
  if (axes.size() > rankOf(table) || rankOf(table) - axes.size() > rankOf(slices))
    return misfit();
  const size_t batchRank = rankOf(slices) - (rankOf(table) - axes.size());
  const Value places = code.input(inputs[1]);
  const Value mask = inputs.size() > 2 ? code.input(inputs[2]) : Value();

  const Values sizes = code.sizesOf(slices);
  const Values within = code.enterParallel(ArrayRef(sizes).drop_front(inOrder ? batchRank : 0));
  Values at;
  while (inOrder && at.size() < batchRank)
    at.push_back(code.enterLoop(0, sizes[at.size()]));
  at.append(within);
  const Values batch(ArrayRef(at).take_front(batchRank));
  if (mask)
    op.enterIf(
        code.compare(ne, code.load(mask, batch), op.integer(0, shapeOf(mask).getElementType())));

  Values inTable(axes.size());
  inTable.append(at.begin() + batchRank, at.end());
  for (const auto [i, axis] : llvm::enumerate(axes)) {
    if (axis < 0 || axis >= std::ssize(axes) || inTable[axis])
      return misfit();
    Values where = batch;
    if (rankOf(places) > batchRank)
      where.push_back(op.index(static_cast<int64_t>(i)));
    inTable[axis] = code.load(places, where);
    if (!inTable[axis].getType().isIndex())
      inTable[axis] = arith::IndexCastOp::create(op, op.getIndexType(), inTable[axis]);
  }
  return std::pair(at, inTable);
}

Lowered gather(IreeOp &op) {
  if (!op["ins"])
    return IreeOp::unknownForm();
  BufferLoops code(op);
  const Value table = code.input(op["ins"]);
  const Value output = code.output(op["outs"]);
  const auto [at, inTable] = TRY(enterSlices(op, code, output, table, false));
  code.store(code.load(table, inTable), output, at);
  return code.results();
}

Lowered scatter(IreeOp &op) {
  if (!op["ins"])
    return IreeOp::unknownForm();
  BufferLoops code(op);
  const Value updates = code.input(op["ins"]);
  const Value table = code.sharedOutput(op["outs"]);
  // The generic form leaves out the default.
  const auto [at, inTable] =
      TRY(enterSlices(op, code, updates, table, op.number("unique_indices") == 0));
  code.store(TRY(code.runRegion({code.load(updates, at), code.load(table, inTable)}, 1))[0], table,
             inTable);
  return code.results();
}

/// An operation that works on each line along its `dimension` alone. Its code is within the loop
/// over them.
struct Lines {
  IreeOp &op;
  BufferLoops code;
  Values inputs;
  Values outputs;
  size_t axis = 0;
  /// The line's indexes, without one for the axis.
  Values line;
  Value length;

  static Result<Lines> enter(IreeOp &op, bool needsInput) {
    Lines lines{op, BufferLoops(op)};
    for (const char *group : {"ins", "values", "labels"})
      for (const Value operand : op.all(group))
        lines.inputs.push_back(lines.code.input(operand));
    for (const char *group : {"outs", "first", "second"})
      for (const Value operand : op.all(group))
        lines.outputs.push_back(lines.code.output(operand));
    if (lines.outputs.empty() || (needsInput && lines.inputs.empty()))
      return IreeOp::unknownForm();
    Values sizes = lines.code.sizesOf(lines.inputs.empty() ? lines.outputs[0] : lines.inputs[0]);
    lines.axis = op.number("dimension").value_or(-1);
    if (lines.axis >= sizes.size())
      return misfit();
    lines.length = sizes[lines.axis];
    sizes.erase(sizes.begin() + lines.axis);
    lines.line = lines.code.enterParallel(sizes);
    return lines;
  }

  Values at(Value position) const {
    Values indexes = line;
    indexes.insert(indexes.begin() + axis, position);
    return indexes;
  }

  Values before(Value position) { return at(arith::SubIOp::create(op, position, op.index(1))); }

  Value select(Value condition, Value either, Value other) {
    return arith::SelectOp::create(op, condition, either, other);
  }

  /// What a second input says of a position, or else `number`.
  Value labelOf(Value position, Value number) {
    if (inputs.size() > 1)
      return code.load(inputs[1], at(position));
    const mlir::Type type = shapeOf(outputs[1]).getElementType();
    return type.isIndex() ? number : arith::IndexCastOp::create(op, type, number);
  }
};

/// The second output starts an exclusive scan, and gets each result but the first.
Lowered scan(IreeOp &op) {
  Lines lines = TRY(Lines::enter(op, true));
  BufferLoops &code = lines.code;
  const Value output = lines.outputs[0];
  const bool inclusive = op.number("inclusive").value_or(0) != 0;
  const Values first = lines.at(op.index(0));
  op.enterIf(code.compare(ne, lines.length, op.index(0)));
  code.store(inclusive ? code.load(lines.inputs[0], first)
                       : code.load(lines.outputs[1], lines.line),
             output, first);
  const Value position = code.enterLoop(1, lines.length);
  const Values before = lines.before(position);
  const Value next =
      TRY(code.runRegion({code.load(output, before),
                          code.load(lines.inputs[0], inclusive ? lines.at(position) : before)},
                         1))[0];
  code.store(next, output, lines.at(position));
  code.store(next, lines.outputs[1], lines.line);
  return code.results();
}

/// Two places on a line, and what the region says of them each way round.
struct Comparison {
  /// For each output, its element at the first place and at the second.
  Values pairs;
  Value precedes;
  Value ties;

  static Result<Comparison> of(Lines &lines, Value first, Value second) {
    Values pairs, swapped;
    for (const Value output : lines.outputs) {
      pairs.append(
          {lines.code.load(output, lines.at(first)), lines.code.load(output, lines.at(second))});
      swapped.append({pairs.back(), pairs.end()[-2]});
    }
    const Value precedes = TRY(lines.code.runRegion(pairs, 1))[0];
    return Comparison{pairs, precedes,
                      lines.code.compare(eq, precedes, TRY(lines.code.runRegion(swapped, 1))[0])};
  }
};

/// Algorithms differ where the region is no order, as with NaN, and on ties unless they are stable.
Result<void> requireOneOrder(Lines &lines, bool isStable) {
  IreeOp &op = lines.op;
  Value last = lines.code.enterLoop(1, lines.length);
  last.getParentBlock()->getParentOp()->setAttr(checkAttribute, op.getUnitAttr());
  const Value first = lines.code.enterLoop(0, last);
  const Comparison ends = TRY(Comparison::of(lines, first, last));
  Value mayTie = op.integer(1, op.getI1Type());
  Value mustTie = op.integer(0, op.getI1Type());
  if (isStable) {
    const Value middle = arith::SubIOp::create(op, last, op.index(1));
    const Value left = TRY(Comparison::of(lines, first, middle)).ties;
    mayTie = mustTie =
        arith::AndIOp::create(op, left, TRY(Comparison::of(lines, middle, last)).ties);
  }
  for (size_t i = 0; !isStable && i < ends.pairs.size(); i += 2) {
    const Value same =
        ends.pairs[i].getType().isFloat()
            ? arith::CmpFOp::create(op, arith::CmpFPredicate::OEQ, ends.pairs[i], ends.pairs[i + 1])
            : lines.code.compare(eq, ends.pairs[i], ends.pairs[i + 1]);
    mayTie = arith::AndIOp::create(op, mayTie, same);
  }
  const Value holds =
      lines.select(ends.ties, mayTie, lines.code.compare(ugt, ends.precedes, mustTie));
  makeStandIn(op, requireOp, holds, {},
              {{"name", op.getStringAttr(nameOf(op.operation()))},
               {"complaint", op.getStringAttr("has a comparison that leaves the order open")}});
  return {};
}

/// A bubble sort, which is stable.
Lowered sort(IreeOp &op) {
  Lines lines = TRY(Lines::enter(op, false));
  BufferLoops &code = lines.code;
  const mlir::OpBuilder::InsertPoint onLine = op.saveInsertionPoint();
  if (!lines.inputs.empty()) {
    if (lines.inputs.size() != lines.outputs.size())
      return misfit();
    const Values at = lines.at(code.enterLoop(0, lines.length));
    for (const auto [input, output] : llvm::zip(lines.inputs, lines.outputs))
      code.store(code.load(input, at), output, at);
    op.restoreInsertionPoint(onLine);
  }
  code.enterLoop(0, lines.length);
  const Value right = code.enterLoop(1, lines.length);
  const Value left = arith::SubIOp::create(op, right, op.index(1));
  const Comparison comparison = TRY(Comparison::of(lines, left, right));
  const Value stays = arith::OrIOp::create(op, comparison.precedes, comparison.ties);
  for (const Value *pair = comparison.pairs.begin(); const Value output : lines.outputs) {
    code.store(lines.select(stays, pair[0], pair[1]), output, lines.at(left));
    code.store(lines.select(stays, pair[1], pair[0]), output, lines.at(right));
    pair += 2;
  }
  op.restoreInsertionPoint(onLine);
  TRY(requireOneOrder(lines, op.number("is_stable").value_or(0) != 0));
  return code.results();
}

/// Each element is carried through the outputs, and changes places with those that it beats. Of
/// two that tie, the lower index goes first.
Lowered topK(IreeOp &op) {
  Lines lines = TRY(Lines::enter(op, true));
  BufferLoops &code = lines.code;
  const Value values = lines.outputs[0];
  const Value labels = lines.outputs[1];
  if (rankOf(values) != rankOf(lines.inputs[0]))
    return misfit();
  const Value position = code.enterLoop(0, lines.length);
  const Values start{code.load(lines.inputs[0], lines.at(position)),
                     lines.labelOf(position, position)};
  const Values bounds{op.index(0), code.sizesOf(values)[lines.axis], op.index(1)};
  auto loop = scf::ForOp::create(op, bounds[0], bounds[1], bounds[2], start);
  op.setInsertionPointToStart(loop.getBody());
  const Values at = lines.at(loop.getInductionVar());
  const Value value = loop.getRegionIterArg(0);
  const Value label = loop.getRegionIterArg(1);
  const Value held = code.load(values, at);
  const Value heldLabel = code.load(labels, at);
  const Value wins = TRY(code.runRegion({value, held}, 1))[0];
  const Value loses = TRY(code.runRegion({held, value}, 1))[0];
  const Value winsTie = arith::OrIOp::create(op, wins, code.compare(slt, label, heldLabel));
  const Value labelWins = lines.select(code.compare(eq, wins, loses), winsTie, wins);
  code.store(lines.select(wins, value, held), values, at);
  code.store(lines.select(labelWins, label, heldLabel), labels, at);
  scf::YieldOp::create(
      op, Values{lines.select(wins, held, value), lines.select(labelWins, heldLabel, label)});
  return code.results();
}

Lowered argCompare(IreeOp &op) {
  Lines lines = TRY(Lines::enter(op, true));
  BufferLoops &code = lines.code;
  const Value position = code.enterLoop(0, lines.length);
  const Value value = code.load(lines.inputs[0], lines.at(position));
  op.enterIf(TRY(code.runRegion({value, code.load(lines.outputs[0], lines.line)}, 1))[0]);
  const Value number = op["base"] ? arith::AddIOp::create(op, position, op["base"]) : position;
  code.store(value, lines.outputs[0], lines.line);
  code.store(lines.labelOf(position, number), lines.outputs[1], lines.line);
  return code.results();
}

} // namespace

const Patterns &linalgExtPatterns() {
  static const Patterns patterns{
      {"iree_linalg_ext.yield"},
      {"iree_linalg_ext.map_store iree_linalg_ext.map_scatter", mapStore},
      {"iree_linalg_ext.map_load iree_linalg_ext.map_gather", mapLoad},
      {"iree_linalg_ext.gather", gather},
      {"iree_linalg_ext.scatter", scatter},
      {"iree_linalg_ext.scan", scan},
      {"iree_linalg_ext.sort", sort},
      {"iree_linalg_ext.topk", topK},
      {"iree_linalg_ext.arg_compare", argCompare},
      {"iree_linalg_ext.im2col", lowerIm2col},
      {"iree_linalg_ext.attention iree_linalg_ext.online_attention", lowerAttention},
  };
  return patterns;
}

} // namespace irscope::iree
