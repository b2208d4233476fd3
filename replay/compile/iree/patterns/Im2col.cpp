#include "replay/compile/iree/patterns/Im2col.h"

#include "replay/compile/iree/patterns/BufferLoops.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace irscope::iree {
namespace {

using enum arith::CmpIPredicate;

tl::unexpected<Error> misfit() {
  return fail(ErrorKind::Unsupported, "its attributes do not fit its operands");
}

/// The output's dimensions are, in a canonical order, batches, rows (M) and columns (K). A row is
/// the place of a window, and a column a place within it and a channel.
class Im2col {
public:
  explicit Im2col(IreeOp &op)
      : op_(op), code_(op), input_(code_.input(op["input"])), output_(code_.output(op["output"])),
        batchAxes_(op.numbers("batch_pos")), windowAxes_(op.numbers("m_pos")),
        strides_(op.numbers("strides")), dilations_(op.numbers("dilations")) {}

  Lowered lower() {
    if (strides_.size() != windowAxes_.size() || dilations_.size() != windowAxes_.size())
      return misfit();
    const Values kernel = TRY(values("kernel_size", windowAxes_.size()));
    const Values sizes = code_.sizesOf(output_);
    const Values at = code_.enterParallel(sizes);
    const Values canonical = TRY(permuted(at, "output_perm"));
    Values place =
        TRY(placeOf(TRY(op_.attribute("static_m_offset") ? olderCoordinates(canonical, kernel)
                                                         : coordinates(canonical))));
    const Values low = TRY(values("output_pad_low", at.size()));
    const Values high = TRY(values("output_pad_high", at.size()));
    const Values shifts = TRY(values("input_pad_low", place.size()));
    op_.attribute("static_input_pad_high");
    if (const Value padding = op_["padding"]) {
      code_.store(padding, output_, at);
      for (size_t axis = 0; axis < at.size(); ++axis) {
        op_.enterIf(code_.compare(sge, at[axis], low[axis]));
        op_.enterIf(code_.compare(slt, at[axis], subtract(sizes[axis], high[axis])));
      }
      for (size_t axis = 0; const Value size : code_.sizesOf(input_)) {
        place[axis] = subtract(place[axis], shifts[axis]);
        op_.enterIf(code_.compare(ult, place[axis++], size));
      }
    }
    code_.store(code_.load(input_, place), output_, at);
    return code_.results();
  }

private:
  Value add(Value left, Value right) { return arith::AddIOp::create(op_, left, right); }
  Value subtract(Value left, Value right) { return arith::SubIOp::create(op_, left, right); }
  Value times(Value left, int64_t right) {
    return arith::MulIOp::create(op_, left, op_.index(right));
  }

  /// At least `count`, of which those that are missing are 0.
  Lowered values(llvm::StringRef name, size_t count = 0) {
    Values items;
    for (const mlir::OpFoldResult item : TRY(op_.mixed(name)))
      items.push_back(op_.valueOf(item));
    items.resize(std::max(count, items.size()), op_.index(0));
    return items;
  }

  /// Undoes the permutation `name`, if there is one.
  Lowered permuted(const Values &items, llvm::StringRef name) {
    const Numbers order = op_.numbers(name);
    if (order.empty())
      return items;
    if (!std::ranges::is_permutation(order, llvm::to_vector(llvm::seq<int64_t>(std::ssize(items)))))
      return misfit();
    return mlir::applyPermutation(items, mlir::invertPermutationVector(order));
  }

  void appendDigits(Value number, const Values &radixes, Values &digits) {
    const size_t first = digits.size();
    for (size_t i = radixes.size(); i-- > 1;) {
      digits.insert(digits.begin() + first, arith::RemUIOp::create(op_, number, radixes[i]));
      number = arith::DivUIOp::create(op_, number, radixes[i]);
    }
    digits.insert(digits.begin() + first, number);
  }

