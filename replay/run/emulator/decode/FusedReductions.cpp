#include "replay/run/emulator/decode/FusedReductions.h"

#include "replay/run/emulator/decode/DataFlow.h"
#include "replay/run/emulator/instructions/InstructionTable.h"

#include <utility>

namespace irscope::emulator {
namespace {

/// The instructions that read a result of `writers`, directly or through those that `passesOn`.
template <typename Test>
std::vector<uint32_t> readersThrough(const DataFlow &flow, size_t size,
                                     std::vector<uint32_t> writers, const Test &passesOn) {
  std::vector<uint32_t> readers;
  std::vector<uint8_t> seen(size);
  while (!writers.empty()) {
    const uint32_t writer = writers.back();
    writers.pop_back();
    for (const uint32_t reader : flow.readersOf(writer)) {
      if (std::exchange(seen[reader], 1) != 0)
        continue;
      readers.push_back(reader);
      if (passesOn(reader))
        writers.push_back(reader);
    }
  }
  return readers;
}

} // namespace

void recognizeFusedReductions(std::vector<Instruction> &code, const Program &program,
                              const DecodedFunction &decoded) {
  std::vector<uint32_t> shuffles;
  for (uint32_t at = 0; at < code.size(); ++at)
    if (code[at].is(Opcode::Shfl) && code[at].row->name.ends_with(".bfly"))
      shuffles.push_back(at);
  if (shuffles.empty())
    return;

  const DataFlow flow(code, program, decoded);
  std::vector<uint32_t> sums = readersThrough(flow, code.size(), shuffles, [&](uint32_t at) {
    return code[at].opcode == Opcode::Mov || code[at].opcode == Opcode::Cvt;
  });
  std::erase_if(sums, [&](uint32_t at) { return code[at].opcode != Opcode::Fma; });
  const auto computes = [&](uint32_t at) { return code[at].effect == Effect::None; };
  for (const uint32_t at : readersThrough(flow, code.size(), sums, computes))
    if (code[at].effect == Effect::Store)
      code[at].modes.strong = true;
}

} // namespace irscope::emulator
