module {
  func.func @main_graph(%arg0: !torch.vtensor<[4,8],f32>, %arg1: !torch.vtensor<[8,16],f32>) -> !torch.vtensor<[4,16],f32> attributes {torch.onnx_meta.ir_version = 8 : si64, torch.onnx_meta.opset_version = 17 : si64, torch.onnx_meta.producer_name = "x", torch.onnx_meta.producer_version = ""} {
    %none = torch.constant.none
    %0 = torch.operator "onnx.MatMul"(%arg0, %arg1) : (!torch.vtensor<[4,8],f32>, !torch.vtensor<[8,16],f32>) -> !torch.vtensor<[4,16],f32>
    %1 = torch.operator "onnx.Relu"(%0) : (!torch.vtensor<[4,16],f32>) -> !torch.vtensor<[4,16],f32>
    %2 = torch.operator "onnx.Softmax"(%1) {torch.onnx.axis = -1 : si64} : (!torch.vtensor<[4,16],f32>) -> !torch.vtensor<[4,16],f32>
    return %2 : !torch.vtensor<[4,16],f32>
  }
}
