#include "replay/compile/nvptx/accesses/PtxAccesses.h"

#include "replay/compile/AccessTally.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

using ptx::Names;
using ptx::Operand;
using ptx::Statement;
using ptx::Type;

bool isAmong(std::string_view opcode, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, opcode) > 0;
}

bool isCopy(const Statement &statement) {
  return isAmong(statement.opcode, {"mov", "selp", "shfl"});
}

bool isArithmetic(const Statement &statement) {
  return isCopy(statement) || (isAmong(statement.opcode, {"add", "sub", "mul", "mad", "shl", "shr",
                                                          "cvt", "min", "max"}) &&
                               !ptx::isFloat(sourceType(statement)));
}

/// The element of a float or of a pair of them.
std::optional<ElementType> floatElement(Type type) {
  if (type == Type::F16x2 || type == Type::Bf16x2)
    return type == Type::F16x2 ? ElementType::F16 : ElementType::BF16;
  return type == Type::Tf32 ? ElementType::F32 : floatType(type);
}

/// `mma` names a type for each operand, and `cvt` one for its result and one for its source.
Type typeOfOperand(const Statement &statement, size_t operand) {
  std::vector<Type> types;
  for (const std::string_view modifier : statement.modifiers)
    if (const std::optional<Type> type = ptx::typeNamed(modifier))
      types.push_back(*type);
  return types.empty() ? Type::None : types[std::min(operand, types.size() - 1)];
}

/// Follows values through one function.
class AccessFinder {
public:
  AccessFinder(const ptx::Module &module, const ptx::Function &function) : module_(module) {
    collect(*function.body, statements_);
    for (const Statement *statement : statements_)
      for (size_t operand = 0; operand < statement->operands.size(); ++operand) {
        Names names;
        collect(statement->operands[operand], names);
        for (const std::string_view name : names)
          mentions_[name].push_back({statement, operand});
      }
  }

  /// `entered` holds the parameters of callees that the pointer has reached.
  void count(const Names &registers, AccessTally &tally, Names &entered) const {
    const auto isOffset = [](const Mention &use) {
      const std::string_view opcode = use.statement->opcode;
      return isCopy(*use.statement) || isAmong(opcode, {"add", "cvta"}) ||
             (opcode == "sub" && use.operand == 1) || (opcode == "mad" && use.operand == 3);
    };
    for (const Mention &use : usesOf(registers, isOffset)) {
      const Statement &statement = *use.statement;
      if (has(statement, "param")) {
        if (statement.opcode == "st")
          countInCallee(statement, tally, entered);
      } else if (use.isAddress()) {
        countAccess(statement, tally);
      }
    }
  }

private:
  struct Mention {
    const Statement *statement;
    size_t operand;

    bool isAddress() const { return statement->operands[operand].kind == Operand::Kind::Address; }
  };

  const std::vector<Mention> &mentionsOf(std::string_view name) const {
    static const std::vector<Mention> none;
    const auto found = mentions_.find(name);
    return found == mentions_.end() ? none : found->second;
  }

  static std::pair<std::string_view, uint64_t> placeOf(const Operand &address) {
    std::pair place(address.name, address.value);
    for (const Operand &part : address.elements)
      place = {part.name.empty() ? place.first : part.name, place.second + part.value};
    return place;
  }

  /// The loads that take back what unoptimized code has put on its stack.
  std::vector<const Statement *> reloadsOf(const Statement &store) const {
    std::vector<const Statement *> loads;
    const auto place = placeOf(store.operands[0]);
    if (place.first.starts_with("%SP") || has(store, "local"))
      for (const auto [load, operand] : mentionsOf(place.first))
        if (load->opcode == "ld" && operand == 1 && placeOf(load->operands[1]) == place)
          loads.push_back(load);
    return loads;
  }

  /// The reads of `names`, and of all that `passesOn` lets them flow into.
  std::vector<Mention> usesOf(Names names, bool (*passesOn)(const Mention &)) const {
    std::vector<Mention> uses;
    std::vector pending(names.begin(), names.end());
    const auto reachResults = [&](const Statement *statement) {
      Names results;
      collect(statement->operands[0], results);
      for (const std::string_view result : results)
        if (names.insert(result).second)
          pending.push_back(result);
    };
    for (size_t next = 0; next < pending.size();)
      for (const Mention &use : mentionsOf(pending[next++])) {
        if (use.operand == 0 && !use.isAddress())
          continue;
        uses.push_back(use);
        if (use.statement->opcode == "st" && use.operand == 1)
          std::ranges::for_each(reloadsOf(*use.statement), reachResults);
        else if (passesOn(use))
          reachResults(use.statement);
      }
    return uses;
  }

