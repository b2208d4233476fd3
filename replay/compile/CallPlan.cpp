#include "replay/compile/CallPlan.h"

#include "replay/compile/ArgumentNames.h"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

namespace irscope {
namespace {

using Parameters = std::span<const Parameter>;

bool isPointer(const Parameter &parameter) {
  return parameter.kind == ParameterKind::Pointer;
}

bool isStatic(const Parameter &array) {
  return std::ranges::count(array.shape, dynamicSize) == 0;
}

/// Lowering forgets signedness.
bool sameBits(ElementType a, ElementType b) {
  if (isFloat(a) || isFloat(b) || a == ElementType::I1 || b == ElementType::I1)
    return a == b;
  return sizeInBytes(a) == sizeInBytes(b);
}

/// Whether one array could have both types.
bool overlap(const Parameter &a, const Parameter &b) {
  return isArray(a) && isArray(b) && sameBits(*a.type, *b.type) &&
         std::ranges::equal(a.shape, b.shape, [](int64_t x, int64_t y) {
           return x == y || x == dynamicSize || y == dynamicSize;
         });
}

/// Whether every array of type `given` is one of type `taken`.
bool accepts(const Parameter &taken, const Parameter &given) {
  return overlap(taken, given) &&
         std::ranges::equal(taken.shape, given.shape,
                            [](int64_t x, int64_t y) { return x == y || x == dynamicSize; });
}

/// Two pointers and an offset, then the sizes and the strides.
size_t descriptorLength(Parameters shown, const Parameter &array) {
  const size_t length = 3 + 2 * array.shape.size();
  if (shown.size() < length || !isPointer(shown[0]) || !isPointer(shown[1]))
    return 0;
  const std::optional<ElementType> index = shown[2].type;
  // I64 also stands for `index`, and elements of that type would have shrunk with the sizes.
  const bool narrow = index == ElementType::I32 && array.type != ElementType::I64;
  const bool matches = (index == ElementType::I64 || narrow) &&
                       std::ranges::all_of(shown.subspan(2, length - 2), [&](const Parameter &p) {
                         return p.kind == ParameterKind::Scalar && p.type == index;
                       });
  return matches ? length : 0;
}

std::string formatParameters(Parameters parameters) {
  constexpr size_t mostShown = 12;
  std::string text;
  for (const Parameter &parameter : parameters.first(std::min(parameters.size(), mostShown))) {
    text += text.empty() ? "" : ", ";
    if (isPointer(parameter))
      text += "ptr";
    else if (isArray(parameter))
      text += fmt::format("<{}>", formatShape(parameter.shape, *parameter.type));
    else
      text += nameOf(*parameter.type);
  }
  if (parameters.size() > mostShown)
    text += fmt::format(" and {} more", parameters.size() - mostShown);
  return "(" + text + ")";
}

/// Finds the ways, up to two, in which an entry's type fits a signature under one convention.
class Matcher {
public:
  Matcher(const Signature &signature, const EntryType &type, bool barePointers)
      : signature_(signature), type_(type), plan_{.barePointers = barePointers} {}

  std::vector<CallPlan> findPlans() {
    Parameters shown = type_.arguments;
    for (const Parameter &argument : signature_.arguments) {
      const size_t length = lengthOf(argument, shown, accepts);
      if (length == 0)
        return {};
      shown = shown.subspan(length);
    }
    if (signature_.results.empty() && type_.returnsPointers()) {
      plan_.warnings.push_back(fmt::format(
          "the results of @{} are not read: the IR does not show their types", signature_.entry));
      placeResults({}, shown);
    } else {
      placeResults(type_.results, shown);
    }
    return found_;
  }

private:
  /// How many of the first parameters of `shown` stand for `wanted`; 0 where they do not.
  size_t lengthOf(const Parameter &wanted, Parameters shown,
                  bool (*fits)(const Parameter &, const Parameter &)) const {
    if (shown.empty())
      return 0;
    const Parameter &first = shown.front();
    if (isPointer(wanted))
      return isPointer(first) ? 1 : 0;
    if (!isArray(wanted)) {
      const bool narrowIndex =
          type_.lowered && wanted.type == ElementType::I64 && first.type == ElementType::I32;
      return first.kind == ParameterKind::Scalar &&
                     (sameBits(*wanted.type, *first.type) || narrowIndex)
                 ? 1
                 : 0;
    }
    if (plan_.barePointers)
      return isPointer(first) && isStatic(wanted) ? 1 : 0;
    if (isArray(first))
      return fits(first, wanted) ? 1 : 0;
    return descriptorLength(shown, wanted);
  }

