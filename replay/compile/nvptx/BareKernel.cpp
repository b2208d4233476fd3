#include "replay/compile/nvptx/BareKernel.h"

#include "replay/compile/nvptx/HostCode.h"
#include "replay/compile/nvptx/KernelModules.h"
#include "replay/compile/nvptx/Launcher.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <llvm/IR/Module.h>

namespace irscope {
namespace {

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
  return narrowIndex || passedBytesOf(value) == passedBytesOf(slot.value);
}

constexpr size_t tensorMapBytes = 128;

/// Takes the descriptors that become tensor maps out of `values`, and their slots out of `plan`.
/// False where the kernel takes no such maps.
bool mapDescriptors(const std::vector<TensorMapLayout> &layouts, const KernelFacts &kernel,
                    std::vector<Parameter> &values, ParameterPlan &plan) {
  const std::vector<Parameter> all = std::exchange(values, {});
  for (size_t number = 0; number < all.size();) {
    const size_t count = plan.descriptors.size();
    if (count == layouts.size() || all[number].kind != ParameterKind::Pointer ||
        all[number].shape.empty()) {
      values.push_back(all[number++]);
      continue;
    }
    const MappedDescriptor descriptor{values.size() + count, number, layouts[count]};
    if (all[number].shape.size() != descriptor.layout.box.size() ||
        number + descriptor.valueCount() > all.size() ||
        descriptor.parameter >= kernel.parameterBytes.size() ||
        kernel.parameterBytes[descriptor.parameter] != tensorMapBytes)
      return false;
    std::erase_if(plan.slots,
                  [&](const KernelSlot &slot) { return slot.parameter == descriptor.parameter; });
    plan.descriptors.push_back(descriptor);
    number += descriptor.valueCount();
  }
  return plan.descriptors.size() == layouts.size();
}

Result<std::pair<CallPlan, ParameterPlan>> planLaunch(const CompileOptions &options,
                                                      const KernelFacts &kernel) {
  const Signature &signature = options.signature;
  const size_t scratchCount = options.convention.scratchBytes.size();
  const auto isMissed = [&](const KernelSlot &slot) {
    return kernel.readsParameter[slot.parameter] &&
           slot.parameter + scratchCount < kernel.parameterBytes.size();
  };
  for (const bool barePointers : {false, true}) {
    std::vector<Parameter> values = expand(signature, barePointers);
    ParameterPlan plan{kernel.slots};
    if (signature.results.empty() && scratchCount <= kernel.parameterBytes.size() &&
        mapDescriptors(options.convention.tensorMaps, kernel, values, plan) &&
        values.size() <= plan.slots.size() &&
        std::equal(values.begin(), values.end(), plan.slots.begin(), fits) &&
        std::none_of(plan.slots.begin() + values.size(), plan.slots.end(), isMissed)) {
      plan.slots.resize(values.size());
      return std::pair(CallPlan{.barePointers = barePointers}, std::move(plan));
    }
  }
  return fail(ErrorKind::Unsupported,
              "the parameters of the kernel @{} have changed since its earliest stage, so the same "
              "data cannot be passed to it",
              signature.entry);
}

/// A size that is open, or on which the kernel's code does not depend, is as small as can be.
Result<LaunchOptions> completeLaunch(const CompileOptions &options, const KernelFacts &kernel,
                                     OpenLaunch &open) {
  LaunchOptions launch = options.launch;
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
  const Dim3 leastGrid = options.convention.blocksPerCell > 1
                             ? Dim3{1, 1, 1}
                             : kernel.requiredCluster.value_or(Dim3{1, 1, 1});
  return LaunchOptions{launch.grid.value_or(leastGrid), launch.block.value_or(Dim3{1, 1, 1}),
                       launch.sharedBytes.value_or(0)};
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
  const auto [call, parameters] = TRY(planLaunch(options, *facts));

  Bundle bundle{.signature = options.signature, .instrumentation = options.instrumentation};
  CompileOptions complete = options;
  complete.launch = TRY(completeLaunch(options, *facts, bundle.openLaunch));
  TRY(addKernelModule(bundle, {kernel, ptx}, options.architecture));
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  Nvptx::retarget(host);
  TRY(compileHostCode(addLauncher(host, *facts, parameters, complete), call, bundle));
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
