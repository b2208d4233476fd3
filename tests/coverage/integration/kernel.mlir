// RUN: mlir-opt %s \
// RUN: | mlir-opt -gpu-lower-to-nvvm-pipeline="cubin-format=%gpu_compilation_format" \
// RUN: | mlir-runner --shared-libs=%mlir_cuda_runtime --entry-point-result=void \
// RUN: | FileCheck %s

// CHECK: thread 0 has 5
// CHECK: thread 1 has 5
func.func @main() {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %two, %sy = %one, %sz = %one) {
    %five = arith.constant 5 : i8
    gpu.printf "thread %lld has %d\n", %tx, %five : index, i8
    gpu.terminator
  }
  return
}
