#include "replay/compile/nvptx/Launcher.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Value;
using Values = std::vector<Value *>;

constexpr size_t wordBytes = sizeof(uint64_t);

/// CUDA's CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 and CU_TENSOR_MAP_L2_PROMOTION_L2_128B.
constexpr uint32_t tf32DataType = 11;
constexpr uint32_t promotionOf128Bytes = 2;

class LauncherBuilder {
public:
  explicit LauncherBuilder(llvm::Function &launcher)
      : launcher_(launcher),
        builder_(llvm::BasicBlock::Create(launcher.getContext(), "", &launcher)) {}

  void build(const KernelFacts &kernel, const ParameterPlan &plan, const CompileOptions &options) {
    Values parameters = passValues(kernel, plan);
    const LaunchConvention &convention = options.convention;
    const Values grid = takeGrid(*options.launch.grid, convention.blocksPerCell);
    Value *blocks = builder_.CreateMul(grid[0], builder_.CreateMul(grid[1], grid[2]));
    for (size_t number = parameters.size() - convention.scratchBytes.size();
         const uint64_t bytes : convention.scratchBytes) {
      if (bytes > 0)
        store(call("mgpuMemAlloc", {builder_.CreateMul(blocks, word(bytes))}), parameters[number],
              0);
      ++number;
    }

    // The module bears the kernel's name.
    Value *name = builder_.CreateGlobalString(kernel.name);
    Values arguments{call("mgpuModuleGetFunction", {call("mgpuModuleLoadJIT", {name}), name})};
    const bool hasClusters = convention.blocksPerCell > 1;
    if (hasClusters)
      arguments.insert(arguments.end(), {word(convention.blocksPerCell), word(1), word(1)});
    llvm::append_range(arguments, grid);
    for (const uint32_t size : *options.launch.block)
      arguments.push_back(word(size));
    Value *null = llvm::ConstantPointerNull::get(builder_.getPtrTy());
    arguments.insert(arguments.end(), {builder_.getInt32(*options.launch.sharedBytes), null,
                                       words(parameters), null, word(parameters.size())});
    call(hasClusters ? "mgpuLaunchClusterKernel" : "mgpuLaunchKernel", arguments);
    builder_.CreateRetVoid();
  }

private:
  Value *word(uint64_t number) { return builder_.getInt64(number); }

  Value *call(std::string_view name, llvm::ArrayRef<Value *> arguments) {
    auto *type = llvm::FunctionType::get(
        builder_.getPtrTy(), llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    return builder_.CreateCall(launcher_.getParent()->getOrInsertFunction(name, type), arguments);
  }

  Value *zeroed(size_t bytes) {
    return call("calloc", {word(1), word(std::max<size_t>(bytes, 1))});
  }

  void store(Value *value, Value *block, size_t byteOffset) {
    builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(block, word(byteOffset)),
                                llvm::commonAlignment(llvm::Align(wordBytes), byteOffset));
  }

  Value *words(const Values &values) {
    Value *block = zeroed(values.size() * wordBytes);
    for (const auto [position, value] : llvm::enumerate(values))
      store(value, block, position * wordBytes);
    return block;
  }

  /// Gives the address of each parameter.
  Values passValues(const KernelFacts &kernel, const ParameterPlan &plan) {
    Values parameters;
    for (const size_t bytes : kernel.parameterBytes)
      parameters.push_back(zeroed(bytes));
    Values values(llvm::pointer_iterator(launcher_.arg_begin()),
                  llvm::pointer_iterator(launcher_.arg_end()));
    for (const MappedDescriptor &descriptor : llvm::reverse(plan.descriptors)) {
      const auto first = values.begin() + static_cast<ptrdiff_t>(descriptor.firstValue);
      const auto end = first + static_cast<ptrdiff_t>(descriptor.valueCount());
      parameters[descriptor.parameter] = encode({first, end}, descriptor.layout);
      values.erase(first, end);
    }
    for (const auto &[slot, value] : llvm::zip(plan.slots, values))
      store(value, parameters[slot.parameter], slot.byteOffset);
    return parameters;
  }

  Value *encode(const Values &descriptor, const TensorMapLayout &layout) {
    const size_t rank = layout.box.size();
    const auto flag = [&](size_t number) {
      return builder_.CreateTrunc(descriptor[1 + (2 * rank) + number], builder_.getInt1Ty());
    };
    Values memref{descriptor[0], descriptor[0], word(0)};
    llvm::append_range(memref, llvm::ArrayRef(descriptor).slice(1, 2 * rank));
    memref[2 + rank] = builder_.CreateMul(memref[2 + rank], word(layout.packing));
    Values box;
    for (const int64_t size : layout.box)
      box.push_back(word(size));
    return call("mgpuTensorMapEncodeTiledMemref",
                {word(rank), words(memref),
                 builder_.CreateSelect(flag(1), word(tf32DataType), word(layout.dataType)),
                 /*interleave=*/word(0), word(layout.swizzle), word(promotionOf128Bytes),
                 builder_.CreateZExt(flag(0), builder_.getInt64Ty()), words(box)});
  }

  /// In blocks. The job may have another grid than the bundle.
  Values takeGrid(const Dim3 &cells, uint32_t blocksPerCell) {
    Value *sizes = words({word(cells[0]), word(cells[1]), word(cells[2])});
    sizes = call(takeGridName, {sizes});
    Values grid;
    for (size_t axis = 0; axis < cells.size(); ++axis)
      grid.push_back(builder_.CreateLoad(builder_.getInt64Ty(),
                                         builder_.CreatePtrAdd(sizes, word(axis * wordBytes))));
    grid[0] = builder_.CreateMul(grid[0], word(blocksPerCell));
    return grid;
  }

  llvm::Function &launcher_;
  llvm::IRBuilder<> builder_;
};

} // namespace

llvm::Function &addLauncher(llvm::Module &host, const KernelFacts &kernel,
                            const ParameterPlan &plan, const CompileOptions &options) {
  llvm::LLVMContext &context = host.getContext();
  std::vector<llvm::Type *> types;
  types.reserve(plan.slots.size());
  for (const KernelSlot &slot : plan.slots)
    types.push_back(llvm::Type::getIntNTy(context, 8 * passedBytesOf(slot.value)));
  for (const MappedDescriptor &descriptor : plan.descriptors)
    types.insert(types.begin() + static_cast<ptrdiff_t>(descriptor.firstValue),
                 descriptor.valueCount(), llvm::Type::getInt64Ty(context));
  llvm::Function *launcher =
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), types, false),
                             llvm::GlobalValue::ExternalLinkage, options.signature.entry, host);
  LauncherBuilder(*launcher).build(kernel, plan, options);
  return *launcher;
}

} // namespace irscope
