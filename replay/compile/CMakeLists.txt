# irscope_run is here for its reader of PTX.
irscope_library(irscope_compile irscope_bundle irscope_core irscope_mlir irscope_process
  PRIVATE irscope_run)
# The time goes into LLVM's own code, and its headers are slow to optimize.
target_compile_options(irscope_compile PRIVATE -O1)
