#include "replay/driver/constants/ModuleConstants.h"

#include "core/ir/mlir/Definitions.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"
#include "replay/bundle/Numbers.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace irscope {
namespace {

using Tokens = std::span<const Token>;

/// Far enough to tell the query of an attention from its key.
constexpr int contextLength = 12;
constexpr size_t none = SIZE_MAX;

/// Whether the operation hands on the elements of its first operand as they are, in any dialect.
bool isView(std::string_view name) {
  return name.find("barrier") != std::string_view::npos ||
         isAnyOf(name.substr(name.rfind('.') + 1),
                 {"reshape", "expand_shape", "collapse_shape", "view", "squeeze", "unsqueeze",
                  "cast", "unrealized_conversion_cast", "tensor_static_info_cast",
                  "to_builtin_tensor", "from_builtin_tensor", "to_buffer", "to_memref", "to_tensor",
                  "clone", "transfer"});
}

bool readsNoElement(std::string_view name) {
  return name.ends_with(".dim") || name.ends_with(".size") || name.ends_with(".size.int");
}

/// Takes `4x8xf32`, and `[4,8],f32` as Torch spells it.
ConstantType readSizes(std::string_view text) {
  ConstantType type;
  const bool isList = takePrefix(text, "[");
  while (!text.empty() && isDigit(text.front())) {
    const size_t end = std::min(text.find_first_not_of("0123456789"), text.size() - 1);
    const std::optional<int64_t> size = parseNumber<int64_t>(text.substr(0, end));
    if (!size || *size < 1 || *size > (int64_t{1} << 40) / type.count())
      return {};
    if (*size != 1)
      type.shape.push_back(*size);
    text.remove_prefix(end + 1);
  }
  if (text.starts_with('?') || text.starts_with('0'))
    return {};
  if (isList)
    text.remove_prefix(std::min(text.find_first_not_of("],"), text.size()));
  if (text.starts_with("si") || text.starts_with("ui"))
    text.remove_prefix(1);
  type.element = text.substr(0, text.find_first_of(",>\n"));
  return type;
}

/// Follows values through the operations in the order of the text.
class ConstantFinder {
public:
  ConstantFinder(std::string_view text, const Outline &outline, bool withLiterals)
      : text_(text), outline_(outline), aliases_(outline), withLiterals_(withLiterals) {}

  std::vector<ModuleConstant> find() {
    walkModule(outline_.operations);
    for (size_t order = 0; const auto &[constant, step] : useSteps_)
      constants_[constant].uses.push_back({order++, contextOf(step), joinOf(step)});
    for (ModuleConstant &constant : constants_)
      constant.callers = callers_[constant.function];
    return std::move(constants_);
  }

private:
  struct Value {
    /// No argument of the program has a part in it.
    bool isStatic = false;
    /// It is the one source, perhaps reshaped.
    bool isPlain = false;
    /// Of a static value, the constants that it is computed from.
    std::vector<size_t> sources;
    /// Of any other, all that it depends on, by number.
    std::vector<bool> ancestors;
    size_t step = none;
  };

  /// An operation on values of the run, or one operand of it, and the first that uses its result.
  struct Step {
    uint64_t hash = 0;
    size_t next = none;
    size_t nextOperand = 0;
    /// The next brings in constants that this one does not depend on.
    bool nextJoins = false;
  };

  void walkModule(std::span<const Operation> operations) {
    for (const Operation &op : operations) {
      if (op.name.ends_with("module") && !op.regions.empty()) {
        walkModule(op.regions.front().operations);
        continue;
      }
      const size_t first = constants_.size();
      std::unordered_set<std::string_view> used;
      markDead(op, used);
      function_ = op.symbol;
      walk(op);
      if (!op.regions.empty())
        values_.clear();
      if (first == constants_.size())
        continue;
      uint64_t hash = 0;
      for (const Token &token : outline_.tokensOf(op.tokens))
        hash = mixHash(hash, hashText(token.text));
      for (size_t number = first; number < constants_.size(); ++number)
        constants_[number].place = hash = mixHash(hash, 1);
    }
  }

  std::vector<Tokens> headerOf(const Operation &op) const {
    std::vector<Tokens> parts;
    parts.reserve(op.regions.size() + 1);
    size_t begin = op.nameToken + 1;
    for (const Region &region : op.regions)
      parts.push_back(
          outline_.tokensOf({std::exchange(begin, region.tokens.end), region.tokens.begin}));
    parts.push_back(outline_.tokensOf({std::min(begin, op.tokens.end), op.tokens.end}));
    return parts;
  }

