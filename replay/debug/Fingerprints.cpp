#include "replay/debug/Fingerprints.h"

#include "core/support/Hash.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace irscope {
namespace {

using Kind = Slice::Statement::Kind;
using Role = Slice::Operand::Role;
using Source = Slice::Operand::Source;
using Type = Slice::Value::Type;

int64_t signExtended(const Slice::Value &value) {
  const int unused = 64 - std::clamp<int>(value.width, 2, 64);
  return static_cast<int64_t>(value.bits << unused) >> unused;
}

std::string_view opcodeOf(std::string_view operation) {
  return operation.substr(0, operation.find('.'));
}

/// `setp.lt.s` for `setp.lt.s32`, `add` for `add.s64`, and `ld` for any load.
std::string generalized(const Slice::Statement &statement) {
  constexpr std::string_view signless[] = {"add", "sub", "mul", "mad", "shl", "and",
                                           "or",  "xor", "not", "neg", "selp"};
  const std::string_view opcode = opcodeOf(statement.operation);
  if (statement.kind == Kind::Load || statement.kind == Kind::Store || statement.kind == Kind::Copy)
    return std::string(opcode);
  const bool isSignless = std::ranges::count(signless, opcode) != 0;
  std::string name;
  for (const auto part : std::views::split(statement.operation, '.')) {
    std::string_view word(part.begin(), part.end());
    if (word.size() > 1 && std::string_view("bsu").find(word[0]) != std::string_view::npos &&
        word.find_first_not_of("0123456789", 1) == std::string_view::npos)
      word = isSignless ? "" : word.substr(0, 1);
    name.append(word.substr(0, word.ends_with("x2") ? word.size() - 2 : word.size())).append(".");
  }
  return name;
}

bool commutes(std::string_view operation) {
  constexpr std::string_view opcodes[] = {"add", "mul", "and", "or", "xor", "min", "max"};
  return std::ranges::count(opcodes, opcodeOf(operation)) != 0;
}

} // namespace

uint64_t keyOf(const Slice::Value &value) {
  if (value.type != Type::Address)
    return mixHash(1, signExtended(value));
  // Frames are laid out anew at each stage.
  return mixHash(2 + value.argument, value.argument == Slice::Value::stack ? 0 : value.bits);
}

bool isDistinctive(const Slice::Value &value) {
  if (value.type == Type::Address)
    return value.argument != 0 && value.argument < Slice::Value::stack;
  const int64_t number = signExtended(value);
  const auto magnitude = static_cast<uint64_t>(number < 0 ? ~number : number);
  // Small counts and round floats have few bits between their first and their last.
  return magnitude != 0 && std::bit_width(magnitude) - std::countr_zero(magnitude) > 12 &&
         std::popcount(magnitude + 1) > 1;
}

Fingerprints::Fingerprints(const Slice &slice) : slice_(slice) {
  for (const Slice::Statement &statement : slice.statements) {
    operations_.push_back(hashText(generalized(statement)));
    commutes_.push_back(commutes(statement.operation));
  }
  for (uint32_t number = 0; number < slice.steps.size(); ++number) {
    const Slice::Step &step = slice.steps[number];
    const Slice::Operand *copied = copiedBy(step);
    origins_.push_back(copied != nullptr ? &originOf(*copied) : nullptr);
    Hashes &hashes = steps_.emplace_back();
    for (const Slice::Operand &operand : slice.operandsOf(step))
      if (isValue(operand))
        hashes.operands += keyOf(operand.value);
    hashes.outcome = mixHash(hashes.operands, keyOf(step.value));
    for (size_t depth = 0; depth < shapeDepths; ++depth)
      hashes.shapes[depth] = hashShape(number, depth);
  }
}

const Slice::Operand *Fingerprints::copiedBy(const Slice::Step &step) const {
  const Kind kind = slice_.statementOf(step).kind;
  const std::span operands = slice_.operandsOf(step);
  if ((kind != Kind::Copy && kind != Kind::Load && kind != Kind::Store && step.isSkipped == 0) ||
      std::ranges::count(operands, Role::Data, &Slice::Operand::role) != 1)
    return nullptr;
  const Slice::Operand &data = *std::ranges::find(operands, Role::Data, &Slice::Operand::role);
  return data.source == Source::Memory ? nullptr : &data;
}

const Slice::Operand &Fingerprints::originOf(const Slice::Operand &operand) const {
  return *(operand.step != Slice::none && isCopy(operand.step) ? origins_[operand.step] : &operand);
}

uint64_t Fingerprints::hashShape(uint32_t number, size_t depth) const {
  const Slice::Step &step = slice_.steps[number];
  uint64_t operands = 0;
  for (const Slice::Operand &operand : slice_.operandsOf(step)) {
    if (!isValue(operand))
      continue;
    const Slice::Operand &origin = originOf(operand);
    uint64_t own = 1;
    if (origin.source == Source::Literal) {
      own = keyOf(operand.value);
    } else if (depth > 0 && origin.source == Source::Unrecorded) {
      return unknown;
    } else if (depth > 0 && origin.step != Slice::none &&
               slice_.statementOf(slice_.steps[origin.step]).line != 0) {
      own = shapeOf(origin.step, depth - 1);
      if (own == unknown)
        return unknown;
    }
    if (operand.role == Role::Address && operand.step != Slice::none &&
        operand.value.argument != Slice::Value::stack) {
      const Slice::Value &base = slice_.steps[operand.step].value;
      own = mixHash(mixHash(own, operand.value.argument), operand.value.bits - base.bits);
    }
    operands = commutes_[step.statement] ? operands + mixHash(0, own) : mixHash(operands, own);
  }
  return mixHash(operationOf(number), operands) | 1;
}

} // namespace irscope
