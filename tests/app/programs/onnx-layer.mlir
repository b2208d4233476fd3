// softmax(relu(x * w + b)), with w = [[1, 2], [3, 4]] and b = [0.5, -8].
module {
  func.func @main(%x: !torch.vtensor<[1,2],f32>) -> !torch.vtensor<[1,2],f32> attributes {torch.onnx_meta.ir_version = 9 : si64, torch.onnx_meta.opset_version = 20 : si64} {
    %w = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<w> : tensor<2x2xf32>} : () -> !torch.vtensor<[2,2],f32>
    %b = torch.operator "onnx.Constant"() {torch.onnx.value = dense_resource<b> : tensor<2xf32>} : () -> !torch.vtensor<[2],f32>
    %0 = torch.operator "onnx.Gemm"(%x, %w, %b) : (!torch.vtensor<[1,2],f32>, !torch.vtensor<[2,2],f32>, !torch.vtensor<[2],f32>) -> !torch.vtensor<[1,2],f32>
    %1 = torch.operator "onnx.Relu"(%0) : (!torch.vtensor<[1,2],f32>) -> !torch.vtensor<[1,2],f32>
    %2 = torch.operator "onnx.Softmax"(%1) : (!torch.vtensor<[1,2],f32>) -> !torch.vtensor<[1,2],f32>
    return %2 : !torch.vtensor<[1,2],f32>
  }
}
{-#
  dialect_resources: {
    builtin: {
      w: "0x040000000000803F000000400000404000008040",
      b: "0x040000000000003F000000C1"
    }
  }
#-}
