#pragma once

#include "replay/bundle/Bundle.h"

#include <string>

namespace llvm {
class Module;
class User;
} // namespace llvm

namespace irscope {

enum class CodeSide : bool { Host, Device };

/// What the functions and variables of host code have before their own names.
inline constexpr std::string_view hostPrefix = "host_";

/// Adds `instrumentation` to every function that the module defines, by the rules of
/// docs/internals/instrumentation.md. What is added to the module later stays unchecked, and what
/// that writes is defined. Gives the text to append to the module's PTX.
std::string instrument(llvm::Module &module, Instrumentation instrumentation, CodeSide side);

/// Gives each `undef` and `poison` of a Source or Target module a value, since the back end would
/// fold the checks that read them.
void pinUndefined(llvm::Module &module, Instrumentation instrumentation);

/// Whether instrument() has added it. It keeps no address that it is given.
bool isShadowInstruction(const llvm::User &user);

} // namespace irscope
