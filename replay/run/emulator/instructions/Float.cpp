#include "replay/run/emulator/instructions/Float.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/instructions/Extreme.h"
#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <cmath>
#include <limits>

namespace irscope::emulator {
namespace {

template <typename T> T add(T a, T b) {
  return a + b;
}
template <typename T> T subtract(T a, T b) {
  return a - b;
}
template <typename T> T multiply(T a, T b) {
  return a * b;
}
template <typename T> T divide(T a, T b) {
  return a / b;
}
template <typename T> T fuse(T a, T b, T c) {
  return std::fma(a, b, c);
}

/// An f32 has over twice the bits of an f16, so rounding to it first changes no sum or product.
template <float (*function)(float, float)> uint16_t onHalf(uint16_t a, uint16_t b) {
  return floatToHalf(function(halfToFloat(a), halfToFloat(b)));
}
template <float (*function)(float, float)> uint32_t onHalves(uint32_t a, uint32_t b) {
  return uint32_t{onHalf<function>(a >> 16, b >> 16)} << 16 | onHalf<function>(a, b);
}

template <auto function, typename... Pairs> uint64_t onSingles(Pairs... pairs) {
  return toBits(function(fromBits<float>(pairs >> 32)...)) << 32 |
         toBits(function(fromBits<float>(pairs)...));
}

constexpr Handler fuseFloats = eachLane<fuse<float>>;
constexpr Handler fuseDoubles = eachLane<fuse<double>>;
constexpr Handler fuseFloatPairs = eachLane<onSingles<fuse<float>, uint64_t, uint64_t, uint64_t>>;

template <float (*function)(float, float)>
constexpr Semantics fastOnSingles = fast<onSingles<function, uint64_t, uint64_t>>;

template <double (*function)(double, double)> double binary(const FloatInputs &in, const Modes &) {
  return function(in.a, in.b);
}

template <double (*function)(double)> double unary(const FloatInputs &in, const Modes &) {
  return function(in.a);
}

double fusedMultiplyAdd(const FloatInputs &in, const Modes &modes) {
  if (modes.type == Type::F64)
    return std::fma(in.a, in.b, in.c);
  // The product is exact. Two roundings in one direction are as good as one, but to nearest the
  // first could make a tie, so an inexact sum moves to its odd neighbour.
  const double product = in.a * in.b;
  const double sum = product + in.c;
  if (modes.rounding != Rounding::NearestEven || !std::isfinite(sum))
    return sum;
  const double fromAddend = sum - product;
  const double error = (product - (sum - fromAddend)) + (in.c - fromAddend);
  if (error == 0 || (toBits(sum) & 1) != 0)
    return sum;
  return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

double reciprocal(double a) {
  return 1 / a;
}

double reciprocalRoot(double a) {
  return 1 / std::sqrt(a);
}

/// `div.approx` multiplies by a reciprocal, which for the largest divisors is zero.
double divideApproximately(double a, double b) {
  return std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
}

double negated(double a) {
  return -a;
}

/// The approximations in f64 read and write only the upper half of a number.
template <double (*function)(double)> uint64_t onUpperWord(const Inputs &in, const Modes &modes) {
  constexpr uint64_t upper = ~lowBits(32);
  const uint64_t result = applyToFloats(unary<function>, {in.a & upper}, modes);
  return (std::isnan(fromBits<double>(result)) ? lowBits(63) : result) & upper;
}

uint64_t widenedToSingle(const Inputs &in, const Modes &modes) {
  return toBits(static_cast<float>(unpackFloat(in.a, modes.sourceType, false)));
}

/// `add.f32.f16` and its kin: all sources but the last are of the second type.
void decodeMixed(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  if (decoder.modes().sourceType != Type::F16 && decoder.modes().sourceType != Type::Bf16)
    StatementDecoder::refuse("the second type must be f16 or bf16");
  decoder.expectOperands(1 + semantics.sources);
  std::array<Slot, 3> in{};
  for (unsigned index = 0; index + 1 < semantics.sources; ++index)
    in[index] = decoder.compute(widenedToSingle, {decoder.source(1 + index)});
  in[semantics.sources - 1] = decoder.source(decoder.operand(semantics.sources), Type::F32);
  decoder.emit(semantics.scalar, decoder.destination(0), {in[0], in[1], in[2]});
}

template <FloatFunction function> Semantics mixed(unsigned sources) {
  return {.decode = decodeMixed, .sources = sources, .scalar = onFloats<function>};
}

void decodeExtreme(StatementDecoder &decoder) {
  decoder.modes().variant = extremeVariant(decoder);
  if (decoder.operandCount() != 4)
    return decodePlain(decoder);
  const Scalar choose = decoder.row().semantics.scalar;
  const Slot ofFirstTwo = decoder.compute(choose, {decoder.source(1), decoder.source(2)});
  decoder.emit(choose, decoder.destination(0), {ofFirstTwo, decoder.source(3)});
}

uint64_t signBits(Type type) {
  return uint64_t{1} << (ptx::bitsOf(type) - 1) | uint64_t{1} << (elementBits(type) - 1);
}

template <bool negating> void decodeSignChange(StatementDecoder &decoder) {
  decoder.expectOperands(2);
  const uint64_t signs = signBits(decoder.modes().type);
  decoder.emit(negating ? eachLane<xorBits> : eachLane<andBits>, decoder.destination(0),
               {decoder.source(1), decoder.constant(negating ? signs : ~signs)});
}

uint64_t copySign(const Inputs &in, const Modes &modes) {
  return (in.a & signBits(modes.type)) | (in.b & ~signBits(modes.type));
}

/// `testp`. Zero counts as normal.
template <int... classes> uint64_t isOfClass(const Inputs &in, const Modes &modes) {
  const int found = isSubnormal(in.a, modes.type)
                        ? FP_SUBNORMAL
                        : std::fpclassify(unpackFloat(in.a, modes.type, false));
  return ((found == classes) || ...);
}

void decodeArithmetic(StatementDecoder &decoder) {
  decodePlain(decoder);
  decoder.function().code().back().modes.contractible =
      decoder.modes().rounding == Rounding::NearestEven && !decoder.has("rn");
}

/// For `add`, `sub` and `mul`.
Semantics fusable(Semantics semantics) {
  semantics.decode = decodeArithmetic;
  return semantics;
}

template <double (*function)(double)> Semantics ofOne() {
  return scalar(1, onFloats<unary<function>>);
}

template <double (*function)(double, double)> Semantics ofTwo() {
  return scalar(2, onFloats<binary<function>>);
}

} // namespace

Instruction negation(const Instruction &like, Slot out, Slot in, ProgramBuilder &builder) {
  return {.handler = eachLane<xorBits>,
          .opcode = like.opcode,
          .out = {out, builder.sink(), builder.sink(), builder.sink()},
          .in = {in, builder.constant(signBits(like.modes.type))},
          .origin = like.origin};
}

Instruction asFusedMultiplyAdd(Instruction sum, Slot a, Slot b, Slot c) {
  const bool plain = !sum.modes.flushSubnormals && !sum.modes.saturate;
  sum.handler = plain && sum.modes.type == Type::F32     ? fuseFloats
                : plain && sum.modes.type == Type::F64   ? fuseDoubles
                : plain && sum.modes.type == Type::F32x2 ? fuseFloatPairs
                                                         : eachLaneScalar;
  sum.scalar = onFloats<fusedMultiplyAdd>;
  sum.opcode = Opcode::Fma;
  sum.modes.contractible = false;
  // The sum's own operands stay behind them, for a slice to show.
  sum.in = {a, b, c, sum.in[0], sum.in[1]};
  return sum;
}

// An approximate instruction gives the rounded exact result, which is within PTX's error bounds.
std::span<const InstructionRow> floatInstructions() {
  using namespace types;
  constexpr std::string_view extremeOptions = "ftz NaN xorsign abs";
  static const InstructionRow rows[] = {
      {"add", "rn", f32, fusable(fast<add<float>>)},
      {"add", "rn", f64, fusable(fast<add<double>>)},
      {"add", "rn", f16, fusable(fast<onHalf<add<float>>>)},
      {"add", "rn", f16x2, fusable(fast<onHalves<add<float>>>)},
      {"add", "rn", f32x2, fusable(fastOnSingles<add<float>>)},
      {"add", "Rounding ftz sat", floats | f32x2, fusable(scalar(2, onFloats<floatSum>))},
      {"sub", "rn", f32, fusable(fast<subtract<float>>)},
      {"sub", "rn", f64, fusable(fast<subtract<double>>)},
      {"sub", "rn", f16, fusable(fast<onHalf<subtract<float>>>)},
      {"sub", "rn", f16x2, fusable(fast<onHalves<subtract<float>>>)},
      {"sub", "rn", f32x2, fusable(fastOnSingles<subtract<float>>)},
      {"sub", "Rounding ftz sat", floats | f32x2, fusable(ofTwo<subtract<double>>())},
      {"mul", "rn", f32, fusable(fast<multiply<float>>)},
      {"mul", "rn", f64, fusable(fast<multiply<double>>)},
      {"mul", "rn", f16, fusable(fast<onHalf<multiply<float>>>)},
      {"mul", "rn", f16x2, fusable(fast<onHalves<multiply<float>>>)},
      {"mul", "rn", f32x2, fusable(fastOnSingles<multiply<float>>)},
      {"mul", "Rounding ftz sat", floats | f32x2, fusable(ofTwo<multiply<double>>())},
      {"fma.rn", "", f32, {decodePlain, 3, fuseFloats}},
      {"fma.rn", "", f64, {decodePlain, 3, fuseDoubles}},
      {"fma.rn", "", f32x2, {decodePlain, 3, fuseFloatPairs}},
      {"fma", "Rounding ftz sat relu", floats | f32x2, scalar(3, onFloats<fusedMultiplyAdd>)},
      {"mad", "Rounding ftz sat", f32 | f64, scalar(3, onFloats<fusedMultiplyAdd>)},
      {"add", "Rounding sat Types", f32, mixed<floatSum>(2)},
      {"sub", "Rounding sat Types", f32, mixed<binary<subtract<double>>>(2)},
      {"fma", "Rounding sat Types", f32, mixed<fusedMultiplyAdd>(3)},
      {"div", "rn full", f32, fast<divide<float>>},
      {"div", "rn", f64, fast<divide<double>>},
      {"div", "Rounding full ftz", f32 | f64, ofTwo<divide<double>>()},
      {"div.approx", "ftz", f32, ofTwo<divideApproximately>()},

      {"neg", "", floats, {decodeSignChange<true>}},
      {"neg.ftz", "", floats, ofOne<negated>()},
      {"abs", "", floats, {decodeSignChange<false>}},
      {"abs.ftz", "", floats, ofOne<std::fabs>()},
      {"copysign", "", f32 | f64, scalar(2, copySign)},
      {"min",
       extremeOptions,
       floats,
       {decodeExtreme, 2, eachLaneScalar, onFloats<extreme<floatMinimum>>}},
      {"max",
       extremeOptions,
       floats,
       {decodeExtreme, 2, eachLaneScalar, onFloats<extreme<floatMaximum>>}},

      {"rcp.approx.ftz", "", f64, scalar(1, onUpperWord<reciprocal>)},
      {"rsqrt.approx.ftz", "", f64, scalar(1, onUpperWord<reciprocalRoot>)},
      {"rcp", "Rounding approx ftz", f32 | f64, ofOne<reciprocal>()},
      {"sqrt", "Rounding approx ftz", f32 | f64, ofOne<std::sqrt>()},
      {"rsqrt.approx", "ftz", f32 | f64, ofOne<reciprocalRoot>()},
      {"sin.approx", "ftz", f32, ofOne<std::sin>()},
      {"cos.approx", "ftz", f32, ofOne<std::cos>()},
      {"lg2.approx", "ftz", f32, ofOne<std::log2>()},
      {"ex2.approx", "ftz", f32 | halves, ofOne<std::exp2>()},
      {"tanh.approx", "", f32 | halves, ofOne<std::tanh>()},

      {"testp.finite", "", f32 | f64, scalar(1, isOfClass<FP_ZERO, FP_SUBNORMAL, FP_NORMAL>)},
      {"testp.infinite", "", f32 | f64, scalar(1, isOfClass<FP_INFINITE>)},
      {"testp.number", "", f32 | f64,
       scalar(1, isOfClass<FP_ZERO, FP_SUBNORMAL, FP_NORMAL, FP_INFINITE>)},
      {"testp.notanumber", "", f32 | f64, scalar(1, isOfClass<FP_NAN>)},
      {"testp.normal", "", f32 | f64, scalar(1, isOfClass<FP_ZERO, FP_NORMAL>)},
      {"testp.subnormal", "", f32 | f64, scalar(1, isOfClass<FP_SUBNORMAL>)},
  };
  return rows;
}

} // namespace irscope::emulator
