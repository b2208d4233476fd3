// A parallel loop with two reductions: the sum of the squares, and the maximum.
func.func @entry(%x: memref<9x40xf32>) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%c9, %c40) step (%c1, %c1) init (%zero, %lowest) -> (f32, f32) {
    %v = memref.load %x[%i, %j] : memref<9x40xf32>
    %square = arith.mulf %v, %v : f32
    scf.reduce(%square, %v : f32, f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }, {
    ^bb0(%a: f32, %b: f32):
      %max = arith.maximumf %a, %b : f32
      scf.reduce.return %max : f32
    }
  }
  return %r#0, %r#1 : f32, f32
}
