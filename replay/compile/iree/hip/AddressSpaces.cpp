#include "replay/compile/iree/hip/AddressSpaces.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/hip/BufferAccesses.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace irscope::iree {
namespace {

constexpr unsigned sharedAlignmentBytes = 128;
constexpr llvm::StringLiteral sharedName = "irscope_dynamic_shared";

unsigned portedSpace(unsigned space) {
  switch (static_cast<AddressSpace>(space)) {
  case AddressSpace::Private:
    return static_cast<unsigned>(AddressSpace::Flat);
  case AddressSpace::Constant:
  case AddressSpace::BufferPointer:
  case AddressSpace::BufferResource:
    return static_cast<unsigned>(AddressSpace::Global);
  default:
    return space;
  }
}

bool isInBuffer(Value pointer) {
  return addressSpaceOf(pointer) == AddressSpace::BufferPointer ||
         addressSpaceOf(pointer) == AddressSpace::BufferResource;
}

/// The bufferResourceOp that `pointer` is derived from; null where that depends on control flow.
mlir::Operation *resourceOf(Value pointer) {
  mlir::Operation *op = pointer.getDefiningOp();
  if (!op || nameOf(op) == bufferResourceOp)
    return op;
  if (isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(op))
    return resourceOf(op->getOperand(0));
  if (auto member = dyn_cast<LLVM::ExtractValueOp>(op))
    for (auto insertion = member.getContainer().getDefiningOp<LLVM::InsertValueOp>(); insertion;
         insertion = insertion.getContainer().getDefiningOp<LLVM::InsertValueOp>())
      if (insertion.getPosition() == member.getPosition())
        return resourceOf(insertion.getValue());
  return nullptr;
}

/// One access through a buffer resource, whose pointer is an ordinary one by now.
class Access {
public:
  Access(mlir::Operation *op, Value pointer, mlir::Operation *resource)
      : op_(op), emit_(op), pointer_(pointer), resource_(resource) {}

  void keepInRange() {
    llvm::TypeSwitch<mlir::Operation *>(op_)
        .Case([&](LLVM::LoadOp load) { guardLoad(load); })
        .Case([&](LLVM::StoreOp store) { guardStore(store); })
        .Case<LLVM::MaskedLoadOp, LLVM::masked_gather>([&](auto load) { narrowLoad(load); })
        .Case([&](LLVM::MaskedStoreOp store) {
          narrow(store.getMaskMutable(), store.getValue().getType());
        })
        .Case([&](LLVM::masked_scatter store) {
          narrow(store.getMaskMutable(), store.getValue().getType());
        })
        .Default([&](mlir::Operation *atomic) {
          guard(atomic, inRange(atomic->getOperand(1).getType()));
        });
  }

  static bool isKnown(mlir::Operation *op, Value pointer) {
    if (auto store = dyn_cast<LLVM::StoreOp>(op))
      return store.getValue() != pointer;
    return isa<LLVM::LoadOp, LLVM::MaskedLoadOp, LLVM::masked_gather, LLVM::MaskedStoreOp,
               LLVM::masked_scatter, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op);
  }

private:
  /// For each element of what is read or written, or for the whole of an atomic's.
  Value inRange(mlir::Type accessed) {
    const mlir::Type wide = emit_.getI64Type();
    auto vector = isa<LLVM::AtomicRMWOp>(op_) ? nullptr : dyn_cast<mlir::VectorType>(accessed);
    const auto bytes = static_cast<int64_t>(
        mlir::DataLayout().getTypeSize(vector ? vector.getElementType() : accessed));
    const mlir::Type all = vector ? vector.clone(wide) : wide;
    const auto spread = [&](Value value) {
      return value.getType() == all ? value : emit_.fold<vector::BroadcastOp>(all, value);
    };
    const bool isEach = isa<mlir::VectorType>(pointer_.getType());
    Value addresses = spread(LLVM::PtrToIntOp::create(emit_, isEach ? all : wide, pointer_));
    if (vector && !isEach) {
      const Numbers steps = llvm::map_to_vector(llvm::seq(vector.getNumElements()),
                                                [&](int64_t place) { return place * bytes; });
      addresses = emit_.fold<arith::AddIOp>(
          addresses, arith::ConstantOp::create(emit_, emit_.getI64VectorAttr(steps)).getResult());
    }
    const Value base = LLVM::PtrToIntOp::create(emit_, wide, resource_->getOperand(0));
    Value size = resource_->getOperand(1);
    if (size.getType() != wide)
      size = emit_.fold<arith::ExtUIOp>(wide, size);
    const Value limit = emit_.fold<arith::MaxSIOp>(
        emit_.fold<arith::SubIOp>(size, emit_.integer(bytes - 1, wide)), emit_.integer(0, wide));
    return areBelow(emit_, emit_.fold<arith::SubIOp>(addresses, spread(base)), limit);
  }

  void guardLoad(LLVM::LoadOp load) {
    const mlir::Type type = load.getType();
    if (!isa<mlir::VectorType>(type)) {
      guard(load, inRange(type));
      return;
    }
    const Value zeros = LLVM::ZeroOp::create(emit_, type);
    replace(load, LLVM::MaskedLoadOp::create(emit_, type, pointer_, inRange(type), zeros,
                                             alignmentOf(load, type))
                      .getResult());
  }

