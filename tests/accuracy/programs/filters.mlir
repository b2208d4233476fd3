// mlir-opt: '--pass-pipeline=builtin.module(symbol-dce,func.func(cse,linalg-generalize-named-ops,canonicalize,linalg-fuse-elementwise-ops,cse),inline,one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline,func.func(convert-linalg-to-affine-loops,affine-loop-fusion,affine-scalrep,affine-loop-invariant-code-motion,canonicalize,lower-affine,sccp,convert-scf-to-cf,cse),expand-strided-metadata,convert-to-llvm,reconcile-unrealized-casts,llvm.func(canonicalize,cse))'
// mlir-opt: '--pass-pipeline=builtin.module(canonicalize,one-shot-bufferize{bufferize-function-boundaries},func.func(convert-linalg-to-parallel-loops,gpu-map-parallel-loops,convert-parallel-loops-to-gpu,canonicalize,cse),gpu-kernel-outlining,gpu.module(gpu.func(lower-affine,cse,canonicalize),convert-scf-to-cf,convert-gpu-to-nvvm,canonicalize,cse),func.func(lower-affine,cse),symbol-dce)'

func.func private @clamp(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %low = arith.maximumf %x, %zero : f32
  %scaled = arith.mulf %low, %one : f32
  %result = arith.minimumf %scaled, %one : f32
  return %result : f32
}

func.func @smooth(%signal: tensor<66xf32>, %taps: tensor<3xf32>) -> tensor<64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %sums = linalg.conv_1d ins(%signal, %taps : tensor<66xf32>, tensor<3xf32>) outs(%zeros : tensor<64xf32>) -> tensor<64xf32>
  return %sums : tensor<64xf32>
}

func.func @mix(%a: tensor<64xf32>, %b: tensor<64xf32>) -> tensor<64xf32> {
  %empty = tensor.empty() : tensor<64xf32>
  %sum = linalg.add ins(%a, %b : tensor<64xf32>, tensor<64xf32>) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %again = linalg.add ins(%a, %b : tensor<64xf32>, tensor<64xf32>) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %square = linalg.mul ins(%sum, %again : tensor<64xf32>, tensor<64xf32>) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  return %square : tensor<64xf32>
}

func.func @level(%a: f32, %b: f32) -> f32 {
  %x = call @clamp(%a) : (f32) -> f32
  %y = call @clamp(%b) : (f32) -> f32
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}

func.func @energy(%a: tensor<64xf32>, %start: tensor<f32>) -> tensor<f32> {
  %dot = linalg.dot ins(%a, %a : tensor<64xf32>, tensor<64xf32>) outs(%start : tensor<f32>) -> tensor<f32>
  return %dot : tensor<f32>
}
