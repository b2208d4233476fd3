// iree-compile: --iree-hal-target-device=cuda --iree-cuda-target=sm_89 --iree-opt-level=O2
// iree-compile: --iree-hal-target-device=vulkan --iree-vulkan-target=rdna3

func.func @attend(%q: tensor<16x32xf32>, %k: tensor<32x16xf32>, %v: tensor<16x32xf32>) -> tensor<16x32xf32> {
  %zero = arith.constant 0.0 : f32
  %square = tensor.empty() : tensor<16x16xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%square : tensor<16x16xf32>) -> tensor<16x16xf32>
  %scores = linalg.matmul ins(%q, %k : tensor<16x32xf32>, tensor<32x16xf32>) outs(%zeros : tensor<16x16xf32>) -> tensor<16x16xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<16x16xf32>) outs(%square : tensor<16x16xf32>) -> tensor<16x16xf32>
  %mixed = linalg.matmul ins(%weights, %v : tensor<16x16xf32>, tensor<16x32xf32>) outs(%q : tensor<16x32xf32>) -> tensor<16x32xf32>
  %result = math.tanh %mixed : tensor<16x32xf32>
  return %result : tensor<16x32xf32>
}
