#include "replay/run/emulator/machine/Program.h"
#include "replay/bundle/LineMentions.h"

namespace irscope::emulator {

std::string describe(const Origin &origin) {
  std::string text;
  for (const char c : origin.text.substr(0, 400)) {
    if (static_cast<unsigned char>(c) > ' ')
      text += c;
    else if (!text.ends_with(' '))
      text += ' ';
  }
  if (origin.stageLine != 0)
    return spell({origin.stageLine, text});
  return fmt::format("`{}` (PTX line {}, in `{}`)", text, origin.line, origin.function);
}

Dim3 coordinates(uint64_t linear, const Dim3 &sizes) {
  return {static_cast<uint32_t>(linear % sizes[0]),
          static_cast<uint32_t>(linear / sizes[0] % sizes[1]),
          static_cast<uint32_t>(linear / sizes[0] / sizes[1])};
}

std::string describe(const Dim3 &place) {
  return fmt::format("({}, {}, {})", place[0], place[1], place[2]);
}

std::string describe(const SharedVariable &variable) {
  if (variable.name.empty())
    return fmt::format("the {} bytes of dynamic shared memory", variable.bytes);
  return fmt::format("the {} bytes of shared variable `{}`", variable.bytes, variable.name);
}

std::span<const Slot> Program::inputsOf(const Instruction &instruction) const {
  if (instruction.matrices != 0)
    return matrices[instruction.matrices - 1].inputs;
  return instruction.in;
}

std::span<const Slot> Program::outputsOf(const Instruction &instruction) const {
  if (instruction.matrices != 0)
    return matrices[instruction.matrices - 1].outputs;
  return instruction.out;
}

} // namespace irscope::emulator
