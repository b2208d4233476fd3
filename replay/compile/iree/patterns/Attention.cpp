#include "replay/compile/iree/patterns/Attention.h"

#include "replay/compile/iree/patterns/BufferLoops.h"

#include <map>
#include <numbers>

namespace irscope::iree {
namespace {

using Loops = llvm::SmallVector<unsigned>;

/// A tensor or a scalar, and the loop that each of its dimensions follows.
struct Indexed {
  Value value;
  Loops loops;

  bool follows(unsigned loop) const { return llvm::is_contained(loops, loop); }
};

/// Gives a result from the elements of the inputs and then of the output, all as f32.
using Formula = llvm::function_ref<Result<Value>(const Values &)>;

class Attention {
public:
  explicit Attention(IreeOp &op) : op_(op), code_(op) {}

  Lowered lower() {
    Values operands = op_.all("ins");
    const size_t inputs = operands.size();
    if (inputs != 4 && inputs != 5)
      return IreeOp::unknownForm();
    for (const char *group : {"outs", "highest", "total"})
      operands.append(op_.all(group));
    masked_ = inputs == 5;
    TRY(readMaps(operands));
    const auto options = op_.attribute<mlir::DictionaryAttr>("decomposition_config");
    inBase2_ = !options || options.get("use_exp2") != op_.getBoolAttr(false);

    const Indexed scores = TRY(score());
    const Indexed &output = operands_[inputs];
    if (op_["total"]) {
      const auto state = TRY(update(scores, {output, operands_.end()[-2], operands_.back()}));
      return Values{state[0].value, state[1].value, state[2].value};
    }
    Loops rows = scores.loops;
    llvm::erase_if(rows, [&](unsigned loop) { return !output.follows(loop); });
    const auto state =
        TRY(update(scores, {filled(output.loops, 0),
                            filled(rows, std::numeric_limits<float>::lowest()), filled(rows, 0)}));
    return Values{TRY(generic({state[0], state[2]}, output, [&](const Values &x) {
                    return binary<arith::DivFOp>(x[0], x[1]);
                  })).value};
  }

private:
  Result<void> readMaps(const Values &operands) {
    const auto maps = op_.attribute<mlir::ArrayAttr>("indexing_maps");
    const auto misfit = fail(ErrorKind::Unsupported, "its indexing maps do not fit its operands");
    if (!maps || maps.size() != operands.size())
      return misfit;
    for (const auto [operand, attribute] : llvm::zip(operands, maps)) {
      const auto map = dyn_cast<mlir::AffineMapAttr>(attribute);
      if (!map || !map.getValue().isProjectedPermutation())
        return misfit;
      Indexed &indexed = operands_.emplace_back(operand);
      for (const unsigned axis : llvm::seq(map.getValue().getNumResults()))
        indexed.loops.push_back(map.getValue().getDimPosition(axis));
      const auto tensor = dyn_cast<mlir::RankedTensorType>(operand.getType());
      const mlir::Type element = tensor ? tensor.getElementType() : operand.getType();
      const bool isMask = masked_ && operands_.size() == 5;
      if (std::ssize(indexed.loops) != (tensor ? tensor.getRank() : 0) ||
          !(element.isF32() || element.isF16() || element.isBF16() ||
            (isMask && element.isInteger())))
        return fail(ErrorKind::Unsupported,
                    "irscope knows it only on tensors of f16, bf16 and f32");
      if (tensor)
        for (const auto [loop, size] : llvm::zip(indexed.loops, code_.sizesOf(operand)))
          sizes_.try_emplace(loop, mlir::getAsOpFoldResult(size));
    }
    return {};
  }

  Value constant(float number) {
    return arith::ConstantOp::create(op_, op_.getF32FloatAttr(number));
  }

  template <typename Op> Value binary(Value left, Value right) {
    return Op::create(op_, left, right);
  }

  Value multiplyAdd(Value left, Value right, Value sum) {
    return binary<arith::AddFOp>(binary<arith::MulFOp>(left, right), sum);
  }

  Value inBase(Value score) {
    return inBase2_ ? binary<arith::MulFOp>(score, constant(std::numbers::log2e_v<float>)) : score;
  }

  Value power(Value score, Value highest) {
    const Value exponent = binary<arith::SubFOp>(score, highest);
    return inBase2_ ? Value(math::Exp2Op::create(op_, exponent))
                    : math::ExpOp::create(op_, exponent);
  }

  /// An integer is a mask: what it adds to a score.
  Value widened(Value value) {
    const mlir::Type type = value.getType();
    if (!type.isInteger())
      return type.isF32() ? value : arith::ExtFOp::create(op_, op_.getF32Type(), value);
    const Value keeps =
        type.isInteger(1) ? value : arith::TruncIOp::create(op_, op_.getI1Type(), value);
    const Values choices{constant(0), constant(-std::numeric_limits<float>::infinity())};
    return arith::SelectOp::create(op_, keeps, choices[0], choices[1]);
  }

