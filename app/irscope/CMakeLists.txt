irscope_sources(sources)
add_executable(irscope ${sources})
target_link_libraries(irscope PRIVATE irscope_actions CLI11::CLI11)
irscope_precompile(irscope)
# CLI11 takes most of a minute to optimize, and parses one command line.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
