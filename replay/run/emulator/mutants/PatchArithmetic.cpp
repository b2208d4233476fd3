#include "replay/run/emulator/mutants/PatchArithmetic.h"

#include <cmath>
#include <map>

namespace irscope::emulator {
namespace {

/// Both readings of a pair of integers.
struct Integers {
  uint64_t a, b;
  int64_t signedA, signedB;
};

template <typename Operation> using Table = std::map<std::string_view, Operation *, std::less<>>;

#define ON_INTEGERS(expression) [](const Integers &in) -> uint64_t { return (expression); }
const Table<uint64_t(const Integers &)> integerOperations{
    {"add", ON_INTEGERS(in.a + in.b)},
    {"sub", ON_INTEGERS(in.a - in.b)},
    {"mul", ON_INTEGERS(in.a * in.b)},
    {"and", ON_INTEGERS(in.a & in.b)},
    {"or", ON_INTEGERS(in.a | in.b)},
    {"xor", ON_INTEGERS(in.a ^ in.b)},
    {"shl", ON_INTEGERS(in.a << in.b % 64)},
    {"lshr", ON_INTEGERS(in.a >> in.b % 64)},
    {"ashr", ON_INTEGERS(in.signedA >> in.b % 64)},
    {"udiv", ON_INTEGERS(in.b == 0 ? 0 : in.a / in.b)},
    {"urem", ON_INTEGERS(in.b == 0 ? 0 : in.a % in.b)},
    {"sdiv", ON_INTEGERS(in.b == 0 ? 0 : __int128_t{in.signedA} / in.signedB)},
    {"srem", ON_INTEGERS(in.b == 0 ? 0 : __int128_t{in.signedA} % in.signedB)},
    {"umin", ON_INTEGERS(std::min(in.a, in.b))},
    {"umax", ON_INTEGERS(std::max(in.a, in.b))},
    {"smin", ON_INTEGERS(std::min(in.signedA, in.signedB))},
    {"smax", ON_INTEGERS(std::max(in.signedA, in.signedB))},
    {"zext", ON_INTEGERS(in.a)},
    {"sext", ON_INTEGERS(in.signedA)},
    {"uitofp", ON_INTEGERS(std::bit_cast<uint32_t>(static_cast<float>(in.a)))},
    {"sitofp", ON_INTEGERS(std::bit_cast<uint32_t>(static_cast<float>(in.signedA)))},
    {"icmp eq", ON_INTEGERS(in.a == in.b)},
    {"icmp ne", ON_INTEGERS(in.a != in.b)},
    {"icmp ult", ON_INTEGERS(in.a < in.b)},
    {"icmp ule", ON_INTEGERS(in.a <= in.b)},
    {"icmp ugt", ON_INTEGERS(in.a > in.b)},
    {"icmp uge", ON_INTEGERS(in.a >= in.b)},
    {"icmp slt", ON_INTEGERS(in.signedA < in.signedB)},
    {"icmp sle", ON_INTEGERS(in.signedA <= in.signedB)},
    {"icmp sgt", ON_INTEGERS(in.signedA > in.signedB)},
    {"icmp sge", ON_INTEGERS(in.signedA >= in.signedB)}};
#undef ON_INTEGERS

#define ON_FLOATS(expression) [](double a, double b) -> double { return (expression); }
const Table<double(double, double)> floatOperations{
    {"fadd", ON_FLOATS(a + b)},
    {"fsub", ON_FLOATS(a - b)},
    {"fmul", ON_FLOATS(a * b)},
    {"fdiv", ON_FLOATS(a / b)},
    {"minnum", ON_FLOATS(std::fmin(a, b))},
    {"maxnum", ON_FLOATS(std::fmax(a, b))},
    {"fcmp oeq", ON_FLOATS(a == b)},
    {"fcmp une", ON_FLOATS(a != b)},
    {"fcmp olt", ON_FLOATS(a < b)},
    {"fcmp ole", ON_FLOATS(a <= b)},
    {"fcmp ogt", ON_FLOATS(a > b)},
    {"fcmp oge", ON_FLOATS(a >= b)},
    {"fcmp ult", ON_FLOATS(!(a >= b))},
    {"fcmp ugt", ON_FLOATS(!(a <= b))},
    {"fcmp ord", ON_FLOATS(!std::isunordered(a, b))},
    {"fcmp uno", ON_FLOATS(std::isunordered(a, b))}};
#undef ON_FLOATS

} // namespace

uint64_t combineByPatch(const Patch &patch, uint64_t a, uint64_t b) {
  if (const std::optional<ElementType> type = floatTypeOf(patch.type)) {
    const auto found = floatOperations.find(patch.operation);
    if (found == floatOperations.end())
      return 0;
    const double result = found->second(floatOf(*type, a), floatOf(*type, b));
    return patch.operation.starts_with("fcmp") ? static_cast<uint64_t>(result)
                                               : floatBits(*type, result);
  }
  const auto found = integerOperations.find(patch.operation);
  const unsigned unused = patch.type == Tap::Type::Pointer ? 0 : (64 - patch.width) % 64;
  a <<= unused;
  b <<= unused;
  return found == integerOperations.end()
             ? 0
             : found->second({a >> unused, b >> unused, static_cast<int64_t>(a) >> unused,
                              static_cast<int64_t>(b) >> unused});
}

} // namespace irscope::emulator
