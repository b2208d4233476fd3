#include "replay/compile/iree/syntax/InnerTiled.h"

#include "replay/compile/iree/syntax/StandIns.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

namespace irscope::iree {
namespace {

using Numbers = std::vector<int64_t>;

/// The most instructions that one operation is unrolled to.
constexpr int64_t maxInstructions = 4096;
/// Far beyond any tile, and far from overflow.
constexpr int64_t maxElements = int64_t{1} << 30;

/// One of the two factors, or the sum.
struct Operand {
  std::string value;
  std::string element;
  /// The loop of each outer dimension.
  Numbers loops;
  Numbers sizes;
  /// Inner dimension `i` is dimension `permutation[i]` of the tile.
  Numbers permutation;

  Numbers innerSizes() const { return {sizes.begin() + loops.size(), sizes.end()}; }
};

std::string list(const Numbers &numbers, std::string_view prefix = {}) {
  std::vector<std::string> items;
  for (const int64_t number : numbers)
    items.push_back(fmt::format("{}{}", prefix, number));
  return commaSeparated(items);
}

std::string typeOf(std::string_view kind, const Numbers &sizes, const std::string &element) {
  Shape shape{.element = element};
  for (const int64_t size : sizes)
    shape.sizes.push_back(std::to_string(size));
  return shape.spell(kind);
}

Numbers counting(size_t first, size_t end) {
  Numbers numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

int64_t productOf(const Numbers &numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), int64_t{1}, std::multiplies());
}

/// The number that `text` starts with, or -1.
int64_t leadingNumber(std::string_view text) {
  int64_t number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The items of `key = [...]`.
std::vector<Tokens> itemsOf(Tokens attributes, std::string_view key) {
  const auto found = std::ranges::find(attributes, key, &Token::text);
  if (attributes.end() - found < 4)
    return {};
  const Tokens rest(found + 3, attributes.end());
  return splitAtCommas(rest.first(findOutsideBrackets(rest, "]")));
}

tl::unexpected<Error> unknownForm() {
  return fail(ErrorKind::Unsupported, "its shapes are dynamic, or do not fit its intrinsic");
}

Result<Operand> readOperand(Match &match, size_t number, std::string_view value,
                            std::string_view type) {
  const Shape shape = Shape::read(spellUpstream(match[type]));
  Operand operand{.value = spell(match[value]), .element = shape.element};
  for (const std::string &size : shape.sizes) {
    const int64_t room = maxElements / productOf(operand.sizes);
    if (operand.sizes.emplace_back(leadingNumber(size)) < 1 || operand.sizes.back() > room)
      return unknownForm();
  }
  const std::vector<Tokens> maps = itemsOf(match["attributes"], "indexing_maps");
  if (maps.size() != 3)
    return unknownForm();
  const Match map = TRY(match.part("affine_map<(%loops) -> (%used)>", maps[number]));
  const std::vector<Tokens> loops = splitAtCommas(map["loops"]);
  for (const Tokens used : splitAtCommas(map["used"])) {
    const auto loop = std::ranges::find(loops, spell(used), spell);
    if (loop == loops.end())
      return unknownForm();
    operand.loops.push_back(loop - loops.begin());
  }
  if (operand.loops.size() >= operand.sizes.size())
    return unknownForm();

  const Numbers identity = counting(0, operand.innerSizes().size());
  const std::vector<Tokens> permutations = itemsOf(match["attributes"], "permutations");
  for (const Token &token : permutations.size() == 3 ? permutations[number] : Tokens()) {
    if (const auto position = numberOf(token))
      operand.permutation.push_back(*position);
  }
  if (operand.permutation.empty())
    operand.permutation = identity;
  if (!std::ranges::is_permutation(operand.permutation, identity))
    return unknownForm();
  return operand;
}

class Product {
public:
  Product(Match &match, std::array<Operand, 3> operands)
      : match_(match), operands_(std::move(operands)) {
    for (const Operand &operand : operands_) {
      for (size_t i = 0; i < operand.loops.size(); ++i) {
        loopSizes_.resize(std::max<size_t>(loopSizes_.size(), operand.loops[i] + 1), 1);
        loopSizes_[operand.loops[i]] = operand.sizes[i];
      }
    }
  }

  /// On vectors of the tiles of `mma.sync.m16n8k16`. IREE orders a tile's two dimensions as it does
  /// their loops, and states no permutation. Only the shape shows that, so the square tile must be
  /// one for which it makes no difference.
  Result<std::string> ofWholeVectors() {
    auto &[a, b, c] = operands_;
    const auto loopsWithout = [&](const Operand &other) {
      Numbers loops = operands_[0].loops;
      std::erase_if(loops, [&](int64_t loop) { return std::ranges::count(other.loops, loop); });
      return loops;
    };
    const Numbers rows = loopsWithout(b);
    const Numbers terms = loopsWithout(c);
    if (rows.empty() || terms.empty() || std::ranges::max(rows) > std::ranges::min(terms) ||
        !std::ranges::all_of(operands_, std::ranges::is_sorted, &Operand::permutation) ||
        a.innerSizes() != Numbers{16, 16} || c.innerSizes() != Numbers{16, 8})
      return unknownForm();
    if (b.innerSizes() == Numbers{8, 16})
      b.permutation = {1, 0};
    else if (b.innerSizes() != Numbers{16, 8})
      return unknownForm();
    std::vector<std::string> iterators;
    for (const int64_t loop : counting(0, loopSizes_.size()))
      iterators.emplace_back(std::ranges::count(c.loops, loop) ? "\"parallel\"" : "\"reduction\"");
    return finish(emit(R"(vector.contract {{indexing_maps = [{}], iterator_types = [{}, "parallel",
                          "parallel", "reduction"]}} {}, {}, {} : {}, {} into {})",
                       indexingMaps(true), commaSeparated(iterators), a.value, b.value, c.value,
                       typeOf("vector", a.sizes, a.element), typeOf("vector", b.sizes, b.element),
                       typeOf("vector", c.sizes, c.element)));
  }

  /// On tensors of tiles of `m` x `k`, `k` x `n` and `m` x `n` elements.
  Result<std::string> ofWholeTiles(int64_t m, int64_t n, int64_t k) {
    const std::array<Tiles, 3> tiles{TRY(asTiles(operands_[0], m, k)),
                                     TRY(asTiles(operands_[1], k, n)),
                                     TRY(asTiles(operands_[2], m, n))};
    const Tiles &sum = tiles[2];
    std::string value = contract(tiles);
    value = emit("tensor.expand_shape {} {} output_shape [{}] : {} into {}", value, sum.groups,
                 list(sum.orderedSizes), sum.type, sum.orderedType);
    Numbers back = counting(0, operands_[2].loops.size());
    for (const int64_t position : operands_[2].permutation)
      back.push_back(position + operands_[2].loops.size());
    return finish(transpose(value, sum.orderedSizes, operands_[2].element, back));
  }

  /// On the fragments that one thread holds for `mma.sync.m16n8k16`.
  Result<std::string> ofFragments(bool onTensors) {
    constexpr std::array<int64_t, 3> fragmentSizes{8, 4, 4};
    if (productOf(loopSizes_) > maxInstructions)
      return fail(ErrorKind::Unsupported, "it stands for over {} instructions", maxInstructions);
    const std::string tensor = operands_[2].value;
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (productOf(operands_[i].innerSizes()) != fragmentSizes[i] ||
          !std::ranges::is_sorted(operands_[i].permutation))
        return unknownForm();
      if (onTensors)
        operands_[i].value = readVector(operands_[i]);
    }
    for (int64_t step = 0; step < productOf(loopSizes_); ++step)
      accumulate(step);
    const Operand &sum = operands_[2];
    if (!onTensors)
      return finish(sum.value);
    return finish(emit("vector.transfer_write {}, {}[{}] : {}, {}", sum.value, tensor, origin(sum),
                       typeOf("vector", sum.sizes, sum.element),
                       typeOf("tensor", sum.sizes, sum.element)));
  }

