#include "replay/run/emulator/decode/StatementDecoder.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/decode/SpecialRegisters.h"
#include "replay/run/emulator/instructions/InstructionTable.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using Kind = ptx::Operand::Kind;

constexpr std::string_view vectorComponents = "xyzw";

constexpr std::pair<std::string_view, Rounding> roundings[] = {
    {"rna", Rounding::NearestAway}, {"rz", Rounding::TowardZero}, {"rzi", Rounding::TowardZero},
    {"rm", Rounding::Down},         {"rmi", Rounding::Down},      {"rp", Rounding::Up},
    {"rpi", Rounding::Up},
};

void readClock(Warp &warp, const Instruction &instruction, LaneMask mask) {
  const uint64_t now = warp.tick();
  forLanes(mask, [&](unsigned lane) { warp.lanes(instruction.out[0])[lane] = now; });
}

} // namespace

StatementDecoder::StatementDecoder(FunctionDecoder &function, const ptx::Statement &statement,
                                   uint32_t origin)
    : function_(function), statement_(statement), origin_(origin) {}

void StatementDecoder::decode() {
  readModifiers();
  const Opcode opcode = opcodeNamed(statement_.opcode).value_or(Opcode::None);
  row_ = findInstruction(opcode, statement_.modifiers, modes_.type);
  if (row_ == nullptr) {
    std::string mnemonic(statement_.opcode);
    for (const std::string_view modifier : statement_.modifiers)
      mnemonic.append(".").append(modifier);
    refuse(fmt::format("the emulator lacks the instruction `{}`", mnemonic));
  }
  const size_t first = function_.code().size();
  row_->semantics.decode(*this);
  applyGuard(first);
  labelSteps(first, opcode);
}

// A main step reaches memory, goes to the scheduler or writes a register that the statement names.
// Where none does, it is the last.
void StatementDecoder::labelSteps(size_t firstInstruction, Opcode opcode) {
  const auto isNamed = [&](Slot slot) {
    for (size_t number = 0; number < temporariesUsed_; ++number)
      if (slot == function_.temporary(number))
        return false;
    return slot != zeroSlot && slot != sink();
  };
  const std::span<Instruction> steps = std::span(function_.code()).subspan(firstInstruction);
  for (Instruction &step : steps) {
    step.opcode = opcode;
    step.row = row_;
    step.isMain = step.effect != Effect::None || step.control != Control::None ||
                  std::ranges::any_of(step.out, isNamed);
  }
  if (!steps.empty() && std::ranges::none_of(steps, &Instruction::isMain))
    steps.back().isMain = true;
}

void StatementDecoder::readModifiers() {
  for (const std::string_view modifier : statement_.modifiers) {
    if (const auto type = ptx::typeNamed(modifier)) {
      modes_.sourceType = *type;
      if (modes_.type == Type::None)
        modes_.type = *type;
    } else if (const auto space = ptx::spaceNamed(modifier.substr(0, modifier.find(':')))) {
      modes_.space = *space;
    } else if (modifier == "v2" || modifier == "v4" || modifier == "v8") {
      modes_.vectorWidth = modifier[1] - '0';
    }
    for (const auto &[name, rounding] : roundings)
      if (name == modifier)
        modes_.rounding = rounding;
  }
  modes_.flushSubnormals = has("ftz");
  modes_.saturate = has("sat");
  modes_.saturateFinite = has("satfinite");
  modes_.relu = has("relu");
  modes_.acrossCluster = has("shared::cluster");
}

void StatementDecoder::applyGuard(size_t firstInstruction) {
  if (!statement_.guard)
    return;
  const std::optional<Slot> predicate = registerNamed(*statement_.guard);
  if (!predicate)
    refuse(fmt::format("the predicate `{}` is not declared", statement_.guard->name));

  std::vector<Instruction> &code = function_.code();
  Slot guard = *predicate;
  // One of several instructions may overwrite the predicate that the later ones need.
  if (code.size() - firstInstruction > 1) {
    guard = compute(eachLane<copyBits>, {guard});
    std::rotate(code.begin() + firstInstruction++, code.end() - 1, code.end());
  }
  for (size_t index = firstInstruction; index < code.size(); ++index) {
    if (code[index].guard != zeroSlot)
      refuse("the emulator lacks this instruction under a predicate");
    code[index].guard = guard;
    code[index].guardNegated = statement_.guard->negated;
  }
}

bool StatementDecoder::has(std::string_view modifier) const {
  return std::ranges::find(statement_.modifiers, modifier) != statement_.modifiers.end();
}

void StatementDecoder::expectOperands(size_t count) const {
  if (operandCount() != count)
    refuse(fmt::format("expected {} operands but found {}", count, operandCount()));
}

const ptx::Operand &StatementDecoder::operand(size_t index) const {
  if (index >= operandCount())
    refuse("an operand is missing");
  return statement_.operands[index];
}

std::optional<Slot> StatementDecoder::registerNamed(const ptx::Operand &operand) {
  if (operand.minus)
    refuse("only `vmad` takes a name with a minus sign");
  const Symbol *symbol = operand.kind == Kind::Name ? function_.find(operand.name) : nullptr;
  if (symbol == nullptr || symbol->slots.empty())
    return std::nullopt;
  if (operand.component.empty() && symbol->slots.size() == 1)
    return symbol->slots[0];
  const size_t component = std::min(vectorComponents.find(operand.component),
                                    std::string_view("rgba").find(operand.component));
  if (operand.component.size() != 1 || component >= symbol->slots.size())
    refuse(fmt::format("expected one component of the register `{}`", operand.name));
  return symbol->slots[component];
}

std::optional<Address> StatementDecoder::addressNamed(std::string_view name) {
  if (const Symbol *symbol = function_.find(name))
    return symbol->address;
  return function_.builder().moduleAddress(name);
}

