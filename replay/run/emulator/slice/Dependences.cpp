#include "replay/run/emulator/slice/Dependences.h"

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/instructions/WarpWide.h"
#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/slice/Operands.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using Source = Slice::Operand::Source;
using AccessKind = MemoryAccess::Kind;

Bits partOf(Bits whole, uint64_t firstByte, uint64_t byteCount) {
  if (8 * firstByte >= whole.width)
    return {};
  const unsigned width = std::min<uint64_t>(whole.width - (8 * firstByte), 8 * byteCount);
  return {whole.value >> 8 * firstByte & lowBits(width), width};
}

/// A literal or a temporary has no declared type, so the instruction's counts.
unsigned widthOf(const Program &program, const Instruction &instruction, Slot slot, Type type) {
  if (const unsigned declared = program.registerBits[slot / program.lanes]; declared != 0)
    return declared;
  if (type == Type::Pred)
    return 1;
  return instruction.isMain && type != Type::None ? std::min(ptx::bitsOf(type), 64U) : 64;
}

} // namespace

void Dependences::addRegister(Role role, int row, Slot slot, unsigned lane, unsigned firstByte,
                              unsigned byteCount) {
  const Event &event = log_.events[user_];
  const LoggedProgram &code = log_.codeOf(event);
  const Instruction &instruction = log_.instructionOf(event);
  if ((event.lanes & laneBit(lane)) == 0)
    return;
  const Reading &reading = log_.reading(event, row, lane);
  const Type type = role == Role::Address ? Type::None
                    : row < 0             ? Type::Pred
                                          : instruction.modes.sourceType;
  const Bits bits =
      partOf({reading.value, widthOf(code.program, instruction, slot, type)}, firstByte, byteCount);
  if (bits.width == 0)
    return;
  const Writer writer = reading.writer;
  if (code.isLiteral[slot / code.program.lanes]) {
    found_.push_back({role, Source::Literal, bits});
    return;
  }
  if (!log_.events.holds(writer)) {
    const bool isLost = writer != noWriter && !index_.definitionsOf(code, slot).empty();
    if (isLost && (writer & episodeFlag) != 0)
      missing.insert(writer & ~episodeFlag);
    found_.push_back({role, isLost ? Source::Unrecorded : Source::Special, bits});
    return;
  }
  const Event &maker = log_.events[writer];
  const std::span<const Slot> outputs = usedOutputs(code.program, log_.instructionOf(maker));
  const bool isCall = maker.kind == Event::Kind::Passed || maker.kind == Event::Kind::External;
  found_.push_back({role,
                    Source::Step,
                    bits,
                    {.event = writer,
                     .firstByte = firstByte,
                     .byteCount = (bits.width + 7) / 8,
                     .output = static_cast<int16_t>(
                         isCall ? 0 : std::ranges::find(outputs, slot) - outputs.begin()),
                     .lane = static_cast<uint8_t>(lane)}});
  const std::vector<uint32_t> &definitions = index_.definitionsOf(code, slot);
  if (!isCall &&
      (definitions.size() > 1 || code.flow.blockOf(maker.pc) != code.flow.blockOf(event.pc)))
    addExits(definitions, writer, lane);
}

void Dependences::addInput(Role role, int row, unsigned lane, unsigned firstByte,
                           unsigned byteCount) {
  const Event &event = log_.events[user_];
  const Instruction &instruction = log_.instructionOf(event);
  if (row >= event.inputCount)
    return;
  if (event.kind == Event::Kind::Run || event.kind == Event::Kind::Skipped)
    return addRegister(role, row,
                       row < 0 ? instruction.guard
                               : log_.codeOf(event).program.inputsOf(instruction)[row],
                       lane, firstByte, byteCount);
  // A call's values stand in no slot of its own.
  const Reading &reading = log_.reading(event, row, lane);
  const Bits bits = partOf({reading.value, 64}, firstByte, byteCount);
  if (!log_.events.holds(reading.writer))
    found_.push_back(
        {role, reading.writer == noWriter ? Source::Literal : Source::Unrecorded, bits});
  else
    found_.push_back(
        {role,
         Source::Step,
         bits,
         {reading.writer, 0, firstByte, bits.width / 8, 0, static_cast<uint8_t>(lane)}});
}

