#include "replay/compile/nvptx/KernelFacts.h"

#include "replay/compile/ArgumentNames.h"
#include "replay/compile/nvptx/accesses/PtxAccesses.h"

#include <algorithm>
#include <map>

namespace irscope {
namespace {

using ptx::Names;
using ptx::Operand;
using ptx::Statement;
using ptx::Statements;
using ptx::Type;

/// Works out the slots of one kernel by following each loaded value to its uses.
class SlotFinder {
public:
  SlotFinder(std::string_view text, const ptx::Module &module, const ptx::Function &kernel)
      : text_(text), module_(module), kernel_(kernel) {
    collect(*kernel.body, statements_);
    Names converted;
    for (const Statement *statement : statements_)
      if (statement->opcode == "cvta" && !statement->operands.empty())
        collect(statement->operands.front(), converted);
    addresses_ = derivedFrom(converted, /*throughSums=*/true);
  }

  std::vector<KernelSlot> find() const {
    std::vector<KernelSlot> slots;
    for (size_t number = 0; number < kernel_.parameters.size(); ++number)
      for (const auto &[byteOffset, load] : loadsOf(kernel_.parameters[number])) {
        slots.push_back({number, byteOffset, describe(load, kernel_.parameters[number])});
        if (const std::string_view name = kernel_.parameters[number].name;
            !name.ends_with(fmt::format("_param_{}", number)))
          slots.back().value.name = name;
        if (isUnused(load, kernel_.parameters[number]))
          markUnused(slots.back().value);
      }
    return slots;
  }

private:
  struct Load {
    Type type = Type::None;
    Names registers;
  };

  /// By offset. A structure shows only the members that the kernel reads.
  std::map<size_t, Load> loadsOf(const ptx::Variable &parameter) const {
    std::map<size_t, Load> loads;
    const bool isScalar = parameter.sizeInBytes == ptx::bytesOf(parameter.type);
    if (isScalar)
      loads[0].type = parameter.type;
    const Names bases = derivedFrom({parameter.name}, /*throughSums=*/false);
    for (const Statement *statement : statements_) {
      if (statement->opcode != "ld" || statement->operands.size() < 2 ||
          !mentions(statement->operands[1], bases))
        continue;
      const Operand &target = statement->operands[0];
      const Operand &address = statement->operands[1];
      size_t byteOffset = address.value;
      for (const Operand &part : address.elements)
        byteOffset += part.value;
      for (const Operand &lane : target.elements.empty() ? std::vector{target} : target.elements) {
        const Type type = isScalar ? parameter.type : sourceType(*statement);
        if (byteOffset < parameter.sizeInBytes && ptx::bytesOf(type) <= sizeof(uint64_t) &&
            byteOffset + ptx::bytesOf(type) <= parameter.sizeInBytes &&
            (!isScalar || byteOffset == 0)) {
          loads[byteOffset].type = type;
          collect(lane, loads[byteOffset].registers);
        }
        byteOffset += ptx::bytesOf(sourceType(*statement));
      }
    }
    if (!isScalar && isIndexed(bases))
      fillWithWords(loads, parameter.sizeInBytes);
    // LLVM declares a 16-bit float as two bytes. Unread, it still counts among the arguments.
    if (loads.empty() && parameter.sizeInBytes == 2)
      loads[0].type = Type::B16;
    return loads;
  }

  /// Whether the address is put to more than loads at fixed offsets.
  bool isIndexed(const Names &bases) const {
    return std::ranges::any_of(statements_, [&](const Statement *statement) {
      return statement->opcode != "ld" && statement->opcode != "mov" && reads(*statement, bases);
    });
  }

  static void fillWithWords(std::map<size_t, Load> &loads, size_t sizeInBytes) {
    for (size_t offset = 0; offset < sizeInBytes; offset += ptx::bytesOf(loads[offset].type)) {
      const auto next = loads.lower_bound(offset);
      const size_t gap = (next == loads.end() ? sizeInBytes : next->first) - offset;
      loads.try_emplace(offset, Load{gap >= 4 && offset % 4 == 0 ? Type::B32 : Type::B8});
    }
  }

