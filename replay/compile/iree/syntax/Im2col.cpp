#include "replay/compile/iree/syntax/Im2col.h"

#include "replay/compile/iree/syntax/BufferCode.h"

#include <algorithm>
#include <numeric>

namespace irscope::iree {
namespace {

using Axes = std::vector<size_t>;

tl::unexpected<Error> misfit() {
  return fail(ErrorKind::Unsupported, "its attributes do not fit its operands");
}

/// The items of the list that `tokens` start with.
std::vector<Tokens> itemsOf(Tokens tokens) {
  if (tokens.size() < 2 || !tokens[0].is("[") || tokens[1].is("]"))
    return {};
  return splitAtCommas(tokens.subspan(1, findOutsideBrackets(tokens.subspan(1), "]")));
}

/// The output's dimensions are, in a canonical order, batches, rows (M) and columns (K). A row is
/// the place of a window, and a column a place within it and a channel.
class Im2col {
public:
  Im2col(Match &match, const Operand &input, const Operand &output)
      : attributes_(match["attributes"]), code_(match), input_(code_.input(input)),
        output_(code_.output(output)), batchAxes_(axes("batch_pos")), windowAxes_(axes("m_pos")) {}

  Result<std::string> write() {
    const Values sizes = code_.sizesOf(output_);
    const Values at = code_.enterParallel(sizes);
    const Values canonical = TRY(permuted(at, "output_perm"));
    Values place = TRY(placeOf(
        TRY(after("m_offset").empty() ? coordinates(canonical) : olderCoordinates(canonical))));
    if (const Values padding = valuesIn(after("pad_value", 1)); !padding.empty()) {
      code_.store(padding.front(), output_, at);
      const Values low = values("output_pad_low", at.size());
      const Values high = values("output_pad_high", at.size());
      for (size_t axis = 0; axis < at.size(); ++axis) {
        code_.enterIf(code_.arith("cmpi sge,", at[axis], low[axis]));
        code_.enterIf(
            code_.arith("cmpi slt,", at[axis], code_.arith("subi", sizes[axis], high[axis])));
      }
      const Values shifts = values("input_pad_low", place.size());
      for (size_t axis = 0; const std::string &size : code_.sizesOf(input_)) {
        place[axis] = code_.arith("subi", place[axis], shifts[axis]);
        code_.enterIf(code_.arith("cmpi ult,", place[axis++], size));
      }
    }
    code_.store(code_.load(input_, place), output_, at);
    return code_.finish();
  }

private:
  /// What follows `key =`.
  Tokens after(std::string_view key, size_t skipped = 2) const {
    return attributes_.subspan(
        std::min(findOutsideBrackets(attributes_, key) + skipped, attributes_.size()));
  }

  Axes axes(std::string_view key) const {
    Axes numbers;
    for (const Tokens item : itemsOf(after(key)))
      numbers.push_back(item.empty() ? SIZE_MAX : numberOf(item[0]).value_or(-1));
    return numbers;
  }

  Values valuesOf(Tokens list) {
    Values names;
    for (const Tokens item : itemsOf(list))
      names.push_back(valuesIn(item).empty()
                          ? code_.value(fmt::format("arith.constant {} : index", spell(item)))
                          : spell(item));
    return names;
  }

  /// Those that are missing are 0.
  Values values(std::string_view key, size_t count) {
    Values names = valuesOf(after(key));
    names.resize(count, code_.index(0));
    return names;
  }

  /// Undoes the permutation `key`, if there is one.
  Result<Values> permuted(const Values &items, std::string_view key) const {
    const Axes order = axes(key);
    if (order.empty())
      return items;
    Axes identity(items.size());
    std::iota(identity.begin(), identity.end(), 0);
    if (!std::ranges::is_permutation(order, identity))
      return misfit();
    Values result(items.size());
    for (size_t i = 0; i < items.size(); ++i)
      result[order[i]] = items[i];
    return result;
  }

  void appendDigits(std::string number, const Values &radixes, Values &digits) {
    const size_t first = digits.size();
    for (size_t i = radixes.size(); i-- > 1;) {
      digits.insert(digits.begin() + first, code_.arith("remui", number, radixes[i]));
      number = code_.arith("divui", number, radixes[i]);
    }
    digits.insert(digits.begin() + first, number);
  }

