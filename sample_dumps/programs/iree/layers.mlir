// Several dispatches, a constant and a dynamic size: out = max(x w + bias, 0) w
#same = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @layers(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>) -> tensor<?x8xf32> {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %bias = arith.constant dense<[0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875]> : tensor<8xf32>
  %rows = tensor.dim %x, %first : tensor<?x8xf32>
  %empty = tensor.empty(%rows) : tensor<?x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x8xf32>) -> tensor<?x8xf32>
  %product = linalg.matmul ins(%x, %w : tensor<?x8xf32>, tensor<8x8xf32>)
      outs(%zeros : tensor<?x8xf32>) -> tensor<?x8xf32>
  %hidden = linalg.generic {indexing_maps = [#same, #column, #same], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<?x8xf32>, tensor<8xf32>) outs(%empty : tensor<?x8xf32>) {
  ^bb0(%value: f32, %shift: f32, %unused: f32):
    %sum = arith.addf %value, %shift : f32
    %active = arith.maximumf %sum, %zero : f32
    linalg.yield %active : f32
  } -> tensor<?x8xf32>
  %out = linalg.matmul ins(%hidden, %w : tensor<?x8xf32>, tensor<8x8xf32>)
      outs(%zeros : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %out : tensor<?x8xf32>
}