  /// One for each batch dimension and each of a window's place, then those within the window.
  Lowered coordinates(const Values &at) {
    const Values offsets = TRY(values("offsets", at.size()));
    const auto lists = op_.attribute<mlir::ArrayAttr>("static_output_sizes");
    if (!lists || lists.size() != at.size())
      return misfit();
    const Values dynamic = op_.all("output_sizes");
    const Value *next = dynamic.begin();
    Values digits;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      Values radixes;
      for (const int64_t radix : IreeOp::numbersIn(lists[axis])) {
        if (mlir::ShapedType::isDynamic(radix) && next == dynamic.end())
          return misfit();
        radixes.push_back(mlir::ShapedType::isDynamic(radix) ? *next++ : op_.index(radix));
      }
      appendDigits(add(at[axis], offsets[axis]), radixes, digits);
    }
    return digits;
  }

  /// Until IREE 3.11, `m_offset = [...] * [...]` gives a row's number, whose radixes follow from
  /// the input; and `k_offset` a column's.
  Lowered olderCoordinates(const Values &at, const Values &kernel) {
    if (!llvm::is_sorted(op_.numbers("input_k_perm")))
      return fail(ErrorKind::Unsupported, "irscope does not know this older form's input_k_perm");
    const Values sizes = code_.sizesOf(input_);
    const Value one = op_.index(1);
    Values places(windowAxes_.size(), one);
    Values columns;
    for (const auto [axis, size] : llvm::enumerate(sizes)) {
      const size_t i = llvm::find(windowAxes_, axis) - windowAxes_.begin();
      if (!llvm::is_contained(batchAxes_, axis))
        columns.push_back(i < places.size() ? kernel[i] : size);
      if (i == places.size())
        continue;
      const Value reach = times(subtract(kernel[i], one), dilations_[i]);
      const Value room = subtract(subtract(size, one), reach);
      places[i] = add(arith::DivUIOp::create(op_, room, op_.index(strides_[i])), one);
    }

    size_t axis = std::min(batchAxes_.size(), at.size());
    Values digits(at.begin(), at.begin() + axis);
    for (const auto &[letter, radixes] : {std::pair('m', places), std::pair('k', columns)}) {
      const Values offsets = TRY(values(letter + std::string("_offset")));
      const Values steps = TRY(values(letter + std::string("_strides")));
      if (steps.size() != offsets.size() || axis + steps.size() > at.size())
        return misfit();
      Value number = op_.index(0);
      for (const auto [offset, step] : llvm::zip(offsets, steps))
        number = add(number, arith::MulIOp::create(op_, add(at[axis++], offset), step));
      appendDigits(number, radixes, digits);
    }
    return digits;
  }

  /// The indexes in the padded input.
  Lowered placeOf(const Values &digits) {
    const size_t rank = rankOf(input_);
    const size_t outer = batchAxes_.size() + windowAxes_.size();
    const auto isOutside = [&](size_t axis) { return axis >= rank; };
    if (digits.size() != rank + windowAxes_.size() || outer > rank ||
        llvm::any_of(batchAxes_, isOutside) || llvm::any_of(windowAxes_, isOutside))
      return misfit();
    const Values within = TRY(permuted({digits.begin() + outer, digits.end()}, "input_k_perm"));
    Values place(rank);
    for (const auto [axis, digit] : llvm::zip(batchAxes_, digits))
      place[axis] = digit;
    for (size_t axis = 0, next = 0; axis < rank && next < within.size(); ++axis)
      if (!place[axis])
        place[axis] = within[next++];
    if (llvm::is_contained(place, Value()))
      return misfit();
    if (!llvm::is_sorted(windowAxes_) || !llvm::is_sorted(op_.numbers("k_pos")))
      return fail(ErrorKind::Unsupported, "irscope knows it only with m_pos and k_pos in order");
    for (const auto [i, axis] : llvm::enumerate(windowAxes_)) {
      const Value window = times(digits[batchAxes_.size() + i], strides_[i]);
      place[axis] = add(window, times(place[axis], dilations_[i]));
    }
    return place;
  }

  IreeOp &op_;
  BufferLoops code_;
  Value input_;
  Value output_;
  Numbers batchAxes_;
  Numbers windowAxes_;
  Numbers strides_;
  Numbers dilations_;
};

} // namespace

Lowered lowerIm2col(IreeOp &op) {
  return Im2col(op).lower();
}

} // namespace irscope::iree
