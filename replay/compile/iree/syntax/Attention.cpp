#include "replay/compile/iree/syntax/Attention.h"

#include "replay/compile/iree/syntax/BufferCode.h"

#include <algorithm>
#include <array>

namespace irscope::iree {
namespace {

/// A tensor, and the loop that each of its dimensions follows.
struct Indexed : Operand {
  std::vector<std::string> loops;

  bool follows(const std::string &loop) const { return std::ranges::count(loops, loop) != 0; }
};

/// Gives a result from the elements of the inputs and then of the output, all as f32.
using Formula = std::function<Result<std::string>(const Values &)>;

class Attention {
public:
  explicit Attention(Match &match) : match_(match), code_(match) {}

  Result<std::string> write() {
    const std::vector<Operand> inputs = TRY(operandsIn(match_["ins"], 4, 5));
    const std::vector<Operand> outputs = TRY(operandsIn(match_["outs"], 1, 3));
    TRY(readMaps(inputs, outputs));
    const Tokens option = from("use_exp2");
    inBase2_ = option.size() < 3 || !option[2].is("false");
    const Indexed scores = TRY(score(inputs.size() == 5));
    const Indexed &output = operands_[inputs.size()];
    if (outputs.size() == 3) {
      const auto state = TRY(update(scores, {output, operands_.end()[-2], operands_.back()}));
      return code_.finish({state.begin(), state.end()});
    }
    std::vector<std::string> rows = scores.loops;
    std::erase_if(rows, [&](const std::string &loop) { return !output.follows(loop); });
    const auto state = TRY(update(scores, {filled(output.loops, "0.0"),
                                           filled(rows, "-3.40282347e+38"), filled(rows, "0.0")}));
    return code_.finish({TRY(generic({state[0], state[2]}, output, [&](const Values &x) {
      return binary("arith.divf", x[0], x[1]);
    }))});
  }

private:
  Tokens from(std::string_view word) const {
    const Tokens all = match_["attributes"];
    return {std::ranges::find(all, word, &Token::text), all.end()};
  }

  Result<void> readMaps(std::vector<Operand> operands, const std::vector<Operand> &outputs) {
    operands.insert(operands.end(), outputs.begin(), outputs.end());
    const Match list = TRY(match_.part("indexing_maps = [%maps] %rest", from("indexing_maps")));
    const std::vector<Tokens> maps = splitAtCommas(list["maps"]);
    if (maps.size() != operands.size() || outputs.size() == 2)
      return fail(ErrorKind::Unsupported, "its indexing maps do not fit its operands");
    for (const Operand &operand : operands) {
      const Match map = TRY(match_.part("affine_map<(%all) -> (%used)>", maps[operands_.size()]));
      Indexed &indexed = operands_.emplace_back(Indexed{operand});
      for (const Token &token : map["used"])
        if (!token.is(","))
          indexed.loops.emplace_back(token.text);
      const Shape shape = operand.shape();
      const bool isMask = operands_.size() == 5 && operands.size() - outputs.size() == 5;
      if (indexed.loops.size() != shape.sizes.size() || operand.type.starts_with("memref") ||
          !(shape.element == "f32" || shape.element.ends_with("f16") ||
            (isMask && shape.element.starts_with('i'))))
        return fail(ErrorKind::Unsupported,
                    "irscope knows it only on tensors of f16, bf16 and f32");
      const Values sizes = code_.sizesOf(operand);
      for (size_t axis = 0; axis < sizes.size(); ++axis)
        sizes_.try_emplace(indexed.loops[axis], shape.sizes[axis], sizes[axis]);
    }
    return {};
  }

  std::string constant(std::string_view number) {
    return code_.value(fmt::format("arith.constant {} : f32", number));
  }

  std::string binary(std::string_view name, const std::string &left, const std::string &right) {
    return code_.value(fmt::format("{} {}, {} : f32", name, left, right));
  }

  std::string inBase(const std::string &score) {
    return inBase2_ ? binary("arith.mulf", score, constant("1.44269504")) : score;
  }

  std::string power(const std::string &score, const std::string &highest) {
    return code_.value(fmt::format("math.{} {} : f32", inBase2_ ? "exp2" : "exp",
                                   binary("arith.subf", score, highest)));
  }

  /// An integer is a mask: what it adds to a score.
  std::string widened(const std::string &value, const std::string &type) {
    if (!type.starts_with('i'))
      return type == "f32" ? value
                           : code_.value(fmt::format("arith.extf {} : {} to f32", value, type));
    const std::string keeps =
        type == "i1" ? value : code_.value(fmt::format("arith.trunci {} : {} to i1", value, type));
    return code_.select(keeps, constant("0.0"), constant("0xFF800000"), "f32");
  }

  std::string narrowed(const std::string &value, const std::string &type) {
    return type == "f32" ? value
                         : code_.value(fmt::format("arith.truncf {} : f32 to {}", value, type));
  }