void Dependences::addAddress(int row, unsigned lane, uint64_t offset) {
  const Instruction &instruction = log_.instructionOf(log_.events[user_]);
  const size_t at = found_.size();
  if (instruction.modes.space == Space::Param)
    return;
  addInput(Role::Address, row, lane);
  if (at == found_.size())
    return;
  Bits &bits = found_[at].bits;
  bits = {bits.value + offset, 64};
  if (row == 0 && instruction.effect != Effect::None)
    bits.value =
        ((bits.value + instruction.offset) & lowBits(instruction.modes.narrowAddress ? 32 : 64)) +
        windowBase(instruction.modes.space);
}

Bits Dependences::storedBy(const Node &node) const {
  const Event &event = log_.events[node.event];
  const Instruction &instruction = log_.instructionOf(event);
  if (event.kind != Event::Kind::Run || !instruction.is(Opcode::St))
    return {};
  const unsigned bytes =
      ptx::bytesOf(instruction.modes.type) == 16 ? 8 : ptx::bytesOf(instruction.modes.type);
  return partOf({log_.reading(event, 1 + static_cast<int>(node.firstByte / bytes), node.lane).value,
                 8 * bytes},
                node.firstByte % bytes, node.byteCount);
}

void Dependences::addExtents(uint64_t address, std::span<const Extent> extents, Bits bits,
                             uint32_t read) {
  uint64_t offset = 0;
  for (const auto &[bytes, writer] : extents) {
    const uint64_t start = address + offset;
    const Bits own = partOf(bits, offset, bytes);
    offset += bytes;
    const bool isLogged =
        log_.accesses.holds(writer) && log_.events.holds(log_.accesses[writer].event);
    if (isLogged) {
      const MemoryAccess &write = log_.accesses[writer];
      const Node node{write.event, writer,         static_cast<uint32_t>(start - write.address),
                      bytes,       Node::noOutput, write.lane};
      found_.push_back({Role::Data, Source::Step, own.width != 0 ? own : storedBy(node), node});
      if (const Event &event = log_.events[write.event]; event.kind == Event::Kind::Run)
        addExits({&event.pc, 1}, write.event, write.lane);
    } else {
      if ((writer & episodeFlag) != 0)
        missing.insert(writer & ~episodeFlag);
      found_.push_back({Role::Data, writer == noWriter ? Source::Memory : Source::Unrecorded, own});
    }
    if (const uint32_t skipped = index_.firstSkippedWrite(start, isLogged ? writer : 0, read);
        skipped != 0 && log_.events.holds(log_.accesses[skipped].event))
      addDecision(Role::Skip, log_.accesses[skipped].event, log_.accesses[skipped].lane);
  }
}

void Dependences::addRead(uint32_t read, uint64_t offset, uint64_t bytes, Bits bits) {
  if (!log_.accesses.holds(read))
    return;
  const MemoryAccess &access = log_.accesses[read];
  const uint64_t end = std::min<uint64_t>(offset + bytes, access.bytes);
  std::vector<Extent> extents;
  for (uint64_t at = 0, number = access.firstExtent; at < end; ++number) {
    const Extent &extent = log_.extents[number];
    const uint64_t first = std::max(at, offset);
    at += extent.bytes;
    if (first < std::min(at, end))
      extents.push_back({static_cast<uint32_t>(std::min(at, end) - first), extent.writer});
  }
  addExtents(access.address + offset, extents, bits, read);
}

void Dependences::addInputsAndReads(const Node &node) {
  const Event &event = log_.events[user_];
  const Instruction &instruction = log_.instructionOf(event);
  for (int row = 0; row < event.inputCount; ++row) {
    if (row == 0 && instruction.effect != Effect::None)
      addAddress(0, node.lane, 0);
    else
      addInput(Role::Data, row, node.lane);
  }
  for (const uint32_t read : index_.accessesOf(user_, AccessKind::Read))
    if (log_.accesses[read].lane == node.lane || instruction.matrices != 0)
      addRead(read, 0, log_.accesses[read].bytes, {});
}

void Dependences::addElement(const Fragment &fragment, unsigned lane, size_t element) {
  const Event &event = log_.events[user_];
  const std::span<const Slot> inputs =
      log_.codeOf(event).program.inputsOf(log_.instructionOf(event));
  const unsigned count = fragment.elementsPerRegister();
  const auto row = std::ranges::find(inputs, fragment.registers[element / count]) - inputs.begin();
  addInput(Role::Data, static_cast<int>(row), lane, element % count * fragment.elementBits / 8,
           (fragment.elementBits + 7) / 8);
}

