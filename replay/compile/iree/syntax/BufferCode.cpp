#include "replay/compile/iree/syntax/BufferCode.h"

#include "replay/compile/iree/syntax/StandIns.h"

namespace irscope::iree {
namespace {

bool isTensor(const Operand &operand) {
  return operand.type.starts_with("tensor");
}

} // namespace

Result<std::vector<Operand>> operandsIn(Tokens list, size_t least, size_t most) {
  const size_t colon = findOutsideBrackets(list, ":");
  const Values names = valuesIn(list.first(colon));
  const std::vector<Tokens> types = splitAtCommas(list.subspan(std::min(colon + 1, list.size())));
  if (names.size() != types.size() || names.size() < least || names.size() > most)
    return fail(ErrorKind::Unsupported, "irscope does not know it with these operands");
  std::vector<Operand> operands(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    operands[i] = {names[i], spellUpstream(types[i])};
  return operands;
}

Operand BufferCode::input(const Operand &operand) {
  if (!operand.type.starts_with("vector"))
    return isTensor(operand) ? bufferOf(operand) : operand;
  const std::string type = operand.shape().spell("memref");
  const Operand spilled{value("memref.alloca() : " + type), type};
  add(fmt::format("vector.transfer_write {}, {}[{}] : {}, {}", operand.name, spilled.name,
                  repeated(index(0), operand.rank()), operand.type, type));
  return spilled;
}

Operand BufferCode::output(const Operand &operand) {
  if (!isTensor(operand))
    return operand;
  return bufferOf(results_.emplace_back(Operand{
      value(fmt::format("bufferization.alloc_tensor() copy({}) : {}", operand.name, operand.type)),
      operand.type}));
}

Operand BufferCode::sharedOutput(const Operand &operand) {
  if (!isTensor(operand))
    return operand;
  return bufferOf(results_.emplace_back(
      Operand{value(fmt::format("bufferization.alloc_tensor() copy({}) {{{}}} : {}", operand.name,
                                sharedOutputAttribute, operand.type)),
              operand.type}));
}

/// `read_only` keeps bufferization from making a copy, in which the writes would be lost.
Operand BufferCode::bufferOf(const Operand &tensor) {
  const std::string type = tensor.shape().spellStrided();
  return {value(fmt::format("bufferization.to_buffer {} read_only : {} to {}", tensor.name,
                            tensor.type, type)),
          type};
}

std::string BufferCode::value(std::string_view operation) {
  const std::string name = match_.freshName();
  add(fmt::format("{} = {}", name, operation));
  return name;
}

std::string BufferCode::index(int64_t number) {
  return value(fmt::format("arith.constant {} : index", number));
}

std::string BufferCode::arith(std::string_view name, const std::string &left,
                              const std::string &right) {
  return value(fmt::format("arith.{} {}, {} : index", name, left, right));
}

std::string BufferCode::select(const std::string &condition, const std::string &either,
                               const std::string &other, std::string_view type) {
  return value(fmt::format("arith.select {}, {}, {} : {}", condition, either, other, type));
}

Values BufferCode::sizesOf(const Operand &shaped) {
  Values sizes = shaped.shape().sizes;
  for (int64_t axis = 0; std::string &size : sizes) {
    size = value(size == "?"
                     ? fmt::format("{}.dim {}, {} : {}", isTensor(shaped) ? "tensor" : "memref",
                                   shaped.name, index(axis), shaped.type)
                     : fmt::format("arith.constant {} : index", size));
    ++axis;
  }
  return sizes;
}

std::string BufferCode::load(const Operand &buffer, const Values &indexes) {
  return value(
      fmt::format("memref.load {}[{}] : {}", buffer.name, commaSeparated(indexes), buffer.type));
}

void BufferCode::store(const std::string &element, const Operand &buffer, const Values &indexes) {
  add(fmt::format("memref.store {}, {}[{}] : {}", element, buffer.name, commaSeparated(indexes),
                  buffer.type));
}

Result<Values> BufferCode::runRegion(const Values &arguments,
                                     const std::vector<std::string> &resultTypes) {
  Values results(resultTypes.size());
  for (std::string &result : results)
    result = match_.freshName();
  match_.bind("bound", bindArguments(match_["arguments"], arguments));
  match_.bind("yielded", commaSeparated(results) + " =");
  add(TRY(match_.expand(inScope(commaSeparated(resultTypes), "%bound", "%yielded"))));
  return results;
}

Values BufferCode::enterParallel(const Values &sizes) {
  const Values ends = sizes.empty() ? Values{index(1)} : sizes;
  Values variables(ends.size());
  for (std::string &variable : variables)
    variable = match_.freshName();
  const std::string starts = repeated(index(0), ends.size());
  const std::string steps = repeated(index(1), ends.size());
  add(fmt::format("scf.parallel ({}) = ({}) to ({}) step ({}) {{", commaSeparated(variables),
                  starts, commaSeparated(ends), steps));
  ++depth_;
  variables.resize(sizes.size());
  return variables;
}

std::string BufferCode::enterLoop(const std::string &lower, const std::string &upper) {
  const std::string variable = match_.freshName();
  add(fmt::format("scf.for {} = {} to {} step {} {{", variable, lower, upper, index(1)));
  ++depth_;
  return variable;
}

void BufferCode::enterIf(const std::string &condition) {
  add(fmt::format("scf.if {} {{", condition));
  ++depth_;
}

void BufferCode::leave() {
  add("}");
  --depth_;
}

Result<std::string> BufferCode::finish() {
  return finish(results_);
}

Result<std::string> BufferCode::finish(const std::vector<Operand> &results) {
  while (depth_ > 0)
    leave();
  Values names, types;
  for (const Operand &result : results) {
    names.push_back(result.name);
    types.push_back(result.type);
  }
  match_.bind("written", commaSeparated(names));
  return code_ + TRY(match_.expand(forward("%written", commaSeparated(types))));
}

} // namespace irscope::iree