  void countInCallee(const Statement &store, AccessTally &tally, Names &entered) const {
    const auto call = std::find_if(std::ranges::find(statements_, &store), statements_.end(),
                                   [](const Statement *each) { return each->opcode == "call"; });
    if (call == statements_.end())
      return;
    const std::vector<Operand> &operands = (*call)->operands;
    const auto name = std::ranges::find(operands, Operand::Kind::Name, &Operand::kind);
    if (name == operands.end() || name + 1 == operands.end())
      return;
    const auto callee = std::ranges::find(module_.functions, name->name, &ptx::Function::name);
    const std::vector<Operand> &arguments = name[1].elements;
    const auto [slot, byteOffset] = placeOf(store.operands[0]);
    const size_t number = std::ranges::find(arguments, slot, &Operand::name) - arguments.begin();
    if (callee == module_.functions.end() || !callee->body || number >= callee->parameters.size() ||
        !entered.insert(callee->parameters[number].name).second)
      return;
    const AccessFinder inner(module_, *callee);
    Names registers;
    for (const auto [load, operand] : inner.mentionsOf(callee->parameters[number].name))
      if (load->opcode == "ld" && placeOf(load->operands[operand]).second == byteOffset)
        collect(load->operands[0], registers);
    inner.count(registers, tally, entered);
  }

  void countAccess(const Statement &access, AccessTally &tally) const {
    const bool loads = isAmong(access.opcode, {"ld", "ldu", "atom"});
    const Type type = sourceType(access);
    if (access.opcode == "cp")
      countUnseen(sizeof(uint32_t), tally);
    if (type == Type::None || (!loads && !isAmong(access.opcode, {"st", "red"})))
      return;
    Names data;
    collect(loads ? access.operands.front() : access.operands.back(), data);
    std::optional<ElementType> real = floatElement(type);
    if (!real)
      real = loads ? floatReading(data) : floatWriting(data);
    if (real && sizeInBytes(*real) <= ptx::bytesOf(type))
      tally.add(*real);
    else if (!isMoved(data, loads) || !countUnseen(ptx::bytesOf(type), tally))
      tally.add(integerOfWidth(ptx::bitsOf(type)),
                loads && isIndex(data) ? Evidence::Index : Evidence::Integer);
  }

  /// Whether the data only goes to other memory or into a matrix, or comes from there.
  bool isMoved(const Names &data, bool isLoaded) const {
    const auto moves = [](const Mention &each) {
      return isCopy(*each.statement) ||
             isAmong(each.statement->opcode, {"ld", "st", "ldmatrix", "stmatrix", "prmt"});
    };
    if (isLoaded)
      return std::ranges::all_of(
          usesOf(data, [](const Mention &use) { return isCopy(*use.statement); }), moves);
    return !data.empty() && std::ranges::all_of(data, [&](std::string_view name) {
      return std::ranges::all_of(mentionsOf(name), moves);
    });
  }

  /// Data that is not followed through memory is likely to be of the function's own float types:
  /// that of its matrices, or else one that is as wide as the access.
  bool countUnseen(size_t bytes, AccessTally &tally) const {
    std::optional<ElementType> likeliest;
    for (const Statement *statement : statements_) {
      const auto real = floatElement(typeOfOperand(*statement, 1));
      if (real && statement->opcode.ends_with("mma") && sizeInBytes(*real) <= bytes) {
        likeliest = real;
        break;
      }
      if (real && sizeInBytes(*real) == bytes)
        likeliest = real;
    }
    if (likeliest)
      tally.add(*likeliest, Evidence::Layout);
    return likeliest.has_value();
  }

  std::optional<ElementType> floatReading(const Names &data) const {
    for (const auto [statement, operand] :
         usesOf(data, [](const Mention &use) { return isCopy(*use.statement); }))
      if (const auto real = floatElement(typeOfOperand(*statement, operand)))
        return real;
    return std::nullopt;
  }

  std::optional<ElementType> floatWriting(Names data) const {
    std::vector pending(data.begin(), data.end());
    for (size_t next = 0; next < pending.size(); ++next)
      for (const Mention &mention : mentionsOf(pending[next])) {
        if (mention.operand != 0 || mention.isAddress())
          continue;
        if (const auto real = floatElement(typeOfOperand(*mention.statement, 0)))
          return real;
        Names sources;
        if (isCopy(*mention.statement))
          for (const Operand &source : mention.statement->operands)
            collect(source, sources);
        for (const std::string_view source : sources)
          if (data.insert(source).second)
            pending.push_back(source);
      }
    return std::nullopt;
  }

  bool isIndex(const Names &data) const {
    return std::ranges::any_of(
        usesOf(data, [](const Mention &use) { return isArithmetic(*use.statement); }),
        &Mention::isAddress);
  }

  const ptx::Module &module_;
  ptx::Statements statements_;
  std::map<std::string_view, std::vector<Mention>> mentions_;
};

} // namespace

ElementType accessedTypeOf(const ptx::Module &module, const ptx::Function &function,
                           const Names &registers) {
  AccessTally tally;
  Names entered;
  AccessFinder(module, function).count(registers, tally, entered);
  return tally.best();
}

} // namespace irscope
