// linalg.softmax over the middle dimension, and the script that decomposes it.
module attributes {transform.with_named_sequence} {
  func.func @entry(%x: tensor<3x7x5xf32>) -> tensor<3x7x5xf32> {
    %e = tensor.empty() : tensor<3x7x5xf32>
    %y = linalg.softmax dimension(1) ins(%x : tensor<3x7x5xf32>) outs(%e : tensor<3x7x5xf32>) -> tensor<3x7x5xf32>
    return %y : tensor<3x7x5xf32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
      transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
      transform.yield
    }
  }
}
