// One function a section. Each that IREE compiles is one dispatch. Few sizes are multiples of a
// tile, so that lowerings need masks and guards.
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
// -----
func.func @attention_scores(%queries: tensor<2x7x12xf32>, %keys: tensor<2x6x12xf32>) -> tensor<2x7x6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x7x6xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x7x6xf32>) -> tensor<2x7x6xf32>
  %result = linalg.contract
      indexing_maps = [affine_map<(h, i, j, k) -> (h, i, k)>, affine_map<(h, i, j, k) -> (h, j, k)>, affine_map<(h, i, j, k) -> (h, i, j)>]
      ins(%queries, %keys : tensor<2x7x12xf32>, tensor<2x6x12xf32>) outs(%start : tensor<2x7x6xf32>) -> tensor<2x7x6xf32>
  return %result : tensor<2x7x6xf32>
}
// -----
func.func @depthwise_filter(%signal: tensor<1x15x6xf32>, %taps: tensor<3x6xf32>) -> tensor<1x7x6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x7x6xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x7x6xf32>) -> tensor<1x7x6xf32>
  %result = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
      ins(%signal, %taps : tensor<1x15x6xf32>, tensor<3x6xf32>) outs(%start : tensor<1x7x6xf32>) -> tensor<1x7x6xf32>
  return %result : tensor<1x7x6xf32>
}
// -----
func.func @cross_fade(%from: tensor<11x23xf32>, %to: tensor<11x23xf32>) -> tensor<11x23xf32> {
  %rate = arith.constant 0.0625 : f32
  %length = arith.constant 16 : i32
  %empty = tensor.empty() : tensor<11x23xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%from, %to : tensor<11x23xf32>, tensor<11x23xf32>) outs(%empty : tensor<11x23xf32>) {
  ^bb0(%old: f32, %new: f32, %unused: f32):
    %j = linalg.index 1 : index
    %frame = arith.index_cast %j : index to i32
    %time = arith.sitofp %frame : i32 to f32
    %share = arith.mulf %time, %rate : f32
    %change = arith.subf %new, %old : f32
    %part = arith.mulf %change, %share : f32
    %mixed = arith.addf %old, %part : f32
    %fading = arith.cmpi slt, %frame, %length : i32
    %chosen = arith.select %fading, %mixed, %new : f32
    linalg.yield %chosen : f32
  } -> tensor<11x23xf32>
  return %result : tensor<11x23xf32>
}
// -----
func.func @absolute_errors(%guesses: tensor<7x160xf32>, %truth: tensor<160xf32>) -> tensor<7xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<7xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<7xf32>) -> tensor<7xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%guesses, %truth : tensor<7x160xf32>, tensor<160xf32>) outs(%start : tensor<7xf32>) {
  ^bb0(%guess: f32, %wanted: f32, %sum: f32):
    %error = arith.subf %guess, %wanted : f32
    %size = math.absf %error : f32
    %next = arith.addf %size, %sum : f32
    linalg.yield %next : f32
  } -> tensor<7xf32>
  return %result : tensor<7xf32>
}
// -----
func.func @rank_one_update(%u: tensor<10xf32>, %v: tensor<7xf32>, %matrix: tensor<10x7xf32>) -> tensor<10x7xf32> {
  %decay = arith.constant 0.75 : f32
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%u, %v : tensor<10xf32>, tensor<7xf32>) outs(%matrix : tensor<10x7xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %product = arith.mulf %x, %y : f32
    %kept = arith.mulf %old, %decay : f32
    %new = arith.addf %kept, %product : f32
    linalg.yield %new : f32
  } -> tensor<10x7xf32>
  return %result : tensor<10x7xf32>
}
// -----
func.func @relu_gradient(%x: tensor<5x14xf32>, %gradient: tensor<5x14xf32>) -> tensor<5x14xf32> {
  %zero = arith.constant dense<0.0> : tensor<5x14xf32>
  %slope = arith.constant dense<0.125> : tensor<5x14xf32>
  %active = arith.cmpf ogt, %x, %zero : tensor<5x14xf32>
  %leaked = arith.mulf %gradient, %slope : tensor<5x14xf32>
  %result = arith.select %active, %gradient, %leaked : tensor<5x14xi1>, tensor<5x14xf32>
  return %result : tensor<5x14xf32>
}
// -----
func.func @max_pool(%image: tensor<1x10x14x1xf32>) -> tensor<1x5x7x1xf32> {
  %lowest = arith.constant -8.0 : f32
  %window = tensor.empty() : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<1x5x7x1xf32>
  %start = linalg.fill ins(%lowest : f32) outs(%empty : tensor<1x5x7x1xf32>) -> tensor<1x5x7x1xf32>
  %result = linalg.pooling_nhwc_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%image, %window : tensor<1x10x14x1xf32>, tensor<2x2xf32>) outs(%start : tensor<1x5x7x1xf32>) -> tensor<1x5x7x1xf32>
  return %result : tensor<1x5x7x1xf32>
}
// -----
func.func @pack_colors(%rgb: memref<54xi8>, %out: memref<18xi32>) {
  %c8 = arith.constant 8 : i32
  %c16 = arith.constant 16 : i32
  affine.for %i = 0 to 18 {
    %r = affine.load %rgb[%i * 3] : memref<54xi8>
    %g = affine.load %rgb[%i * 3 + 1] : memref<54xi8>
    %b = affine.load %rgb[%i * 3 + 2] : memref<54xi8>
    %red = arith.extui %r : i8 to i32
    %green = arith.extui %g : i8 to i32
    %blue = arith.extui %b : i8 to i32
    %high = arith.shli %red, %c16 : i32
    %middle = arith.shli %green, %c8 : i32
    %upper = arith.ori %high, %middle : i32
    %pixel = arith.ori %upper, %blue : i32
    affine.store %pixel, %out[%i] : memref<18xi32>
  }
  return
}
// -----
func.func @descend(%weights: memref<?xf32>, %gradients: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %rate = arith.constant dense<0.25> : vector<4xf32>
  %n = memref.dim %weights, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %left = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    %mask = vector.create_mask %left : vector<4xi1>
    %old = vector.maskedload %weights[%i], %mask, %zeros : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %gradient = vector.maskedload %gradients[%i], %mask, %zeros : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %step = arith.mulf %gradient, %rate : vector<4xf32>
    %new = arith.subf %old, %step : vector<4xf32>
    vector.maskedstore %weights[%i], %mask, %new : memref<?xf32>, vector<4xi1>, vector<4xf32>
  }
  return
}
// -----
func.func @shortest_paths(%first: tensor<6x9xi32>, %second: tensor<9x7xi32>, %known: tensor<6x7xi32>) -> tensor<6x7xi32> {
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%first, %second : tensor<6x9xi32>, tensor<9x7xi32>) outs(%known : tensor<6x7xi32>) {
  ^bb0(%there: i32, %onward: i32, %best: i32):
    %length = arith.addi %there, %onward : i32
    %shorter = arith.minsi %length, %best : i32
    linalg.yield %shorter : i32
  } -> tensor<6x7xi32>
  return %result : tensor<6x7xi32>
}
// -----
func.func @gram_matrix(%x: tensor<9x20xf32>) -> tensor<9x9xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<9x9xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<9x9xf32>) -> tensor<9x9xf32>
  %result = linalg.contract
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %x : tensor<9x20xf32>, tensor<9x20xf32>) outs(%start : tensor<9x9xf32>) -> tensor<9x9xf32>
  return %result : tensor<9x9xf32>
}
// -----
func.func @huber_loss(%guesses: tensor<6x29xf32>, %truth: tensor<29xf32>) -> tensor<6x29xf32> {
  %half = arith.constant 0.5 : f32
  %knee = arith.constant 0.125 : f32
  %empty = tensor.empty() : tensor<6x29xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%guesses, %truth : tensor<6x29xf32>, tensor<29xf32>) outs(%empty : tensor<6x29xf32>) {
  ^bb0(%guess: f32, %wanted: f32, %unused: f32):
    %error = arith.subf %guess, %wanted : f32
    %size = math.absf %error : f32
    %square = arith.mulf %error, %error : f32
    %line = arith.subf %size, %knee : f32
    %small = arith.cmpf olt, %size, %half : f32
    %loss = arith.select %small, %square, %line : f32
    linalg.yield %loss : f32
  } -> tensor<6x29xf32>
  return %result : tensor<6x29xf32>
}
// -----
func.func @band_matrix(%x: tensor<14x17xf32>, %gains: tensor<14xf32>) -> tensor<14x17xf32> {
  %width = arith.constant 5 : index
  %outside = arith.constant 1.5 : f32
  %empty = tensor.empty() : tensor<14x17xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %gains : tensor<14x17xf32>, tensor<14xf32>) outs(%empty : tensor<14x17xf32>) {
  ^bb0(%value: f32, %gain: f32, %unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %edge = arith.addi %i, %width : index
    %near = arith.cmpi slt, %j, %edge : index
    %scaled = arith.mulf %value, %gain : f32
    %chosen = arith.select %near, %scaled, %outside : f32
    linalg.yield %chosen : f32
  } -> tensor<14x17xf32>
  return %result : tensor<14x17xf32>
}
// -----
func.func @weighted_means(%x: tensor<3x224xf32>, %weights: tensor<3x224xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %share = arith.constant 0.03125 : f32
  %empty = tensor.empty() : tensor<3xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %weights : tensor<3x224xf32>, tensor<3x224xf32>) outs(%start : tensor<3xf32>) {
  ^bb0(%value: f32, %weight: f32, %sum: f32):
    %part = arith.mulf %weight, %share : f32
    %term = arith.mulf %value, %part : f32
    %next = arith.addf %term, %sum : f32
    linalg.yield %next : f32
  } -> tensor<3xf32>
  return %result : tensor<3xf32>
}
// -----
func.func @dilated_filter(%signal: tensor<1x13x2xf32>, %taps: tensor<3x2x5xf32>) -> tensor<1x9x5xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x9x5xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x9x5xf32>) -> tensor<1x9x5xf32>
  %result = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}
      ins(%signal, %taps : tensor<1x13x2xf32>, tensor<3x2x5xf32>) outs(%start : tensor<1x9x5xf32>) -> tensor<1x9x5xf32>
  return %result : tensor<1x9x5xf32>
}
// -----
func.func @hamming_distances(%a: tensor<7x10xi32>, %b: tensor<6x10xi32>, %known: tensor<7x6xi32>) -> tensor<7x6xi32> {
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<7x10xi32>, tensor<6x10xi32>) outs(%known : tensor<7x6xi32>) {
  ^bb0(%x: i32, %y: i32, %count: i32):
    %differing = arith.xori %x, %y : i32
    %bits = math.ctpop %differing : i32
    %next = arith.addi %bits, %count : i32
    linalg.yield %next : i32
  } -> tensor<7x6xi32>
  return %result : tensor<7x6xi32>
}
// -----
func.func @hard_swish(%x: tensor<3x22xf32>) -> tensor<3x22xf32> {
  %zero = arith.constant dense<0.0> : tensor<3x22xf32>
  %shift = arith.constant dense<0.5> : tensor<3x22xf32>
  %shifted = arith.addf %x, %shift : tensor<3x22xf32>
  %gate = arith.maximumf %shifted, %zero : tensor<3x22xf32>
  %result = arith.mulf %x, %gate : tensor<3x22xf32>
  return %result : tensor<3x22xf32>
}
// -----
func.func @upsample(%coarse: memref<14xf32>, %fine: memref<26xf32>) {
  %half = arith.constant 0.5 : f32
  affine.for %i = 0 to 13 {
    %left = affine.load %coarse[%i] : memref<14xf32>
    %right = affine.load %coarse[%i + 1] : memref<14xf32>
    %sum = arith.addf %left, %right : f32
    %middle = arith.mulf %sum, %half : f32
    affine.store %left, %fine[%i * 2] : memref<26xf32>
    affine.store %middle, %fine[%i * 2 + 1] : memref<26xf32>
  }
  return
}
// -----
func.func @moving_average(%mean: memref<?xf32>, %samples: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %padding = arith.constant 0.0 : f32
  %rate = arith.constant dense<0.125> : vector<8xf32>
  %n = memref.dim %mean, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c8 {
    %old = vector.transfer_read %mean[%i], %padding : memref<?xf32>, vector<8xf32>
    %sample = vector.transfer_read %samples[%i], %padding : memref<?xf32>, vector<8xf32>
    %change = arith.subf %sample, %old : vector<8xf32>
    %new = vector.fma %change, %rate, %old : vector<8xf32>
    vector.transfer_write %new, %mean[%i] : vector<8xf32>, memref<?xf32>
  }
  return
}
