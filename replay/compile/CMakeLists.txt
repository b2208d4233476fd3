# irscope_run is here for its reader of PTX.
irscope_library(irscope_compile irscope_bundle irscope_core irscope_mlir PRIVATE irscope_run)
# The time goes into LLVM's own code, and its headers are slow to optimize.
target_compile_options(irscope_compile PRIVATE -O1)
irscope_precompile(irscope_compile <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Bufferization/IR/Bufferization.h>
  <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h> <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h> <mlir/Dialect/MemRef/IR/MemRef.h> <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h> <mlir/Dialect/UB/IR/UBOps.h>
  <mlir/Dialect/Vector/IR/VectorOps.h> <mlir/IR/IRMapping.h> <mlir/IR/Matchers.h>)

# The program holds the scripts for Triton as strings, so that it needs no file beside it.
foreach(name add_barriers.py add_checks.py add_probes.py compile_stage.py stage_text.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS triton/${name})
  file(READ triton/${name} script)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"python(@script@)python\"" @ONLY)
endforeach()
set_source_files_properties(triton/TritonProcess.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/embedded)
