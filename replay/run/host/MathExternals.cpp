// libm, in float and double, and the C library's functions of one integer.

#include "replay/run/host/Externals.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

namespace irscope {
namespace {

template <typename Value> Value argument(const Call &call, size_t index) {
  if constexpr (std::is_floating_point_v<Value>)
    return call.real<Value>(index);
  else
    return static_cast<Value>(call[index]);
}

template <typename Value> uint64_t bitsOf(Value value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

/// Serves a C function of scalars, and passes on what it does to `errno`.
template <typename Return, typename... Parameters>
External serve(Return (*function)(Parameters...)) {
  return {sizeof...(Parameters), [function](const Call &call) -> Result<uint64_t> {
            errno = 0;
            const uint64_t bits = [&]<size_t... Index>(std::index_sequence<Index...>) {
              return bitsOf(function(argument<Parameters>(call, Index)...));
            }(std::index_sequence_for<Parameters...>());
            TRY(passOnErrno(call));
            return bits;
          }};
}

template <typename Real> Result<uint64_t> sineAndCosine(const Call &call) {
  TRY(call.store(call[1], std::sin(call.real<Real>(0))));
  TRY(call.store(call[2], std::cos(call.real<Real>(0))));
  return 0;
}

template <typename Real> Result<uint64_t> splitExponent(const Call &call) {
  int exponent = 0;
  const Real fraction = std::frexp(call.real<Real>(0), &exponent);
  TRY(call.store(call[1], exponent));
  return bitsOf(fraction);
}

template <typename Real> Result<uint64_t> splitWhole(const Call &call) {
  Real whole = 0;
  const Real fraction = std::modf(call.real<Real>(0), &whole);
  TRY(call.store(call[1], whole));
  return bitsOf(fraction);
}

template <typename Real> Real integerPower(Real base, int exponent) {
  return std::pow(base, exponent);
}

template <typename Integer> uint64_t magnitude(Integer value) {
  return value < 0 ? -static_cast<uint64_t>(value) : value;
}

template <typename Bits> int firstSetBit(Bits value) {
  return value == 0 ? 0 : std::countr_zero(value) + 1;
}

} // namespace

// <cmath> declares only C's own function, in double, under each name in the global namespace.
#define SERVE(name) (table[#name] = serve(::name), table[#name "f"] = serve(::name##f))

void addMathExternals(ExternalTable &table) {
  SERVE(sin), SERVE(cos), SERVE(tan), SERVE(asin), SERVE(acos), SERVE(atan), SERVE(atan2);
  SERVE(sinh), SERVE(cosh), SERVE(tanh), SERVE(asinh), SERVE(acosh), SERVE(atanh);
  SERVE(exp), SERVE(exp2), SERVE(exp10), SERVE(expm1), SERVE(pow), SERVE(ldexp), SERVE(scalbn);
  SERVE(log), SERVE(log2), SERVE(log10), SERVE(log1p), SERVE(logb), SERVE(ilogb);
  SERVE(sqrt), SERVE(cbrt), SERVE(hypot), SERVE(erf), SERVE(erfc), SERVE(tgamma), SERVE(lgamma);
  SERVE(ceil), SERVE(floor), SERVE(trunc), SERVE(round), SERVE(roundeven), SERVE(nearbyint);
  SERVE(rint), SERVE(lrint), SERVE(llrint), SERVE(lround), SERVE(llround);
  SERVE(fabs), SERVE(copysign), SERVE(fmin), SERVE(fmax), SERVE(fdim), SERVE(nextafter);
  SERVE(fma), SERVE(fmod), SERVE(remainder);

  table["abs"] = serve(magnitude<int32_t>);
  table["labs"] = table["llabs"] = table["imaxabs"] = serve(magnitude<int64_t>);
  table["ffs"] = serve(firstSetBit<uint32_t>);
  table["ffsl"] = table["ffsll"] = serve(firstSetBit<uint64_t>);

  table["sincos"] = {3, sineAndCosine<double>};
  table["sincosf"] = {3, sineAndCosine<float>};
  table["frexp"] = {2, splitExponent<double>};
  table["frexpf"] = {2, splitExponent<float>};
  table["modf"] = {2, splitWhole<double>};
  table["modff"] = {2, splitWhole<float>};
  table["__powidf2"] = serve(integerPower<double>);
  table["__powisf2"] = serve(integerPower<float>);
}

} // namespace irscope
