#include "replay/run/emulator/decode/DataFlow.h"

#include <algorithm>
#include <unordered_set>

namespace irscope::emulator {

DataFlow::DataFlow(const std::vector<Instruction> &code, const Program &program,
                   const DecodedFunction &decoded)
    : code_(code) {
  std::vector<bool> starts(code.size() + 1);
  for (uint32_t at = 0; at < code.size(); ++at) {
    const Instruction &instruction = code[at];
    const Control control = instruction.control;
    if (control == Control::Branch)
      starts[instruction.target] = true;
    if (control == Control::Branch || control == Control::Return || control == Control::Exit)
      starts[at + 1] = true;

    // What a probe reads must be fused and checked as it is without one.
    if (instruction.is(Opcode::Probe))
      continue;

    const auto note = [&](Slot slot, bool writes) {
      if (slot != zeroSlot && slot != program.sink)
        mentions_[slot].push_back({at, writes});
    };
    const auto notePlaces = [&](const std::vector<Place> &places, bool writes) {
      for (const Place &place : places)
        note(place.slot, writes && !place.frameOffset);
    };
    note(instruction.guard, false);
    for (const Slot slot : program.inputsOf(instruction))
      note(slot, false);
    if (control == Control::Return)
      notePlaces(decoded.results, false);
    if (control == Control::Call) {
      notePlaces(program.callSites[instruction.target].arguments, false);
      notePlaces(program.callSites[instruction.target].results, true);
    }
    for (const Slot slot : program.outputsOf(instruction))
      note(slot, true);
  }

  starts.back() = true;
  for (uint32_t at = 0; at < code.size(); ++at) {
    blockOf_.push_back(blockEnds_.size());
    if (starts[at + 1])
      blockEnds_.push_back(at + 1);
  }
}

std::vector<uint32_t> DataFlow::readersOf(uint32_t writer) const {
  const auto found = mentions_.find(code_[writer].out[0]);
  if (found == mentions_.end())
    return {};
  const std::vector<Mention> &mentions = found->second;
  // Compilers write most registers once, and then no walk is needed.
  const bool onlyWriter = std::ranges::count(mentions, true, &Mention::writes) == 1;

  std::vector<uint32_t> readers;
  for (const Mention &mention : mentions)
    if (onlyWriter && !mention.writes)
      readers.push_back(mention.at);

  std::vector<uint32_t> starts;
  std::unordered_set<uint32_t> seen;
  const auto visit = [&](uint32_t start) {
    if (start < code_.size() && seen.insert(start).second)
      starts.push_back(start);
  };
  if (!onlyWriter)
    visit(writer + 1);
  while (!starts.empty()) {
    const uint32_t start = starts.back();
    starts.pop_back();
    const uint32_t end = blockEnds_[blockOf_[start]];
    bool overwritten = false;
    for (auto mention = std::ranges::lower_bound(mentions, start, {}, &Mention::at);
         mention != mentions.end() && mention->at < end && !overwritten; ++mention) {
      if (!mention->writes)
        readers.push_back(mention->at);
      overwritten = mention->writes && code_[mention->at].guard == zeroSlot;
    }
    const Instruction &last = code_[end - 1];
    if (!overwritten && last.control == Control::Branch)
      visit(last.target);
    if (!overwritten && fallsThrough(last))
      visit(end);
  }
  std::ranges::sort(readers);
  readers.erase(std::unique(readers.begin(), readers.end()), readers.end());
  return readers;
}

std::optional<uint32_t> DataFlow::lastWriter(Slot slot, uint32_t end) const {
  const auto found = mentions_.find(slot);
  if (found == mentions_.end())
    return std::nullopt;
  const std::vector<Mention> &mentions = found->second;
  for (auto mention = std::ranges::lower_bound(mentions, end, {}, &Mention::at);
       mention != mentions.begin();)
    if ((--mention)->writes)
      return mention->at;
  return std::nullopt;
}

} // namespace irscope::emulator
