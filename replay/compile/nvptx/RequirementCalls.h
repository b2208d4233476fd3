#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace irscope {

/// A front end states what LLVM IR cannot by calling a function whose name is this and then a
/// complaint. Where its `i1` is false, the run ends as undefined behaviour. A result has no
/// meaning.
inline constexpr std::string_view requirementPrefix = "irscope.require ";

/// Turns those calls into the emulator's instructions, for a Source or Target module.
void lowerRequirementCalls(llvm::Module &module);

} // namespace irscope
