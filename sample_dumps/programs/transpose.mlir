// A bare kernel that states its launch, and is lowered with bare pointers: each block transposes an
// 8x8 tile through shared memory, and scales it.
gpu.module @kernels {
  gpu.func @transpose(%in: memref<16x24xf32>, %out: memref<24x16xf32>, %scale: f32)
      workgroup(%tile: memref<8x8xf32, #gpu.address_space<workgroup>>) kernel
      attributes {known_grid_size = array<i32: 3, 2, 1>, known_block_size = array<i32: 8, 8, 1>} {
    %c8 = arith.constant 8 : index
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %left = arith.muli %bx, %c8 : index
    %top = arith.muli %by, %c8 : index
    %row = arith.addi %top, %y : index
    %column = arith.addi %left, %x : index
    %v = memref.load %in[%row, %column] : memref<16x24xf32>
    memref.store %v, %tile[%y, %x] : memref<8x8xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %w = memref.load %tile[%x, %y] : memref<8x8xf32, #gpu.address_space<workgroup>>
    %scaled = arith.mulf %w, %scale : f32
    %newRow = arith.addi %left, %y : index
    %newColumn = arith.addi %top, %x : index
    memref.store %scaled, %out[%newRow, %newColumn] : memref<24x16xf32>
    gpu.return
  }
}