  /// Any pass may drop code whose results nothing needs, so such code is no evidence.
  void markDead(const Operation &op, std::unordered_set<std::string_view> &used) {
    const Tokens results = outline_.tokensOf({op.tokens.begin, op.nameToken});
    size_t usedCount = 0;
    for (const Token &token : results)
      usedCount += used.erase(token.text);
    if (op.hasResults() && usedCount == 0) {
      dead_.insert(&op);
      return;
    }
    for (const Region &region : op.regions)
      for (const Operation &inner : region.operations | std::views::reverse)
        markDead(inner, used);
    for (const Tokens part : headerOf(op))
      for (const Token &token : part)
        if (token.kind == TokenKind::Value)
          used.insert(token.text);
  }

  std::string_view textFrom(const Token &token) const {
    return text_.substr(offsetIn(text_, token.text));
  }

  void readDefinitions(Tokens tokens, int depth = 0) {
    constexpr int deepestAlias = 8;
    ConstantType stated;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Token &token = tokens[i];
      if (const Tokens alias = aliases_.alias(token); !alias.empty() && depth < deepestAlias) {
        // A stage with many uses of one map must not read it for each.
        if (const size_t known = constants_.size(); !plainAliases_.contains(token.text)) {
          readDefinitions(alias, depth + 1);
          if (known == constants_.size())
            plainAliases_.insert(token.text);
        }
      }
      if (token.is("memref"))
        stated = readConstantType(textFrom(token));
      const bool isResource = token.is("dense_resource");
      if (!(isResource || (withLiterals_ && token.is("dense"))) || i + 3 >= tokens.size() ||
          !tokens[i + 1].is("<"))
        continue;
      const size_t first = i + 2;
      i = std::ranges::find(tokens.subspan(first), ">", &Token::text) - tokens.begin();
      if (i == tokens.size())
        return;
      ModuleConstant constant{
          .offset = offsetIn(text_, token.text), .type = stated, .function = function_};
      constant.size = offsetIn(text_, tokens[i].text) + 1 - constant.offset;
      if (i + 2 < tokens.size() && tokens[i + 1].is(":"))
        constant.type = readConstantType(textFrom(tokens[i + 2]));
      if (isResource)
        constant.resource =
            tokens[first].kind == TokenKind::String
                ? unquote(tokens[first].text)
                : std::string(trim({tokens[first].text.data(), tokens[i].text.data()}));
      if (!constant.type.element.empty() &&
          (isResource || tokens[first].is("[") || tokens[first].kind == TokenKind::String))
        constants_.push_back(std::move(constant));
    }
  }

  std::vector<int64_t> resultShapeIn(Tokens tokens) const {
    for (const Token &token : tokens | std::views::reverse)
      if (token.text.ends_with("tensor") || token.is("memref") || token.is("vector"))
        return readConstantType(textFrom(token)).shape;
    return {};
  }

  /// Gives what the operation's results are, or would be.
  Value walk(const Operation &op) {
    const std::vector<Tokens> header = headerOf(op);
    const size_t firstDefined = constants_.size();
    std::vector<Value> operands;
    std::string symbol;
    for (const Tokens part : header) {
      readDefinitions(part);
      for (const Token &token : part)
        if (token.kind == TokenKind::Value)
          operands.push_back(values_.contains(token.text) ? values_[token.text] : Value());
        else if (token.kind == TokenKind::Symbol)
          symbol = unquote(token.text);
    }

    if (op.name.ends_with("call") && !symbol.empty())
      callers_[symbol].insert(function_);

    Value result{.isStatic = true};
    const bool isGlobal = op.name.find("global") != std::string_view::npos;
    if (dead_.contains(&op)) {
      for (const Region &region : op.regions)
        readDefinitions(outline_.tokensOf(region.tokens));
    } else if (constants_.size() == firstDefined + 1) {
      result = {.isStatic = true, .isPlain = true, .sources = {firstDefined}};
      if (isGlobal && !op.hasResults())
        bind(op.symbol, result);
    } else if (isGlobal && op.name.ends_with("store") && !operands.empty()) {
      bind(symbol, operands.front());
    } else if (operands.empty() && op.regions.empty() && globals_.contains(symbol)) {
      result = globals_[symbol];
    } else if (isView(op.name) && !operands.empty() && operands.front().isPlain) {
      result = operands.front();
      constants_[result.sources.front()].views.push_back(resultShapeIn(header.back()));
    } else if (!readsNoElement(op.name)) {
      result = compute(op, operands, header.back());
    }
    for (const Token &token : outline_.tokensOf({op.tokens.begin, op.nameToken}))
      if (token.kind == TokenKind::Value)
        values_[token.text] = result;
    return result;
  }

