# irscope_run is here for its reader of PTX.
irscope_library(irscope_compile irscope_bundle irscope_core irscope_mlir PRIVATE irscope_run)
# The time goes into LLVM's own code, and its headers are slow to optimize.
target_compile_options(irscope_compile PRIVATE -O1)

# The program holds the script for Triton as a string, so that it needs no file beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS triton/compile_stage.py)
file(READ triton/compile_stage.py script)
file(CONFIGURE OUTPUT embedded/compile_stage.py.inc CONTENT "R\"python(@script@)python\"" @ONLY)
set_source_files_properties(triton/TritonProcess.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/embedded)
