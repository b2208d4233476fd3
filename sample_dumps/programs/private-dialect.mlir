// No front end knows `toy`. Try --front-end 'sed -e s/toy.times/arith.mulf/'.
func.func @cube(%x: tensor<300xf32>) -> tensor<300xf32> {
  %square = toy.times %x, %x : tensor<300xf32>
  %cube = toy.times %square, %x : tensor<300xf32>
  return %cube : tensor<300xf32>
}
