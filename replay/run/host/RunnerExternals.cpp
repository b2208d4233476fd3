// What MLIR's runner libraries do besides printing: verifying, sorting and random numbers.

#include "replay/run/host/Externals.h"
#include "replay/run/host/MemrefElement.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace irscope {
namespace {

template <typename Real> bool isNear(Real actual, Real expected, Real share) {
  return std::isfinite(actual) && std::isfinite(expected) &&
         std::abs(actual - expected) <= share * std::abs(expected);
}

/// By MLIR's rules: only f32 and f64 have a tolerance, and the 16-bit floats compare as bits.
bool passes(const Array &actual, const Array &expected, size_t at, const MemrefElement &element) {
  if (element.parts == 2)
    return actual.at(at) == expected.at(at) && actual.at(at + 1) == expected.at(at + 1);
  if (element.type == ElementType::F32)
    return isNear<float>(actual.at(at), expected.at(at), 1e-6F);
  if (element.type == ElementType::F64)
    return isNear(actual.at(at), expected.at(at), 1e-12);
  return actual.bitsAt(at) == expected.bitsAt(at);
}

/// Gives the number of elements that differ, or -1 where the layouts do.
Result<uint64_t> verify(const Call &call, const Memref &actual, const Memref &expected,
                        const MemrefElement &element) {
  if (actual.view.sizes() != expected.view.sizes() ||
      actual.view.strides() != expected.view.strides() ||
      (!actual.view.sizes().empty() && actual.offset != expected.offset))
    return -1;
  const Array found = TRY(call.elements(actual.view, element.type));
  const Array wanted = TRY(call.elements(expected.view, element.type));
  uint64_t errors = 0;
  for (size_t index = 0; index < actual.view.elementCount(); ++index)
    errors += !passes(found, wanted, index * element.parts, element);
  return errors;
}

void addVerifiers(ExternalTable &table, const MemrefElement &element) {
  table[fmt::format("_mlir_ciface_verifyMemRef{}", element.suffix)] = {
      2, [element](const Call &call) -> Result<uint64_t> {
        const Memref actual = TRY(call.unrankedMemref(call[0], element.bytes()));
        return verify(call, actual, TRY(call.unrankedMemref(call[1], element.bytes())), element);
      }};
  table[fmt::format("verifyMemRef{}", element.suffix)] = {
      3, [element](const Call &call) -> Result<uint64_t> {
        if (call.arguments.size() != 3)
          return fail(ErrorKind::Unsupported,
                      "verifyMemRef{} takes two memrefs only with `llvm.emit_c_interface`",
                      element.suffix);
        const Memref actual = TRY(call.rankedMemref(call[0], call[1], element.bytes()));
        return verify(call, actual, TRY(call.rankedMemref(call[0], call[2], element.bytes())),
                      element);
      }};
}

/// Lets `change` work on the first `count` elements of a dense memref of rank 1, or on all.
template <typename Value, typename Change>
Result<uint64_t> changeElements(const Call &call, uint64_t descriptor,
                                std::optional<uint64_t> count, Change change) {
  const StridedView view = TRY(call.rankedMemref(1, descriptor, sizeof(Value))).view;
  if (view.strides()[0] != 1 || count > view.elementCount())
    return fail(ErrorKind::Fault, "the host code passes a memref that is not dense, or too short");
  const std::span<std::byte> bytes = TRY(call.bytes(
      view.lowestAddress(), count.value_or(view.elementCount()) * sizeof(Value), Access::Write));
  std::vector<Value> values(bytes.size() / sizeof(Value));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
  change(values);
  std::ranges::copy(std::as_bytes(std::span(values)), bytes.begin());
  return 0;
}

template <typename Value> Result<uint64_t> sort(const Call &call) {
  const uint64_t first = TRY(call.rankedMemref(1, call[1], sizeof(Value))).view.lowestAddress();
  TRY(call.requireDefined("the order of a sort",
                          call.thread.shadowOf(first, call[0] * sizeof(Value))));
  return changeElements<Value>(call, call[1], call[0], [](std::vector<Value> &values) {
    // A NaN has no order, and would let std::sort leave the array.
    const auto numbers =
        std::ranges::partition(values, [](Value value) { return !std::isnan(value); });
    std::sort(values.begin(), numbers.begin());
  });
}

using Generators = std::map<uint64_t, std::mt19937>;

Result<std::mt19937 *> generatorOf(const Call &call, uint64_t handle) {
  auto &generators = call.runtime.state<Generators>();
  const auto found = generators.find(handle);
  if (found == generators.end())
    return fail(ErrorKind::Fault, "the host code uses a generator that rtsrand has not made");
  return &found->second;
}

Result<uint64_t> makeGenerator(const Call &call) {
  return call.runtime.state<Generators>().emplace(call.runtime.newHandle(), call[0]).first->first;
}

Result<uint64_t> dropGenerator(const Call &call) {
  call.runtime.state<Generators>().erase(call[0]);
  return 0;
}

Result<uint64_t> drawUpTo(const Call &call) {
  std::mt19937 *generator = TRY(generatorOf(call, call[0]));
  return std::uniform_int_distribution<uint64_t>(0, call[1])(*generator);
}

Result<uint64_t> makePermutation(const Call &call) {
  std::mt19937 *generator = TRY(generatorOf(call, call[1]));
  return changeElements<uint64_t>(call, call[0], {}, [&](std::vector<uint64_t> &values) {
    std::iota(values.begin(), values.end(), 0);
    std::shuffle(values.begin(), values.end(), *generator);
  });
}

} // namespace

void addRunnerExternals(ExternalTable &table) {
  for (const MemrefElement &element : memrefElements)
    addVerifiers(table, element);
  table["_mlir_ciface_stdSortI64"] = {2, sort<int64_t>};
  table["_mlir_ciface_stdSortF32"] = {2, sort<float>};
  table["_mlir_ciface_stdSortF64"] = {2, sort<double>};
  table["rtsrand"] = {1, makeGenerator};
  table["rtrand"] = {2, drawUpTo};
  table["rtdrand"] = {1, dropGenerator};
  table["_mlir_ciface_shuffle"] = {2, makePermutation};
}

} // namespace irscope
