// DEFINE: %{compile} = mlir-opt %s -one-shot-bufferize="bufferize-function-boundaries" \
// DEFINE:   -canonicalize -cse -test-lower-to-llvm -o %t
// DEFINE: %{entry} = sums
// RUN: %{compile}
// RUN: mlir-runner %t -e %{entry} -entry-point-result=void -shared-libs=%mlir_c_runner_utils \
// RUN:   | FileCheck %s --check-prefix=SUMS

func.func @sums() {
  %rows = arith.constant dense<[[1, 2, 3], [40, 50, 60]]> : tensor<2x3xi32>
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %sums = linalg.reduce { arith.addi } ins(%rows : tensor<2x3xi32>) outs(%zeros : tensor<2xi32>)
      dimensions = [1]
  %first = arith.constant 0 : index
  %padding = arith.constant -1 : i32
  %all = vector.transfer_read %sums[%first], %padding : tensor<2xi32>, vector<3xi32>
  // SUMS: ( 6, 150, -1 )
  vector.print %all : vector<3xi32>
  return
}
