// A 3x3 convolution from four channels to eight.
func.func @convolution(%a: tensor<1x10x10x4xf32>, %b: tensor<3x3x4x8xf32>) -> tensor<1x8x8x8xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x8x8x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %out = linalg.conv_2d_nhwc_hwcf ins(%a, %b : tensor<1x10x10x4xf32>, tensor<3x3x4x8xf32>)
      outs(%zeros : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  return %out : tensor<1x8x8x8xf32>
}
