#include "replay/run/emulator/slice/Slicer.h"

#include "replay/run/emulator/slice/Dependences.h"
#include "replay/run/emulator/slice/Statements.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr size_t stepLimit = 200'000;
constexpr size_t sampleStepLimit = 100'000;
/// Enough to see through the copies before a sample to the operations that feed it.
constexpr unsigned sampleDepth = 4;
/// How far from bytes that nothing wrote to look for the threads that should have.
constexpr uint64_t neighbourhoodBytes = 4096;

class Slicer {
public:
  Slicer(const Recorder &recorder, std::span<const uint64_t> arguments)
      : recorder_(recorder), log_(recorder.log), index_(log_), dependences_(log_, index_),
        arguments_(arguments) {}

  LoggedSlice run(const SliceStart &start) {
    const std::vector<Dependence> roots = rootsOf(start);
    for (const Dependence &root : roots)
      add(root, stepLimit);
    made_.slice.isCut = !follow(stepLimit);
    made_.missing.merge(dependences_.missing);
    for (const auto &[node, found] : nodes_) {
      made_.used.insert(log_.events[node.event].episode);
      made_.slice.isCut |= std::ranges::count(found.operands, Slice::Operand::Source::Unrecorded,
                                              &Dependence::source) != 0;
    }
    made_.slice.isCut |= !made_.missing.empty();

    for (bool isLast = false; const uint32_t event : index_.samples()) {
      const LaneMask lanes = log_.events[event].lanes;
      isLast = !sampled_.insert(&log_.instructionOf(log_.events[event])).second;
      add(dependences_.wholeOf(event, isLast ? std::bit_width(lanes) - 1 : std::countr_zero(lanes)),
          sampleDepth);
    }
    follow(nodes_.size() + sampleStepLimit);
    findCallLines();
    write(roots);
    return std::move(made_);
  }

private:
  struct Found {
    Bits bits;
    size_t depthLeft = 0;
    std::vector<Dependence> operands;
    uint32_t step = Slice::none;
    /// In a library function, the line of the call.
    uint32_t callLine = 0;
  };
  using Nodes = std::map<Node, Found>;

  std::vector<Dependence> rootsOf(const SliceStart &start) {
    if (start.memory) {
      const auto [address, bytes] = *start.memory;
      std::vector<Extent> extents;
      for (uint64_t offset = 0; offset < bytes; ++offset) {
        if (const Writer writer = recorder_.writers.at(address + offset);
            extents.empty() || extents.back().writer != writer)
          extents.push_back({0, writer});
        ++extents.back().bytes;
      }
      if (extents.front().writer == noWriter)
        wantNeighbours(address);
      return dependences_.ofMemory(address, extents);
    }
    if ((start.event & episodeFlag) != 0)
      made_.missing.insert(start.event & ~episodeFlag);
    if (!log_.events.holds(start.event))
      return {};
    const LaneMask lanes = log_.events[start.event].lanes;
    const unsigned lane = (lanes & laneBit(start.lane)) != 0 ? start.lane : std::countr_zero(lanes);
    return {{.node = {.event = start.event, .lane = static_cast<uint8_t>(lane)}}};
  }

  void wantNeighbours(uint64_t address) {
    for (const int direction : {-1, 1}) {
      Writer writer = noWriter;
      for (uint64_t distance = 1; writer == noWriter && distance < neighbourhoodBytes; ++distance)
        writer = recorder_.writers.at(address + (direction * distance));
      if ((writer & episodeFlag) != 0)
        made_.missing.insert({writer & ~episodeFlag, (writer & ~episodeFlag) + 1});
      else if (log_.accesses.holds(writer) && log_.events.holds(log_.accesses[writer].event))
        made_.used.insert(log_.events[log_.accesses[writer].event].episode);
    }
  }

  void add(const Dependence &dependence, size_t depthLeft) {
    if (dependence.node.event == 0)
      return;
    const auto [found, isNew] = nodes_.try_emplace(dependence.node, dependence.bits, depthLeft);
    if (!isNew)
      return;
    // An address in an access has the instruction's offset added, and so is not its maker's value.
    if (const Node &node = dependence.node;
        dependence.role == Slice::Operand::Role::Address && node.output != Node::noOutput) {
      const Event &event = log_.events[node.event];
      const uint64_t value = log_.reading(event, event.inputCount + node.output, node.lane).value;
      found->second.bits = {node.byteCount < 8 ? static_cast<uint32_t>(value) : value,
                            8 * node.byteCount};
    }
    queue_.push_back(found);
  }

