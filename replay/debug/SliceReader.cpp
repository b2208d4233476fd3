#include "replay/debug/SliceReader.h"

#include "replay/bundle/Outputs.h"
#include "replay/bundle/Summary.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

using Kind = Slice::Statement::Kind;
using Role = Slice::Operand::Role;
using Source = Slice::Operand::Source;
using Type = Slice::Value::Type;

constexpr size_t shownOperands = 8;
constexpr size_t unnamedOperands = 3;

/// Loads and moves have no type of their own, so the line's tells.
std::optional<ElementType> floatTypeOf(const Slice::Value &value, std::span<const Token> line) {
  struct Name {
    std::string_view mlir, llvm;
    Type type;
    ElementType element;
  };
  constexpr Name names[] = {{"bf16", "bfloat", Type::Bf16, ElementType::BF16},
                            {"f16", "half", Type::F16, ElementType::F16},
                            {"f32", "float", Type::F32, ElementType::F32},
                            {"f64", "double", Type::F64, ElementType::F64}};
  for (const Name &name : names)
    if (value.type == name.type ||
        (value.type == Type::Bits && value.width == 8 * sizeInBytes(name.element) &&
         std::ranges::any_of(line, [&](const Token &token) {
           return token.kind == TokenKind::Word &&
                  (token.text.ends_with(name.mlir) || token.is(name.llvm));
         })))
      return name.element;
  return std::nullopt;
}

std::string spellValue(const Slice::Value &value, std::span<const Token> line) {
  if (value.width <= 1)
    return value.width == 0 ? "" : value.bits != 0 ? "true" : "false";
  if (value.type == Type::Address)
    return fmt::format("{}{:+}",
                       value.argument == 0                            ? "buffer"
                       : value.argument == Slice::Value::sharedMemory ? "shared"
                       : value.argument == Slice::Value::stack ? "stack"
                                                               : argumentName(value.argument - 1),
                       static_cast<int64_t>(value.bits));
  if (const std::optional<ElementType> type = floatTypeOf(value, line)) {
    Array array{*type, {}, std::vector<std::byte>(sizeInBytes(*type))};
    array.setBits(0, value.bits);
    return formatElement(array, 0);
  }
  const int unused = 64 - std::min<int>(value.width, 64);
  return std::to_string(static_cast<int64_t>(value.bits << unused) >> unused);
}

/// `<` for `slt` or `le`, `>`, `=` or `!`; else 0.
char directionOf(std::string_view word) {
  if (word.size() == 3)
    word = word.ends_with('u') ? word.substr(0, 2)
                               : word.substr(word.find_first_of("suo") == 0 ? 1 : 0);
  return word == "lt" || word == "le"   ? '<'
         : word == "gt" || word == "ge" ? '>'
         : word == "eq"                 ? '='
         : word == "ne"                 ? '!'
                                        : 0;
}

} // namespace

const Slice::Operand *SliceReader::passedBy(uint32_t number) const {
  const Slice::Step &step = slice_.steps[number];
  const Slice::Statement &statement = slice_.statementOf(step);
  const std::span operands = slice_.operandsOf(step);
  const auto data = std::ranges::find(operands, Role::Data, &Slice::Operand::role);
  const bool onStack = std::ranges::all_of(operands, [](const Slice::Operand &operand) {
    return operand.role != Role::Address || operand.value.argument == Slice::Value::stack;
  });
  const bool moves = statement.kind == Kind::Load || statement.kind == Kind::Store;
  if (data == operands.end() ||
      !(statement.line == 0 || (onStack && (statement.kind == Kind::Copy || moves))))
    return nullptr;
  return &*data;
}

uint32_t SliceReader::makerOf(const Slice::Operand &operand) const {
  uint32_t step = operand.step;
  while (step != Slice::none)
    if (const Slice::Operand *passed = passedBy(step))
      step = passed->step;
    else
      break;
  return step != Slice::none && lineOf(step) != 0 ? step : Slice::none;
}

