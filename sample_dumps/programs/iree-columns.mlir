// An IREE dispatch on memrefs: out[i][j] = even[i][j] - odd[i][j], where `even` and `odd` are the
// alternate columns of the input. The tiles do not divide the output.
#layout = #hal.pipeline.layout<constants = 1, bindings = [
  #hal.pipeline.binding<storage_buffer, ReadOnly>,
  #hal.pipeline.binding<storage_buffer>
]>
#translation = #iree_codegen.translation_info<pipeline = LLVMGPUDistribute workgroup_size = [32, 2, 1] subgroup_size = 32>
#config = #iree_codegen.lowering_config<tile_sizes = [[2, 32]]>
#identity = affine_map<(i, j) -> (i, j)>
!input = memref<50x200xf32, strided<[200, 1], offset: ?>, #hal.descriptor_type<storage_buffer>>
!columns = memref<50x100xf32, strided<[200, 2], offset: ?>, #hal.descriptor_type<storage_buffer>>
!output = memref<50x100xf32, #hal.descriptor_type<storage_buffer>>

hal.executable public @columns {
  hal.executable.variant public @cuda target(<"cuda", "cuda-nvptx-fb">) {
    hal.executable.export public @subtract_columns ordinal(0) layout(#layout) {
    ^bb0(%device: !hal.device):
      %x, %y, %z = flow.dispatch.workgroup_count_from_slice
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @subtract_columns() attributes {translation_info = #translation} {
        %pushed = hal.interface.constant.load layout(#layout) ordinal(0) : i32
        %bytes = arith.index_castui %pushed : i32 to index
        %offset = util.assume.int %bytes[<umin = 1048576, umax = 1048576, udiv = 1048576>, <umin = 0, umax = 0>] : index
        %input = hal.interface.binding.subspan layout(#layout) binding(0) alignment(64) offset(%offset) flags(ReadOnly) : !input
        %output = hal.interface.binding.subspan layout(#layout) binding(1) alignment(64) : !output
        %even = memref.subview %input[0, 0] [50, 100] [1, 2] : !input to !columns
        %odd = memref.subview %input[0, 1] [50, 100] [1, 2] : !input to !columns
        linalg.generic {indexing_maps = [#identity, #identity, #identity], iterator_types = ["parallel", "parallel"]}
            ins(%even, %odd : !columns, !columns) outs(%output : !output) attrs = {lowering_config = #config} {
        ^bb0(%a: f32, %b: f32, %old: f32):
          %difference = arith.subf %a, %b : f32
          linalg.yield %difference : f32
        }
        return
      }
    }
  }
}
