// Units that a nested dump cannot name: one kernel name in four modules, two of them twins and one
// what those fold to, and unnamed modules.
module attributes {gpu.container_module} {
  gpu.module @a {
    gpu.func @kernel(%m: memref<1xindex>) kernel {
      %c0 = arith.constant 0 : index
      %0 = arith.addi %c0, %c0 : index
      memref.store %0, %m[%c0] : memref<1xindex>
      gpu.return
    }
  }
  gpu.module @b {
    gpu.func @kernel(%m: memref<1xindex>) kernel {
      %c0 = arith.constant 0 : index
      %0 = arith.addi %c0, %c0 : index
      memref.store %0, %m[%c0] : memref<1xindex>
      gpu.return
    }
  }
  gpu.module @c {
    gpu.func @kernel(%m: memref<1xindex>) kernel {
      %c0 = arith.constant 0 : index
      memref.store %c0, %m[%c0] : memref<1xindex>
      gpu.return
    }
  }
  gpu.module @d {
    gpu.func @kernel(%m: memref<4xindex>) kernel {
      %0 = gpu.thread_id x
      %1 = gpu.thread_id x
      memref.store %0, %m[%1] : memref<4xindex>
      gpu.return
    }
  }
  module {
    func.func @first(%x: i32) -> i32 {
      %0 = arith.subi %x, %x : i32
      return %0 : i32
    }
    func.func private @shared()
  }
  module {
    func.func @second(%x: i32) -> i32 {
      return %x : i32
    }
    func.func @shared() {
      %unused = arith.constant 1 : i32
      return
    }
  }
}
