#include "replay/debug/Chain.h"

#include "replay/bundle/Compare.h"
#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/Summary.h"
#include "replay/debug/SliceReader.h"
#include "replay/driver/StageCompiler.h"
#include "replay/driver/StageWording.h"

#include <algorithm>
#include <set>

namespace irscope {
namespace {

using Role = Slice::Operand::Role;
using LinkRole = Chain::Link::Role;

constexpr size_t linkLimit = 300;

class ChainBuilder {
public:
  ChainBuilder(const Slice &slice, const StageCode &code, Chain &chain)
      : slice_(slice), reader_(slice, code), chain_(chain) {}

  void build() {
    countRuns();
    const uint32_t guard = reader_.guardOfCriterion();
    if (guard != Slice::none)
      chain_.guard = reader_.executionOf(guard);
    for (const Slice::Operand &root : slice_.roots) {
      chain_.isStored |= root.role == Role::Data && root.source != Slice::Operand::Source::Memory;
      if (root.role == Role::Data)
        add(reader_.makerOf(root), LinkRole::Value, 0);
    }
    add(guard, LinkRole::Condition, 0);
    if (slice_.isCut || chain_.links.size() == linkLimit)
      chain_.caveats.push_back({CaveatKind::Note, "the element depends on more than irscope "
                                                  "follows, so the chain lacks its earliest part"});
  }

private:
  void countRuns() {
    std::vector<bool> isUsed(slice_.steps.size());
    const auto use = [&](std::span<const Slice::Operand> operands) {
      for (const Slice::Operand &operand : operands)
        if (operand.step != Slice::none)
          isUsed[operand.step] = true;
    };
    use(slice_.roots);
    // One run of an instruction has a step for each of its results.
    std::set<std::array<uint32_t, 3>> runs;
    for (uint32_t number = slice_.steps.size(); number-- > 0;) {
      const Slice::Step &step = slice_.steps[number];
      if (!isUsed[number])
        continue;
      use(slice_.operandsOf(step));
      if (runs.insert({step.statement, step.thread,
                       step.iteration == Slice::none ? number : step.iteration})
              .second)
        ++counts_[step.statement];
    }
  }

  void add(uint32_t step, LinkRole role, int depth) {
    if (step == Slice::none || chain_.links.size() == linkLimit ||
        !lines_.insert(reader_.lineOf(step)).second)
      return;
    chain_.links.push_back(
        {reader_.executionOf(step), role, depth, counts_[slice_.steps[step].statement]});
    const std::vector<const Slice::Operand *> inputs = reader_.inputsOf(step);
    const std::span own = slice_.operandsOf(slice_.steps[step]);
    const bool accesses = std::ranges::count(own, Role::Address, &Slice::Operand::role) != 0;
    const auto roleOf = [&](const Slice::Operand *input) {
      const bool isOwn = input >= own.data() && input < own.data() + own.size();
      return input->role > Role::Address                            ? LinkRole::Condition
             : input->role == Role::Address || (accesses && !isOwn) ? LinkRole::Address
                                                                    : LinkRole::Value;
    };
    for (const LinkRole wanted : {LinkRole::Value, LinkRole::Address, LinkRole::Condition})
      for (const Slice::Operand *input : inputs) {
        // What encloses an operation is told once, at the store.
        if (roleOf(input) != wanted ||
            (!isValue(*input) && (depth > 0 || input->step == Slice::none)))
          continue;
        add(isValue(*input) ? reader_.makerOf(*input) : reader_.conditionOf(input->step), wanted,
            depth + 1);
      }
  }

  const Slice &slice_;
  const SliceReader reader_;
  Chain &chain_;
  std::map<uint32_t, uint64_t> counts_;
  std::set<uint32_t> lines_;
};

/// One index is a row-major position, whatever the shape.
Result<uint64_t> positionOf(const Output &output, const std::vector<uint64_t> &indices) {
  const Array &array = output.value;
  const std::vector<int64_t> shape =
      indices.size() == 1 ? std::vector{static_cast<int64_t>(array.elementCount())} : array.shape;
  uint64_t position = 0;
  bool fits = shape.size() == indices.size();
  for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
    fits = std::cmp_less(indices[axis], shape[axis]);
    position = (position * shape[axis]) + indices[axis];
  }
  if (!fits)
    return fail(ErrorKind::BadInput, "{} is a {}, and has no such element", output.name,
                formatShape(array.shape, array.type));
  return position;
}

Result<std::vector<Output>> outputsOf(const Job &job, Outcome &outcome) {
  if (outcome.error)
    return tl::unexpected(*outcome.error);
  return takeArrays(outcome, TRY(globalsOf(job.bundle))).outputs;
}

} // namespace

Result<Chain> followElement(const Trace &trace, const ReplayRequest &request,
                            const std::string &output, const std::vector<uint64_t> &indices) {
  Job job = TRY(prepareJob(trace, request));
  const Workers workers = workersFor(request.compile);
  // Only a run tells the shapes of the results.
  Outcome plain = TRY(workers.run(job, "cpu", {}));
  if (plain.error)
    plain.error->message = TRY(StageWording::of(trace, request.compile, job.bundle.signature.entry))
                               .reword(plain.error->message);
  const std::vector<Output> outputs = TRY(outputsOf(job, plain));
  const auto named = std::ranges::find(outputs, output, &Output::name);
  if (named == outputs.end()) {
    std::string names;
    for (const Output &each : outputs)
      names += (names.empty() ? "; it has: " : ", ") + each.name;
    return fail(ErrorKind::BadInput, "the entry has no output {}{}", output, names);
  }
  const uint64_t position = TRY(positionOf(*named, indices));

  job.control.slice = {SliceCriterion::Kind::Element, output, position};
  Outcome sliced = TRY(workers.run(job, "cpu", {}));
  const Array value = TRY(outputsOf(job, sliced)).at(named - outputs.begin()).value;
  Chain chain{output + formatIndices(value.shape, position), formatElement(value, position)};
  chain.caveats = job.bundle.caveats;
  addCaveats(chain.caveats, sliced.caveats);
  if (value.bitsAt(position) != named->value.bitsAt(position))
    chain.caveats.push_back(
        {CaveatKind::Note,
         fmt::format("the element was {} in a run whose blocks went in another order",
                     formatElement(named->value, position))});

  const auto code = TRY(StageCode::of(trace, withToolTime(request.compile), job.bundle.signature.entry));
  const Slice slice = TRY(decodeSlice(sliced.slice));
  ChainBuilder(slice, *code, chain).build();
  return chain;
}

} // namespace irscope
