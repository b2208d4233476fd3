// TOSA: the sum over each row of clamp(x * w + bias, 0, 6).
func.func @entry(%x: tensor<1x6x10xf32>, %w: tensor<1x10x5xf32>, %bias: tensor<5xf32>) -> tensor<1x6x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shape = tosa.const_shape {values = dense<[1, 1, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %p = tosa.matmul %x, %w, %zero, %zero : (tensor<1x6x10xf32>, tensor<1x10x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x5xf32>
  %b = tosa.reshape %bias, %shape : (tensor<5xf32>, !tosa.shape<3>) -> tensor<1x1x5xf32>
  %s = tosa.add %p, %b : (tensor<1x6x5xf32>, tensor<1x1x5xf32>) -> tensor<1x6x5xf32>
  %c = tosa.clamp %s {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x6x5xf32>) -> tensor<1x6x5xf32>
  %r = tosa.reduce_sum %c {axis = 2 : i32} : (tensor<1x6x5xf32>) -> tensor<1x6x1xf32>
  return %r : tensor<1x6x1xf32>
}