private:
  /// An operand whose tiles are plain matrices, and the way back.
  struct Tiles {
    std::string value;
    std::string type;
    std::string groups;
    Numbers orderedSizes;
    std::string orderedType;
  };

  template <typename... Args> std::string emit(fmt::format_string<Args...> format, Args &&...args) {
    const std::string name = match_.freshName();
    text_ += name + " = " + fmt::format(format, std::forward<Args>(args)...) + "\n";
    return name;
  }

  Result<std::string> finish(const std::string &value) {
    match_.bind("product", value);
    return text_ + TRY(match_.expand(forward("%product", "%sum")));
  }

  std::string transpose(const std::string &value, const Numbers &sizes, const std::string &element,
                        const Numbers &permutation) {
    if (std::ranges::is_sorted(permutation))
      return value;
    const std::string type = typeOf("tensor", permuted(sizes, permutation), element);
    const std::string empty = emit("tensor.empty() : {}", type);
    return emit("linalg.transpose ins({} : {}) outs({} : {}) permutation = [{}]", value,
                typeOf("tensor", sizes, element), empty, type, list(permutation));
  }

  static Numbers permuted(const Numbers &numbers, Numbers permutation) {
    for (int64_t &position : permutation)
      position = numbers[position];
    return permutation;
  }

  Result<Tiles> asTiles(const Operand &operand, int64_t rows, int64_t columns) {
    const size_t outer = operand.loops.size();
    Numbers order = counting(0, operand.sizes.size());
    for (size_t i = 0; i < operand.permutation.size(); ++i)
      order[outer + operand.permutation[i]] = outer + i;
    Tiles tiles{.orderedSizes = permuted(operand.sizes, order)};
    size_t split = outer;
    int64_t height = 1;
    while (height < rows && split < order.size())
      height *= tiles.orderedSizes[split++];
    if (height != rows || productOf(operand.innerSizes()) != rows * columns)
      return unknownForm();

    for (size_t i = 0; i < outer; ++i)
      tiles.groups += fmt::format("[{}], ", i);
    tiles.groups = fmt::format("[{}[{}], [{}]]", tiles.groups, list(counting(outer, split)),
                               list(counting(split, order.size())));
    Numbers sizes(operand.sizes.begin(), operand.sizes.begin() + outer);
    sizes.insert(sizes.end(), {rows, columns});
    tiles.type = typeOf("tensor", sizes, operand.element);
    tiles.orderedType = typeOf("tensor", tiles.orderedSizes, operand.element);
    tiles.value = emit("tensor.collapse_shape {} {} : {} into {}",
                       transpose(operand.value, operand.sizes, operand.element, order),
                       tiles.groups, tiles.orderedType, tiles.type);
    return tiles;
  }

  /// Of the outer loops, and then those of a tile's rows, its columns and its terms.
  std::string indexingMaps(bool permutesTiles) const {
    const auto m = static_cast<int64_t>(loopSizes_.size());
    const std::array<Numbers, 3> innerLoops{{{m, m + 2}, {m + 2, m + 1}, {m, m + 1}}};
    std::vector<std::string> maps;
    for (size_t i = 0; i < operands_.size(); ++i) {
      Numbers loops = operands_[i].loops;
      for (const int64_t axis : permutesTiles ? operands_[i].permutation : counting(0, 2))
        loops.push_back(innerLoops[i][axis]);
      maps.push_back(
          fmt::format("affine_map<({}) -> ({})>", list(counting(0, m + 3), "d"), list(loops, "d")));
    }
    return commaSeparated(maps);
  }

  std::string contract(const std::array<Tiles, 3> &tiles) {
    return emit("linalg.contract indexing_maps = [{0}] ins({1}, {2} : {3}, {4}) outs({5} : {6}) "
                "-> {6}",
                indexingMaps(false), tiles[0].value, tiles[1].value, tiles[0].type, tiles[1].type,
                tiles[2].value, tiles[2].type);
  }

  std::string origin(const Operand &operand) {
    return repeated(emit("arith.constant 0 : index"), operand.sizes.size());
  }

  std::string readVector(const Operand &operand) {
    const std::string padding = emit("ub.poison : {}", operand.element);
    return emit("vector.transfer_read {}[{}], {} : {}, {}", operand.value, origin(operand), padding,
                typeOf("tensor", operand.sizes, operand.element),
                typeOf("vector", operand.sizes, operand.element));
  }

  std::string reshape(const std::string &value, const Numbers &from, const Numbers &to,
                      const std::string &element) {
    return emit("vector.shape_cast {} : {} to {}", value, typeOf("vector", from, element),
                typeOf("vector", to, element));
  }

  std::string fragment(const Operand &operand, const Numbers &indexes, const Numbers &sizes) {
    const std::string part = emit("vector.extract {}[{}] : {} from {}", operand.value,
                                  list(permuted(indexes, operand.loops)),
                                  typeOf("vector", operand.innerSizes(), operand.element),
                                  typeOf("vector", operand.sizes, operand.element));
    return reshape(part, operand.innerSizes(), sizes, operand.element);
  }

  void accumulate(int64_t step) {
    Numbers indexes(loopSizes_.size());
    for (size_t i = indexes.size(); i-- > 0; step /= loopSizes_[i])
      indexes[i] = step % loopSizes_[i];
    auto &[a, b, c] = operands_;
    // IREE orders the halves of A's rows before those of its columns, and the instruction after.
    const std::string swapped =
        emit("vector.transpose {0}, [1, 0, 2] : {1} to {1}", fragment(a, indexes, {2, 2, 2}),
             typeOf("vector", {2, 2, 2}, a.element));
    const std::string left = reshape(swapped, {2, 2, 2}, {4, 2}, a.element);
    const std::string right = fragment(b, indexes, {2, 2});
    const std::string sum =
        emit("nvgpu.mma.sync({0}, {1}, {2}) {{mmaShape = [16, 8, 16]}} : ({3}, {4}, {5}) -> {5}",
             left, right, fragment(c, indexes, {2, 2}), typeOf("vector", {4, 2}, a.element),
             typeOf("vector", {2, 2}, b.element), typeOf("vector", {2, 2}, c.element));
    c.value = emit("vector.insert {}, {}[{}] : {} into {}",
                   reshape(sum, {2, 2}, c.innerSizes(), c.element), c.value,
                   list(permuted(indexes, c.loops)), typeOf("vector", c.innerSizes(), c.element),
                   typeOf("vector", c.sizes, c.element));
  }

  Match &match_;
  std::array<Operand, 3> operands_;
  Numbers loopSizes_;
  std::string text_;
};

} // namespace

