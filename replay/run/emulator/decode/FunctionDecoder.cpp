#include "replay/run/emulator/decode/FunctionDecoder.h"

#include "replay/run/emulator/decode/BlockOrder.h"
#include "replay/run/emulator/decode/ExpandedAtomics.h"
#include "replay/run/emulator/decode/FusedReductions.h"
#include "replay/run/emulator/decode/Fusion.h"
#include "replay/run/emulator/decode/StatementDecoder.h"
#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace irscope::emulator {
namespace {

/// The declaration `%r<8>`, for the name `%r5`.
const ptx::Variable *
rangeHolding(const std::unordered_map<std::string_view, const ptx::Variable *> &ranges,
             std::string_view name) {
  for (size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto range = ranges.find(name.substr(0, split));
    uint64_t number = 0;
    if (range != ranges.end() &&
        std::from_chars(name.data() + split, name.data() + name.size(), number).ec == std::errc() &&
        number < *range->second->rangeSize)
      return range->second;
  }
  return nullptr;
}

} // namespace

FunctionDecoder::FunctionDecoder(ProgramBuilder &builder, const ptx::Function &function,
                                 DecodedFunction &decoded)
    : builder_(builder), function_(function), decoded_(decoded) {}

std::vector<Instruction> FunctionDecoder::decode() {
  scopes_.emplace_back();
  declareSignature();
  decodeScope(*function_.body);
  decodeStatement({.line = function_.line, .text = "ret", .opcode = "ret"});
  for (Instruction &instruction : code_)
    if (instruction.control == Control::Branch)
      instruction.target = labels_[instruction.target].position;
  std::vector<Instruction> code = orderBlocks(code_);
  recognizeExpandedAtomics(code, builder_, decoded_);
  recognizeFusedReductions(code, builder_.program(), decoded_);
  // Host code stands for what a CPU runs, and ptxas never sees it.
  if (!builder_.program().isHost())
    fuseProducts(code, builder_, decoded_);
  return code;
}

void FunctionDecoder::declareSignature() {
  if (isKernel()) {
    Program &program = builder_.program();
    for (const ptx::Variable &parameter : function_.parameters) {
      const uint64_t offset = alignUp(program.parameterBytes, parameter.alignment);
      program.parameterOffsets.push_back(offset);
      program.parameterBytes = offset + parameter.sizeInBytes;
      scopes_.back().symbols[parameter.name] = {.declaration = &parameter,
                                                .address = Address{Space::Param, zeroSlot, offset}};
    }
    return;
  }

  decoded_.framePointer = newRegister();
  const auto declareAll = [&](const std::vector<ptx::Variable> &variables) {
    std::vector<Place> places;
    for (const ptx::Variable &variable : variables) {
      if (variable.rangeSize)
        throw Refusal{fmt::format("PTX line {}: a parameter cannot be a range", variable.line)};
      if (variable.space == Space::Reg && variable.type == Type::B128)
        throw Refusal{fmt::format("PTX line {}: the code from ptxas loses a `.b128` that is passed "
                                  "in a register; use `.param` and `.v2.b64`",
                                  variable.line)};
      declare(variable);
      const Symbol &symbol = *find(variable.name);
      if (symbol.address)
        places.push_back(placeOf(symbol));
      for (const Slot slot : symbol.slots)
        places.push_back({.slot = slot, .bytes = symbol.slotBytes()});
    }
    return places;
  };
  decoded_.parameters = declareAll(function_.parameters);
  decoded_.results = declareAll(function_.results);
}

