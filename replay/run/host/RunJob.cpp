#include "replay/run/host/RunJob.h"

#include "replay/bundle/KeptCalls.h"
#include "replay/bundle/Views.h"
#include "replay/run/host/EntrySlots.h"
#include "replay/run/host/Externals.h"
#include "replay/run/host/MutantJob.h"
#include "replay/run/host/RecordedCalls.h"
#include "replay/run/host/SliceJob.h"
#include "replay/run/host/WatchedGlobals.h"

#include <algorithm>
#include <new>
#include <ranges>

namespace irscope {
namespace {

class Environment final : public HostEnvironment {
public:
  Environment(Runtime &runtime, std::vector<Constant> constants, WatchedGlobals &globals,
              Caveats &caveats)
      : runtime_(runtime), constants_(std::move(constants)), globals_(globals), caveats_(caveats) {}

  Result<uint64_t> place(const GlobalVariable &variable) override {
    std::string label = fmt::format("global {}", variable.name);
    if (!variable.external) {
      TRY(runtime_.monitor().steps.spend(emulator::stepsFor::allocating(variable.sizeInBytes)));
      return runtime_.memory().adopt(std::move(label),
                                     std::vector<std::byte>(variable.sizeInBytes));
    }
    const auto constant = std::ranges::find(constants_, variable.name, &Constant::name);
    if (constant == constants_.end())
      return fail(ErrorKind::Unsupported, "the host code uses {}, which the stage does not define",
                  label);
    return runtime_.memory().adopt(std::move(label), std::move(constant->bytes));
  }

  Result<MemoryWindow> window(uint64_t address, Access access) override {
    TRY(runtime_.requireIdleDevice());
    return runtime_.memory().window(address, access);
  }

