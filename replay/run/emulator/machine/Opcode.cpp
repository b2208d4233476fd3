#include "replay/run/emulator/machine/Opcode.h"

#include <string>
#include <unordered_map>

namespace irscope::emulator {
namespace {

std::string mnemonicOf(std::string enumerator) {
  enumerator[0] += 'a' - 'A';
  return enumerator;
}

} // namespace

std::optional<Opcode> opcodeNamed(std::string_view mnemonic) {
#define IRSCOPE_ENTRY(name) {mnemonicOf(#name), Opcode::name},
  static const std::unordered_map<std::string, Opcode> opcodes{IRSCOPE_OPCODES(IRSCOPE_ENTRY)};
#undef IRSCOPE_ENTRY
  const auto found = opcodes.find(std::string(mnemonic));
  return found == opcodes.end() ? std::nullopt : std::optional(found->second);
}

} // namespace irscope::emulator
