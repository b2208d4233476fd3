// out = a b
func.func @matmul(%a: tensor<64x48xf32>, %b: tensor<48x96xf32>) -> tensor<64x96xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<64x96xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<64x96xf32>) -> tensor<64x96xf32>
  %out = linalg.matmul ins(%a, %b : tensor<64x48xf32>, tensor<48x96xf32>)
      outs(%zeros : tensor<64x96xf32>) -> tensor<64x96xf32>
  return %out : tensor<64x96xf32>
}
