#include "replay/run/emulator/decode/Fusion.h"

#include "replay/run/emulator/decode/DataFlow.h"
#include "replay/run/emulator/instructions/Float.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope::emulator {
namespace {

/// A product as an operand of a sum.
struct Term {
  uint32_t product = 0;
  uint32_t sum = 0;
  unsigned operand = 0;
  bool negated = false;
};

bool isContractibleProduct(const Instruction &instruction) {
  return instruction.is(Opcode::Mul) && instruction.modes.contractible;
}

/// Empty if the product has any use that cannot be fused.
std::vector<Term> termsOf(const std::vector<Instruction> &code, const DataFlow &flow,
                          uint32_t product) {
  const Modes &modes = code[product].modes;
  if (modes.saturate)
    return {};
  std::vector<Term> terms;
  // Each holder of the product, and whether it holds it negated.
  for (std::vector<std::pair<uint32_t, bool>> holders{{product, false}}; !holders.empty();) {
    const auto [holder, negated] = holders.back();
    holders.pop_back();
    const Slot value = code[holder].out[0];
    if (code[holder].guard != zeroSlot)
      return {};
    for (const uint32_t at : flow.readersOf(holder)) {
      const Instruction &reader = code[at];
      if (!flow.inOneBlock(at, product) || flow.lastWriter(value, at) != holder)
        return {};
      const bool sameType = reader.modes.type == modes.type;
      const bool isSum = reader.modes.contractible && !reader.is(Opcode::Mul);
      if ((reader.is(Opcode::Mov) && reader.modes.vectorWidth == 1) ||
          (reader.is(Opcode::Neg) && sameType))
        holders.emplace_back(at, negated != reader.is(Opcode::Neg));
      else if (isSum && sameType && reader.modes.flushSubnormals == modes.flushSubnormals &&
               reader.in[0] != reader.in[1])
        terms.push_back({product, at, reader.in[0] == value ? 0U : 1U, negated});
      else
        return {};
    }
  }
  return terms;
}

/// By the place of the sum.
std::map<uint32_t, Term> chooseTerms(const std::vector<Instruction> &code, const DataFlow &flow) {
  std::vector<Term> terms;
  for (uint32_t at = 0; at < code.size(); ++at)
    if (isContractibleProduct(code[at]))
      for (const Term &term : termsOf(code, flow, at))
        terms.push_back(term);
  std::map<uint32_t, unsigned> uses;
  // By sum and operand.
  std::map<std::pair<uint32_t, unsigned>, uint32_t> products;
  for (const Term &term : terms) {
    ++uses[term.product];
    products[{term.sum, term.operand}] = term.product;
  }
  std::ranges::sort(terms, {}, [&](const Term &term) {
    return std::tuple(uses[term.product] > 1, term.sum, uses[term.product], term.operand);
  });

  std::map<uint32_t, Term> chosen;
  // A product that is the addend of a fused sum is computed anyway, and is fused no further.
  std::set<uint32_t> computed;
  for (const Term &term : terms) {
    if (computed.contains(term.product) || !chosen.emplace(term.sum, term).second)
      continue;
    if (const auto other = products.find({term.sum, 1 - term.operand}); other != products.end())
      computed.insert(other->second);
  }
  return chosen;
}

/// Puts each of `extra` before the instruction at its key.
void insertAll(std::vector<Instruction> &code, const std::multimap<uint32_t, Instruction> &extra) {
  std::vector<Instruction> longer;
  std::vector<uint32_t> addresses;
  auto next = extra.begin();
  for (uint32_t at = 0; at < code.size(); ++at) {
    addresses.push_back(longer.size());
    for (; next != extra.end() && next->first == at; ++next)
      longer.push_back(next->second);
    longer.push_back(code[at]);
  }
  for (Instruction &instruction : longer)
    if (instruction.control == Control::Branch)
      instruction.target = addresses[instruction.target];
  code = std::move(longer);
}

} // namespace

void fuseProducts(std::vector<Instruction> &code, ProgramBuilder &builder,
                  DecodedFunction &decoded) {
  if (std::ranges::none_of(code, isContractibleProduct))
    return;
  const DataFlow flow(code, builder.program(), decoded);
  const auto newRegister = [&] { return decoded.registers.emplace_back(builder.newSlot()); };
  const Slot negatedFactor = newRegister();
  const Slot negatedAddend = newRegister();

  std::multimap<uint32_t, Instruction> extra;
  for (const auto &[at, term] : chooseTerms(code, flow)) {
    const Instruction &product = code[term.product];
    const auto factor = [&](Slot slot) {
      if (flow.lastWriter(slot, term.sum) < term.product)
        return slot;
      const Slot kept = newRegister();
      extra.emplace(term.product, Instruction{.handler = eachLane<copyBits>,
                                              .opcode = product.opcode,
                                              .out = {kept},
                                              .in = {slot},
                                              .origin = product.origin});
      return kept;
    };
    Slot a = factor(product.in[0]);
    const Slot b = factor(product.in[1]);
    Slot c = code[at].in[1 - term.operand];
    const bool subtracts = code[at].is(Opcode::Sub);
    if (term.negated != (subtracts && term.operand == 1))
      extra.emplace(at,
                    negation(code[at], negatedFactor, std::exchange(a, negatedFactor), builder));
    if (subtracts && term.operand == 0)
      extra.emplace(at,
                    negation(code[at], negatedAddend, std::exchange(c, negatedAddend), builder));
    code[at] = asFusedMultiplyAdd(code[at], a, b, c);
  }
  insertAll(code, extra);
}

} // namespace irscope::emulator
