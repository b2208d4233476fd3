irscope_sources(sources)
add_executable(irscope-run ${sources}
  ${PROJECT_SOURCE_DIR}/core/support/OutputFiles.cpp ${PROJECT_SOURCE_DIR}/core/support/Text.cpp)
target_link_libraries(irscope-run PRIVATE
  irscope_run irscope_standalone_fmt nlohmann_json::nlohmann_json)
# One small file that needs only the C library, to copy to a machine with a GPU.
target_link_options(irscope-run PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