void Dependences::addElements(const Fragment &fragment,
                              const std::function<bool(unsigned)> &isWanted) {
  // A factor that lies in shared memory has no layout.
  if (fragment.elementPositions.empty())
    return;
  const size_t count = std::min(fragment.elementPositions.size(),
                                fragment.registers.size() * fragment.elementsPerRegister());
  std::map<unsigned, std::pair<unsigned, size_t>> holders;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    for (size_t element = 0; element < count; ++element)
      if (const unsigned position =
              fragment.lanePositions[lane] + fragment.elementPositions[element];
          isWanted(position))
        holders.try_emplace(position, lane, element);
  for (const auto &[position, holder] : holders)
    addElement(fragment, holder.first, holder.second);
}

void Dependences::addSourcesOfMatrix(const Node &node, Bits bits) {
  const Event &event = log_.events[user_];
  const Instruction &instruction = log_.instructionOf(event);
  const MatrixOperation &operation = log_.codeOf(event).program.matrices[instruction.matrices - 1];
  const Fragment &result = operation.d;
  const std::vector<uint32_t> reads = index_.accessesOf(user_, AccessKind::Read);
  const unsigned firstBit = 8 * node.firstByte;
  for (unsigned bit = firstBit; bit < firstBit + (8 * node.byteCount);
       bit += std::max(result.elementBits, 8U)) {
    const size_t element =
        (node.output * result.elementsPerRegister()) + (bit / result.elementBits);
    if (element >= result.elementPositions.size())
      return;
    const unsigned position = result.lanePositions[node.lane] + result.elementPositions[element];
    if (instruction.is(Opcode::Movmatrix)) {
      addElements(operation.a, [&](unsigned other) { return other == position; });
    } else if (operation.c.registers.empty()) {
      const size_t line = position / operation.n;
      const unsigned offset = position % operation.n * result.elementBits / 8;
      const unsigned bytes = (result.elementBits + 7) / 8;
      if (line >= reads.size())
        return;
      const uint64_t stride = instruction.is(Opcode::Wmma) ? log_.accesses[reads[line]].address -
                                                                 log_.accesses[reads[0]].address
                                                           : 0;
      addAddress(0, log_.accesses[reads[line]].lane, stride + offset);
      if (instruction.is(Opcode::Wmma))
        addInput(Role::Address, 1, node.lane);
      addRead(reads[line], offset, bytes, partOf(bits, (bit - firstBit) / 8, bytes));
    } else {
      const unsigned terms =
          warpSize * operation.a.elementPositions.size() / std::max(operation.m, 1U);
      addElements(operation.c, [&](unsigned other) { return other == position; });
      addElements(operation.a, [&](unsigned other) {
        return other / std::min(terms, operation.k) == position / operation.n;
      });
      addElements(operation.b,
                  [&](unsigned other) { return other % operation.n == position % operation.n; });
      // Which of the shared bytes make one element is not known.
      for (int row = 0; !reads.empty() && row < static_cast<int>(memberMaskInput); ++row)
        addInput(Role::Address, row, node.lane);
      for (const uint32_t read : reads)
        addRead(read, 0, log_.accesses[read].bytes, {});
    }
  }
}

void Dependences::addSourcesOfMove(const Node &node) {
  const Event &event = log_.events[user_];
  const Modes &modes = log_.instructionOf(event).modes;
  if (modes.vectorWidth == 1)
    return addInput(Role::Data, 0, node.lane, node.firstByte, node.byteCount);
  const unsigned partBytes = std::max(ptx::bytesOf(modes.type) / modes.vectorWidth, 1U);
  if (event.inputCount == 1)
    return addInput(Role::Data, 0, node.lane, (node.output * partBytes) + node.firstByte,
                    std::min(node.byteCount, partBytes));
  for (unsigned byte = node.firstByte; byte < node.firstByte + node.byteCount;
       byte += partBytes - (byte % partBytes))
    addInput(Role::Data, static_cast<int>(byte / partBytes), node.lane, byte % partBytes,
             std::min(partBytes - (byte % partBytes), node.firstByte + node.byteCount - byte));
}

