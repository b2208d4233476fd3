func.func @main(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %w = arith.constant dense<[[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,4.],[1.,2.,3.,5.]]> : tensor<8x4xf32>
  %e = tensor.empty() : tensor<4x8xf32>
  %t = linalg.transpose ins(%w: tensor<8x4xf32>) outs(%e: tensor<4x8xf32>) permutation=[1,0]
  %x = math.exp %t : tensor<4x8xf32>
  %r = arith.addf %a, %x : tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}
