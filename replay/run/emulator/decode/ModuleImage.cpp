#include "replay/run/emulator/decode/ModuleImage.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <cstring>

namespace irscope::emulator {
namespace {

using ptx::Space;

constexpr size_t constantBankLimit = 65536;

Result<void> nameFunctions(ModuleImage &image) {
  for (uint32_t index = 0; index < image.syntax->functions.size(); ++index)
    image.functions[image.syntax->functions[index].name] = index;
  for (const ptx::Alias &alias : image.syntax->aliases) {
    const auto function = image.functions.find(alias.function);
    if (function == image.functions.end())
      return fail(ErrorKind::Unsupported, "the PTX alias `{}` names no function", alias.name);
    image.functions.insert_or_assign(alias.name, uint32_t{function->second});
  }
  return {};
}

Result<ModuleImage::Variable> place(ModuleImage &image, const ptx::Variable &declaration,
                                    const VariableHome &home) {
  ModuleImage::Variable variable{&declaration, declaration.space};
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
  return variable;
}

Result<void> placeVariables(ModuleImage &image, const VariableHome &home) {
  // A variable may be declared before it is defined.
  for (const ptx::Variable &declaration : image.syntax->variables)
    if (!declaration.external || !image.variables.contains(declaration.name))
      image.variables[declaration.name] = {&declaration};

  for (const ptx::Variable &declaration : image.syntax->variables)
    if (ModuleImage::Variable &variable = image.variables[declaration.name];
        variable.declaration == &declaration)
      variable = TRY(place(image, declaration, home));
  return {};
}

/// The variables of a function that are in scope, which hide those of the module.
using Visible = std::unordered_map<std::string_view, ModuleImage::Variable>;

std::optional<uint64_t> addressFor(const ModuleImage &image, const Visible &visible,
                                   const ptx::Relocation &relocation) {
  const Visible &variables = visible.contains(relocation.symbol) ? visible : image.variables;
  const auto found = variables.find(relocation.symbol);
  if (found != variables.end() && found->second.address)
    return *found->second.address + relocation.addend +
           (relocation.generic ? windowBase(found->second.space) : 0);
  if (const auto function = image.functions.find(relocation.symbol);
      function != image.functions.end())
    return firstFunctionAddress + function->second;
  return std::nullopt;
}

Result<void> initialize(ModuleImage &image, const ModuleImage::Variable &variable,
                        const VariableHome &home, const Visible &visible = {}) {
  const ptx::Variable &declaration = *variable.declaration;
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
    const std::optional<uint64_t> address = addressFor(image, visible, relocation);
    if (!address)
      return fail(ErrorKind::Unsupported,
                  "PTX line {}: `{}` holds the address of `{}`, which has no definition",
                  declaration.line, declaration.name, relocation.symbol);
    const uint64_t part = *address >> 8 * relocation.firstByte;
    std::memcpy(&bytes[relocation.byteOffset], &part, relocation.bytes);
  }
  return {};
}

Result<void> loadScope(ModuleImage &image, const ptx::Scope &scope, const VariableHome &home,
                       Visible visible) {
  for (const auto &item : scope.items) {
    if (const auto *inner = std::get_if<ptx::Scope>(&item))
      TRY(loadScope(image, *inner, home, visible));
    const auto *declaration = std::get_if<ptx::Variable>(&item);
    if (declaration == nullptr ||
        (declaration->space != Space::Global && declaration->space != Space::Const))
      continue;
    const ModuleImage::Variable variable = TRY(place(image, *declaration, home));
    image.scopedVariables[declaration] = visible[declaration->name] = variable;
    TRY(initialize(image, variable, home, visible));
  }
  return {};
}

} // namespace

Result<ModuleImage> loadModule(std::string_view text, const VariableHome &home) {
  ModuleImage image{.syntax = std::make_unique<ptx::Module>(TRY(ptx::parseModule(text))),
                    .constantsAreGlobal = home.constantsAreGlobal};
  if (image.syntax->addressBits != 64)
    return fail(ErrorKind::Unsupported,
                "the PTX has {}-bit addresses; compile it for nvptx64 to emulate it",
                image.syntax->addressBits);
  TRY(nameFunctions(image));
  TRY(placeVariables(image, home));
  for (const auto &[name, variable] : image.variables)
    TRY(initialize(image, variable, home));
  for (const ptx::Function &function : image.syntax->functions)
    if (function.body)
      TRY(loadScope(image, *function.body, home, {}));
  return image;
}

} // namespace irscope::emulator
