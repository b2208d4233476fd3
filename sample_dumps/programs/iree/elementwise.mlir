// out = exp(a) * b + 1
#same = affine_map<(i, j) -> (i, j)>
func.func @elementwise(%a: tensor<12x50xf32>, %b: tensor<12x50xf32>) -> tensor<12x50xf32> {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<12x50xf32>
  %out = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<12x50xf32>, tensor<12x50xf32>) outs(%empty : tensor<12x50xf32>) {
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %power = math.exp %x : f32
    %product = arith.mulf %power, %y : f32
    %sum = arith.addf %product, %one : f32
    linalg.yield %sum : f32
  } -> tensor<12x50xf32>
  return %out : tensor<12x50xf32>
}
