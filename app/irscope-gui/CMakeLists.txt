add_executable(irscope-gui main.cpp)
target_link_libraries(irscope-gui PRIVATE irscope_ui)
