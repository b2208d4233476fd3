#include "replay/run/emulator/HostThread.h"

#include "replay/bundle/LineMentions.h"
#include "replay/run/emulator/decode/Decode.h"
#include "replay/run/emulator/machine/Warp.h"
#include "replay/run/emulator/slice/Recorder.h"

namespace irscope {
namespace {

using namespace emulator;

class HostContext final : public ExecutionContext {
public:
  HostContext(const Program &program, HostEnvironment &environment, Monitor &monitor)
      : ExecutionContext(program, {}, 0, monitor), environment_(environment) {
    stackByteLimit = 256 << 20;
    callDepthLimit = 65536;
  }
  ~HostContext() override { monitor.steps.add(unreportedSteps); }

  Result<MemoryWindow> window(uint64_t address, Access access) override {
    if (calling_)
      return environment_.window(address, access);
    std::vector<MemoryWindow> &kept = access == Access::Read ? readable_ : writable_;
    for (const MemoryWindow &known : kept)
      if (address - known.address < known.bytes.size())
        return known;

    const MemoryWindow found = TRY(environment_.window(address, access));
    if (kept.size() == keptWindowLimit)
      kept.erase(kept.begin());
    kept.push_back(found);
    return found;
  }

  Result<uint64_t> call(const DecodedFunction &function, std::span<const uint64_t> arguments,
                        ThreadMemory &memory) override {
    // An earlier call may have done much work, and not checked the limit after it.
    TRY(monitor.steps.spend(0));
    // The function may free or launch between its own accesses, so those keep no window either.
    readable_.clear();
    writable_.clear();
    calling_ = true;
    Result<uint64_t> result = environment_.call(function.name, arguments, memory);
    calling_ = false;
    return result;
  }

private:
  static constexpr size_t keptWindowLimit = 16;

  HostEnvironment &environment_;
  std::vector<MemoryWindow> readable_;
  std::vector<MemoryWindow> writable_;
  bool calling_ = false;
};

Result<Program> prepare(const ModuleImage &image, std::string_view name,
                        std::span<const uint64_t> arguments) {
  const auto found = image.functions.find(name);
  const ptx::Function *function =
      found == image.functions.end() ? nullptr : &image.syntax->functions[found->second];
  if (function == nullptr || function->isKernel || !function->body)
    return fail(ErrorKind::Unsupported, "the host PTX defines no function `{}`", name);
  if (function->parameters.size() != arguments.size())
    return fail(ErrorKind::Unsupported,
                "the host function `{}` takes {} arguments but was given {}", name,
                function->parameters.size(), arguments.size());

  // Host code names many functions that it calls only on errors, so each is refused when called.
  return decodeHostCall(image, found->second, arguments,
                        [](std::string_view /*name*/) { return std::optional<uint32_t>(0); });
}

} // namespace

Result<void> runHostThread(std::string_view ptx, std::string_view function,
                           std::span<const uint64_t> arguments, HostEnvironment &environment,
                           Monitor &monitor) {
  const VariableHome home{
      .place = [&](const ptx::Variable &variable) -> Result<std::optional<uint64_t>> {
        return TRY(environment.place({variable.name, variable.sizeInBytes, variable.external}));
      },
      .window = [&](uint64_t address) { return environment.window(address, Access::Write); },
      .constantsAreGlobal = true};
  const ModuleImage image = TRY(loadModule(ptx, home));
  Program program = TRY(prepare(image, function, arguments));
  monitor.coverage.attach(program, *image.syntax, ptx);

  HostContext context(program, environment, monitor);
  Warp thread(program, context);
  for (const SpecialRegister &special : program.specials)
    *thread.lanes(special.slot) = special.read({}, special.axis);
  try {
    thread.start(0, laneBit(0));
    for (auto stop = Warp::Stop::Yielded; stop != Warp::Stop::Finished; stop = thread.run()) {
      if (stop == Warp::Stop::AtBarrier)
        return fail(ErrorKind::Unsupported, "host code cannot wait at a barrier, as in {}",
                    thread.describeCurrent());
      if (monitor.recorder != nullptr && monitor.recorder->isDone())
        return fail(ErrorKind::Cancelled, "the slice needs no more of the run");
      if (monitor.recorder != nullptr)
        monitor.recorder->beginHostEpisode();
    }
    return {};
  } catch (LaneFailure &failure) {
    // A kernel that has failed knows its own place.
    const bool isOwn = monitor.fault.line == 0 && failure.error.kind == ErrorKind::Fault;
    if (isOwn) {
      failure.address = failure.address ? failure.address : monitor.fault.address;
      monitor.fault = thread.placeOf(failure);
    }
    if (failure.cause == LaneFailure::Cause::External ||
        failure.cause == LaneFailure::Cause::Undefined)
      return fail(failure.error.kind, "{}{}", failure.error.message,
                  isOwn ? spell({monitor.fault.line}) : "");
    return fail(failure.error.kind, "host code: {}, by {}", failure.error.message,
                thread.describeCurrent(failure));
  }
}

} // namespace irscope
