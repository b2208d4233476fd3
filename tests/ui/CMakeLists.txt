find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
add_subdirectory(driving)
add_subdirectory(speed)
