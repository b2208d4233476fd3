irscope_library(irscope_run irscope_bundle Threads::Threads PRIVATE irscope_standalone_fmt)
# Only some processors could fuse, and all must give the same results.
target_compile_options(irscope_run PRIVATE -ffp-contract=off)

if(IRSCOPE_HAVE_CUDA)
  target_compile_definitions(irscope_run PRIVATE IRSCOPE_HAVE_CUDA)
  target_include_directories(irscope_run SYSTEM PRIVATE ${IRSCOPE_CUDA_INCLUDE})
  target_link_libraries(irscope_run PRIVATE ${CMAKE_DL_LIBS})
else()
  file(GLOB cudaSources CONFIGURE_DEPENDS devices/cuda/*.cpp)
  set_source_files_properties(${cudaSources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
