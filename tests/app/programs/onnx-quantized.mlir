// Quantizes x, and multiplies it by integers that have a zero point.
module {
  func.func @main(%x: !torch.vtensor<[32,64],f32>, %w: !torch.vtensor<[64,32],si8>) -> !torch.vtensor<[32,32],f32> attributes {torch.onnx_meta.ir_version = 9 : si64, torch.onnx_meta.opset_version = 20 : si64} {
    %scale = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0.0078125> : tensor<f32>} : () -> !torch.vtensor<[],f32>
    %three = torch.operator "onnx.Constant"() {torch.onnx.value = dense<3> : tensor<si8>} : () -> !torch.vtensor<[],si8>
    %zero = torch.operator "onnx.Constant"() {torch.onnx.value = dense<0> : tensor<si8>} : () -> !torch.vtensor<[],si8>
    %0 = torch.operator "onnx.QuantizeLinear"(%x, %scale, %three) : (!torch.vtensor<[32,64],f32>, !torch.vtensor<[],f32>, !torch.vtensor<[],si8>) -> !torch.vtensor<[32,64],si8>
    %1 = torch.operator "onnx.MatMulInteger"(%0, %w, %three, %zero) : (!torch.vtensor<[32,64],si8>, !torch.vtensor<[64,32],si8>, !torch.vtensor<[],si8>, !torch.vtensor<[],si8>) -> !torch.vtensor<[32,32],si32>
    %2 = torch.operator "onnx.Cast"(%1) {torch.onnx.to = 1 : si64} : (!torch.vtensor<[32,32],si32>) -> !torch.vtensor<[32,32],f32>
    %3 = torch.operator "onnx.Mul"(%2, %scale) : (!torch.vtensor<[32,32],f32>, !torch.vtensor<[],f32>) -> !torch.vtensor<[32,32],f32>
    return %3 : !torch.vtensor<[32,32],f32>
  }
}
