// out = a b, from halves
func.func @matmul_f16(%a: tensor<64x64xf16>, %b: tensor<64x128xf16>) -> tensor<64x128xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<64x128xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<64x128xf32>) -> tensor<64x128xf32>
  %out = linalg.matmul ins(%a, %b : tensor<64x64xf16>, tensor<64x128xf16>)
      outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
  return %out : tensor<64x128xf32>
}