uint32_t SliceReader::conditionOf(uint32_t step) const {
  const std::span operands = slice_.operandsOf(slice_.steps[step]);
  const auto guard = std::ranges::find(operands, Role::Guard, &Slice::Operand::role);
  if (guard == operands.end())
    return Slice::none;
  // Of several conditions, the one that settled it.
  uint32_t condition = makerOf(*guard);
  while (condition != Slice::none) {
    const Slice::Step &own = slice_.steps[condition];
    const std::string &operation = slice_.statementOf(own).operation;
    const bool inverts = operation == "not.pred";
    const std::span inputs = slice_.operandsOf(own);
    const auto next = std::ranges::find_if(inputs, [&](const Slice::Operand &input) {
      return input.role == Role::Data && (inverts || input.value.bits == own.value.bits) &&
             makerOf(input) != Slice::none;
    });
    if (!operation.ends_with(".pred") || next == inputs.end())
      break;
    condition = makerOf(*next);
  }
  return condition;
}

uint32_t SliceReader::guardOfCriterion() const {
  const auto skip = std::ranges::find(slice_.roots, Role::Skip, &Slice::Operand::role);
  if (skip == slice_.roots.end() || skip->step == Slice::none)
    return Slice::none;
  // Where one thread stores for many, or a loop stores in each iteration, skipping is the rule.
  const auto launchOf = [&](uint32_t step) {
    return slice_.threads[slice_.steps[step].thread].launch;
  };
  const Slice::Operand &value = slice_.roots.front();
  const bool isStale = value.source == Source::Memory ||
                       (value.step != Slice::none && launchOf(value.step) != launchOf(skip->step));
  return isStale ? conditionOf(skip->step) : Slice::none;
}

std::vector<const Slice::Operand *> SliceReader::inputsOf(uint32_t step) const {
  std::vector<const Slice::Operand *> inputs;
  // A statement that comes again belongs to an earlier iteration.
  std::set<uint32_t> statements{slice_.steps[step].statement};
  const auto visit = [&](const auto &self, uint32_t number) -> void {
    for (const Slice::Operand &operand : slice_.operandsOf(slice_.steps[number])) {
      if (isValue(operand) && operand.step != Slice::none && lineOf(operand.step) == lineOf(step) &&
          statements.insert(slice_.steps[operand.step].statement).second)
        self(self, operand.step);
      else
        inputs.push_back(&operand);
    }
  };
  visit(visit, step);
  return inputs;
}

bool SliceReader::comesFrom(const Slice::Operand &operand, uint32_t line) const {
  for (const Slice::Operand *at = &operand; at != nullptr && at->step != Slice::none;
       at = passedBy(at->step))
    if (lineOf(at->step) == line)
      return true;
  return false;
}

/// The back end may turn a comparison round, to let a branch fall through.
std::optional<bool> SliceReader::isInverted(uint32_t comparison) const {
  const Slice::Step &step = slice_.steps[comparison];
  const std::string_view operation = slice_.statementOf(step).operation;
  constexpr std::string_view prefix = "setp.";
  if (!operation.starts_with(prefix))
    return std::nullopt;
  const std::string_view relation = operation.substr(prefix.size());
  const char own = directionOf(relation.substr(0, relation.find('.')));
  char stated = 0;
  for (const Token &token : code_.tokensOn(lineOf(comparison)))
    if (stated == 0)
      stated =
          directionOf(token.kind == TokenKind::String ? token.text.substr(1, token.text.size() - 2)
                                                      : token.text);
  const auto orders = [](char direction) { return direction == '<' || direction == '>'; };
  if (own == 0 || stated == 0 || orders(own) != orders(stated))
    return std::nullopt;
  const std::vector<StageCode::Use> uses = code_.usesOn(lineOf(comparison));
  const std::span operands = slice_.operandsOf(step);
  if (!orders(own))
    return own != stated;
  if (uses.empty() || operands.size() < 2)
    return std::nullopt;
  const bool isFirst = comesFrom(operands[0], uses[0].definition);
  if (isFirst == comesFrom(operands[1], uses[0].definition))
    return std::nullopt;
  return (own != stated) == isFirst;
}

std::string SliceReader::spell(Slice::Value value, uint32_t step) const {
  // What is moved has the type of what computed it.
  for (uint32_t at = step; value.type == Type::Bits && at != Slice::none;) {
    const Slice::Step &own = slice_.steps[at];
    const std::span operands = slice_.operandsOf(own);
    const auto data = std::ranges::find(operands, Role::Data, &Slice::Operand::role);
    const bool computes = slice_.statementOf(own).kind == Kind::Compute;
    if (computes && own.value.width == value.width && own.value.type != Type::Address)
      value.type = own.value.type;
    at = computes || data == operands.end() ? Slice::none : data->step;
  }
  if (value.width != 1)
    return spellValue(value, code_.tokensOn(lineOf(step)));
  const std::optional<bool> inverted = isInverted(step);
  return !inverted ? "" : (value.bits != 0) != *inverted ? "true" : "false";
}

