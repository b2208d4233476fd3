add_executable(irscope-compile main.cpp)
target_link_libraries(irscope-compile PRIVATE irscope_compile CLI11::CLI11)
# It only reads the command line, and CLI11 is slow to optimize.
target_compile_options(irscope-compile PRIVATE -O0)
