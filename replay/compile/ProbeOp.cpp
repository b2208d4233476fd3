#include "replay/compile/ProbeOp.h"

#include "replay/compile/MlirOperations.h"

#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/Transforms/InliningUtils.h>

namespace irscope {
namespace {

constexpr llvm::StringLiteral siteName = "site";

class ProbeOp : public mlir::Op<ProbeOp, mlir::OpTrait::ZeroResults, mlir::OpTrait::ZeroRegions,
                                mlir::MemoryEffectOpInterface::Trait> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ProbeOp)
  using Op::Op;

  static llvm::StringRef getOperationName() { return "irscope.probe"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }

  /// The one effect that keeps an operation alive and that no dependence analysis minds.
  static void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
    effects.emplace_back(mlir::MemoryEffects::Allocate::get());
  }
};

using State = bufferization::AnalysisState;

struct ReadsInPlace : bufferization::BufferizableOpInterface::ExternalModel<ReadsInPlace, ProbeOp> {
  static bool bufferizesToMemoryRead(mlir::Operation * /*op*/, mlir::OpOperand & /*operand*/,
                                     const State & /*state*/) {
    return true;
  }
  static bool bufferizesToMemoryWrite(mlir::Operation * /*op*/, mlir::OpOperand & /*operand*/,
                                      const State & /*state*/) {
    return false;
  }
  static bufferization::AliasingValueList getAliasingValues(mlir::Operation * /*op*/,
                                                            mlir::OpOperand & /*operand*/,
                                                            const State & /*state*/) {
    return {};
  }
  static mlir::LogicalResult bufferize(mlir::Operation *op, mlir::RewriterBase &rewriter,
                                       const bufferization::BufferizationOptions &options,
                                       bufferization::BufferizationState &state) {
    const mlir::FailureOr<mlir::Value> buffer =
        bufferization::getBuffer(rewriter, op->getOperand(0), options, state);
    if (mlir::failed(buffer))
      return mlir::failure();
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, *buffer); });
    return mlir::success();
  }
};

struct AlwaysInlined : mlir::DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::isLegalToInline;

  bool isLegalToInline(mlir::Operation * /*op*/, mlir::Region * /*into*/, bool /*isCloned*/,
                       mlir::IRMapping & /*values*/) const override {
    return true;
  }
};

class OwnDialect : public mlir::Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OwnDialect)

  static llvm::StringRef getDialectNamespace() { return "irscope"; }

  explicit OwnDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<OwnDialect>()) {
    // irscope's other operations count on MLIR knowing nothing of them.
    allowUnknownOperations();
    addOperations<ProbeOp>();
    addInterfaces<AlwaysInlined>();
    ProbeOp::attachInterface<ReadsInPlace>(*context);
  }
};

} // namespace

void registerProbeOp(mlir::DialectRegistry &registry) {
  registry.insert<OwnDialect>();
}

void makeProbe(mlir::ImplicitLocOpBuilder &builder, uint32_t site, mlir::Value value) {
  builder.getContext()->loadDialect<OwnDialect>();
  mlir::OperationState state(builder.getLoc(), ProbeOp::getOperationName());
  if (value)
    state.addOperands(value);
  state.addAttribute(siteName, builder.getI64IntegerAttr(site));
  static_cast<mlir::OpBuilder &>(builder).create(state);
}

bool isProbe(mlir::Operation *op) {
  return op->getName().getStringRef() == ProbeOp::getOperationName() &&
         op->hasAttrOfType<mlir::IntegerAttr>(siteName);
}

uint32_t siteOf(mlir::Operation *probe) {
  return probe->getAttrOfType<mlir::IntegerAttr>(siteName).getValue().getLimitedValue(UINT32_MAX);
}

} // namespace irscope
