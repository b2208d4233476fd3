// One function a section, with at most one result. Each is defined for any values, where all
// dynamic sizes are equal, unless it divides by zero or leaves an array, which the oracle detects.
// -----
func.func @midpoint(%a: i32, %b: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %low = arith.minsi %a, %b : i32
  %high = arith.maxsi %a, %b : i32
  %distance = arith.subi %high, %low : i32
  %half = arith.shrui %distance, %c1 : i32
  %middle = arith.addi %low, %half : i32
  return %middle : i32
}
// -----
func.func @wrap_index(%i: i64, %size: i32) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %wide = arith.extsi %size : i32 to i64
  %n = arith.maxsi %wide, %c1 : i64
  %rest = arith.remsi %i, %n : i64
  %negative = arith.cmpi slt, %rest, %c0 : i64
  %raised = arith.addi %rest, %n : i64
  %result = arith.select %negative, %raised, %rest : i64
  return %result : i64
}
// -----
func.func @round_to_bf16(%bits: i32) -> i16 {
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %bias = arith.constant 32767 : i32
  %magnitude = arith.constant 2147483647 : i32
  %infinity = arith.constant 2139095040 : i32
  %nan = arith.constant 32704 : i32
  %size = arith.andi %bits, %magnitude : i32
  %invalid = arith.cmpi ugt, %size, %infinity : i32
  %upper = arith.shrui %bits, %c16 : i32
  %odd = arith.andi %upper, %c1 : i32
  %step = arith.addi %odd, %bias : i32
  %sum = arith.addi %bits, %step : i32
  %rounded = arith.shrui %sum, %c16 : i32
  %chosen = arith.select %invalid, %nan, %rounded : i32
  %result = arith.trunci %chosen : i32 to i16
  return %result : i16
}
// -----
func.func @hard_swish(%x: f32, %slope: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %three = arith.constant 3.0 : f32
  %six = arith.constant 6.0 : f32
  %shifted = arith.addf %x, %three : f32
  %positive = arith.maximumf %shifted, %zero : f32
  %capped = arith.minimumf %positive, %six : f32
  %gate = arith.divf %capped, %six : f32
  %gated = arith.mulf %x, %gate : f32
  %leak = arith.mulf %x, %slope : f32
  %closed = arith.cmpf oeq, %gate, %zero : f32
  %result = arith.select %closed, %leak, %gated : f32
  return %result : f32
}
// -----
func.func @count_digits(%value: i64) -> i32 {
  %c1 = arith.constant 1 : i32
  %c10 = arith.constant 10 : i64
  %end:2 = scf.while (%rest = %value, %count = %c1) : (i64, i32) -> (i64, i32) {
    %more = arith.cmpi uge, %rest, %c10 : i64
    scf.condition(%more) %rest, %count : i64, i32
  } do {
  ^bb0(%rest: i64, %count: i32):
    %less = arith.divui %rest, %c10 : i64
    %next = arith.addi %count, %c1 : i32
    scf.yield %less, %next : i64, i32
  }
  return %end#1 : i32
}
// -----
func.func @tile_extent(%size: index, %tile: index) -> index {
  %c0 = arith.constant 0 : index
  %c48 = arith.constant 48 : index
  %start = arith.muli %tile, %c48 : index
  %inside = arith.cmpi slt, %start, %size : index
  %extent = scf.if %inside -> index {
    %left = arith.subi %size, %start : index
    %capped = arith.minsi %left, %c48 : index
    scf.yield %capped : index
  } else {
    scf.yield %c0 : index
  }
  return %extent : index
}
// -----
func.func @decode_status(%code: i32, %detail: i16) -> i32 {
  %c8 = arith.constant 8 : i32
  %c404 = arith.constant 404 : i32
  %c500 = arith.constant 500 : i32
  %wide = arith.extui %detail : i16 to i32
  %missing = arith.cmpi eq, %code, %c404 : i32
  %result = scf.if %missing -> i32 {
    %shifted = arith.shli %wide, %c8 : i32
    %packed = arith.ori %shifted, %code : i32
    scf.yield %packed : i32
  } else {
    %fatal = arith.cmpi sge, %code, %c500 : i32
    %beyond = arith.subi %code, %c500 : i32
    %chosen = arith.select %fatal, %beyond, %wide : i32
    scf.yield %chosen : i32
  }
  return %result : i32
}
// -----
func.func @prefix_sums(%values: memref<24xi32>) {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  scf.for %i = %c1 to %c24 step %c1 {
    %j = arith.subi %i, %c1 : index
    %before = memref.load %values[%j] : memref<24xi32>
    %own = memref.load %values[%i] : memref<24xi32>
    %sum = arith.addi %before, %own : i32
    memref.store %sum, %values[%i] : memref<24xi32>
  }
  return
}
// -----
func.func @relax(%in: memref<10x12xf32>, %out: memref<10x12xf32>) {
  %quarter = arith.constant 0.25 : f32
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 11 {
      %north = affine.load %in[%i - 1, %j] : memref<10x12xf32>
      %south = affine.load %in[%i + 1, %j] : memref<10x12xf32>
      %own = affine.load %in[%i, %j] : memref<10x12xf32>
      %sum = arith.addf %north, %south : f32
      %change = arith.subf %sum, %own : f32
      %scaled = arith.mulf %change, %quarter : f32
      affine.store %scaled, %out[%i, %j] : memref<10x12xf32>
    }
  }
  return
}
// -----
func.func @unpack_nibbles(%packed: memref<16xi8>, %out: memref<32xi32>) {
  %c4 = arith.constant 4 : i8
  %c15 = arith.constant 15 : i8
  affine.for %i = 0 to 16 {
    %byte = affine.load %packed[%i] : memref<16xi8>
    %low = arith.andi %byte, %c15 : i8
    %high = arith.shrsi %byte, %c4 : i8
    %first = arith.extui %low : i8 to i32
    %second = arith.extsi %high : i8 to i32
    affine.store %first, %out[%i * 2] : memref<32xi32>
    affine.store %second, %out[%i * 2 + 1] : memref<32xi32>
  }
  return
}
// -----
func.func @count_in_range(%values: memref<?xi32>, %low: i32, %high: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %n = memref.dim %values, %c0 : memref<?xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%count = %none) -> i32 {
    %value = memref.load %values[%i] : memref<?xi32>
    %above = arith.cmpi sge, %value, %low : i32
    %below = arith.cmpi slt, %value, %high : i32
    %inside = arith.andi %above, %below : i1
    %one = arith.extui %inside : i1 to i32
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  return %total : i32
}
// -----
func.func @reverse(%values: memref<?xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %values, %c0 : memref<?xi16>
  %half = arith.divui %n, %c2 : index
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %half step %c1 {
    %j = arith.subi %last, %i : index
    %front = memref.load %values[%i] : memref<?xi16>
    %back = memref.load %values[%j] : memref<?xi16>
    memref.store %back, %values[%i] : memref<?xi16>
    memref.store %front, %values[%j] : memref<?xi16>
  }
  return
}
// -----
func.func @center_tiles(%in: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %in, %c0 : memref<?xf32>
  scf.for %start = %c0 to %n step %c16 {
    %full = arith.addi %start, %c16 : index
    %end = arith.minsi %full, %n : index
    %first = memref.load %in[%start] : memref<?xf32>
    scf.for %i = %start to %end step %c1 {
      %value = memref.load %in[%i] : memref<?xf32>
      %centered = arith.subf %value, %first : f32
      memref.store %centered, %out[%i] : memref<?xf32>
    }
  }
  return
}
// -----
func.func @solve_lower(%matrix: memref<?x?xf64>, %x: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    %start = memref.load %x[%i] : memref<?xf64>
    %solved = scf.for %j = %c0 to %i step %c1 iter_args(%rest = %start) -> f64 {
      %weight = memref.load %matrix[%i, %j] : memref<?x?xf64>
      %known = memref.load %x[%j] : memref<?xf64>
      %product = arith.mulf %weight, %known : f64
      %less = arith.subf %rest, %product : f64
      scf.yield %less : f64
    }
    memref.store %solved, %x[%i] : memref<?xf64>
  }
  return
}
// -----
func.func @scatter_add(%slots: memref<?xi32>, %values: memref<?xi64>, %sums: memref<12xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : i32
  %n = memref.dim %slots, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %slot = memref.load %slots[%i] : memref<?xi32>
    %valid = arith.cmpi ult, %slot, %c12 : i32
    scf.if %valid {
      %at = arith.index_cast %slot : i32 to index
      %value = memref.load %values[%i] : memref<?xi64>
      %old = memref.load %sums[%at] : memref<12xi64>
      %new = arith.addi %old, %value : i64
      memref.store %new, %sums[%at] : memref<12xi64>
    }
  }
  return
}
// -----
func.func @window_sum(%values: memref<40xi16>, %start: index, %count: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %none = arith.constant 0 : i32
  %n = arith.minui %count, %c40 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %none) -> i32 {
    %position = arith.addi %start, %i : index
    %wrapped = arith.remui %position, %c40 : index
    %value = memref.load %values[%wrapped] : memref<40xi16>
    %wide = arith.extsi %value : i16 to i32
    %next = arith.addi %sum, %wide : i32
    scf.yield %next : i32
  }
  return %total : i32
}
// -----
func.func @masked_scale(%values: memref<?xf32>, %factor: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %n = memref.dim %values, %c0 : memref<?xf32>
  %factors = vector.broadcast %factor : f32 to vector<8xf32>
  scf.for %i = %c0 to %n step %c8 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<8xi1>
    %old = vector.maskedload %values[%i], %mask, %zeros : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
    %new = arith.mulf %old, %factors : vector<8xf32>
    vector.maskedstore %values[%i], %mask, %new : memref<?xf32>, vector<8xi1>, vector<8xf32>
  }
  return
}
// -----
func.func @absolute_differences(%a: memref<32xi8>, %b: memref<32xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %none = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c32 step %c8 iter_args(%sum = %none) -> i32 {
    %x = vector.load %a[%i] : memref<32xi8>, vector<8xi8>
    %y = vector.load %b[%i] : memref<32xi8>, vector<8xi8>
    %high = arith.maxui %x, %y : vector<8xi8>
    %low = arith.minui %x, %y : vector<8xi8>
    %distance = arith.subi %high, %low : vector<8xi8>
    %wide = arith.extui %distance : vector<8xi8> to vector<8xi32>
    %part = vector.reduction <add>, %wide : vector<8xi32> into i32
    %next = arith.addi %sum, %part : i32
    scf.yield %next : i32
  }
  return %total : i32
}
// -----
func.func @threshold_grid(%image: memref<6x9xi8>, %level: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %white = arith.constant -1 : i8
  scf.parallel (%y, %x) = (%c0, %c0) to (%c6, %c9) step (%c1, %c1) {
    %pixel = memref.load %image[%y, %x] : memref<6x9xi8>
    %bright = arith.cmpi ugt, %pixel, %level : i8
    %new = arith.select %bright, %white, %pixel : i8
    memref.store %new, %image[%y, %x] : memref<6x9xi8>
    scf.reduce
  }
  return
}
// -----
func.func @dense_layer(%x: tensor<4x6xf32>, %w: tensor<6x5xf32>, %bias: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x5xf32>
  %sums = linalg.matmul ins(%x, %w : tensor<4x6xf32>, tensor<6x5xf32>) outs(%bias : tensor<4x5xf32>) -> tensor<4x5xf32>
  %result = arith.maximumf %sums, %zero : tensor<4x5xf32>
  return %result : tensor<4x5xf32>
}
// -----
func.func @integer_matmul(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %result = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %result : tensor<?x?xi32>
}
// -----
func.func @replace_invalid(%x: tensor<?xf32>, %fallback: tensor<?xf32>) -> tensor<?xf32> {
  %invalid = arith.cmpf uno, %x, %x : tensor<?xf32>
  %change = arith.subf %x, %fallback : tensor<?xf32>
  %result = arith.select %invalid, %fallback, %change : tensor<?xi1>, tensor<?xf32>
  return %result : tensor<?xf32>
}
// -----
func.func @squared_distances(%points: tensor<?x3xf32>, %center: tensor<3xf32>, %start: tensor<?xf32>) -> tensor<?xf32> {
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%points, %center : tensor<?x3xf32>, tensor<3xf32>) outs(%start : tensor<?xf32>) {
  ^bb0(%point: f32, %middle: f32, %sum: f32):
    %offset = arith.subf %point, %middle : f32
    %square = arith.mulf %offset, %offset : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %result : tensor<?xf32>
}
// -----
func.func @causal_mask(%scores: tensor<7x7xf32>, %window: index) -> tensor<7x7xf32> {
  %hidden = arith.constant -100.0 : f32
  %result = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%scores : tensor<7x7xf32>) {
  ^bb0(%score: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %past = arith.cmpi ule, %j, %i : index
    %age = arith.subi %i, %j : index
    %near = arith.cmpi slt, %age, %window : index
    %seen = arith.andi %past, %near : i1
    %kept = arith.select %seen, %score, %hidden : f32
    linalg.yield %kept : f32
  } -> tensor<7x7xf32>
  return %result : tensor<7x7xf32>
}
// -----
func.func @dequantize(%codes: tensor<5x8xi8>, %scales: tensor<5xf32>, %zero: i8) -> tensor<5x8xf32> {
  %empty = tensor.empty() : tensor<5x8xf32>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%codes, %scales : tensor<5x8xi8>, tensor<5xf32>) outs(%empty : tensor<5x8xf32>) {
  ^bb0(%code: i8, %scale: f32, %unused: f32):
    %wide = arith.extui %code : i8 to i32
    %offset = arith.extsi %zero : i8 to i32
    %centered = arith.subi %wide, %offset : i32
    %real = arith.sitofp %centered : i32 to f32
    %scaled = arith.mulf %real, %scale : f32
    linalg.yield %scaled : f32
  } -> tensor<5x8xf32>
  return %result : tensor<5x8xf32>
}
// -----
func.func @row_maxima(%x: tensor<6x10xi32>) -> tensor<6xi32> {
  %floor = arith.constant -1000 : i32
  %empty = tensor.empty() : tensor<6xi32>
  %start = linalg.fill ins(%floor : i32) outs(%empty : tensor<6xi32>) -> tensor<6xi32>
  %result = linalg.reduce ins(%x : tensor<6x10xi32>) outs(%start : tensor<6xi32>) dimensions = [1]
    (%value: i32, %best: i32) {
      %larger = arith.maxsi %value, %best : i32
      linalg.yield %larger : i32
    }
  return %result : tensor<6xi32>
}
// -----
func.func @look_up(%table: tensor<20xf32>, %ids: tensor<?xi32>, %sums: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : i32
  %c19 = arith.constant 19 : i32
  %result = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%ids : tensor<?xi32>) outs(%sums : tensor<?xf32>) {
  ^bb0(%id: i32, %sum: f32):
    %raised = arith.maxsi %id, %c0 : i32
    %capped = arith.minsi %raised, %c19 : i32
    %at = arith.index_cast %capped : i32 to index
    %value = tensor.extract %table[%at] : tensor<20xf32>
    %next = arith.addf %sum, %value : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %result : tensor<?xf32>
}
// -----
func.func @smooth_signal(%signal: tensor<18xf32>, %taps: tensor<3xf32>) -> tensor<16xf32> {
  %bias = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<16xf32>
  %start = linalg.fill ins(%bias : f32) outs(%empty : tensor<16xf32>) -> tensor<16xf32>
  %result = linalg.conv_1d ins(%signal, %taps : tensor<18xf32>, tensor<3xf32>) outs(%start : tensor<16xf32>) -> tensor<16xf32>
  return %result : tensor<16xf32>
}
// -----
func.func @first_largest(%x: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %lowest = arith.constant 0xFF800000 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%best = %lowest, %at = %c0) -> (f32, index) {
    %value = tensor.extract %x[%i] : tensor<?xf32>
    %better = arith.cmpf ogt, %value, %best : f32
    %newBest = arith.select %better, %value, %best : f32
    %newAt = arith.select %better, %i, %at : index
    scf.yield %newBest, %newAt : f32, index
  }
  return %end#1 : index
}
// -----
func.func @hash_keys(%keys: tensor<12xi32>, %seed: i32) -> tensor<12xi32> {
  %odd = arith.constant dense<73244475> : tensor<12xi32>
  %shift = arith.constant dense<13> : tensor<12xi32>
  %slots = arith.constant dense<1023> : tensor<12xi32>
  %seeds = tensor.splat %seed : tensor<12xi32>
  %mixed = arith.xori %keys, %seeds : tensor<12xi32>
  %spread = arith.muli %mixed, %odd : tensor<12xi32>
  %upper = arith.shrui %spread, %shift : tensor<12xi32>
  %result = arith.andi %upper, %slots : tensor<12xi32>
  return %result : tensor<12xi32>
}