void Dependences::addSourcesOfResult(const Node &node, Bits bits) {
  const Event &event = log_.events[user_];
  const Program &program = log_.codeOf(event).program;
  const Instruction &instruction = log_.instructionOf(event);
  const Modes &modes = instruction.modes;
  const unsigned bytes = std::min(ptx::bytesOf(modes.type), 8U);
  const auto valueAt = [&](int row) { return log_.reading(event, row, node.lane).value; };
  const MatrixOperation *matrices =
      instruction.matrices == 0 ? nullptr : &program.matrices[instruction.matrices - 1];
  // What is loaded from tensor memory has no columns, and is not followed.
  if (matrices != nullptr && !matrices->d.registers.empty() &&
      (matrices->n != 0 || instruction.is(Opcode::Movmatrix))) {
    addSourcesOfMatrix(node, bits);
  } else if (instruction.effect == Effect::Load &&
             (instruction.is(Opcode::Ld) || instruction.is(Opcode::Ldu))) {
    const unsigned offset = (node.output * bytes) + node.firstByte;
    addAddress(0, node.lane, offset);
    for (const uint32_t read : index_.accessesOf(user_, AccessKind::Read))
      if (log_.accesses[read].lane == node.lane && node.firstByte < bytes)
        addRead(read, offset, std::min(node.byteCount, bytes - node.firstByte), bits);
  } else if (instruction.is(Opcode::Mov)) {
    addSourcesOfMove(node);
  } else if (instruction.is(Opcode::Shfl) && node.output == 0) {
    addInput(Role::Data, 0, shuffleSource(instruction, node.lane, valueAt(1), valueAt(2)),
             node.firstByte, node.byteCount);
    addInput(Role::Address, 1, node.lane);
  } else if (instruction.control == Control::WarpSync) {
    forLanes(event.lanes, [&](unsigned lane) { addInput(Role::Data, 0, lane); });
  } else if (isFusedSum(instruction)) {
    addInput(Role::Data, 3, node.lane, node.firstByte, node.byteCount);
    addInput(Role::Data, 4, node.lane, node.firstByte, node.byteCount);
  } else if (instruction.is(Opcode::Cvt) && ptx::isPair(modes.type) &&
             !ptx::isPair(modes.sourceType) && 2 * node.byteCount == bytes) {
    addInput(Role::Data, node.firstByte == 0 ? 1 : 0, node.lane);
  } else if (instruction.is(Opcode::Selp)) {
    addInput(Role::Data, 0, node.lane, node.firstByte, node.byteCount);
    addInput(Role::Data, 1, node.lane, node.firstByte, node.byteCount);
    addInput(Role::Data, 2, node.lane, 0, 1);
  } else if (ptx::isPair(modes.type) && modes.type == modes.sourceType &&
             instruction.effect == Effect::None && !instruction.is(Opcode::Setp)) {
    for (int row = 0; row < event.inputCount; ++row)
      addInput(Role::Data, row, node.lane, node.firstByte, node.byteCount);
  } else {
    addInputsAndReads(node);
  }
}

void Dependences::addSourcesOfWrite(const Node &node, Bits bits) {
  const Event &event = log_.events[user_];
  const Instruction &instruction = log_.instructionOf(event);
  const MemoryAccess &write = log_.accesses[node.write];
  const Fragment *fragment = instruction.matrices == 0
                                 ? nullptr
                                 : &log_.codeOf(event).program.matrices[instruction.matrices - 1].a;
  if (write.copied != 0) {
    addRead(write.copied, node.firstByte, node.byteCount, bits);
    for (int row = 0; row < event.inputCount; ++row) {
      if (row < 2 && instruction.matrices == 0)
        addAddress(row, node.lane, node.firstByte);
      else
        addInput(Role::Address, row, node.lane);
    }
  } else if (event.kind == Event::Kind::Passed) {
    addInput(Role::Data, 0, node.lane, node.firstByte, node.byteCount);
  } else if (instruction.is(Opcode::St)) {
    const unsigned bytes = std::min(ptx::bytesOf(instruction.modes.type), 8U);
    const unsigned end = node.firstByte + node.byteCount;
    addAddress(0, node.lane, node.firstByte);
    for (unsigned byte = node.firstByte; byte < end; byte += bytes - (byte % bytes))
      addInput(Role::Data, static_cast<int>(1 + (byte / bytes)), node.lane, byte % bytes,
               std::min(bytes - (byte % bytes), end - byte));
  } else if (fragment != nullptr && !fragment->registers.empty()) {
    const uint64_t first = (uint64_t{node.lane} * write.bytes) + node.firstByte;
    const uint64_t lineStart =
        log_.accesses[index_.accessesOf(user_, AccessKind::Write).front()].address;
    addAddress(0, node.lane,
               node.firstByte + (instruction.is(Opcode::Wmma) ? write.address - lineStart : 0));
    addElements(*fragment, [&](unsigned position) {
      return (position * fragment->elementBits / 8) - first < node.byteCount;
    });
  } else {
    addInputsAndReads(node);
  }
}

void Dependences::addDecision(Role role, uint32_t event, unsigned lane) {
  const Node node{.event = event, .lane = static_cast<uint8_t>(lane)};
  if (std::ranges::find(found_, node, &Dependence::node) == found_.end())
    found_.push_back({role, Source::Step, {log_.events[event].kind == Event::Kind::Run, 1}, node});
}

