#include "replay/run/emulator/instructions/InstructionTable.h"

#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>
#include <cfenv>

namespace irscope::emulator {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::pair<std::string_view, std::string_view> modifierGroups[] = {
    {"Rounding", "rn rz rm rp"},
    {"IntegerRounding", "rni rzi rmi rpi"},
    {"Comparison", "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan"},
    {"Shape", "m8n8k4 m8n8k16 m8n8k32 m8n8k128 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64 "
              "m16n8k128 m16n8k256 m16n16k8 m16n16k16 m8n32k16 m32n8k16"},
    {"Element", "b1 s4 u4 e4m3 e5m2"},
    {"Vector", "v2 v4 v8"},
    {"Space",
     "global shared shared::cta shared::cluster local const param param::entry param::func"},
    {"Order", "weak volatile relaxed acquire release acq_rel sc mmio"},
    {"Scope", "cta cluster gpu sys"},
    {"Cache", "ca cg cs lu cv wb wt nc L1::evict_normal L1::evict_unchanged L1::evict_first "
              "L1::evict_last L1::no_allocate L2::evict_normal L2::evict_first L2::evict_last "
              "L2::cache_hint L2::64B L2::128B L2::256B"},
};

Words split(std::string_view text, char separator) {
  Words words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), words.back().size() + 1));
  }
  return words;
}

bool contains(const Words &words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

struct Pattern {
  const InstructionRow *row;
  Words required;
  Words allowed;
};

using Index = std::array<std::vector<Pattern>, static_cast<size_t>(Opcode::Count)>;

void addRow(Index &index, const InstructionRow &row) {
  const Words name = split(row.name, '.');
  Pattern pattern{&row, {name.begin() + 1, name.end()}, split(row.options, ' ')};
  for (const auto &[group, members] : modifierGroups)
    if (std::erase(pattern.allowed, group) != 0)
      std::ranges::copy(split(members, ' '), std::back_inserter(pattern.allowed));
  for (const std::string_view mnemonic : split(name[0], '|'))
    index[static_cast<size_t>(opcodeNamed(mnemonic).value())].push_back(pattern);
}

Index buildIndex() {
  Index index;
  for (const auto table :
       {integerInstructions, packedInstructions, videoInstructions, bitInstructions,
        floatInstructions, compareInstructions, convertInstructions, moveInstructions,
        loadStoreInstructions, fillInstructions, atomicInstructions, matrixMemoryInstructions,
        matrixProductInstructions, warpInstructions, controlInstructions, shadowInstructions,
        jitterInstructions, probeInstructions, tapInstructions})
    for (const InstructionRow &row : table())
      addRow(index, row);
  for (const auto table : asynchronousTables())
    for (const InstructionRow &row : table())
      addRow(index, row);
  return index;
}

bool matches(const Pattern &pattern, const Words &modifiers, Type type) {
  const auto isPresent = [&](std::string_view word) { return contains(modifiers, word); };
  const auto isType = [](std::string_view word) { return ptx::typeNamed(word).has_value(); };
  const auto isKnown = [&](std::string_view word) {
    const auto allows = [&](std::string_view option) {
      return option.ends_with('*') ? word.starts_with(option.substr(0, option.size() - 1))
                                   : word == option;
    };
    return contains(pattern.required, word) || std::ranges::any_of(pattern.allowed, allows) ||
           isType(word);
  };
  // A second type changes what the operands are, so only a row that says `Types` takes one.
  return (pattern.row->types & typeSet(type)) != 0 &&
         (std::ranges::count_if(modifiers, isType) <= 1 || contains(pattern.allowed, "Types")) &&
         std::ranges::all_of(pattern.required, isPresent) &&
         std::ranges::all_of(modifiers, isKnown);
}

int hostRounding(Rounding rounding) {
  switch (rounding) {
  case Rounding::TowardZero:
    return FE_TOWARDZERO;
  case Rounding::Down:
    return FE_DOWNWARD;
  case Rounding::Up:
    return FE_UPWARD;
  default:
    return FE_TONEAREST;
  }
}

} // namespace

const InstructionRow *findInstruction(Opcode opcode, const Words &modifiers, Type type) {
  static const Index index = buildIndex();
  for (const Pattern &pattern : index[static_cast<size_t>(opcode)])
    if (matches(pattern, modifiers, type))
      return pattern.row;
  return nullptr;
}

void decodePlain(StatementDecoder &decoder) {
  const Semantics &semantics = decoder.row().semantics;
  decoder.expectOperands(1 + semantics.sources);
  std::array<Slot, 4> in{};
  for (unsigned index = 0; index < semantics.sources; ++index)
    in[index] = decoder.source(1 + index);
  decoder.emit(semantics.handler, decoder.destination(0), {in[0], in[1], in[2], in[3]}).scalar =
      semantics.scalar;
}

Semantics scalar(unsigned sources, Scalar function) {
  return {decodePlain, sources, eachLaneScalar, function};
}

RoundingScope::RoundingScope(Rounding rounding) : changed_(hostRounding(rounding) != FE_TONEAREST) {
  if (changed_)
    std::fesetround(hostRounding(rounding));
}

RoundingScope::~RoundingScope() {
  if (changed_)
    std::fesetround(FE_TONEAREST);
}

// The arithmetic lies behind a pointer, so the compiler cannot move it past the change of mode.
void eachLaneScalar(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const RoundingScope rounding(instruction.modes.rounding);
  const auto in = [&](size_t index) { return warp.lanes(instruction.in[index]); };
  uint64_t *out = warp.lanes(instruction.out[0]);
  forLanes(mask, [&, a = in(0), b = in(1), c = in(2), d = in(3)](unsigned lane) {
    out[lane] = instruction.scalar({a[lane], b[lane], c[lane], d[lane]}, instruction.modes);
  });
}

} // namespace irscope::emulator
