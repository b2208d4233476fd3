#include "core/query/module/llvm/LlvmProgram.h"

#include "core/trace/LlvmUnits.h"

#include <unordered_map>

namespace irscope {
namespace {

class ProgramBuilder {
public:
  void add(const UnitPtr &unit) {
    ++age_;
    if (unit->isModule()) {
      program_.module = unit;
      age_ = 0;
    } else if (unit->operation == llvm_unit::machineFunction) {
      std::vector<UnitPtr> &all = program_.machineFunctions;
      const auto [place, isNew] = machinePlaces_.try_emplace(unit->symbol, all.size());
      (isNew ? all.emplace_back() : all[place->second]) = unit;
    } else if (unit->operation == llvm_unit::loop && !program_.functions.empty()) {
      (lastPlace_ ? program_.functions[*lastPlace_].loops : program_.unplacedLoops).push_back(unit);
    }
    program_.hasGaps |= unit->operation == llvm_unit::changes;
    for (const UnitPtr &function : functionsOf(unit))
      addFunction(function, unit->isModule());
  }

  bool knows(const UnitPtr &unit) const {
    const auto place = places_.find(unit->symbol);
    return place != places_.end() && program_.functions[place->second].unit == unit;
  }

  LlvmProgram take() { return std::move(program_); }

private:
  void addFunction(const UnitPtr &unit, bool inModule) {
    const auto [place, isNew] = places_.try_emplace(unit->symbol, program_.functions.size());
    lastPlace_ = inModule ? std::nullopt : std::optional(place->second);
    LlvmProgram::Function &function =
        isNew ? program_.functions.emplace_back() : program_.functions[place->second];
    function = {unit, inModule ? unit : function.inModule, age_};
    program_.unplacedLoops.clear();
  }

  LlvmProgram program_;
  std::unordered_map<std::string, size_t> places_;
  std::unordered_map<std::string, size_t> machinePlaces_;
  std::optional<size_t> lastPlace_;
  size_t age_ = 0;
};

} // namespace

Result<LlvmProgram> LlvmProgram::at(const Trace &trace, const Snapshot &snapshot) {
  ProgramBuilder builder;
  for (const DumpRecord &dump : TRY(trace.dumpsInForce(snapshot.dump)))
    if (dump.unit)
      builder.add(dump.unit);
  // A function's own earlier dump, given as a stage's input, says nothing new.
  for (const UnitPtr &unit : snapshot.units)
    if (!builder.knows(unit))
      builder.add(unit);
  return builder.take();
}

} // namespace irscope
