#include "replay/run/emulator/monitor/Approximations.h"

#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/shadow/JitterNoise.h"

#include <cmath>
#include <numbers>
#include <set>

namespace irscope::emulator {
namespace {

template <int count> double ulps(double result, double /*operand*/) {
  return std::ldexp(count, std::max(std::ilogb(result), -126) - 23);
}

// These two take an exponent in thousandths.
template <int exponent> double relative(double result, double /*operand*/) {
  return std::exp2(exponent / 1000.0) * std::abs(result);
}
template <int exponent> double absolute(double /*result*/, double /*operand*/) {
  return std::exp2(exponent / 1000.0);
}

/// The wider bound holds up to 100 pi, and beyond that none does.
double ofSine(double /*result*/, double operand) {
  return std::exp2(std::abs(operand) <= 2 * std::numbers::pi ? -20.5 : -14.7);
}

double ofLogarithm(double result, double /*operand*/) {
  return 0x1p-22 * std::max(std::abs(result), 1.0);
}

struct StatedBound {
  std::string_view opcode;
  std::string_view type;
  Approximations::Bound bound;
};

/// From the PTX ISA.
constexpr StatedBound statedBounds[] = {
    {"div", ".f32", ulps<2>},
    {"rcp", ".f32", ulps<1>},
    {"sqrt", ".f32", relative<-23000>},
    {"rsqrt", ".f32", relative<-22900>},
    {"sin", ".f32", ofSine},
    {"cos", ".f32", ofSine},
    {"lg2", ".f32", ofLogarithm},
    {"ex2", ".f32", ulps<2>},
    {"ex2", ".f16", relative<-9900>},
    {"ex2", ".bf16", relative<-7000>},
    {"tanh", ".f32", relative<-11000>},
    {"tanh", ".f16", absolute<-10987>},
    {"tanh", ".bf16", absolute<-8000>},
};

bool has(std::string_view mnemonic, std::string_view part) {
  return mnemonic.find(part) != std::string_view::npos;
}

std::string_view mnemonicOf(std::string_view statement) {
  constexpr std::string_view spaces = " \t\r\n";
  const auto skipTo = [&](size_t at) { statement.remove_prefix(std::min(at, statement.size())); };
  if (statement.starts_with('@')) {
    skipTo(statement.find_first_of(spaces));
    skipTo(statement.find_first_not_of(spaces));
  }
  return statement.substr(0, statement.find_first_of(spaces));
}

/// No published model covers a sparse product, nor `m8n8k4` on f16 once ptxas expands it.
bool isUnmeasuredProduct(std::string_view mnemonic, unsigned architecture) {
  if (!has(mnemonic, "mma.") && !has(mnemonic, "mma_async."))
    return false;
  if (has(mnemonic, ".m8n8k4."))
    return has(mnemonic, ".f16") && architecture >= 80;
  return has(mnemonic, ".sp") && !has(mnemonic, ".s32") && !has(mnemonic, "::i8");
}

/// Like the hardware's error, the move depends on the values alone. The ISA gives the results for
/// zeros and infinities exactly.
uint64_t moved(uint64_t bits, uint64_t operandBits, const Modes &modes, Approximations::Bound bound,
               uint64_t seed) {
  const double result = unpackFloat(bits, modes.type, false);
  const double operand = unpackFloat(operandBits, modes.type, false);
  const uint64_t kept = bits & lowBits(elementBits(modes.type));
  if (!std::isnormal(result) || !std::isnormal(operand))
    return kept;
  const double sign = (jitterNoise({seed, toBits(operand), kept}) & 1) != 0 ? 1 : -1;
  return packFloat(result + (sign * bound(result, operand)),
                   {.type = modes.type, .saturateFinite = true});
}

} // namespace

void Approximations::attach(Program &program) {
  // The last instruction of a statement gives its result.
  std::set<uint32_t> seen;
  for (auto instruction = program.code.rbegin(); instruction != program.code.rend();
       ++instruction) {
    const std::string_view text = program.origins[instruction->origin].text;
    const std::string_view mnemonic = mnemonicOf(text);
    if (!instruction->handler ||
        !(has(mnemonic, ".approx") || mnemonic.starts_with("div.full") ||
          isUnmeasuredProduct(mnemonic, program.architecture)) ||
        !seen.insert(instruction->origin).second)
      continue;
    Site &site = sites_[text.data()];
    site.mnemonic = mnemonic;
    site.handler = std::exchange(instruction->handler, execute);
    for (const StatedBound &stated : statedBounds)
      if (mnemonic.starts_with(stated.opcode) && has(mnemonic, stated.type))
        site.bound = stated.bound;
  }
}

void Approximations::execute(Warp &warp, const Instruction &instruction, LaneMask mask) {
  Monitor &monitor = warp.monitor();
  Site &site =
      monitor.approximations.sites_.at(warp.program().origins[instruction.origin].text.data());
  if (!site.ran.load(std::memory_order_relaxed))
    site.ran = true;
  if (monitor.jitterSeed == 0 || site.bound == nullptr) {
    site.handler(warp, instruction, mask);
    return;
  }
  std::array<uint64_t, warpSize> operands;
  std::copy_n(warp.lanes(instruction.in[0]), warpSize, operands.begin());
  site.handler(warp, instruction, mask);
  uint64_t *results = warp.lanes(instruction.out[0]);
  const Modes &modes = instruction.modes;
  forLanes(mask, [&](unsigned lane) {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < ptx::bitsOf(modes.type); shift += elementBits(modes.type))
      bits |= moved(results[lane] >> shift, operands[lane] >> shift, modes, site.bound,
                    monitor.jitterSeed)
              << shift;
    results[lane] = bits;
  });
}

Caveats Approximations::caveats() const {
  std::set<std::string> ran;
  for (const auto &[text, site] : sites_)
    if (site.ran)
      ran.insert(site.mnemonic);
  std::string names;
  for (const std::string &mnemonic : ran)
    names += fmt::format("{}`{}`", names.empty() ? "" : ", ", mnemonic);
  if (ran.empty())
    return {};
  return {{CaveatKind::Bounded, "a GPU may round otherwise in " + names, {ran.begin(), ran.end()}}};
}

} // namespace irscope::emulator
