#pragma once

#include "replay/run/emulator/decode/ModuleImage.h"
#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// Gives an external function the number by which it will be called, if it is served.
using ExternalResolver = std::function<std::optional<uint32_t>(std::string_view name)>;

/// Both fail with Unsupported, naming the statement, on anything that the emulator lacks in the
/// code that the entry can reach. `function` indexes the module's functions.
Result<Program> decodeKernel(const ModuleImage &image, uint32_t function,
                             const ExternalResolver &resolve);

/// A program of one lane that calls a `.func` with these arguments.
Result<Program> decodeHostCall(const ModuleImage &image, uint32_t function,
                               std::span<const uint64_t> arguments,
                               const ExternalResolver &resolve);

} // namespace irscope::emulator
