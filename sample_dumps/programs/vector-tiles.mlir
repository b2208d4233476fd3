// An scf.forall over tiles of four rows, the last of them partial: out = the row sums of a * b.
func.func @entry(%a: memref<10x4xf32>, %b: memref<4x8xf32>, %out: memref<10xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %none = arith.constant dense<0.0> : vector<4x8xf32>
  %start = arith.constant dense<0.0> : vector<4xf32>
  scf.forall (%i) = (0) to (10) step (4) {
    %x = vector.transfer_read %a[%i, %c0], %pad : memref<10x4xf32>, vector<4x4xf32>
    %y = vector.transfer_read %b[%c0, %c0], %pad : memref<4x8xf32>, vector<4x8xf32>
    %p = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                          iterator_types = ["parallel", "parallel", "reduction"]}
        %x, %y, %none : vector<4x4xf32>, vector<4x8xf32> into vector<4x8xf32>
    %s = vector.multi_reduction <add>, %p, %start [1] : vector<4x8xf32> to vector<4xf32>
    vector.transfer_write %s, %out[%i] : vector<4xf32>, memref<10xf32>
  }
  return
}