  /// `names`, and the registers that are copies of them or, on request, offsets from them.
  Names derivedFrom(Names names, bool throughSums) const {
    for (size_t known = 0; std::exchange(known, names.size()) != names.size();)
      for (const Statement *statement : statements_) {
        const std::vector<Operand> &operands = statement->operands;
        const std::string_view opcode = statement->opcode;
        // What is added to a known address is an offset.
        const bool sums =
            throughSums &&
            ((opcode == "add" && !reads(*statement, addresses_)) ||
             (opcode == "mad" && operands.size() == 4 && mentions(operands[3], names)));
        if ((opcode == "mov" || opcode == "selp" || sums) && reads(*statement, names))
          collect(operands.front(), names);
      }
    return names;
  }

  /// Whether the value is at most loaded and copied, as unoptimized code does with every parameter.
  bool isUnused(const Load &load, const ptx::Variable &parameter) const {
    const Names bases = derivedFrom({parameter.name}, /*throughSums=*/false);
    if (isIndexed(bases) || (load.registers.empty() && bases.size() > 1))
      return false;
    const Names copies = derivedFrom(load.registers, /*throughSums=*/false);
    return std::ranges::none_of(statements_, [&](const Statement *statement) {
      if (statement->opcode == "ld")
        return reads(*statement, copies);
      // A copy into a predicate would be read as a guard.
      return (statement->opcode != "mov" || has(*statement, "pred")) &&
             std::ranges::any_of(statement->operands,
                                 [&](const Operand &operand) { return mentions(operand, copies); });
    });
  }

  /// What is only handed to a callee is likelier to be an address than a number.
  bool isAddress(const Names &registers) const {
    const Names derived = derivedFrom(registers, /*throughSums=*/true);
    return std::ranges::any_of(statements_, [&](const Statement *statement) {
      return std::ranges::any_of(statement->operands, [&](const Operand &operand) {
        return (statement->opcode == "cvta" ||
                (statement->opcode == "st" && has(*statement, "param")) ||
                operand.kind == Operand::Kind::Address) &&
               mentions(operand, derived);
      });
    });
  }

  bool isDeclaredPointer(const ptx::Variable &parameter) const {
    const std::string_view before = text_.substr(0, parameter.name.data() - text_.data());
    return before.find(".ptr", before.rfind(".param")) != std::string_view::npos;
  }

  ElementType scalarType(const Load &load) const {
    if (const auto declared = floatType(load.type))
      return *declared;
    const size_t bytes = ptx::bytesOf(load.type);
    const Names copies = derivedFrom(load.registers, /*throughSums=*/false);
    for (const Statement *statement : statements_)
      if (const auto used = floatType(sourceType(*statement));
          used && sizeInBytes(*used) == bytes && statement->opcode != "ld" &&
          reads(*statement, copies))
        return *used;
    return *parseElementType(fmt::format("i{}", 8 * std::min(bytes, sizeof(uint64_t))));
  }

  Parameter describe(const Load &load, const ptx::Variable &parameter) const {
    const bool couldPoint = ptx::bytesOf(load.type) == sizeof(uint64_t) && !ptx::isFloat(load.type);
    // A compiler that marks one pointer marks all, but for the members of structures.
    const bool wouldBeMarked = parameter.sizeInBytes == ptx::bytesOf(parameter.type) &&
                               std::ranges::any_of(kernel_.parameters, [&](auto &each) {
                                 return isDeclaredPointer(each);
                               });
    if (wouldBeMarked ? isDeclaredPointer(parameter)
                      : couldPoint && (load.registers.empty() || isUnused(load, parameter) ||
                                       isAddress(load.registers)))
      return {.kind = ParameterKind::Pointer,
              .accessedType = accessedTypeOf(module_, kernel_, load.registers)};
    return {.type = scalarType(load)};
  }

