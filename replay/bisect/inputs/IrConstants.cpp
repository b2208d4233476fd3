#include "replay/bisect/inputs/IrConstants.h"

#include "core/ir/IrLanguage.h"
#include "replay/bundle/Numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace irscope::bisection {
namespace {

/// More come from a table of data.
constexpr size_t mostConstants = 2048;

template <typename Number> struct Found {
  std::set<Number> all;
  std::set<Number> compared;

  void add(Number value, bool isCompared) {
    if (all.size() >= mostConstants)
      return;
    all.insert(value);
    if (isCompared)
      compared.insert(value);
  }
};

struct Scanned {
  Found<int64_t> integers;
  Found<double> floats;

  void add(std::string_view spelling, bool isNegated, bool isCompared) {
    isNegated |= spelling.starts_with('-');
    spelling.remove_prefix(spelling.starts_with('-') ? 1 : 0);
    const bool isHex = spelling.starts_with("0x");
    std::optional<double> real;
    if (const auto whole = parseNumber<uint64_t>(spelling.substr(isHex ? 2 : 0), isHex ? 16 : 10)) {
      integers.add(static_cast<int64_t>(isNegated ? -*whole : *whole), isCompared);
      // The bits of a double are how both LLVM and MLIR spell a float that has no short form.
      if (isHex && spelling.size() == 2 + (2 * sizeof(double)))
        real = std::bit_cast<double>(*whole);
    } else {
      real = parseNumber<double>(spelling);
    }
    if (real && std::isfinite(*real))
      floats.add(isNegated ? -*real : *real, isCompared);
  }
};

Scanned scan(const IrText &ir) {
  Scanned found;
  bool isCompared = false;
  Token last;
  irLanguage(ir.language).scan(ir.text, [&](const Token &token) {
    isCompared &= !token.startsLine;
    if (token.kind == TokenKind::Word)
      isCompared |=
          token.text.find("cmp") != std::string_view::npos || token.text.starts_with("setp");
    else if (token.kind == TokenKind::Number && !last.is("align"))
      found.add(token.text, last.is("-"), isCompared);
    last = token;
    return true;
  });
  return found;
}

template <typename Number>
ConstantPool<Number> poolOf(const Found<Number> &earlier, const Found<Number> &later) {
  std::set<Number> telling = earlier.compared;
  telling.insert(later.compared.begin(), later.compared.end());
  std::ranges::set_symmetric_difference(earlier.all, later.all,
                                        std::inserter(telling, telling.end()));
  ConstantPool<Number> pool{{telling.begin(), telling.end()}};
  std::ranges::set_union(earlier.all, later.all, std::back_inserter(pool.all));
  return pool;
}

} // namespace

IrConstants constantsOf(const IrText &earlier, const IrText &later) {
  const Scanned a = scan(earlier);
  const Scanned b = scan(later);
  return {poolOf(a.integers, b.integers), poolOf(a.floats, b.floats)};
}

} // namespace irscope::bisection
