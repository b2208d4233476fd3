// Hopper only: TMA brings a tile into shared memory, and the threads write it out transposed.
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
!barriers = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>

memref.global "private" @tile : !tile = uninitialized {alignment = 128}

func.func @transpose(%in: memref<32x32xf32>, %out: memref<32x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %unranked = memref.cast %in : memref<32x32xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %unranked box[%c32, %c32] : memref<*xf32> -> !map
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c32, %sy = %c32, %sz = %c1) {
    %bytes = arith.constant 4096 : index
    %ticks = arith.constant 10000000 : index
    %phase = arith.constant false
    %sum = arith.addi %x, %y : index
    %first = arith.cmpi eq, %sum, %c0 : index
    %tile = memref.get_global @tile : !tile
    %barriers = nvgpu.mbarrier.create -> !barriers
    scf.if %first {
      nvgpu.mbarrier.init %barriers[%c0], %c1 : !barriers
    }
    gpu.barrier
    scf.if %first {
      nvgpu.mbarrier.arrive.expect_tx %barriers[%c0], %bytes : !barriers
      nvgpu.tma.async.load %map[%c0, %c0], %barriers[%c0] to %tile : !map, !barriers -> !tile
    }
    nvgpu.mbarrier.try_wait.parity %barriers[%c0], %phase, %ticks : !barriers
    %value = memref.load %tile[%x, %y] : !tile
    memref.store %value, %out[%y, %x] : memref<32x32xf32>
    gpu.terminator
  }
  return
}