  std::string_view text_;
  const ptx::Module &module_;
  const ptx::Function &kernel_;
  Statements statements_;
  /// The registers that are known to hold addresses.
  Names addresses_;
};

/// What a kernel and its callees mention.
struct Reach {
  Names names;
  bool synchronizes = false;
  uint32_t gridRank = 0;
  uint32_t blockRank = 0;
};

void noteAxes(Reach &reach, const Operand &operand) {
  static const Names ofGrid{"%ctaid", "%nctaid", "%clusterid", "%cluster_ctaid"};
  const uint32_t rank = operand.component == "x" ? 1 : operand.component == "y" ? 2 : 3;
  if (ofGrid.contains(operand.name))
    reach.gridRank = std::max(reach.gridRank, rank);
  else if (operand.name == "%tid" || operand.name == "%ntid")
    reach.blockRank = std::max(reach.blockRank, rank);
}

void extend(Reach &reach, const ptx::Module &module, const ptx::Function &function) {
  Statements statements;
  collect(*function.body, statements);
  Names names;
  for (const Statement *statement : statements) {
    reach.synchronizes |= has(*statement, "sync");
    for (const Operand &operand : statement->operands) {
      collect(operand, names);
      noteAxes(reach, operand);
    }
  }
  for (const ptx::Function &callee : module.functions)
    if (callee.body && names.contains(callee.name) && reach.names.insert(callee.name).second)
      extend(reach, module, callee);
  reach.names.merge(names);
}

KernelFacts study(std::string_view text, const ptx::Module &module, const ptx::Function &kernel,
                  Slots slots) {
  Reach reach;
  extend(reach, module, kernel);
  const bool knowsWarps =
      reach.synchronizes || reach.names.contains("%laneid") || reach.names.contains("%warpid");
  KernelFacts facts{.name = std::string(kernel.name),
                    .slots = slots == Slots::Find ? SlotFinder(text, module, kernel).find()
                                                  : std::vector<KernelSlot>(),
                    .requiredBlock = kernel.requiredBlock,
                    .requiredCluster = kernel.requiredCluster,
                    .gridRank = reach.gridRank,
                    .blockRank = std::max<uint32_t>(reach.blockRank, knowsWarps),
                    .usesDynamicSharedMemory =
                        std::ranges::any_of(module.variables, [&](const ptx::Variable &variable) {
                          return variable.external && variable.space == ptx::Space::Shared &&
                                 reach.names.contains(variable.name);
                        })};
  for (const ptx::Variable &parameter : kernel.parameters) {
    facts.parameterBytes.push_back(parameter.sizeInBytes);
    facts.readsParameter.push_back(reach.names.contains(parameter.name));
  }
  return facts;
}

} // namespace

Result<std::vector<KernelFacts>> studyKernels(std::string_view ptx, Slots slots) {
  const ptx::Module module = TRY(ptx::parseModule(ptx));
  if (module.addressBits != 64)
    return fail(ErrorKind::Unsupported, "the PTX has {}-bit addresses, and a replay needs 64",
                module.addressBits);
  std::vector<KernelFacts> kernels;
  for (const ptx::Function &function : module.functions)
    if (function.isKernel && function.body)
      kernels.push_back(study(ptx, module, function, slots));
  return kernels;
}

void markUnused(Parameter &argument) {
  argument.suggestedValue = argument.kind == ParameterKind::Pointer ? "1xi8=0" : "0";
  argument.role = "unused";
}

Signature signatureOf(std::string entry, const std::vector<KernelSlot> &slots) {
  Signature signature{.entry = std::move(entry)};
  for (const KernelSlot &slot : slots) {
    Parameter &argument = signature.arguments.emplace_back(slot.value);
    if (slot.byteOffset > 0 ||
        std::ranges::count(slots, slot.parameter, &KernelSlot::parameter) > 1) {
      argument.role = fmt::format("byte {} of parameter {}", slot.byteOffset, slot.parameter);
      if (!argument.name.empty())
        argument.name += fmt::format(".{}", slot.byteOffset);
    }
  }
  keepUsableNames(signature.arguments);
  return signature;
}

} // namespace irscope
