#include "replay/compile/nvptx/BareKernel.h"

#include "replay/compile/nvptx/HostCode.h"
#include "replay/compile/nvptx/KernelModules.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Value;

size_t bytesOf(const Parameter &value) {
  return value.kind == ParameterKind::Scalar ? sizeInBytes(*value.type) : sizeof(uint64_t);
}

/// The scalars and pointers in which the signature's arguments travel.
std::vector<Parameter> expand(const Signature &signature, bool barePointers) {
  std::vector<Parameter> values;
  for (const Parameter &argument : signature.arguments) {
    values.push_back(argument);
    if (isArray(argument) && !barePointers) {
      values.push_back(argument);
      values.insert(values.end(), 1 + 2 * argument.shape.size(), {.type = ElementType::I64});
    }
  }
  return values;
}

bool fits(const Parameter &value, const KernelSlot &slot) {
  const bool narrowIndex = value.kind == ParameterKind::Scalar && value.type == ElementType::I64 &&
                           slot.value.type == ElementType::I32;
  return narrowIndex || bytesOf(value) == bytesOf(slot.value);
}

/// Leaves in `kernel` only the slots that the signature fills.
Result<CallPlan> planLaunch(const Signature &signature, KernelFacts &kernel) {
  const auto isRead = [&](const KernelSlot &slot) { return kernel.readsParameter[slot.parameter]; };
  for (const bool barePointers : {false, true}) {
    const std::vector<Parameter> values = expand(signature, barePointers);
    if (signature.results.empty() && values.size() <= kernel.slots.size() &&
        std::equal(values.begin(), values.end(), kernel.slots.begin(), fits) &&
        std::none_of(kernel.slots.begin() + values.size(), kernel.slots.end(), isRead)) {
      kernel.slots.resize(values.size());
      return CallPlan{.barePointers = barePointers};
    }
  }
  return fail(ErrorKind::Unsupported,
              "the parameters of the kernel @{} have changed since its earliest stage, so the same "
              "data cannot be passed to it",
              signature.entry);
}

/// A size that is open, or on which the kernel's code does not depend, is as small as can be.
Result<LaunchOptions> completeLaunch(LaunchOptions launch, const KernelFacts &kernel,
                                     OpenLaunch &open) {
  if (kernel.requiredBlock)
    TRY(adoptStatedSize(launch.block, *kernel.requiredBlock, "--block"));
  open = {.gridRank = launch.grid ? 0 : kernel.gridRank,
          .blockRank = launch.block ? 0 : kernel.blockRank,
          .sharedBytes = !launch.sharedBytes && kernel.usesDynamicSharedMemory};
  std::string missing;
  if (open.gridRank > 0)
    missing += " --grid X,Y,Z";
  if (open.blockRank > 0)
    missing += " --block X,Y,Z";
  if (open.sharedBytes)
    missing += " --shared-bytes N";
  if (launch.required && !missing.empty())
    return fail(ErrorKind::BadInput,
                "the stage does not say how the kernel @{} is launched; give{}", kernel.name,
                missing);
  return LaunchOptions{launch.grid.value_or(Dim3{1, 1, 1}), launch.block.value_or(Dim3{1, 1, 1}),
                       launch.sharedBytes.value_or(0)};
}

/// Adds a function that takes one integer for each slot and launches as MLIR's host code does.
void addLauncher(llvm::Module &host, const std::string &entry, const KernelFacts &kernel,
                 const LaunchOptions &launch) {
  llvm::IRBuilder<> builder(host.getContext());
  const auto types = llvm::map_to_vector(kernel.slots, [&](const KernelSlot &slot) -> llvm::Type * {
    return builder.getIntNTy(8 * bytesOf(slot.value));
  });
  llvm::Function *launcher =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), types, false),
                             llvm::GlobalValue::ExternalLinkage, entry, host);
  builder.SetInsertPoint(llvm::BasicBlock::Create(host.getContext(), "", launcher));

  llvm::PointerType *pointer = builder.getPtrTy();
  const auto call = [&](const char *name, llvm::ArrayRef<Value *> arguments) -> Value * {
    auto *type = llvm::FunctionType::get(
        pointer, llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    return builder.CreateCall(host.getOrInsertFunction(name, type), arguments);
  };
  const auto zeroed = [&](size_t bytes) {
    return call("calloc", {builder.getInt64(1), builder.getInt64(std::max<size_t>(bytes, 1))});
  };
  const auto store = [&](Value *value, Value *block, size_t byteOffset) {
    builder.CreateAlignedStore(value, builder.CreatePtrAdd(block, builder.getInt64(byteOffset)),
                               llvm::commonAlignment(llvm::Align(sizeof(uint64_t)), byteOffset));
  };

  Value *table = zeroed(kernel.parameterBytes.size() * sizeof(uint64_t));
  std::vector<Value *> parameters;
  for (const auto [number, bytes] : llvm::enumerate(kernel.parameterBytes))
    store(parameters.emplace_back(zeroed(bytes)), table, number * sizeof(uint64_t));
  for (const auto &[slot, value] : llvm::zip(kernel.slots, launcher->args()))
    store(&value, parameters[slot.parameter], slot.byteOffset);

  // The module bears the kernel's name.
  Value *name = builder.CreateGlobalString(kernel.name);
  std::vector<Value *> arguments{
      call("mgpuModuleGetFunction", {call("mgpuModuleLoadJIT", {name}), name})};
  for (const Dim3 &sizes : {*launch.grid, *launch.block})
    for (const uint32_t size : sizes)
      arguments.push_back(builder.getInt64(size));
  Value *null = llvm::ConstantPointerNull::get(pointer);
  arguments.insert(arguments.end(), {builder.getInt32(*launch.sharedBytes), null, table, null,
                                     builder.getInt64(parameters.size())});
  call("mgpuLaunchKernel", arguments);
  builder.CreateRetVoid();
}

} // namespace

Result<Bundle> bundleKernel(const std::string &ptx, const std::string &kernel,
                            const CompileOptions &options,
                            std::optional<std::vector<KernelSlot>> slots) {
  std::vector<KernelFacts> kernels = TRY(studyKernels(ptx, slots ? Slots::Skip : Slots::Find));
  const auto facts = std::ranges::find(kernels, kernel, &KernelFacts::name);
  if (facts == kernels.end())
    return fail(ErrorKind::Unsupported, "the stage does not define the kernel @{}", kernel);
  if (slots)
    facts->slots = std::move(*slots);
  const CallPlan plan = TRY(planLaunch(options.signature, *facts));

  Bundle bundle{.signature = options.signature, .instrumentation = options.instrumentation};
  const LaunchOptions launch = TRY(completeLaunch(options.launch, *facts, bundle.openLaunch));
  TRY(addKernelModule(bundle, {kernel, ptx}, options.architecture));
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  Nvptx::retarget(host);
  addLauncher(host, options.signature.entry, *facts, launch);
  TRY(compileHostCode(*host.getFunction(options.signature.entry), plan, bundle));
  return bundle;
}

Result<void> adoptStatedSize(std::optional<Dim3> &size, const Dim3 &stated,
                             std::string_view option) {
  if (size && *size != stated)
    return fail(ErrorKind::BadInput, "{} {}: the kernel is compiled for {}; leave the option out",
                option, formatDim3(*size), formatDim3(stated));
  size = stated;
  return {};
}

} // namespace irscope
