// The sum of each row.
func.func @reduction(%a: tensor<6x512xf32>) -> tensor<6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<6xf32>) -> tensor<6xf32>
  %out = linalg.reduce { arith.addf } ins(%a : tensor<6x512xf32>) outs(%zeros : tensor<6xf32>) dimensions = [1]
  return %out : tensor<6xf32>
}
