// out[i] = the sum of in[63 - i] taken three times, through shared memory
func.func @reverse(%in: memref<64xi32>, %out: memref<64xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%x, %y, %z) in (%sx = %c64, %sy = %c1, %sz = %c1)
      workgroup(%tile: memref<64xi32, #gpu.address_space<workgroup>>) {
    %value = memref.load %in[%x] : memref<64xi32>
    memref.store %value, %tile[%x] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %last = arith.constant 63 : index
    %mirror = arith.subi %last, %x : index
    %zero = arith.constant 0 : i32
    %sum = affine.for %round = 0 to 3 iter_args(%partial = %zero) -> i32 {
      %other = memref.load %tile[%mirror] : memref<64xi32, #gpu.address_space<workgroup>>
      %next = arith.addi %partial, %other : i32
      affine.yield %next : i32
    }
    memref.store %sum, %out[%x] : memref<64xi32>
    gpu.terminator
  }
  return
}
