#include "replay/run/emulator/device/MathLibrary.h"

#include "replay/run/emulator/instructions/Lanewise.h"

#include <cmath>
#include <cstring>

namespace irscope::emulator {
namespace {

using Values = std::array<double, 3>;

struct Row {
  /// Without `__nv_` and the suffix for the precision.
  std::string_view name;
  /// The result, then the parameters: `r` a real, `i` a 32-bit integer, `p` a pointer to a real.
  std::string_view signature;
  /// Gives the result. What is to be stored through a pointer goes into that parameter's place.
  double (*compute)(Values &);
};

template <double (*function)(double)> constexpr Row unary(std::string_view name) {
  return {name, "rr", [](Values &in) { return function(in[0]); }};
}

template <double (*function)(double, double)>
constexpr Row binary(std::string_view name, std::string_view signature = "rrr") {
  return {name, signature, [](Values &in) { return function(in[0], in[1]); }};
}

double scaled(Values &in) {
  return std::ldexp(in[0], static_cast<int>(in[1]));
}

double isFinite(Values &in) {
  return std::isfinite(in[0]);
}

double sineAndCosine(Values &in) {
  in[1] = std::sin(in[0]);
  in[2] = std::cos(in[0]);
  return 0;
}

// Single precision is computed in double precision and rounded.
constexpr Row rows[] = {
    unary<std::acos>("acos"),
    unary<std::acosh>("acosh"),
    unary<std::asin>("asin"),
    unary<std::asinh>("asinh"),
    unary<std::atan>("atan"),
    unary<std::atanh>("atanh"),
    unary<std::cbrt>("cbrt"),
    unary<std::ceil>("ceil"),
    unary<std::cos>("cos"),
    unary<std::cosh>("cosh"),
    unary<std::erf>("erf"),
    unary<std::erfc>("erfc"),
    unary<std::exp>("exp"),
    unary<std::exp2>("exp2"),
    unary<std::expm1>("expm1"),
    unary<std::fabs>("fabs"),
    unary<std::floor>("floor"),
    unary<std::log>("log"),
    unary<std::log10>("log10"),
    unary<std::log1p>("log1p"),
    unary<std::log2>("log2"),
    unary<std::logb>("logb"),
    unary<std::nearbyint>("nearbyint"),
    unary<std::rint>("rint"),
    unary<std::round>("round"),
    unary<std::sin>("sin"),
    unary<std::sinh>("sinh"),
    unary<std::sqrt>("sqrt"),
    unary<std::tan>("tan"),
    unary<std::tanh>("tanh"),
    unary<std::tgamma>("tgamma"),
    unary<std::trunc>("trunc"),
    binary<std::atan2>("atan2"),
    binary<std::copysign>("copysign"),
    binary<std::fdim>("fdim"),
    binary<std::fmax>("fmax"),
    binary<std::fmin>("fmin"),
    binary<std::fmod>("fmod"),
    binary<std::hypot>("hypot"),
    binary<std::pow>("pow"),
    binary<std::pow>("powi", "rri"),
    binary<std::remainder>("remainder"),
    {"exp10", "rr", [](Values &in) { return std::pow(10.0, in[0]); }},
    {"rsqrt", "rr", [](Values &in) { return 1 / std::sqrt(in[0]); }},
    {"fdivide", "rrr", [](Values &in) { return in[0] / in[1]; }},
    {"fma", "rrrr", [](Values &in) { return std::fma(in[0], in[1], in[2]); }},
    {"ldexp", "rri", scaled},
    {"scalbn", "rri", scaled},
    {"modf", "rrp", [](Values &in) { return std::modf(in[0], &in[1]); }},
    {"sincos", "irpp", sineAndCosine},
    {"finite", "ir", isFinite},
    {"isfinite", "ir", isFinite},
    {"isinf", "ir", [](Values &in) -> double { return std::isinf(in[0]); }},
    {"isnan", "ir", [](Values &in) -> double { return std::isnan(in[0]); }},
    {"signbit", "ir", [](Values &in) -> double { return std::signbit(in[0]); }},
    {"abs", "ii", [](Values &in) { return std::fabs(in[0]); }},
};

} // namespace

// A function's number is twice its row, plus one for single precision.
std::optional<uint32_t> findMathFunction(std::string_view name) {
  if (!name.starts_with("__nv_"))
    return std::nullopt;
  name.remove_prefix(name.starts_with("__nv_fast_") ? 10 : 5);
  for (uint32_t index = 0; index < std::size(rows); ++index) {
    if (!name.starts_with(rows[index].name))
      continue;
    const std::string_view suffix = name.substr(rows[index].name.size());
    if (suffix.empty() || suffix == "d" || suffix == "f")
      return 2 * index + (suffix == "f");
  }
  return std::nullopt;
}

Result<uint64_t> callMathFunction(uint32_t function, std::span<const uint64_t> arguments,
                                  ThreadMemory &memory) {
  const Row &row = rows[function / 2];
  const bool single = function % 2 != 0;
  const std::string_view parameters = row.signature.substr(1);
  if (arguments.size() != parameters.size())
    return fail(ErrorKind::Fault, "libdevice's `{}` takes {} arguments but was given {}", row.name,
                parameters.size(), arguments.size());

  Values values{};
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (parameters[index] == 'i')
      values[index] = fromBits<int32_t>(arguments[index]);
    else
      values[index] =
          single ? fromBits<float>(arguments[index]) : fromBits<double>(arguments[index]);
  }
  const double result = row.compute(values);

  const auto real = [&](double value) {
    return single ? toBits(static_cast<float>(value)) : toBits(value);
  };
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (parameters[index] != 'p')
      continue;
    const size_t size = single ? sizeof(float) : sizeof(double);
    memory.monitor().touched.note(arguments[index], size);
    const std::span<std::byte> target = TRY(memory.bytesFrom(arguments[index], Access::Write));
    if (target.size() < size)
      return fail(ErrorKind::Fault, "libdevice's `{}` writes out of bounds", row.name);
    const uint64_t bits = real(values[index]);
    std::memcpy(target.data(), &bits, size);
    copyCells({}, memory.shadowOf(arguments[index], size));
  }
  return row.signature[0] == 'i' ? static_cast<uint32_t>(result) : real(result);
}

} // namespace irscope::emulator