  Result<uint64_t> call(std::string_view function, std::span<const uint64_t> arguments,
                        ThreadMemory &memory) override {
    const auto found = externals().find(function);
    if (found == externals().end()) {
      TRY(runtime_.requireIdleDevice());
      if (function == watchGlobalName)
        TRY(globals_.watch(arguments));
      else
        TRY(recordCall({runtime_, memory, arguments}, function, constants_, caveats_));
      return 0;
    }
    const External &external = found->second;
    if (arguments.size() < external.arity)
      return fail(ErrorKind::Unsupported, "the host code calls {} with {} arguments; it takes {}",
                  function, arguments.size(), external.arity);
    if (!external.awaitsDevice)
      TRY(runtime_.requireIdleDevice());
    return external.run({runtime_, memory, arguments});
  }

private:
  Runtime &runtime_;
  std::vector<Constant> constants_;
  WatchedGlobals &globals_;
  Caveats &caveats_;
};

/// To exit is to return from `main`. Any other entry has then failed, unless it owes nothing.
Result<std::vector<Array>> resultsOfExit(const Signature &signature, int32_t status) {
  const std::vector<Parameter> &results = signature.results;
  if (results.empty() && status == 0)
    return {};
  if (signature.entry != "main" || results.size() != 1 || results[0].type != ElementType::I32)
    return fail(ErrorKind::Fault, "the host code exited with status {}", status);
  Array result{ElementType::I32, {}, std::vector<std::byte>(sizeof status)};
  result.setBits(0, static_cast<uint32_t>(status));
  return std::vector{result};
}

/// None where nothing is known.
std::optional<FaultSite> siteOf(const emulator::FaultPlace &place, const MirroredMemory &memory) {
  FaultSite site{place.line, place.otherLine};
  if (const PlacedArgument *near = place.address ? memory.argumentNear(*place.address) : nullptr)
    site.argument = near->number;
  return site == FaultSite() ? std::nullopt : std::optional(site);
}

Result<void> run(Job &job, Device &device, emulator::Monitor &monitor, SlicedRun *sliced,
                 Outcome &outcome) {
  Bundle &bundle = job.bundle;
  if (bundle.instrumentation != Instrumentation::None && device.name() != "cpu")
    return fail(ErrorKind::Unsupported, "only the emulator runs an instrumented bundle");
  TRY(checkStorages(job));
  monitor.shadow.start(bundle);
  monitor.probes.start(TRY(probePlanOf(bundle)));
  if (monitor.probes.isOn() && device.name() != "cpu")
    return fail(ErrorKind::Unsupported, "only the emulator runs a bundle with probes");
  if (monitor.probes.isOn() && monitor.schedule == Schedule::Parallel)
    monitor.schedule = Schedule::Forward;
  monitor.jitterSeed = job.control.jitterSeed;
  monitor.tensorCores = job.control.tensorCores;
  Runtime runtime(device, job, monitor, outcome);
  const size_t ownBytes = bundle.hostPtx.size();
  bundle.hostPtx += callbackLibrary();
  if (job.control.profiles) {
    monitor.coverage.watch(std::string_view(bundle.hostPtx).substr(0, ownBytes));
    for (const KernelModule &module : bundle.modules)
      monitor.coverage.watch(module.ptx);
  }
  WatchedGlobals globals(TRY(globalsOf(bundle)), runtime.memory());
  Environment environment(runtime, std::move(bundle.constants), globals, outcome.caveats);
  EntrySlots slots(bundle.signature, runtime.memory());

  const std::array<uint64_t, 2> addresses =
      TRY(slots.prepare(std::move(job.arguments), std::move(job.storages)));
  if (job.control.profiles)
    slots.watchPointers(monitor.touched);
  for (const uint32_t number : std::views::iota(size_t{0}, slots.addresses().size()))
    if (slots.addresses()[number] != 0)
      monitor.probes.noteArgument(number, slots.addresses()[number]);
  if (sliced != nullptr)
    sliced->arguments = slots.addresses();
  monitor.probes.readDeviceMemory = [&](uint64_t address, uint64_t bytes) {
    return runtime.requireIdleDevice().and_then(
        [&] { return runtime.memory().range(address, bytes, Access::Read, Actor::Runtime); });
  };
  Result<void> ran = runHostThread(bundle.hostPtx, hostMainName, addresses, environment, monitor);
  if (ran || runtime.exitStatus)
    ran = runtime.synchronize();
  if (!ran && ran.error().kind == ErrorKind::Fault)
    outcome.fault = siteOf(monitor.fault, runtime.memory());
  TRY(ran);
  TRY(monitor.steps.spend(0));
  UndefinedOutputs undefined(monitor.shadow);
  // A result may be a view of an argument, so the arguments go last.
  outcome.results = TRY(runtime.exitStatus ? resultsOfExit(bundle.signature, *runtime.exitStatus)
                                           : slots.readResults(undefined));
  TRY(globals.appendTo(outcome.results, undefined));
  if (const KeptCalls &kept = runtime.state<KeptCalls>(); !kept.calls.empty())
    outcome.results.push_back(asResult(kept));
  if (const std::optional<SliceCriterion> &wanted = job.control.slice; sliced && !sliced->element)
    if (sliced->element = slots.locate(wanted->output, wanted->index); !sliced->element)
      sliced->element = globals.locate(wanted->output, wanted->index);
  TRY(slots.takeBuffers(undefined, outcome));
  outcome.undefined = undefined.take();
  return {};
}

} // namespace

Outcome runJob(Job job, Device &device) {
  if (!job.control.mutants.empty() && device.name() == "cpu")
    return runMutants(std::move(job), device);
  return job.control.slice && device.name() == "cpu" ? sliceJob(job)
                                                     : runOnce(job, device, nullptr);
}

Outcome runOnce(Job &job, Device &device, SlicedRun *sliced, emulator::Mutator *mutator) {
  Outcome outcome;
  outcome.device = device.name();
  outcome.deviceDescription = device.description();
  RunControl &control = job.control;
  if (device.name() != "cpu")
    control = {.grid = control.grid, .block = control.block, .sharedBytes = control.sharedBytes};
  emulator::Monitor monitor{control.schedule, emulator::StepCounter(control.stepLimit)};
  monitor.mutator = mutator;
  monitor.recorder = sliced != nullptr ? &sliced->recorder : nullptr;
  try {
    if (Result<void> ran = run(job, device, monitor, sliced, outcome); !ran)
      outcome.error = std::move(ran.error());
    if (control.profiles) {
      outcome.touchedBytes = monitor.touched.byArgument(job.bundle.signature.arguments.size());
      outcome.blocks = monitor.coverage.blocks();
    }
    if (monitor.probes.isOn())
      outcome.probed = monitor.probes.finish();
  } catch (const std::bad_alloc &) {
    outcome.error = {ErrorKind::Environment, "the replay ran out of memory; try smaller arguments"};
  }
  outcome.steps = monitor.steps.count();
  addCaveats(outcome.caveats, device.caveats());
  addCaveats(outcome.caveats, monitor.approximations.caveats());
  return outcome;
}

} // namespace irscope
