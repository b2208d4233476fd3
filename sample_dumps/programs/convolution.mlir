// Named linalg operations: a padded 3x3 convolution, then 2x2 max pooling.
func.func @entry(%image: tensor<1x6x6x2xf32>, %filter: tensor<3x3x2x4xf32>) -> tensor<1x3x3x4xf32> {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %e0 = tensor.empty() : tensor<1x6x6x4xf32>
  %f0 = linalg.fill ins(%zero : f32) outs(%e0 : tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x8x8x2xf32>, tensor<3x3x2x4xf32>)
      outs(%f0 : tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %e1 = tensor.empty() : tensor<1x3x3x4xf32>
  %f1 = linalg.fill ins(%lowest : f32) outs(%e1 : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  %pool = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%conv, %window : tensor<1x6x6x4xf32>, tensor<2x2xf32>) outs(%f1 : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  return %pool : tensor<1x3x3x4xf32>
}