  Indexed filled(const std::vector<std::string> &loops, std::string_view number) {
    Shape shape{.element = "f32"};
    Values dynamic;
    for (const std::string &loop : loops)
      if (shape.sizes.emplace_back(sizes_.at(loop).first) == "?")
        dynamic.push_back(sizes_.at(loop).second);
    const std::string type = shape.spell("tensor");
    const std::string empty =
        code_.value(fmt::format("tensor.empty({}) : {}", commaSeparated(dynamic), type));
    return {{code_.value(fmt::format("linalg.fill ins({} : f32) outs({} : {}) -> {}",
                                     constant(number), empty, type, type)),
             type},
            loops};
  }

  /// The loops that `output` does not follow are reductions.
  Result<Indexed> generic(std::vector<Indexed> operands, Indexed output, const Formula &formula) {
    Values names, types, maps, arguments, elements, iterators;
    std::vector<std::string> loops = output.loops;
    for (const Indexed &input : operands) {
      names.push_back(input.name);
      types.push_back(input.type);
      for (const std::string &loop : input.loops)
        if (std::ranges::count(loops, loop) == 0)
          loops.push_back(loop);
    }
    for (const std::string &loop : loops)
      iterators.emplace_back(output.follows(loop) ? "\"parallel\"" : "\"reduction\"");
    operands.push_back(output);
    for (const Indexed &operand : operands) {
      maps.push_back(fmt::format("affine_map<({}) -> ({})>", commaSeparated(loops),
                                 commaSeparated(operand.loops)));
      arguments.push_back(elements.emplace_back(match_.freshName()) + ": " +
                          operand.shape().element);
    }
    output.name = code_.value(
        fmt::format("linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} ins({} : {}) "
                    "outs({} : {}) {{\n^bb0({}):",
                    commaSeparated(maps), commaSeparated(iterators), commaSeparated(names),
                    commaSeparated(types), output.name, output.type, commaSeparated(arguments)));
    for (size_t i = 0; i < operands.size(); ++i)
      elements[i] = widened(elements[i], operands[i].shape().element);
    const std::string element = output.shape().element;
    code_.add(fmt::format("linalg.yield {} : {}\n}} -> {}",
                          narrowed(TRY(formula(elements)), element), element, output.type));
    return output;
  }

  Result<Indexed> score(bool masked) {
    const Indexed &query = operands_[0];
    const Indexed &key = operands_[1];
    std::vector<std::string> loops;
    for (const auto &[loop, size] : sizes_)
      if (query.follows(loop) != key.follows(loop) ||
          (query.follows(loop) && operands_[masked ? 5 : 4].follows(loop)))
        loops.push_back(loop);
    const Indexed products = TRY(generic({query, key}, filled(loops, "0.0"), [&](const Values &x) {
      return binary("arith.addf", binary("arith.mulf", x[0], x[1]), x[2]);
    }));
    return generic({operands_.begin() + 3, operands_.begin() + (masked ? 5 : 4)}, products,
                   [&](const Values &x) -> Result<std::string> {
                     const std::string scaled = binary("arith.mulf", x.back(), inBase(x[0]));
                     const std::string adjusted = TRY(code_.runRegion({scaled}, {"f32"}))[0];
                     return masked ? binary("arith.addf", adjusted, inBase(x[1])) : adjusted;
                   });
  }

  /// The state is the weighted sum of the values so far, the highest score, and the sum of weights.
  Result<std::array<Indexed, 3>> update(const Indexed &scores, std::array<Indexed, 3> state) {
    auto &[weighted, before, total] = state;
    const Indexed highest = TRY(generic(
        {scores}, before, [&](const Values &x) { return binary("arith.maximumf", x[0], x[1]); }));
    for (Indexed *sum : {&weighted, &total})
      *sum = TRY(generic({before, highest}, *sum, [&](const Values &x) {
        return binary("arith.mulf", power(x[0], x[1]), x[2]);
      }));
    const Indexed weights =
        TRY(generic({highest}, scores, [&](const Values &x) { return power(x[1], x[0]); }));
    total = TRY(generic({weights}, total,
                        [&](const Values &x) { return binary("arith.addf", x[0], x[1]); }));
    const std::string type = operands_[2].shape().element;
    weighted = TRY(generic({weights, operands_[2]}, weighted, [&](const Values &x) {
      const std::string weight = widened(narrowed(x[0], type), type);
      return binary("arith.addf", binary("arith.mulf", weight, x[1]), x[2]);
    }));
    before = highest;
    return state;
  }

  Match &match_;
  BufferCode code_;
  /// The query, the key, the value, the scale, any mask, and the outputs.
  std::vector<Indexed> operands_;
  /// Each loop's size, as in a type and as a value.
  std::map<std::string, std::pair<std::string, std::string>> sizes_;
  bool inBase2_ = true;
};

} // namespace

Result<std::string> rewriteAttention(Match &match) {
  return Attention(match).write();
}

} // namespace irscope::iree
