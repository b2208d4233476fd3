// One function a section. Each is one dispatch for IREE. Few sizes are multiples of a tile, so
// that lowerings need masks and guards.
// -----
func.func @scale_rows(%x: tensor<9x37xf32>, %scales: tensor<9xf32>) -> tensor<9x37xf32> {
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<9x37xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %scales : tensor<9x37xf32>, tensor<9xf32>) outs(%empty : tensor<9x37xf32>) {
  ^bb0(%value: f32, %scale: f32, %unused: f32):
    %scaled = arith.mulf %value, %scale : f32
    %shifted = arith.subf %scaled, %half : f32
    %larger = arith.cmpf ogt, %shifted, %value : f32
    %chosen = arith.select %larger, %shifted, %scaled : f32
    linalg.yield %chosen : f32
  } -> tensor<9x37xf32>
  return %result : tensor<9x37xf32>
}
// -----
func.func @small_product(%a: tensor<10x12xf32>, %b: tensor<12x7xf32>) -> tensor<10x7xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<10x7xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<10x7xf32>) -> tensor<10x7xf32>
  %result = linalg.matmul ins(%a, %b : tensor<10x12xf32>, tensor<12x7xf32>) outs(%start : tensor<10x7xf32>) -> tensor<10x7xf32>
  return %result : tensor<10x7xf32>
}
// -----
func.func @row_energies(%x: tensor<5x128xf32>) -> tensor<5xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<5xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5xf32>) -> tensor<5xf32>
  %result = linalg.reduce ins(%x : tensor<5x128xf32>) outs(%start : tensor<5xf32>) dimensions = [1]
    (%value: f32, %sum: f32) {
      %square = arith.mulf %value, %value : f32
      %next = arith.addf %square, %sum : f32
      linalg.yield %next : f32
    }
  return %result : tensor<5xf32>
}
// -----
func.func @transposed_difference(%a: tensor<11x21xi32>, %b: tensor<21x11xi32>) -> tensor<21x11xi32> {
  %c3 = arith.constant 3 : i32
  %empty = tensor.empty() : tensor<21x11xi32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<11x21xi32>, tensor<21x11xi32>) outs(%empty : tensor<21x11xi32>) {
  ^bb0(%x: i32, %y: i32, %unused: i32):
    %tripled = arith.muli %x, %c3 : i32
    %difference = arith.subi %tripled, %y : i32
    %capped = arith.minsi %difference, %y : i32
    linalg.yield %capped : i32
  } -> tensor<21x11xi32>
  return %result : tensor<21x11xi32>
}
// -----
func.func @batched_product(%a: tensor<2x5x16xf32>, %b: tensor<2x16x9xf32>) -> tensor<2x5x9xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x5x9xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x5x9xf32>) -> tensor<2x5x9xf32>
  %result = linalg.batch_matmul ins(%a, %b : tensor<2x5x16xf32>, tensor<2x16x9xf32>) outs(%start : tensor<2x5x9xf32>) -> tensor<2x5x9xf32>
  return %result : tensor<2x5x9xf32>
}
// -----
func.func @matrix_times_vector(%a: tensor<6x192xf32>, %x: tensor<192xf32>) -> tensor<6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<6xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<6xf32>) -> tensor<6xf32>
  %result = linalg.matvec ins(%a, %x : tensor<6x192xf32>, tensor<192xf32>) outs(%start : tensor<6xf32>) -> tensor<6xf32>
  return %result : tensor<6xf32>
}
// -----
func.func @blur(%image: tensor<9x13xf32>, %taps: tensor<3x3xf32>) -> tensor<7x11xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<7x11xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<7x11xf32>) -> tensor<7x11xf32>
  %result = linalg.conv_2d ins(%image, %taps : tensor<9x13xf32>, tensor<3x3xf32>) outs(%start : tensor<7x11xf32>) -> tensor<7x11xf32>
  return %result : tensor<7x11xf32>
}
// -----
func.func @lower_triangle(%x: tensor<13x19xf32>, %bias: tensor<19xf32>) -> tensor<13x19xf32> {
  %outside = arith.constant -4.0 : f32
  %empty = tensor.empty() : tensor<13x19xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %bias : tensor<13x19xf32>, tensor<19xf32>) outs(%empty : tensor<13x19xf32>) {
  ^bb0(%value: f32, %offset: f32, %unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %below = arith.cmpi sle, %j, %i : index
    %sum = arith.addf %value, %offset : f32
    %chosen = arith.select %below, %sum, %outside : f32
    linalg.yield %chosen : f32
  } -> tensor<13x19xf32>
  return %result : tensor<13x19xf32>
}
