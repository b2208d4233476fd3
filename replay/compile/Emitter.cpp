#include "replay/compile/Emitter.h"

namespace irscope {

Emitter::Emitter(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {
  getContext()
      ->loadDialect<affine::AffineDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                    func::FuncDialect, gpu::GPUDialect, LLVM::LLVMDialect, linalg::LinalgDialect,
                    math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                    tensor::TensorDialect, ub::UBDialect, vector::VectorDialect>();
}

mlir::Value Emitter::integer(int64_t number, mlir::Type type) {
  return arith::ConstantOp::create(*this, getIntegerAttr(type, number));
}

mlir::Value Emitter::equal(mlir::Value left, mlir::Value right) {
  return fold<arith::CmpIOp>(arith::CmpIPredicate::eq, left, right);
}

mlir::Value Emitter::less(mlir::Value left, mlir::Value right) {
  return fold<arith::CmpIOp>(arith::CmpIPredicate::slt, left, right);
}

mlir::Value Emitter::enterLoop(mlir::Value lower, mlir::Value upper, mlir::Value step) {
  auto loop = scf::ForOp::create(*this, lower, upper, step);
  setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

void Emitter::enterIf(mlir::Value condition) {
  setInsertionPointToStart(scf::IfOp::create(*this, condition).thenBlock());
}

func::FuncOp Emitter::enterFunction(llvm::StringRef name, mlir::TypeRange arguments) {
  auto function = func::FuncOp::create(*this, name, getFunctionType(arguments, {}));
  setInsertionPointToEnd(function.addEntryBlock());
  setInsertionPoint(func::ReturnOp::create(*this));
  return function;
}

void Emitter::enterLaunch(gpu::LaunchOp launch) {
  setInsertionPointToEnd(&launch.getBody().front());
  setInsertionPoint(gpu::TerminatorOp::create(*this));
}

mlir::Value Emitter::accumulate(mlir::Value lower, mlir::Value upper, mlir::Value step,
                                mlir::Value start,
                                llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> next) {
  auto loop = scf::ForOp::create(*this, lower, upper, step, start);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(*this, next(loop.getInductionVar(), loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

} // namespace irscope
