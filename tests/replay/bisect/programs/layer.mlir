// out = x w + bias
#same = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @layer(%x: tensor<6x6xf32>, %w: tensor<6x6xf32>, %bias: tensor<6xf32>) -> tensor<6x6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<6x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<6x6xf32>) -> tensor<6x6xf32>
  %product = linalg.matmul ins(%x, %w : tensor<6x6xf32>, tensor<6x6xf32>)
      outs(%zeros : tensor<6x6xf32>) -> tensor<6x6xf32>
  %out = linalg.generic {indexing_maps = [#column, #same], iterator_types = ["parallel", "parallel"]}
      ins(%bias : tensor<6xf32>) outs(%product : tensor<6x6xf32>) {
  ^bb0(%shift: f32, %value: f32):
    %sum = arith.addf %value, %shift : f32
    linalg.yield %sum : f32
  } -> tensor<6x6xf32>
  return %out : tensor<6x6xf32>
}