  void guardStore(LLVM::StoreOp store) {
    const mlir::Type type = store.getValue().getType();
    if (!isa<mlir::VectorType>(type)) {
      guard(store, inRange(type));
      return;
    }
    LLVM::MaskedStoreOp::create(emit_, store.getValue(), pointer_, inRange(type),
                                alignmentOf(store, type));
    store.erase();
  }

  static uint32_t alignmentOf(auto access, mlir::Type type) {
    return access.getAlignment().value_or(
        mlir::DataLayout().getTypeABIAlignment(mlir::getElementTypeOrSelf(type)));
  }

  void narrow(mlir::OpOperand &mask, mlir::Type accessed) {
    mask.set(emit_.fold<arith::AndIOp>(mask.get(), inRange(accessed)));
  }

  void narrowLoad(auto load) {
    const Value zeros = LLVM::ZeroOp::create(emit_, load.getType());
    const Value rest =
        load->getNumOperands() > 2
            ? LLVM::SelectOp::create(emit_, load.getMask(), zeros, load->getOperand(2))
            : zeros;
    load.getPassThruMutable().assign(rest);
    narrow(load.getMaskMutable(), load.getType());
  }

  mlir::Operation *op_;
  Emitter emit_;
  Value pointer_;
  mlir::Operation *resource_;
};

Result<std::vector<Access>> findBufferAccesses(mlir::ModuleOp module) {
  std::vector<Access> accesses;
  for (mlir::Operation *op : findAll<mlir::Operation *>(module)) {
    if (isa<LLVM::AssumeOp>(op) || mlir::isMemoryEffectFree(op))
      continue;
    for (const Value pointer : llvm::make_filter_range(op->getOperands(), isInBuffer)) {
      mlir::Operation *resource = resourceOf(pointer);
      if (!resource || !Access::isKnown(op, pointer))
        return fail(ErrorKind::Unsupported,
                    "cannot replay `{}` on a pointer from `rocdl.make.buffer.rsrc`: irscope cannot "
                    "keep it within the buffer's range",
                    nameOf(op));
      accesses.emplace_back(op, pointer, resource);
    }
  }
  return accesses;
}

/// Replaces an operation that only moves its first operand to another address space.
void replaceByCast(mlir::Operation *op) {
  Emitter emit(op);
  const Value pointer = op->getOperand(0);
  const mlir::Type type = op->getResult(0).getType();
  replace(op,
          pointer.getType() == type ? pointer : LLVM::AddrSpaceCastOp::create(emit, type, pointer));
}

} // namespace

std::optional<AddressSpace> addressSpaceOf(Value value) {
  const auto type = dyn_cast<LLVM::LLVMPointerType>(mlir::getElementTypeOrSelf(value));
  return type ? std::optional(static_cast<AddressSpace>(type.getAddressSpace())) : std::nullopt;
}

Result<void> portAddressSpaces(mlir::ModuleOp module) {
  std::vector<Access> accesses = TRY(findBufferAccesses(module));
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](LLVM::LLVMPointerType type) -> mlir::Type {
    return LLVM::LLVMPointerType::get(type.getContext(), portedSpace(type.getAddressSpace()));
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  for (LLVM::GlobalOp global : module.getOps<LLVM::GlobalOp>())
    global.setAddrSpace(portedSpace(global.getAddrSpace()));

  // A guard replaces the values that loads give, so the users of those go first.
  for (Access &access : llvm::reverse(accesses))
    access.keepInRange();
  module.walk([](mlir::Operation *op) {
    if (isa<LLVM::AddrSpaceCastOp>(op) || nameOf(op) == bufferResourceOp)
      replaceByCast(op);
  });
  return {};
}

int64_t makeSharedMemoryDynamic(mlir::ModuleOp module, int64_t usedBytes) {
  constexpr auto shared = static_cast<unsigned>(AddressSpace::Shared);
  llvm::StringMap<uint64_t> byteOffsets;
  auto end = static_cast<uint64_t>(usedBytes);
  for (LLVM::GlobalOp global : llvm::make_early_inc_range(module.getOps<LLVM::GlobalOp>())) {
    const uint64_t bytes = global.getAddrSpace() == shared
                               ? uint64_t{mlir::DataLayout().getTypeSize(global.getType())}
                               : 0;
    if (bytes == 0)
      continue;
    end = llvm::alignTo(end, sharedAlignmentBytes);
    byteOffsets[global.getSymName()] = end;
    end = std::min<uint64_t>(llvm::SaturatingAdd(end, bytes), INT32_MAX);
    global.erase();
  }
  if (byteOffsets.empty())
    return usedBytes;

  Emitter emit(&module.getBody()->front());
  auto whole = LLVM::GlobalOp::create(emit, LLVM::LLVMArrayType::get(emit.getI8Type(), 0),
                                      /*isConstant=*/false, LLVM::Linkage::External, sharedName,
                                      mlir::Attribute(), sharedAlignmentBytes, shared);
  for (LLVM::AddressOfOp address : findAll<LLVM::AddressOfOp>(module)) {
    const auto found = byteOffsets.find(address.getGlobalName());
    if (found == byteOffsets.end())
      continue;
    emit.setInsertionPoint(address);
    const Value base = LLVM::AddressOfOp::create(emit, whole);
    const Value offset =
        LLVM::ConstantOp::create(emit, emit.getI64Type(), static_cast<int64_t>(found->second));
    replace(address,
            LLVM::GEPOp::create(emit, base.getType(), emit.getI8Type(), base, offset).getResult());
  }
  return static_cast<int64_t>(end);
}

} // namespace irscope::iree
