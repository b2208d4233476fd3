#pragma once

#include "replay/run/emulator/HostThread.h"
#include "replay/run/ptx/Syntax.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace irscope::emulator {

/// Where a module's variables are to live.
struct VariableHome {
  /// Gives a global address, or nothing for an external variable that nobody defines.
  std::function<Result<std::optional<uint64_t>>(const ptx::Variable &)> place;
  std::function<Result<MemoryWindow>(uint64_t address)> window;
  /// Whether `.const` variables go through place() too, rather than into a bank of their own.
  bool constantsAreGlobal = false;
};

/// A parsed module whose variables have addresses and initial values. It points into the PTX text.
struct ModuleImage {
  struct Variable {
    const ptx::Variable *declaration = nullptr;
    ptx::Space space = ptx::Space::Global;
    /// Absent for a shared variable, which each kernel lays out, and for an undefined one.
    std::optional<uint64_t> address;
  };

  /// On the heap, since the rest points into it.
  std::unique_ptr<const ptx::Module> syntax;
  std::unordered_map<std::string_view, Variable> variables;
  /// The `.global` and `.const` variables that functions declare.
  std::unordered_map<const ptx::Variable *, Variable> scopedVariables;
  /// Indexes `syntax->functions`. An alias has the number of its function.
  std::unordered_map<std::string_view, uint32_t> functions;
  std::vector<std::byte> constantBank;
  bool constantsAreGlobal = false;
};

Result<ModuleImage> loadModule(std::string_view text, const VariableHome &home);

} // namespace irscope::emulator