void Dependences::addController(unsigned lane) {
  const Event &event = log_.events[user_];
  uint32_t latest = 0;
  for (const ControlFlow::Edge &edge : log_.codeOf(event).flow.controllersOf(event.pc)) {
    const std::vector<uint32_t> &visits = index_.visits(event.warp, edge.branch, lane);
    const auto next = std::ranges::lower_bound(visits, user_);
    if (next != visits.begin() && (log_.events[next[-1]].kind == Event::Kind::Run) == edge.isTaken)
      latest = std::max(latest, next[-1]);
  }
  if (latest != 0)
    addDecision(Role::Control, latest, lane);
  else if (const Writer launcher = log_.warps[event.warp].launcher;
           log_.events.holds(launcher) && log_.instructionOf(event).effect == Effect::Store)
    addDecision(Role::Control, launcher, 0);
}

void Dependences::addExits(std::span<const uint32_t> pcs, uint32_t after, unsigned lane) {
  constexpr size_t definitionLimit = 8;
  const Event &maker = log_.events[after];
  const ControlFlow &flow = log_.codeOf(maker).flow;
  std::vector<uint32_t> seen;
  if (log_.events.holds(user_) && log_.events[user_].warp == maker.warp)
    seen = flow.enclosingBranches(log_.events[user_].pc);
  for (const uint32_t pc : pcs.first(std::min(pcs.size(), definitionLimit))) {
    for (const uint32_t branch : flow.enclosingBranches(pc)) {
      if (std::ranges::count(seen, branch) != 0)
        continue;
      seen.push_back(branch);
      const std::vector<uint32_t> &visits = index_.visits(maker.warp, branch, lane);
      if (const auto next = std::ranges::upper_bound(visits, after);
          next != visits.end() && *next < user_)
        addDecision(Role::Exit, *next, lane);
    }
  }
}

std::vector<Dependence> Dependences::of(const Node &node, Bits bits) {
  user_ = node.event;
  const Event &event = log_.events[user_];
  const Instruction &instruction = log_.instructionOf(event);
  if (event.kind == Event::Kind::Skipped) {
    if (node.output != Node::noOutput)
      addRegister(Role::Data, event.inputCount + node.output,
                  log_.codeOf(event).program.outputsOf(instruction)[node.output], node.lane,
                  node.firstByte, node.byteCount);
    else if (instruction.effect != Effect::None)
      addAddress(0, node.lane, 0);
  } else if (node.write != 0) {
    addSourcesOfWrite(node, bits);
  } else if (event.kind == Event::Kind::Passed) {
    addInput(Role::Data, 0, node.lane, node.firstByte, node.byteCount);
    for (const uint32_t read : index_.accessesOf(user_, AccessKind::Read))
      addRead(read, node.firstByte, node.byteCount, bits);
  } else if (event.kind == Event::Kind::Run && node.output != Node::noOutput) {
    addSourcesOfResult(node, bits);
  } else {
    addInputsAndReads(node);
  }
  if (event.isGuarded)
    addInput(Role::Guard, -1, node.lane);
  addController(node.lane);
  return std::exchange(found_, {});
}

std::vector<Dependence> Dependences::ofMemory(uint64_t address, std::span<const Extent> extents) {
  user_ = log_.events.end();
  addExtents(address, extents, {}, log_.accesses.end());
  return std::exchange(found_, {});
}

Dependence Dependences::wholeOf(uint32_t number, unsigned lane) {
  const Event &event = log_.events[number];
  const Program &program = log_.codeOf(event).program;
  const Instruction &instruction = log_.instructionOf(event);
  Node node{.event = number, .lane = static_cast<uint8_t>(lane)};
  if (event.kind == Event::Kind::Run && event.outputCount != 0) {
    const unsigned width =
        widthOf(program, instruction, program.outputsOf(instruction)[0], instruction.modes.type);
    node.output = 0;
    node.byteCount = (width + 7) / 8;
    return {.bits = {log_.reading(event, event.inputCount, lane).value & lowBits(width), width},
            .node = node};
  }
  for (const uint32_t write : index_.accessesOf(number, AccessKind::Write)) {
    if (log_.accesses[write].lane != lane || !instruction.is(Opcode::St))
      continue;
    node.write = write;
    node.byteCount = std::min(ptx::bytesOf(instruction.modes.type), 8U);
    return {.bits = storedBy(node), .node = node};
  }
  return {.bits = {event.kind == Event::Kind::Run, 1}, .node = node};
}

} // namespace irscope::emulator
