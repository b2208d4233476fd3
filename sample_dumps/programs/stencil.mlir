// Affine loops: out[i][j] = in[i][j] + in[i][j + 2] - in[i + 1][j + 1], then running sums down each
// column. The second nest is serial in i.
func.func @entry(%in: memref<13x18xf32>, %out: memref<12x16xf32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 16 {
      %left = affine.load %in[%i, %j] : memref<13x18xf32>
      %right = affine.load %in[%i, %j + 2] : memref<13x18xf32>
      %below = affine.load %in[%i + 1, %j + 1] : memref<13x18xf32>
      %sides = arith.addf %left, %right : f32
      %value = arith.subf %sides, %below : f32
      affine.store %value, %out[%i, %j] : memref<12x16xf32>
    }
  }
  affine.for %i = 1 to 12 {
    affine.for %j = 0 to 16 {
      %above = affine.load %out[%i - 1, %j] : memref<12x16xf32>
      %own = affine.load %out[%i, %j] : memref<12x16xf32>
      %sum = arith.addf %above, %own : f32
      affine.store %sum, %out[%i, %j] : memref<12x16xf32>
    }
  }
  return
}