Result<std::string> rewriteInnerTiled(Match &match) {
  const Tokens attributes = match["attributes"];
  const auto valueOf = [&](std::string_view key) {
    const auto found = std::ranges::find(attributes, key, &Token::text);
    return attributes.end() - found > 2 ? found[2].text : std::string_view();
  };
  const std::string_view intrinsic = valueOf("#iree_gpu.mma_layout");
  const bool isSync = intrinsic.starts_with("NV_MMA_SYNC_") &&
                      intrinsic.find("_16x8x16_") != std::string_view::npos;
  const bool isWmma =
      intrinsic.starts_with("NV_WMMA_") && intrinsic.find("_16x16x16_") != std::string_view::npos;
  const bool onTensors = spell(match["sum"]).starts_with("tensor");
  Product product(match, {TRY(readOperand(match, 0, "a", "left")),
                          TRY(readOperand(match, 1, "b", "right")),
                          TRY(readOperand(match, 2, "c", "sum"))});
  if (isSync && valueOf("distributed") == "true")
    return product.ofFragments(onTensors);
  if ((isSync || isWmma) && onTensors && valueOf("distributed") == "false")
    return product.ofWholeTiles(16, isSync ? 8 : 16, 16);
  if (isSync && valueOf("distributed") == "false")
    return product.ofWholeVectors();
  return fail(ErrorKind::Unsupported,
              "irscope does not know how {} lays out these operands; try a later stage",
              intrinsic.empty() ? "its intrinsic" : intrinsic);
}

} // namespace irscope::iree
