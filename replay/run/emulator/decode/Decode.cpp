#include "replay/run/emulator/decode/Decode.h"

#include "replay/run/emulator/decode/ProgramBuilder.h"
#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {

Result<Program> decodeKernel(const ModuleImage &image, uint32_t function,
                             const ExternalResolver &resolve) try {
  ProgramBuilder builder(image, resolve, warpSize);
  builder.decodeFrom(function);
  Program program = builder.finish();
  program.entryFrameBytes = program.functions[function].frameBytes;
  return program;
} catch (const Refusal &refusal) {
  return fail(ErrorKind::Unsupported, "{}", refusal.reason);
}

Result<Program> decodeHostCall(const ModuleImage &image, uint32_t function,
                               std::span<const uint64_t> arguments,
                               const ExternalResolver &resolve) try {
  ProgramBuilder builder(image, resolve, 1);
  builder.decodeFrom(function);
  CallSite site{.callee = builder.constant(firstFunctionAddress + function)};
  for (const uint64_t argument : arguments)
    site.arguments.push_back({.slot = builder.constant(argument), .bytes = sizeof argument});

  Program program = builder.finish();
  const ptx::Function &syntax = image.syntax->functions[function];
  const auto origin = static_cast<uint32_t>(program.origins.size());
  program.origins.push_back({syntax.name, syntax.line, ".func"});
  program.entry = program.code.size();
  program.code.push_back({.control = Control::Call,
                          .opcode = Opcode::Call,
                          .target = static_cast<uint32_t>(program.callSites.size()),
                          .isMain = true,
                          .origin = origin});
  program.code.push_back(
      {.control = Control::Exit, .opcode = Opcode::Exit, .isMain = true, .origin = origin});
  program.callSites.push_back(std::move(site));
  return program;
} catch (const Refusal &refusal) {
  return fail(ErrorKind::Unsupported, "{}", refusal.reason);
}

} // namespace irscope::emulator