  /// The nearest first. Gives false where it stopped at the limit.
  bool follow(size_t limit) {
    for (; !queue_.empty(); queue_.pop_front()) {
      auto &[node, found] = *queue_.front();
      found.operands = dependences_.of(node, found.bits);
      for (const Dependence &operand : found.operands)
        if (found.depthLeft > 0 && nodes_.size() < limit)
          add(operand, found.depthLeft - 1);
    }
    return nodes_.size() < limit;
  }

  Slice::Operand operandOf(const Dependence &dependence, Slice::Value::Type type) const {
    Slice::Operand operand{.value = valueOf(dependence.bits, type, arguments_),
                           .role = dependence.role,
                           .source = dependence.source};
    if (dependence.source != Slice::Operand::Source::Step)
      return operand;
    if (const auto found = nodes_.find(dependence.node); found != nodes_.end())
      operand.step = found->second.step;
    if (operand.step == Slice::none)
      operand.source = Slice::Operand::Source::Unrecorded;
    return operand;
  }

  uint32_t ownLineOf(const Event &event) const {
    return log_.codeOf(event).program.origins[log_.instructionOf(event).origin].stageLine;
  }

  /// A line spreads from the use of a function's result back to the function's arguments.
  void findCallLines() {
    for (auto user = nodes_.rbegin(); user != nodes_.rend(); ++user) {
      const uint32_t own = ownLineOf(log_.events[user->first.event]);
      for (const Dependence &operand : user->second.operands) {
        const auto found = nodes_.find(operand.node);
        if (found == nodes_.end() || ownLineOf(log_.events[operand.node.event]) != 0)
          continue;
        const bool returns =
            log_.instructionOf(log_.events[operand.node.event]).control == Control::Return;
        if (found->second.callLine == 0)
          found->second.callLine = own == 0 ? user->second.callLine : returns ? own : 0;
      }
    }
  }

  uint32_t statementOf(const Event &event, uint32_t callLine) {
    const auto [known, isNew] = statements_.try_emplace(
        {&log_.instructionOf(event), event.kind == Event::Kind::External ? 1 + event.callee : 0,
         callLine},
        statements_.size());
    if (isNew) {
      Slice::Statement &statement =
          made_.slice.statements.emplace_back(describeStatement(log_.codeOf(event).program, event));
      statement.line = std::max(statement.line, callLine);
    }
    return known->second;
  }

  uint32_t threadOf(const Event &event, unsigned lane) {
    const auto [known, isNew] = threads_.try_emplace({event.warp, lane}, threads_.size());
    if (const WarpRun &warp = log_.warps[event.warp]; isNew)
      made_.slice.threads.push_back(
          {warp.launch, warp.blockIndex, coordinates(warp.firstThread + lane, warp.blockSize)});
    return known->second;
  }

  uint32_t iterationOf(const Node &node) {
    const Event &event = log_.events[node.event];
    if (!log_.warps[event.warp].isWhole || recorder_.hasForgotten() ||
        event.kind == Event::Kind::Passed)
      return Slice::none;
    const std::vector<uint32_t> &visits = index_.visits(event.warp, event.pc, node.lane);
    return std::ranges::lower_bound(visits, node.event) - visits.begin();
  }

  void write(const std::vector<Dependence> &roots) {
    Slice &slice = made_.slice;
    for (auto &[node, found] : nodes_) {
      const Event &event = log_.events[node.event];
      const Instruction &instruction = log_.instructionOf(event);
      const auto first = static_cast<uint32_t>(slice.operands.size());
      for (const Dependence &operand : found.operands)
        slice.operands.push_back(operandOf(operand, operandTypeOf(instruction)));
      found.step = slice.steps.size();
      slice.steps.push_back({valueOf(found.bits, resultTypeOf(instruction), arguments_),
                             statementOf(event, found.callLine), threadOf(event, node.lane),
                             iterationOf(node), first, static_cast<uint32_t>(found.operands.size()),
                             event.kind == Event::Kind::Skipped});
      found.operands = {};
    }
    for (const Dependence &root : roots)
      slice.roots.push_back(operandOf(root, Slice::Value::Type::Bits));
  }

  const Recorder &recorder_;
  const ExecutionLog &log_;
  LogIndex index_;
  Dependences dependences_;
  std::span<const uint64_t> arguments_;
  Nodes nodes_;
  std::deque<Nodes::iterator> queue_;
  std::set<const Instruction *> sampled_;
  std::map<std::tuple<const Instruction *, unsigned, uint32_t>, uint32_t> statements_;
  std::map<std::pair<uint32_t, unsigned>, uint32_t> threads_;
  LoggedSlice made_;
};

} // namespace

LoggedSlice sliceOf(const Recorder &recorder, const SliceStart &start,
                    std::span<const uint64_t> arguments) {
  return Slicer(recorder, arguments).run(start);
}

} // namespace irscope::emulator
