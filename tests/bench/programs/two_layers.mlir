func.func @two_layers(%x: tensor<8x32xf32>, %first: tensor<32x48xf32>, %second: tensor<48x16xf32>) -> tensor<8x16xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<8x48xf32>
  %slope = arith.constant dense<0.125> : tensor<8x48xf32>
  %wide = tensor.splat %zero : tensor<8x48xf32>
  %sums = linalg.matmul ins(%x, %first : tensor<8x32xf32>, tensor<32x48xf32>) outs(%wide : tensor<8x48xf32>) -> tensor<8x48xf32>
  %active = arith.cmpf ogt, %sums, %zeros : tensor<8x48xf32>
  %leaked = arith.mulf %sums, %slope : tensor<8x48xf32>
  %hidden = arith.select %active, %sums, %leaked : tensor<8x48xi1>, tensor<8x48xf32>
  %narrow = tensor.splat %zero : tensor<8x16xf32>
  %result = linalg.matmul ins(%hidden, %second : tensor<8x48xf32>, tensor<48x16xf32>) outs(%narrow : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %result : tensor<8x16xf32>
}
