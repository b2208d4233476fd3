#include "replay/run/emulator/decode/ProgramBuilder.h"

#include "replay/run/emulator/decode/ExpandedAtomics.h"
#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/decode/SpecialRegisters.h"
#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <utility>

namespace irscope::emulator {
namespace {

constexpr uint32_t registerLimit = 1 << 22;
constexpr unsigned firstWithClusters = 90;
/// The widest swizzle repeats after this many bytes.
constexpr uint64_t swizzlePatternBytes = 1024;

const ptx::Variable reservedShared{.name = "%reserved_smem_offset_1", .sizeInBytes = 1024};

Address addressOf(const ModuleImage::Variable &variable) {
  if (!variable.address)
    throw Refusal{fmt::format("the variable `{}` has no definition", variable.declaration->name)};
  return {variable.space, zeroSlot, *variable.address};
}

} // namespace

ProgramBuilder::ProgramBuilder(const ModuleImage &image, const ExternalResolver &resolve,
                               unsigned lanes)
    : image_(image), resolve_(resolve), functions_(image.syntax->functions.size()) {
  program_.lanes = lanes;
  program_.architecture = image.syntax->architecture;
  for (const ptx::Function &function : image.syntax->functions)
    program_.functions.push_back({.name = function.name});
  // The first slot is zeroSlot.
  constant(0);
  program_.sink = newSlot();
  dynamicShared_ = newSlot();
  if (program_.architecture >= firstWithClusters && !program_.isHost()) {
    staticShared_ = newSlot();
    program_.sharedAddresses.push_back({staticShared_, 0});
  }
}

Slot ProgramBuilder::newSlot() {
  if (program_.registerFileSize / program_.lanes >= registerLimit)
    throw Refusal{fmt::format("a program may use {} registers", registerLimit)};
  program_.registerBits.resize((program_.registerFileSize / program_.lanes) + 1);
  return std::exchange(program_.registerFileSize, program_.registerFileSize + program_.lanes);
}

Slot ProgramBuilder::constant(uint64_t value) {
  const auto [entry, isNew] = constants_.try_emplace(value);
  if (isNew) {
    entry->second = newSlot();
    program_.constants.push_back({entry->second, value});
  }
  return entry->second;
}

std::optional<Slot> ProgramBuilder::specialRegister(std::string_view name,
                                                    std::string_view component) {
  std::optional<SpecialRegister> special = findSpecialRegister(name, component);
  if (!special)
    return std::nullopt;
  const auto [entry, isNew] = specials_.try_emplace(fmt::format("{}.{}", name, component));
  if (isNew) {
    special->slot = entry->second = newSlot();
    program_.specials.push_back(*special);
  }
  return entry->second;
}

uint64_t ProgramBuilder::nextSharedOffset(uint64_t alignment) const {
  if (program_.sharedVariables.empty())
    return 0;
  // Kernels count on the alignment that a GPU's first variable has, and any may be the first.
  if (program_.architecture >= firstWithClusters)
    alignment = std::max(alignment, swizzlePatternBytes);
  const SharedVariable &last = program_.sharedVariables.back();
  return alignUp(last.offset + last.bytes + sharedVariableGap, alignment);
}

Address ProgramBuilder::sharedAddress(const ptx::Variable &variable) {
  if (program_.isHost())
    throw Refusal{fmt::format("host code cannot use the shared variable `{}`", variable.name)};
  // LLVM writes an empty array, MLIR's way to name the dynamic memory, as one aligned byte.
  if (variable.external ||
      (variable.type == Type::B8 && variable.sizeInBytes == 1 && variable.alignment >= 16)) {
    dynamicSharedAlignment_ = std::max<uint64_t>(dynamicSharedAlignment_, variable.alignment);
    return {Space::Shared, dynamicShared_};
  }
  const auto [entry, isNew] = sharedOffsets_.try_emplace(&variable);
  if (isNew) {
    // A GPU chooses the order, so the variable before this one must not decide its alignment.
    entry->second = nextSharedOffset(std::max<uint64_t>(variable.alignment, 16));
    program_.sharedVariables.push_back({variable.name, entry->second, variable.sizeInBytes});
    if (&variable != &reservedShared)
      program_.staticSharedBytes =
          alignUp(program_.staticSharedBytes, variable.alignment) + variable.sizeInBytes;
  }
  return {Space::Shared, staticShared_, entry->second};
}

std::optional<Address> ProgramBuilder::moduleAddress(std::string_view name) {
  if (const auto function = image_.functions.find(name); function != image_.functions.end())
    return Address{Space::Global, zeroSlot, firstFunctionAddress + function->second};
  // Cooperative groups have their scratch memory here.
  if (name == reservedShared.name)
    return sharedAddress(reservedShared);
  const auto found = image_.variables.find(name);
  if (found == image_.variables.end())
    return std::nullopt;
  const ModuleImage::Variable &variable = found->second;
  if (variable.space == Space::Shared)
    return sharedAddress(*variable.declaration);
  return addressOf(variable);
}

Address ProgramBuilder::scopedAddress(const ptx::Variable &variable) {
  const auto found = image_.scopedVariables.find(&variable);
  if (found == image_.scopedVariables.end())
    throw Refusal{fmt::format("the parameter `{}` cannot lie in the .{} space", variable.name,
                              ptx::nameOf(variable.space))};
  return addressOf(found->second);
}

void ProgramBuilder::require(uint32_t function) {
  if (std::exchange(functions_[function].required, true))
    return;
  DecodedFunction &decoded = program_.functions[function];
  if (image_.syntax->functions[function].body)
    queue_.push_back(function);
  else
    decoded.external = resolve_(decoded.name);
}

void ProgramBuilder::noteCall(uint32_t callee) {
  const ptx::Function &function = image_.syntax->functions[callee];
  if (function.isKernel)
    throw Refusal{fmt::format("the kernel `{}` cannot be called", function.name)};
  require(callee);
  if (!function.body && !program_.functions[callee].external)
    throw Refusal{fmt::format("the external function `{}` is not available", function.name)};
  functions_[decoding_].callees.push_back(callee);
}

// The pointer may come from anywhere, even from an earlier kernel.
void ProgramBuilder::noteIndirectCall() {
  for (uint32_t function = 0; function < functions_.size(); ++function) {
    if (!image_.syntax->functions[function].isKernel && !functions_[function].required) {
      require(function);
      functions_[decoding_].callees.push_back(function);
    }
  }
}

void ProgramBuilder::decodeFrom(uint32_t root) {
  require(root);
  while (!queue_.empty()) {
    decoding_ = queue_.back();
    queue_.pop_back();
    functions_[decoding_].code =
        FunctionDecoder(*this, image_.syntax->functions[decoding_], program_.functions[decoding_])
            .decode();
  }

  // Callees go first, so that lanes in a call return before the lanes that skipped it go on.
  std::vector<uint32_t> path{root};
  functions_[root].required = false;
  while (!path.empty()) {
    std::vector<uint32_t> &callees = functions_[path.back()].callees;
    if (callees.empty()) {
      link(path.back());
      path.pop_back();
      continue;
    }
    const uint32_t callee = callees.back();
    callees.pop_back();
    if (std::exchange(functions_[callee].required, false))
      path.push_back(callee);
  }
}

void ProgramBuilder::link(uint32_t function) {
  if (functions_[function].code.empty())
    return;
  const auto start = static_cast<uint32_t>(program_.code.size());
  for (Instruction instruction : functions_[function].code) {
    if (instruction.control == Control::Branch)
      instruction.target += start;
    program_.code.push_back(instruction);
  }
  if (image_.syntax->functions[function].isKernel)
    program_.entry = start;
  else
    program_.functions[function].entry = start;
}

Program ProgramBuilder::finish() {
  excuseUntracedLoops(program_.code);
  const auto kernelCalls = [&](std::string_view name) {
    return !program_.isHost() &&
           std::ranges::any_of(program_.functions, [&](const DecodedFunction &decoded) {
             return decoded.external && decoded.name == name;
           });
  };
  program_.kernelPrints = kernelCalls("vprintf");
  program_.kernelFrees = kernelCalls("free");
  const uint64_t dynamicOffset = nextSharedOffset(dynamicSharedAlignment_);
  program_.sharedVariables.push_back({.offset = dynamicOffset});
  program_.sharedAddresses.push_back({dynamicShared_, dynamicOffset});
  return std::move(program_);
}

} // namespace irscope::emulator
