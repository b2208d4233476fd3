// The softmax of each row.
func.func @softmax(%a: tensor<5x256xf32>) -> tensor<5x256xf32> {
  %empty = tensor.empty() : tensor<5x256xf32>
  %out = linalg.softmax dimension(1) ins(%a : tensor<5x256xf32>) outs(%empty : tensor<5x256xf32>) -> tensor<5x256xf32>
  return %out : tensor<5x256xf32>
}
