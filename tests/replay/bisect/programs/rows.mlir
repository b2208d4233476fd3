// The sum of each row's squares.
func.func @rows(%a: tensor<2x512xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %squares = arith.mulf %a, %a : tensor<2x512xf32>
  %out = linalg.reduce { arith.addf } ins(%squares : tensor<2x512xf32>) outs(%zeros : tensor<2xf32>) dimensions = [1]
  return %out : tensor<2xf32>
}