bool SliceReader::staysWithinLine(uint32_t step) const {
  const auto isIt = [&](const Slice::Operand &operand) { return operand.step == step; };
  if (std::ranges::any_of(slice_.roots, isIt))
    return false;
  // The back end shares such an index among lines. An operation on pointers gives no narrow number.
  const Slice::Step &own = slice_.steps[step];
  if (slice_.statementOf(own).kind == Kind::Compute && own.value.type != Type::Address &&
      own.value.width > 1 && own.value.width < 64 &&
      std::ranges::any_of(
          code_.tokensOn(lineOf(step)),
          [](const Token &token) { return token.text.ends_with(".ptr"); }))
    return true;
  bool isUsed = false;
  for (uint32_t user = 0; user < slice_.steps.size(); ++user) {
    if (std::ranges::none_of(slice_.operandsOf(slice_.steps[user]), isIt))
      continue;
    // The next iteration of a sum is on the same line too.
    const Slice::Step &next = slice_.steps[user];
    if (lineOf(user) != lineOf(step) || next.statement <= own.statement ||
        (slice_.statementOf(next).kind == Kind::Copy && !staysWithinLine(user)))
      return false;
    isUsed = true;
  }
  return isUsed;
}

Execution SliceReader::executionOf(uint32_t number) const {
  const Slice::Step &step = slice_.steps[number];
  const uint32_t line = lineOf(number);
  const Slice::Thread &thread = slice_.threads[step.thread];
  Execution execution = code_.operationOn(line);
  execution.thread = {thread.launch, thread.block, thread.thread};
  if (step.iteration != Slice::none)
    execution.iteration = step.iteration;
  execution.value = spell(step.value, number);

  for (const Slice::Operand &operand : slice_.operandsOf(step))
    if (operand.role == Role::Address && operand.value.type == Type::Address &&
        operand.value.argument != Slice::Value::stack && execution.address.empty())
      execution.address = spellValue(operand.value, {});

  std::vector<const Slice::Operand *> inputs = inputsOf(number);
  std::erase_if(inputs, [&](const Slice::Operand *input) {
    const bool isLoaded = slice_.statementOf(step).kind == Kind::Load &&
                          input->role == Role::Data && keyOf(input->value) == keyOf(step.value);
    return !isValue(*input) || input->source == Source::Literal ||
           input->source == Source::Memory || isLoaded;
  });
  const auto spellInput = [&](const Slice::Operand &input, uint32_t definition) {
    const uint32_t maker = makerOf(input);
    if (input.value.width == 1)
      return maker == Slice::none ? "" : spell(input.value, maker);
    // An access adds an offset of its own to what it is given.
    const bool isBase = input.role == Role::Address && input.step != Slice::none;
    return spellValue(isBase ? slice_.steps[input.step].value : input.value,
                      code_.tokensOn(definition));
  };
  for (const auto &[name, definition] : code_.usesOn(line)) {
    const auto input = std::ranges::find_if(inputs, [&](const Slice::Operand *each) {
      return definition != 0 && comesFrom(*each, definition);
    });
    // A line that defines several values does not tell which is which.
    const bool isOnly =
        std::ranges::count(code_.tokensOn(definition), TokenKind::Value, &Token::kind) == 1 ||
        std::ranges::count_if(inputs, [&](auto *each) { return comesFrom(*each, definition); }) ==
            1;
    const bool isSameName =
        std::ranges::count(code_.usesOn(line), definition, &StageCode::Use::definition) == 1;
    if (std::string constant = code_.constantOn(definition); !constant.empty()) {
      execution.operands.push_back({name, std::move(constant)});
    } else if (input != inputs.end() && isOnly && isSameName) {
      execution.operands.push_back({name, spellInput(**input, definition)});
      inputs.erase(input);
    }
  }
  // Beside named ones, those are mostly the lowering's own.
  if (execution.operands.empty() && execution.address.empty() && inputs.size() <= unnamedOperands)
    for (const Slice::Operand *input : inputs)
      if (input->value.type != Type::Address)
        execution.operands.push_back({"", spellInput(*input, line)});
  std::erase_if(execution.operands,
                [](const Execution::Operand &each) { return each.value.empty(); });
  execution.operands.resize(std::min(execution.operands.size(), shownOperands));
  return execution;
}

} // namespace irscope