  Value narrowed(Value value, mlir::Type type) {
    return type.isF32() ? value : arith::TruncFOp::create(op_, type, value);
  }

  Indexed filled(const Loops &loops, float number) {
    const Value empty = tensor::EmptyOp::create(
        op_, llvm::map_to_vector(loops, [&](unsigned loop) { return sizes_.at(loop); }),
        op_.getF32Type());
    return {linalg::FillOp::create(op_, constant(number), empty).getResult(0), loops};
  }

  /// The loops that `output` does not follow are reductions.
  Result<Indexed> generic(llvm::SmallVector<Indexed> operands, Indexed output, Formula formula) {
    const Values inputs = llvm::map_to_vector(operands, std::mem_fn(&Indexed::value));
    Loops loops = output.loops;
    for (const Indexed &input : operands)
      for (const unsigned loop : input.loops)
        if (!llvm::is_contained(loops, loop))
          loops.push_back(loop);
    operands.push_back(output);
    const auto maps = llvm::map_to_vector(operands, [&](const Indexed &operand) {
      const Loops places = llvm::map_to_vector(operand.loops, [&](unsigned loop) {
        return static_cast<unsigned>(llvm::find(loops, loop) - loops.begin());
      });
      return mlir::AffineMap::getMultiDimMapWithTargets(loops.size(), places, op_.getContext());
    });
    const auto iterators = llvm::map_to_vector(loops, [&](unsigned loop) {
      using enum mlir::utils::IteratorType;
      return output.follows(loop) ? parallel : reduction;
    });
    auto made = linalg::GenericOp::create(op_, output.value.getType(), inputs, output.value, maps,
                                          iterators, [](auto &&...) {});
    const mlir::OpBuilder::InsertionGuard guard(op_);
    op_.setInsertionPointToStart(made.getBody());
    Values elements;
    for (const Value element : made.getBody()->getArguments())
      elements.push_back(widened(element));
    linalg::YieldOp::create(
        op_, narrowed(TRY(formula(elements)), shapeOf(output.value).getElementType()));
    output.value = made.getResult(0);
    return output;
  }

  Result<Indexed> score() {
    const Indexed &query = operands_[0];
    const Indexed &key = operands_[1];
    Loops loops;
    for (const auto &[loop, size] : sizes_)
      if (query.follows(loop) != key.follows(loop) ||
          (query.follows(loop) && operands_[masked_ ? 5 : 4].follows(loop)))
        loops.push_back(loop);
    const Indexed products = TRY(generic({query, key}, filled(loops, 0), [&](const Values &x) {
      return multiplyAdd(x[0], x[1], x[2]);
    }));
    return generic({operands_.begin() + 3, operands_.begin() + (masked_ ? 5 : 4)}, products,
                   [&](const Values &x) -> Result<Value> {
                     const Value scaled = binary<arith::MulFOp>(x.back(), inBase(x[0]));
                     const Value adjusted = TRY(code_.runRegion(scaled, 1))[0];
                     return masked_ ? binary<arith::AddFOp>(adjusted, inBase(x[1])) : adjusted;
                   });
  }

  /// The state is the weighted sum of the values so far, the highest score, and the sum of weights.
  Result<std::array<Indexed, 3>> update(const Indexed &scores, std::array<Indexed, 3> state) {
    auto &[weighted, before, total] = state;
    const Indexed highest = TRY(generic(
        {scores}, before, [&](const Values &x) { return binary<arith::MaximumFOp>(x[0], x[1]); }));
    for (Indexed *sum : {&weighted, &total})
      *sum = TRY(generic({before, highest}, *sum, [&](const Values &x) {
        return binary<arith::MulFOp>(power(x[0], x[1]), x[2]);
      }));
    const Indexed weights =
        TRY(generic({highest}, scores, [&](const Values &x) { return power(x[1], x[0]); }));
    total = TRY(generic({weights}, total,
                        [&](const Values &x) { return binary<arith::AddFOp>(x[0], x[1]); }));
    const mlir::Type type = mlir::getElementTypeOrSelf(operands_[2].value);
    weighted = TRY(generic({weights, operands_[2]}, weighted, [&](const Values &x) {
      return multiplyAdd(widened(narrowed(x[0], type)), x[1], x[2]);
    }));
    before = highest;
    return state;
  }

  IreeOp &op_;
  BufferLoops code_;
  /// The query, the key, the value, the scale, any mask, and the outputs.
  llvm::SmallVector<Indexed> operands_;
  std::map<unsigned, mlir::OpFoldResult> sizes_;
  bool masked_ = false;
  bool inBase2_ = true;
};

} // namespace

Lowered lowerAttention(IreeOp &op) {
  return Attention(op).lower();
}

} // namespace irscope::iree