  void bind(const std::string &symbol, const Value &value) {
    if (value.sources.empty())
      return;
    globals_[symbol] = value;
    if (value.isPlain)
      constants_[value.sources.front()].symbol = symbol;
  }

  Value compute(const Operation &op, const std::vector<Value> &operands, Tokens types) {
    Value result{.isStatic = std::ranges::all_of(operands, &Value::isStatic)};
    for (const Value &operand : operands)
      merge(result.ancestors, operand.ancestors);
    if (result.isStatic && op.hasResults()) {
      for (const Value &operand : operands)
        for (const size_t source : operand.sources)
          if (std::ranges::count(result.sources, source) == 0) {
            result.sources.push_back(source);
            constants_[source].foldable.push_back(resultShapeIn(types));
          }
    } else {
      addStep(op, operands, result);
    }
    const auto ownAncestorCount = std::ranges::count(result.ancestors, true);
    size_t last = none;
    for (const Region &region : op.regions) {
      for (const TokenRange label : region.labels)
        for (const Token &token : outline_.tokensOf(label))
          values_.erase(token.text);
      for (const Operation &inner : region.operations) {
        const Value value = walk(inner);
        merge(result.ancestors, value.ancestors);
        last = value.step;
      }
    }
    // Its body may use what its operands do not show, and hands its results on.
    if (!op.regions.empty() && result.sources.empty() &&
        (result.step == none || std::ranges::count(result.ancestors, true) > ownAncestorCount)) {
      result.isStatic = false;
      result.step = last != none ? last : result.step;
    }
    return result;
  }

  void addStep(const Operation &op, const std::vector<Value> &operands, Value &result) {
    result.isStatic = false;
    result.step = steps_.size();
    steps_.push_back({hashText(op.name)});
    const std::vector<bool> earlier = result.ancestors;
    for (size_t position = 0; position < operands.size(); ++position) {
      const Value &operand = operands[position];
      if (operand.step != none && steps_[operand.step].next == none)
        steps_[operand.step] = {steps_[operand.step].hash, result.step, position,
                                std::ranges::count(earlier, true) >
                                    std::ranges::count(operand.ancestors, true)};
      for (const size_t source : operand.sources) {
        useSteps_.emplace_back(source, steps_.size());
        steps_.push_back({0, result.step, position});
        if (constants_[source].follows.empty()) {
          constants_[source].follows = earlier;
          constants_[source].follows.resize(std::max<size_t>(earlier.size(), 1));
        }
        result.ancestors.resize(std::max(result.ancestors.size(), source + 1));
        result.ancestors[source] = true;
      }
    }
  }

  static void merge(std::vector<bool> &set, const std::vector<bool> &more) {
    if (set.empty()) {
      set = more;
      return;
    }
    set.resize(std::max(set.size(), more.size()));
    for (size_t i = 0; i < more.size(); ++i)
      set[i] = set[i] || more[i];
  }

  std::pair<size_t, size_t> joinOf(size_t step) const {
    for (; step != none; step = steps_[step].next)
      if (steps_[step].nextJoins)
        return {steps_[step].next, steps_[step].nextOperand};
    return {none, 0};
  }

  uint64_t contextOf(size_t step) const {
    uint64_t hash = 0;
    for (int length = 0; length < contextLength && step != none; ++length) {
      hash = mixHash(mixHash(hash, steps_[step].hash), steps_[step].nextOperand);
      step = steps_[step].next;
    }
    return hash;
  }

  std::string_view text_;
  const Outline &outline_;
  const Definitions aliases_;
  const bool withLiterals_;
  std::set<std::string_view> plainAliases_;
  std::unordered_set<const Operation *> dead_;
  std::vector<ModuleConstant> constants_;
  std::unordered_map<std::string_view, Value> values_;
  std::map<std::string, Value> globals_;
  std::string function_;
  std::map<std::string, std::set<std::string>> callers_;
  std::vector<Step> steps_;
  /// A constant's number, and the step of one of its uses.
  std::vector<std::pair<size_t, size_t>> useSteps_;
};

} // namespace

int64_t ConstantType::count() const {
  int64_t product = 1;
  for (const int64_t size : shape)
    product *= size;
  return product;
}

ConstantType readConstantType(std::string_view text) {
  const size_t open = text.substr(0, sizeof "!torch.vtensor<").find('<');
  return open == std::string_view::npos ? ConstantType() : readSizes(text.substr(open + 1));
}

std::vector<ModuleConstant> findConstants(std::string_view text, const Outline &outline,
                                          bool withLiterals) {
  return ConstantFinder(text, outline, withLiterals).find();
}

} // namespace irscope
