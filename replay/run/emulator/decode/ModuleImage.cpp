#include "replay/run/emulator/decode/ModuleImage.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <cstring>

namespace irscope::emulator {
namespace {

using ptx::Space;

constexpr size_t constantBankLimit = 65536;

Result<void> nameFunctions(ModuleImage &image) {
  for (uint32_t index = 0; index < image.syntax.functions.size(); ++index)
    image.functions[image.syntax.functions[index].name] = index;
  for (const ptx::Alias &alias : image.syntax.aliases) {
    const auto function = image.functions.find(alias.function);
    if (function == image.functions.end())
      return fail(ErrorKind::Unsupported, "the PTX alias `{}` names no function", alias.name);
    image.functions.insert_or_assign(alias.name, uint32_t{function->second});
  }
  return {};
}

Result<void> placeVariables(ModuleImage &image, const VariableHome &home) {
  const std::vector<ptx::Variable> &declarations = image.syntax.variables;
  // A variable may be declared before it is defined.
  for (size_t index = 0; index < declarations.size(); ++index)
    if (!declarations[index].external || !image.variables.contains(declarations[index].name))
      image.variables[declarations[index].name] = {index, declarations[index].space};

  for (size_t index = 0; index < declarations.size(); ++index) {
    const ptx::Variable &declaration = declarations[index];
    ModuleImage::Variable &variable = image.variables[declaration.name];
    if (variable.declaration != index)
      continue;
    if (variable.space == Space::Const && home.constantsAreGlobal)
      variable.space = Space::Global;

    if (variable.space == Space::Global) {
      variable.address = TRY(home.place(declaration));
    } else if (variable.space == Space::Const && !declaration.external) {
      variable.address = alignUp(image.constantBank.size(), declaration.alignment);
      if (*variable.address + declaration.sizeInBytes > constantBankLimit)
        return fail(ErrorKind::Unsupported,
                    "PTX line {}: `{}` does not fit into CUDA's {} bytes of constant memory",
                    declaration.line, declaration.name, constantBankLimit);
      image.constantBank.resize(*variable.address + declaration.sizeInBytes);
    }
  }
  return {};
}

std::optional<uint64_t> addressFor(const ModuleImage &image, const ptx::Relocation &relocation) {
  if (const auto function = image.functions.find(relocation.symbol);
      function != image.functions.end())
    return firstFunctionAddress + function->second;
  const auto found = image.variables.find(relocation.symbol);
  if (found == image.variables.end() || !found->second.address)
    return std::nullopt;
  return *found->second.address + relocation.addend +
         (relocation.generic ? windowBase(found->second.space) : 0);
}

Result<void> initialize(ModuleImage &image, const ModuleImage::Variable &variable,
                        const VariableHome &home) {
  const ptx::Variable &declaration = image.syntax.variables[variable.declaration];
  if (!variable.address || declaration.external || declaration.sizeInBytes == 0)
    return {};

  MemoryWindow window{0, image.constantBank};
  if (variable.space == Space::Global)
    window = TRY(home.window(*variable.address));
  const std::span<std::byte> bytes = window.bytes.subspan(*variable.address - window.address);
  if (bytes.size() < declaration.sizeInBytes)
    return fail(ErrorKind::Environment, "the variable `{}` was given too little memory",
                declaration.name);
  std::fill(std::ranges::copy(declaration.initialBytes, bytes.begin()).out,
            bytes.begin() + declaration.sizeInBytes, std::byte{0});

  for (const ptx::Relocation &relocation : declaration.relocations) {
    const std::optional<uint64_t> address = addressFor(image, relocation);
    if (!address)
      return fail(ErrorKind::Unsupported,
                  "PTX line {}: `{}` holds the address of `{}`, which has no definition",
                  declaration.line, declaration.name, relocation.symbol);
    const uint64_t part = *address >> 8 * relocation.firstByte;
    std::memcpy(&bytes[relocation.byteOffset], &part, relocation.bytes);
  }
  return {};
}

} // namespace

Result<ModuleImage> loadModule(std::string_view text, const VariableHome &home) {
  ModuleImage image{.syntax = TRY(ptx::parseModule(text)),
                    .constantsAreGlobal = home.constantsAreGlobal};
  if (image.syntax.addressBits != 64)
    return fail(ErrorKind::Unsupported,
                "the PTX has {}-bit addresses; compile it for nvptx64 to emulate it",
                image.syntax.addressBits);
  TRY(nameFunctions(image));
  TRY(placeVariables(image, home));
  for (const auto &[name, variable] : image.variables)
    TRY(initialize(image, variable, home));
  return image;
}

} // namespace irscope::emulator