void FunctionDecoder::declare(const ptx::Variable &variable) {
  Names &names = scopes_.back();
  if (variable.space == Space::Reg && variable.rangeSize) {
    names.ranges[variable.name] = &variable;
    return;
  }

  Symbol &symbol = names.symbols[variable.name] = {.declaration = &variable};
  if (variable.space == Space::Shared) {
    symbol.address = builder_.sharedAddress(variable);
  } else if (variable.space == Space::Global || variable.space == Space::Const) {
    symbol.address = builder_.scopedAddress(variable);
  } else if (variable.space != Space::Reg) {
    const uint64_t offset = alignUp(frameTop_, variable.alignment);
    symbol.address = {Space::Local, decoded_.framePointer, offset};
    frameTop_ = offset + variable.sizeInBytes;
    decoded_.frameBytes = std::max(decoded_.frameBytes, frameTop_);
    decoded_.frameAlignment = std::max<uint64_t>(decoded_.frameAlignment, variable.alignment);
  }
}

void FunctionDecoder::decodeScope(const ptx::Scope &scope) {
  const uint64_t outerTop = frameTop_;
  Names &names = scopes_.emplace_back();
  for (const auto &item : scope.items) {
    if (const auto *label = std::get_if<ptx::Label>(&item)) {
      if (!names.labels.emplace(label->name, labels_.size()).second)
        throw Refusal{fmt::format("the PTX function `{}` defines the label `{}` twice",
                                  function_.name, label->name)};
      labels_.push_back({label});
    }
  }

  for (const auto &item : scope.items) {
    if (const auto *statement = std::get_if<ptx::Statement>(&item))
      decodeStatement(*statement);
    else if (const auto *variable = std::get_if<ptx::Variable>(&item))
      declare(*variable);
    else if (const auto *label = std::get_if<ptx::Label>(&item))
      labels_[names.labels[label->name]].position = code_.size();
    else
      decodeScope(std::get<ptx::Scope>(item));
  }
  scopes_.pop_back();
  frameTop_ = outerTop;
}

void FunctionDecoder::decodeStatement(const ptx::Statement &statement) {
  std::vector<Origin> &origins = builder_.program().origins;
  origins.push_back({function_.name, statement.line, statement.text, statement.stageLine});
  try {
    StatementDecoder(*this, statement, origins.size() - 1).decode();
  } catch (Refusal &refusal) {
    refusal.reason += ", at " + describe(origins.back());
    throw;
  }
}

const Symbol *FunctionDecoder::find(std::string_view name) {
  for (Names &names : std::views::reverse(scopes_)) {
    auto found = names.symbols.find(name);
    if (found == names.symbols.end()) {
      const ptx::Variable *range = rangeHolding(names.ranges, name);
      if (range == nullptr)
        continue;
      found = names.symbols.emplace(name, Symbol{.declaration = range}).first;
    }
    Symbol &symbol = found->second;
    if (symbol.address || !symbol.slots.empty())
      return &symbol;
    const unsigned halves = symbol.declaration->type == Type::B128 ? 2 : 1;
    const Type type = symbol.declaration->type;
    for (unsigned part = 0; part < halves * symbol.declaration->vectorWidth; ++part) {
      symbol.slots.push_back(newRegister());
      builder_.program().registerBits.back() = type == Type::Pred ? 1 : ptx::bitsOf(type) / halves;
    }
    return &symbol;
  }
  return nullptr;
}

Place FunctionDecoder::placeOf(const Symbol &symbol) const {
  if (symbol.address->space != Space::Local)
    throw Refusal{fmt::format("`{}` cannot be passed to or from a function in PTX",
                              symbol.declaration->name)};
  return {symbol.address->base, symbol.address->offset, symbol.declaration->sizeInBytes};
}

Slot FunctionDecoder::newRegister() {
  return decoded_.registers.emplace_back(builder_.newSlot());
}

Slot FunctionDecoder::temporary(size_t number) {
  while (temporaries_.size() <= number)
    temporaries_.push_back(newRegister());
  return temporaries_[number];
}

Slot FunctionDecoder::carry() {
  if (!carry_)
    carry_ = newRegister();
  return *carry_;
}

uint32_t FunctionDecoder::labelNumber(std::string_view name) const {
  for (const Names &names : std::views::reverse(scopes_))
    if (const auto found = names.labels.find(name); found != names.labels.end())
      return found->second;
  throw Refusal{fmt::format("the label `{}` is not defined", name)};
}

} // namespace irscope::emulator