  /// One for each batch dimension and each of a window's place, then those within the window.
  Result<Values> coordinates(const Values &at) {
    const Values offsets = values("offsets", at.size());
    const std::vector<Tokens> radixes = itemsOf(after("output_sizes"));
    if (radixes.size() != at.size())
      return misfit();
    Values digits;
    for (size_t axis = 0; axis < at.size(); ++axis)
      appendDigits(code_.arith("addi", at[axis], offsets[axis]), valuesOf(radixes[axis]), digits);
    return digits;
  }

  /// Until IREE 3.11, `m_offset = [...] * [...]` gives a row's number, whose radixes follow from
  /// the input; and `k_offset` a column's.
  Result<Values> olderCoordinates(const Values &at) {
    if (!std::ranges::is_sorted(axes("input_k_perm")))
      return fail(ErrorKind::Unsupported, "irscope does not know this older form's input_k_perm");
    const Values sizes = code_.sizesOf(input_);
    const Values kernel = values("kernel_size", windowAxes_.size());
    const Values strides = values("strides", windowAxes_.size());
    const Values dilations = values("dilations", windowAxes_.size());
    const std::string one = code_.index(1);
    Values places(windowAxes_.size());
    Values columns;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const size_t i = std::ranges::find(windowAxes_, axis) - windowAxes_.begin();
      if (std::ranges::count(batchAxes_, axis) == 0)
        columns.push_back(i < kernel.size() ? kernel[i] : sizes[axis]);
      if (i == kernel.size())
        continue;
      const std::string reach =
          code_.arith("muli", code_.arith("subi", kernel[i], one), dilations[i]);
      const std::string room = code_.arith("subi", code_.arith("subi", sizes[axis], one), reach);
      places[i] = code_.arith("addi", code_.arith("divui", room, strides[i]), one);
    }

    size_t axis = std::min(batchAxes_.size(), at.size());
    Values digits(at.begin(), at.begin() + axis);
    for (const auto &[key, radixes] :
         {std::pair("m_offset", places), std::pair("k_offset", columns)}) {
      const Tokens list = after(key);
      const Values offsets = valuesOf(list);
      const Values steps =
          valuesOf(list.subspan(std::min(findOutsideBrackets(list, "*") + 1, list.size())));
      if (steps.size() != offsets.size() || axis + steps.size() > at.size())
        return misfit();
      std::string number = code_.index(0);
      for (size_t i = 0; i < steps.size(); ++i)
        number =
            code_.arith("addi", number,
                        code_.arith("muli", code_.arith("addi", at[axis++], offsets[i]), steps[i]));
      appendDigits(number, radixes, digits);
    }
    return digits;
  }

  /// The indexes in the padded input.
  Result<Values> placeOf(const Values &digits) {
    const size_t rank = input_.rank();
    const size_t outer = batchAxes_.size() + windowAxes_.size();
    const auto isOutside = [&](size_t axis) { return axis >= rank; };
    if (digits.size() != rank + windowAxes_.size() || outer > rank ||
        std::ranges::any_of(batchAxes_, isOutside) || std::ranges::any_of(windowAxes_, isOutside))
      return misfit();
    const Values within = TRY(permuted({digits.begin() + outer, digits.end()}, "input_k_perm"));
    Values place(rank);
    for (size_t i = 0; i < batchAxes_.size(); ++i)
      place[batchAxes_[i]] = digits[i];
    for (size_t axis = 0, next = 0; axis < rank && next < within.size(); ++axis)
      if (place[axis].empty())
        place[axis] = within[next++];
    if (!std::ranges::is_sorted(windowAxes_) || !std::ranges::is_sorted(axes("k_pos")))
      return fail(ErrorKind::Unsupported, "irscope knows it only with m_pos and k_pos in order");
    const Values strides = values("strides", windowAxes_.size());
    const Values dilations = values("dilations", windowAxes_.size());
    for (size_t i = 0; i < windowAxes_.size(); ++i) {
      std::string &index = place[windowAxes_[i]];
      index = code_.arith("addi", code_.arith("muli", digits[batchAxes_.size() + i], strides[i]),
                          code_.arith("muli", index, dilations[i]));
    }
    return place;
  }

  Tokens attributes_;
  BufferCode code_;
  Operand input_;
  Operand output_;
  Axes batchAxes_;
  Axes windowAxes_;
};

} // namespace

Result<std::string> rewriteIm2col(Match &match) {
  const Operand input = TRY(operandsIn(match["ins"], 1, 1))[0];
  const Operand output = TRY(operandsIn(match["outs"], 1, 1))[0];
  return Im2col(match, input, output).write();
}

} // namespace irscope::iree