Slot StatementDecoder::valueNamed(const ptx::Operand &operand) {
  Address value{.offset = operand.value};
  if (const auto slot = registerNamed(operand)) {
    value.base = *slot;
  } else if (const auto address = addressNamed(operand.name)) {
    value.base = address->base;
    value.offset += address->offset;
  } else if (const auto special =
                 function_.builder().specialRegister(operand.name, operand.component)) {
    value.base = *special;
  } else if (isClockRegister(operand.name)) {
    value.base = compute(readClock, {});
  } else {
    refuse(fmt::format("`{}` is neither declared nor a special register that the emulator has",
                       operand.name));
  }
  if (value.base == zeroSlot)
    return constant(value.offset);
  return value.offset == 0 ? value.base
                           : compute(eachLane<addBits>, {value.base, constant(value.offset)});
}

Slot StatementDecoder::source(const ptx::Operand &operand, Type type) {
  switch (operand.kind) {
  case Kind::Integer:
  case Kind::Float32:
  case Kind::Float64:
    return constant(ptx::literalBits(operand, type));
  case Kind::Name:
    return operand.negated ? compute(eachLane<invertBits>, {valueNamed(operand)})
                           : valueNamed(operand);
  default:
    refuse("expected a register or a literal");
  }
}

Slot StatementDecoder::destination(const ptx::Operand &operand) {
  if (isSink(operand))
    return sink();
  const std::optional<Slot> slot = registerNamed(operand);
  if (!slot)
    refuse("the destination is not a declared register");
  return *slot;
}

std::array<Slot, 2> StatementDecoder::destinationPair(size_t index) {
  const ptx::Operand &pair = operand(index);
  if (pair.kind != Kind::Pair)
    return {destination(pair), sink()};
  return {destination(pair.elements[0]), destination(pair.elements[1])};
}

std::vector<ptx::Operand> StatementDecoder::elements(const ptx::Operand &whole) {
  if (whole.kind == Kind::Vector) {
    std::vector<ptx::Operand> all;
    for (const ptx::Operand &element : whole.elements) {
      if (modes_.type == Type::B128)
        std::ranges::move(elements(element), std::back_inserter(all));
      else
        all.push_back(element);
    }
    return all;
  }
  const Symbol *symbol =
      whole.kind == Kind::Name && whole.component.empty() ? function_.find(whole.name) : nullptr;
  if (symbol == nullptr || symbol->slots.size() < 2 || symbol->slots.size() > 4)
    return {whole};
  std::vector<ptx::Operand> components(symbol->slots.size(), whole);
  for (size_t component = 0; component < components.size(); ++component)
    components[component].component = vectorComponents.substr(component, 1);
  return components;
}

std::vector<ptx::Operand> StatementDecoder::elements(size_t index, size_t count) {
  std::vector<ptx::Operand> found = elements(index);
  if (found.size() != count)
    refuse(fmt::format("expected {} values but found {}", count, found.size()));
  return found;
}

Type StatementDecoder::declaredType(size_t index) {
  const Symbol *symbol = function_.find(operand(index).name);
  return symbol != nullptr ? symbol->declaration->type : Type::None;
}

Space StatementDecoder::actualSpace() const {
  if (modes_.space == Space::Param && !function_.isKernel())
    return Space::Local;
  if (modes_.space == Space::Const && function_.builder().image().constantsAreGlobal)
    return Space::Global;
  return modes_.space;
}

MemoryOperand StatementDecoder::memory(size_t index) {
  const ptx::Operand &brackets = operand(index);
  if (brackets.kind != Kind::Address || brackets.elements.size() != 1)
    refuse("expected an address in brackets");
  const ptx::Operand &inner = brackets.elements[0];
  if (inner.kind == Kind::Integer)
    return {actualSpace(), zeroSlot, inner.value};
  if (const auto slot = registerNamed(inner))
    return {actualSpace(), *slot, inner.value,
            ptx::bytesOf(function_.find(inner.name)->declaration->type) < sizeof(uint64_t)};

  const std::optional<Address> address = addressNamed(inner.name);
  if (!address)
    refuse(fmt::format("`{}` is not declared", inner.name));
  const bool inFrame = modes_.space == Space::Param && address->space == Space::Local;
  if (modes_.space != Space::Generic && address->space != actualSpace() && !inFrame)
    refuse(fmt::format("`{}` is not in the .{} space", inner.name, ptx::nameOf(modes_.space)));
  return {address->space, address->base, address->offset + inner.value};
}

Slot StatementDecoder::constant(uint64_t value) {
  return function_.builder().constant(value);
}

Slot StatementDecoder::temporary() {
  return function_.temporary(temporariesUsed_++);
}

Slot StatementDecoder::sink() {
  return function_.builder().sink();
}

Instruction &StatementDecoder::emit(Handler handler, Slot out, std::initializer_list<Slot> in) {
  Instruction instruction{.handler = handler, .modes = modes_, .origin = origin_};
  instruction.out.fill(sink());
  instruction.out[0] = out;
  std::ranges::copy(in, instruction.in.begin());
  return function_.code().emplace_back(instruction);
}

Instruction &StatementDecoder::emit(Scalar scalar, Slot out, std::initializer_list<Slot> in) {
  Instruction &instruction = emit(eachLaneScalar, out, in);
  instruction.scalar = scalar;
  return instruction;
}

Instruction &StatementDecoder::emit(Control control, std::initializer_list<Slot> in) {
  Instruction &instruction = emit(Handler{}, sink(), in);
  instruction.control = control;
  return instruction;
}

void StatementDecoder::refuse(std::string reason) {
  throw Refusal{std::move(reason)};
}

} // namespace irscope::emulator