  /// Tries every source for the next result, given what the earlier ones have left.
  void placeResults(Parameters returned, Parameters outParameters) {
    const size_t next = plan_.results.size();
    if (next == signature_.results.size()) {
      if (returned.empty() && outParameters.empty())
        found_.push_back(plan_);
      return;
    }
    const std::tuple state(next, returned.size(), outParameters.size());
    if (deadEnds_.contains(state))
      return;

    const size_t foundBefore = found_.size();
    const auto tryWith = [&](ResultSource source, size_t fromReturned, size_t fromOutParameters) {
      plan_.results.push_back(source);
      if (found_.size() < 2)
        placeResults(returned.subspan(fromReturned), outParameters.subspan(fromOutParameters));
      plan_.results.pop_back();
    };
    const Parameter &result = signature_.results[next];
    if (const size_t length = lengthOf(result, returned, overlap))
      tryWith({ResultSource::Kind::Returned}, length, 0);
    if (const size_t length = isArray(result) ? lengthOf(result, outParameters, accepts) : 0)
      tryWith({ResultSource::Kind::OutParameter}, 0, length);
    // drop-equivalent-buffer-results removes a result that is one of the arguments.
    for (size_t argument = 0; argument < signature_.arguments.size(); ++argument)
      if (overlap(result, signature_.arguments[argument]))
        tryWith({ResultSource::Kind::Argument, argument}, 0, 0);
    if (found_.size() == foundBefore)
      deadEnds_.insert(state);
  }

  const Signature &signature_;
  const EntryType &type_;
  CallPlan plan_;
  std::vector<CallPlan> found_;
  std::set<std::tuple<size_t, size_t, size_t>> deadEnds_;
};

} // namespace

bool isArray(const Parameter &parameter) {
  return parameter.kind == ParameterKind::Tensor || parameter.kind == ParameterKind::Buffer;
}

bool EntryType::returnsPointers() const {
  return std::ranges::any_of(results, isPointer);
}

Signature EntryType::signatureNamed(std::string entry) const {
  Signature signature{std::move(entry), arguments,
                      returnsPointers() ? std::vector<Parameter>() : results};
  keepUsableNames(signature.arguments);
  return signature;
}

Result<CallPlan> planCall(const Signature &signature, const EntryType &type) {
  if (std::ranges::any_of(signature.results, isPointer))
    return fail(ErrorKind::BadInput, "a result of @{} cannot be a pointer", signature.entry);

  std::vector<CallPlan> plans = Matcher(signature, type, false).findPlans();
  if (plans.empty() && type.lowered)
    plans = Matcher(signature, type, true).findPlans();
  if (plans.size() != 1)
    return fail(ErrorKind::Unsupported, "the type of @{} has changed from {} -> {} to {} -> {}, {}",
                signature.entry, formatParameters(signature.arguments),
                formatParameters(signature.results), formatParameters(type.arguments),
                formatParameters(type.results),
                plans.empty() ? "so the same data cannot be passed to it"
                              : "and the IR does not tell which buffer now holds which result");

  CallPlan &plan = plans.front();
  for (size_t result = 0; result < plan.results.size(); ++result) {
    const ResultSource &source = plan.results[result];
    if (source.kind == ResultSource::Kind::OutParameter && !isStatic(signature.results[result]))
      return fail(ErrorKind::Unsupported,
                  "result {} of @{} has become an out-parameter, and its dynamic size is not known "
                  "before the call",
                  result, signature.entry);
    if (source.kind == ResultSource::Kind::Argument)
      plan.warnings.push_back(fmt::format(
          "result {} is no longer returned; it is read from argument {}, the only one of its type",
          result, source.argument));
  }
  return std::move(plan);
}

} // namespace irscope
