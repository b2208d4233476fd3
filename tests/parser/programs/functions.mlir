// Functions that print differently alone and in their module: aliases, a resource, calls.
#id = affine_map<(i) -> (i)>
memref.global "private" constant @table : memref<2xi32> = dense_resource<table>
func.func private @external(index) -> index
func.func private @unused(%i: index) -> index {
  %0 = affine.apply affine_map<(i) -> (i * 7)>(%i)
  return %0 : index
}
func.func private @twice(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %0 = arith.mulf %x, %one : f32
  %1 = arith.addf %0, %x : f32
  return %1 : f32
}
func.func @"odd name"(%i: index, %flag: i1) -> index {
  %dead = affine.apply affine_map<(i) -> (i + 3)>(%i)
  %0 = scf.if %flag -> index {
    %1 = func.call @external(%i) {note = "// -----// IR Dump After X (x) //----- // }"} : (index) -> index
    scf.yield %1 : index
  } else {
    %1 = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
    scf.yield %1 : index
  }
  %r = scf.index_switch %0 -> index
  case 1 {
    scf.yield %i : index
  }
  default {
    scf.yield %0 : index
  }
  return %r : index
}
func.func @scale(%in: memref<8xf32>, %out: memref<8xf32>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%in : memref<8xf32>) outs(%out : memref<8xf32>) {
  ^bb0(%x: f32, %o: f32):
    %a = arith.constant 2.0 : f32
    %b = arith.constant 2.0 : f32
    %0 = arith.addf %a, %b : f32
    %1 = func.call @twice(%x) : (f32) -> f32
    %2 = arith.mulf %0, %1 : f32
    linalg.yield %2 : f32
  }
  return
}
func.func @lookup(%i: index) -> i32 {
  %t = memref.get_global @table : memref<2xi32>
  %0 = memref.load %t[%i] : memref<2xi32>
  return %0 : i32
}
{-#
  dialect_resources: { builtin: { table: "0x040000000100000002000000" } }
#-}
